"""Finds the files in folders, their splits, and the classes that their paths stand for."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from ..errors import UmlpError, listed
from .dataset import ClassesBy
from .files import FOREIGN, MEDIA, WORKBOOKS, foreign_format, is_json, path_order, quoted, suffix_of
from .labels import name_of, refuse, words

ClassSource = ClassesBy | Literal["list"]

IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
AUDIO = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff")
_TABLES = (".csv", ".tsv", ".txt", ".log", ".dat", ".json", *WORKBOOKS)
# The kinds of file that are looked for in a folder. It is read for its commonest kind.
_KINDS = (IMAGES, AUDIO, (".npy", ".npz"), _TABLES)
_TRAINING_SPLITS = ("train", "training")
_SPLITS = (*_TRAINING_SPLITS, "test", "testing", "val", "valid", "validation", "dev", "eval")
_BEFORE_CLASS = rf"(?:(?:{'|'.join(_SPLITS)}|\d+) )*"
# Phones' logging apps export a folder for each recording, with a file for each of these.
_SENSORS = {"accelerometer", "gyroscope", "magnetometer", "barometer", "gravity", "orientation"}
_SENSORS |= {"acc", "accel", "acceleration", "gyr", "gyro", "mag"}
_CLASS_LIST = "_classes.csv"  # as Roboflow exports it, beside the images


def files_in(paths: list[Path]) -> tuple[list[Path], tuple[str, ...]]:
    """Return the data files, in order of name within each folder, and a note on any others."""
    inside = {path: _walk(path) for path in paths if path.is_dir()}
    found = [file for path in paths for file in inside.get(path, [path])]
    # What lies beside the classes' folders, such as a list of the files, only describes them.
    nested = [file for file in found if file.parent not in inside] or found
    counts = Counter[tuple[str, ...]](
        kind for file in nested for kind in _KINDS if suffix_of(file) in kind
    )
    counts[IMAGES] *= 2  # each may have a file of annotations beside it
    kind = max(_KINDS, key=lambda kind: counts[kind])
    foreign = [file for file in nested if suffix_of(file) in FOREIGN and file not in paths]
    if foreign and (not counts[kind] or _fill_a_folder(foreign, nested)):
        raise UmlpError(foreign_format(foreign[0]))
    if kind == IMAGES and any(suffix_of(file) in IMAGES for file in found):
        files = [file for file in found if suffix_of(file) in IMAGES]
        if test_split(deeper := [file for file in files if file.parent not in inside], paths):
            files = deeper  # a picture beside the splits is in none of them
    elif inside:
        files = [file for file in nested if file in paths or _is_data(file, kind)]
    else:
        return paths, ()
    if not files:
        raise UmlpError(f"{paths[0]} holds no images, tables, arrays or audio")
    others = sorted({f for f in found if f.name != _CLASS_LIST} - set(files), key=path_order)
    return files, tuple(f"Left out {len(others):,} other files, such as {o}." for o in others[:1])


def recordings_in(path: Path) -> list[Path]:
    """Return the file itself, or a folder's audio files at every depth."""
    sounds = [file for file in _walk(path) if suffix_of(file) in AUDIO]
    return sounds or files_in([path])[0]


def refuse_several_sensors(files: list[Path]) -> None:
    """Stop at a folder with a file for each sensor, which would pass for recordings of one."""
    seen: dict[Path, tuple[set[str], Path]] = {}
    for file in files:
        if not (sensor := {word[:3] for word in words(_stem(file)) if word in _SENSORS}):
            continue
        other, first = seen.setdefault(file.parent, (sensor, file))
        if other.isdisjoint(sensor):
            top = os.path.commonpath([*map(os.path.abspath, files)])
            depth = min(len(Path(os.path.relpath(first, top)).parts), len(first.parts)) - 1
            pattern = quoted(str(first.parents[depth].joinpath(*"*" * depth, first.name)))
            classes = ("", " --classes-by folder", " --classes-by top")[min(depth, 2)]
            raise UmlpError(
                f"{first.parent} has a file for each sensor, and a model reads its inputs from one"
                f" table. For one sensor, give {pattern}{classes} as the data"
            )


