"""The files in folders, and the classes that their names and folders stand for."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import UmlpError
from .formats import WORKBOOKS, is_json
from .labels import listed, name_of, words
from .options import ClassesBy
from .sources import path_order

IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
AUDIO = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff")
_TABLES = (".csv", ".tsv", ".txt", ".log", ".dat", ".json", *WORKBOOKS)
# The kinds of file that are looked for in a folder. It is read for its commonest kind.
_KINDS = (IMAGES, AUDIO, (".npy", ".npz"), _TABLES)
_BEFORE_CLASS = r"(?:(?:test|testing|train|training|val|validation|eval|\d+) )*"


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def files_in(paths: list[Path]) -> tuple[list[Path], tuple[str, ...]]:
    """The data files, in order of name within each folder, and a note on any others."""
    inside = {path: _walk(path) for path in paths if path.is_dir()}
    found = [file for path in paths for file in inside.get(path, [path])]
    # What lies beside the classes' folders, such as a list of the files, only describes them.
    nested = [file for file in found if file.parent not in inside] or found
    counts = Counter[tuple[str, ...]](
        kind for file in nested for kind in _KINDS if suffix_of(file) in kind
    )
    counts[IMAGES] *= 2  # each may have a file of annotations beside it
    kind = max(_KINDS, key=lambda kind: counts[kind])
    if kind == IMAGES and any(suffix_of(file) in IMAGES for file in found):
        files = [file for file in found if suffix_of(file) in IMAGES]
    elif inside:
        files = [file for file in nested if file in paths or _is_data(file, kind)]
    else:
        return paths, ()
    if not files:
        raise UmlpError(f"{paths[0]} holds no images, tables, arrays or audio")
    others = sorted(set(found) - set(files), key=path_order)
    return files, tuple(f"Left out {len(others):,} other files, such as {o}." for o in others[:1])


def _walk(top: Path) -> list[Path]:
    found = []
    for folder, folders, names in os.walk(top, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(found, key=path_order)


def _is_data(file: Path, kind: tuple[str, ...]) -> bool:
    return suffix_of(file) in kind and file.stem.casefold() not in ("readme", "license")


def folder_of(file: Path) -> str:
    return name_of(Path(os.path.abspath(file)).parent.name)


def classes_of(files: Sequence[Path], by: ClassesBy) -> list[str]:
    return [*map({"name": _stem, "prefix": _prefix, "folder": folder_of}[by], files)]


def evident_part(files: Sequence[Path], *, is_tree: bool, are_samples: bool) -> ClassesBy:
    """The part of the files' names that is their class, if there is no doubt.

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
    choices = (
        f"--classes-by {by} for {listed([*dict.fromkeys(classes_of(files, by))], 5)}"
        for by in (doubt, "name")
    )
    raise UmlpError(f"which are the classes? Give {', or '.join(choices)}")


def known_class(file: Path, known: Sequence[str], *, folder_first: bool) -> str:
    """The model's class that a file's folder or name stands for, or else the unknown name."""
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
    """Its name before the first dot, or else without the number at its end."""
    start, dot, _ = (stem := _stem(file)).partition(".")
    return (start if dot else re.sub(r"[\d _()-]*\d\)?$", "", stem)) or stem


def _spaced(name: str) -> str:
    return " ".join(words(name)) + " "