def _fill_a_folder(foreign: list[Path], found: list[Path]) -> bool:
    """Tell whether some folder holds several files, and none that can be read, as a class may."""
    readable = {file.parent for file in found if any(suffix_of(file) in kind for kind in _KINDS)}
    counts = Counter(file.parent for file in foreign if suffix_of(file) in MEDIA)
    return any(count > 1 and folder not in readable for folder, count in counts.items())


def test_split(
    files: list[Path], named: list[Path], classes: Sequence[str] = ()
) -> dict[Path, Path]:
    """Map each file that a named folder keeps for testing to the folder or file that says so.

    A folder is split if, at some depth, it has "train" and only such names, which are no `classes`.
    Its own entries may have other words too, as "x_train" does.
    """
    found: dict[Path, Path] = {}
    for top in filter(Path.is_dir, named):
        depth = len(top.parts)
        inside = [file for file in files if file.parts[:depth] == top.parts]
        levels = zip(*([*file.parts[depth:-1], _stem(file)] for file in inside), strict=False)
        for end, names in enumerate(levels, depth + 1):
            splits = [*map(_split_word if end == depth + 1 else str.casefold, names)]
            is_split = _are_splits(splits) and not {*splits}.isdisjoint(_TRAINING_SPLITS)
            if is_split and {*names}.isdisjoint(classes):
                pairs = zip(inside, splits, strict=True)
                found |= {f: Path(*f.parts[:end]) for f, s in pairs if s not in _TRAINING_SPLITS}
                break
    return found


def _split_word(name: str) -> str:
    """Return the word that names a split in a name such as "x_train" or "test_set", or ""."""
    return next((word for word in words(name) if word in _SPLITS), "")


def _are_splits(names: Iterable[str]) -> bool:
    return all(name.casefold() in _SPLITS for name in names)


def _walk(top: Path) -> list[Path]:
    found = []
    for folder, folders, names in os.walk(top, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(found, key=path_order)


def _is_data(file: Path, kind: tuple[str, ...]) -> bool:
    return suffix_of(file) in kind and file.stem.casefold() not in ("readme", "license")


def folder_of(file: Path) -> str:
    return name_of(os.path.basename(os.path.dirname(os.path.abspath(file))))


def classes_of(files: Sequence[Path], by: ClassSource) -> list[str]:
    if by == "top":
        return _top_folders(files)
    if by == "list":
        return _listed_classes(files)
    return [*map({"name": _stem, "prefix": _prefix, "folder": folder_of}[by], files)]


def _top_folders(files: Sequence[Path]) -> list[str]:
    """Return each file's outermost folder that sets it apart from others, and is no split."""
    levels = zip(*(Path(os.path.abspath(file)).parent.parts for file in files), strict=False)
    tops = next((names for names in levels if len({*names}) > 1 and not _are_splits(names)), ())
    return [*map(name_of, tops)] or [*map(folder_of, files)]


def has_class_lists(files: Sequence[Path]) -> bool:
    return all((folder / _CLASS_LIST).is_file() for folder in {file.parent for file in files})


def _listed_classes(files: Sequence[Path]) -> list[str]:
    """Return each image's class from the list beside it, which has a column of 1s for each."""
    found: dict[Path, list[str]] = {}
    for folder in {file.parent for file in files}:
        text = (folder / _CLASS_LIST).read_text("utf-8-sig", errors="replace")
        lines = [[*map(name_of, row)] for row in csv.reader(text.splitlines()) if row]
        titles, *rows = lines or [[]]
        for name, *marks in rows:
            found[folder / name] = [t for t, m in zip(titles[1:], marks, strict=False) if m == "1"]
    classes = [found.get(file.with_name(name_of(file.name)), []) for file in files]
    refuse(
        [
            f"{file.with_name(_CLASS_LIST)} gives {file.name} {listed(names) or 'no class'},"
            " and an image needs just one: mend that, or remove the image"
            for file, names in zip(files, classes, strict=True)
            if len(names) != 1
        ]
    )
    return [name for (name,) in classes]


def evident_folder(files: Sequence[Path], *, is_one_tree: bool) -> ClassesBy | None:
    """Return the level of folders that gives the classes, or None if no level does.

    `is_one_tree` says that the user named a single folder, and so chose no level.
    """
    lowest, tops = classes_of(files, "folder"), classes_of(files, "top")
    if len({*lowest}) == 1 or _are_splits(lowest):
        return "top" if len({*tops}) > 1 and not _are_splits(tops) else None
    if is_one_tree and lowest != tops:
        raise _which_classes(files, "top", "folder")
    return "folder"


def are_named_for_classes(files: Sequence[Path]) -> bool:
    """Tell whether they lie in a split's folder, named as Edge Impulse does: "wave.1a2b.wav"."""
    return _are_splits(map(folder_of, files)) and all("." in _stem(file) for file in files)


def _which_classes(files: Sequence[Path], *ways: ClassesBy) -> UmlpError:
    choices = (
        f"--classes-by {by} for {listed([*dict.fromkeys(classes_of(files, by))], 5)}" for by in ways
    )
    return UmlpError(f"which are the classes? Give {', or '.join(choices)}")


def evident_part(files: Sequence[Path], *, is_tree: bool, are_samples: bool) -> ClassesBy:
    """Return the part of the files' names that is their class, or ask if that is in doubt.

    `is_tree` says that the user named the folder above theirs; `are_samples`, that each is one.
    """
    stems, prefixes = classes_of(files, "name"), classes_of(files, "prefix")
    takes = Counter(prefix for prefix, _ in set(zip(prefixes, stems, strict=True)))
    are_numbers = not any(re.search(r"[^\W\d_]", stem) for stem in stems)
    if len({*map(folder_of, files)}) > 1 and (are_numbers or len(takes) == 1):
        if is_tree:
            return "folder"
        doubt: ClassesBy = "folder"
    elif all(map(is_json, files)):  # Edge Impulse names them so
        return "prefix"
    elif are_numbers or len(takes) == 1 or max(takes.values()) == 1:
        return "name"
    elif are_samples or all(re.match(r"[^.]*[^\d.]\.", stem) for stem in stems):
        return "prefix"
    else:
        doubt = "prefix"
    raise _which_classes(files, doubt, "name")


def known_top_classes(files: Sequence[Path], known: Sequence[str]) -> list[str]:
    """Return the classes of later files, for a model whose classes are outermost folders."""
    tops = _top_folders(files)
    shared = Path(os.path.commonpath([*map(os.path.abspath, files)]))
    shared = shared if shared.is_dir() else shared.parent
    above = [name for name in map(name_of, shared.parts) if name in known]
    # Files of one class have its folder in common.
    return [above[-1]] * len(files) if above and {*tops}.isdisjoint(known) else tops


def known_class(file: Path, known: Sequence[str], *, folder_first: bool) -> str:
    """Return the model's class that a file's folder or name stands for, or the unknown name."""
    stem, folder = _stem(file), folder_of(file)
    for name in (folder, stem) if folder_first else (stem, _prefix(file)):
        if name in known:
            return name
    # A word before the class may change it, as in not_punch; one after it tells the take.
    spaced = _spaced(stem)
    named = [label for label in known if re.match(_BEFORE_CLASS + _spaced(label), spaced)]
    if len({*map(_spaced, named)}) < len(named):  # such as Am7 and AM7: only the spelling tells
        named = [label for label in named if label in stem]
    longest = max(named, key=len, default="")
    if longest and all(_spaced(longest).startswith(_spaced(label)) for label in named):
        return longest
    return folder if folder_first or folder in known else stem


def _stem(file: Path) -> str:
    return name_of(Path(file.stem if file.suffix.lower() == ".gz" else file.name).stem)


def _prefix(file: Path) -> str:
    """Return a file's name before the first dot, or else without the number at its end."""
    start, dot, _ = (stem := _stem(file)).partition(".")
    return (start if dot else re.sub(r"[\d _()-]*\d\)?$", "", stem)) or stem


def _spaced(name: str) -> str:
    return " ".join(words(name)) + " "
