"""Turns the names of files into a Dataset, by way of the reader for their kind."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from umlp.spotter_rules import BACKGROUND

from ..errors import UmlpError, listed
from ..model.description import DataFormat, Description, Task
from . import folders
from .arrays import Part, has_edge_impulse_labels, is_array, pair, parse_array
from .audio import matching_sounds, training_sounds
from .columns import training_set
from .dataset import Array, Dataset, Options, encode_targets, from_arrays, samples
from .files import WORKBOOKS, Paths, expand, is_json, open_source, read_recording, suffix_of
from .forecasts import check_horizon
from .groups import file_groups
from .images import read_images, resize_advice
from .labels import MOST_NUMBERED_CLASSES, for_each, numbered
from .matching import matching_set
from .shapes import check_order, shape_text
from .table import Table

# Training holds a number for each class of each sample.
_MANY_CLASSES, _MOST_CLASS_SAMPLES = 100, 80_000_000
_GIVE_LABELS = "name their file too, or give --label COLUMN or --label-from-file"
_LABEL_MEDIA = "put each class in a folder of its name, or give --label-from-file"


def read_training(paths: Paths, *, task: Task | None = None, **given: Any) -> Dataset:
    """Read files to train on. The description remembers how, for `read_for`."""
    options, named = Options(**given), expand(paths)
    if options.ahead is not None:
        check_horizon(options.window, options.ahead, task)
    may_guess = task != "anomaly" and not any(path.is_dir() for path in named)
    found, notes = folders.files_in(named)
    tests = folders.test_split(found, named)
    if roots := tuple(dict.fromkeys(map(str, tests.values()))):
        notes += (
            f"Kept {listed(roots, 4)} out of training, for testing."
            " To choose otherwise, name the splits to train on.",
        )
    found = [path for path in found if path not in tests]
    files = _open(found, notes, options, Description(task or "classify"), None, may_guess=may_guess)
    is_log = not (files.are_audio or options.label_from_file or options.classes_by)
    if options.ahead and not is_log:
        raise UmlpError("--ahead forecasts a column of a table, and not audio or a file's class")
    by = None if task == "anomaly" or options.ahead else _classes_by(files, named, options, task)
    classes = folders.classes_of(files.paths, by) if by else []
    if options.group and files.remembered.image:
        files.groups, on_groups = file_groups(files.paths, classes, options.group)
        options, files.notes = replace(options, group=None), files.notes + on_groups
    if files.are_audio:
        dataset = training_sounds(files.paths, classes, task, options)
    elif options.clip or (options.sample_rate and not options.window):
        raise UmlpError("--clip applies only to audio, and --sample-rate to audio or a --window")
    elif files.tables or options.needs_table:
        options = files.naming_labels(replace(options, classes_by="folder" if by == "list" else by))
        dataset = training_set(files.as_tables(), task, options, classes)
    else:
        x, y = files.stacked(classes)
        if y is None and task != "anomaly":
            raise UmlpError(f"{files.paths[0]} has no labels: {_GIVE_LABELS}")
        dataset = from_arrays(x.reshape(len(x), *files.shape), y, task, groups=files.groups)
    about = dataset.description.with_format(
        image=files.remembered.image,
        resize=files.remembered.resize,
        pixel_bits=files.remembered.pixel_bits,
        label_from_folder=by in ("folder", "top", "list"),
        classes_by=by if by in ("top", "list") else "",
        label_from_file=by in ("name", "prefix"),
    )
    notes = files.notes + dataset.notes + _class_sizes(dataset, task)
    # An anomaly model's test split holds faults, which must not set its threshold.
    test_paths = () if task == "anomaly" else roots
    return replace(dataset, description=about, notes=notes, test_paths=test_paths)


def read_for(
    description: Description,
    inputs: int,
    paths: Paths,
    *,
    labelled: bool,
    outputs: int = 0,
    split: Literal["train", "test"] | None = None,
    **given: Any,
) -> Dataset:
    """Read files as the model's training files were read, unless options say otherwise.

    Only if `labelled`, and never for an anomaly model, are labels required and `y` made.
    A model with no labels of its own needs `outputs`: its classes are then numbered from 0.
    Of a folder that has train and test splits, `split` picks one.
    """
    options, remembered = Options(**given), description.format
    labelled = labelled and description.task != "anomaly"
    if outputs and not description.labels:
        description = replace(description, labels=numbered(description.task, outputs))
    if description.follows_a_stream:
        if labelled:
            raise UmlpError(
                "this model answers for each moment of a recording, and a class does not say in"
                " which the word is heard: it cannot be tuned, and `umlp eval --listen` measures it"
            )
        options = replace(options, hop=options.hop or remembered.hop)
    if remembered.resize:
        options = replace(options, resize=(remembered.image[0], remembered.image[1]))
    by_name = options.label_from_file or remembered.label_from_file
    by_path = bool(by_name or options.classes_by or remembered.label_from_folder)
    found, notes = folders.files_in(named := expand(paths))
    if split and (tests := folders.test_split(found, named, description.labels)):
        total, found = len(found), [path for path in found if (path in tests) == (split == "test")]
        notes += (f"Took the {split} split: {len(found):,} of {total:,} files.",)
    files = _open(found, notes, options, description, inputs, may_guess=not by_path)
    classes = _known_classes(files, description, options, by_name, by_path) if labelled else []
    as_table = bool(options.missing or remembered.missing or description.ahead)
    if files.are_audio:
        dataset = matching_sounds(files.paths, classes, description, inputs, options)
        if labelled and dataset.y is None:
            raise UmlpError(f"{files.paths[0]} has no label: {_LABEL_MEDIA}")
    elif files.tables or ((x := files.parts[0].x).ndim <= 2 and (x[0].size != inputs or as_table)):
        options = files.naming_labels(options)
        dataset = matching_set(files.as_tables(), description, inputs, options, classes, labelled)
        if window := dataset.description.window:
            check_order("a window", (window, inputs // window), remembered.shape)
    else:
        dataset = _matching_arrays(files, description, inputs, classes, labelled)
    return replace(dataset, notes=files.notes + dataset.notes)


def are_images(paths: Paths) -> bool:
    return suffix_of(folders.files_in(expand(paths))[0][0]) in folders.IMAGES


def _matching_arrays(
    files: "_Files", description: Description, inputs: int, classes: Sequence[str], labelled: bool
) -> Dataset:
    """Return images, or arrays of whole samples, once they are seen to have the model's shape."""
    shape, (x, y), remembered = (
        files.parts[0].x.shape[1:],
        files.stacked(classes),
        description.format,
    )
    size, trained = files.remembered.image, remembered.image
    if size and not trained and len(taken := remembered.shape) == len(size):
        height, width, channels = taken  # of an imported model
        trained = (width, height, channels) if channels == size[2] else ()
    if x.shape[1] != inputs or (size and trained and size != trained):
        # An image of another size is read in colour, whatever it has.
        sides = 2 if size and trained and size[:2] != trained[:2] else None
        found, wanted = (
            shape_text((size or shape)[:sides]),
            shape_text((trained or [inputs])[:sides]),
        )
        fix = f": {resize_advice(remembered, inputs)}" if size else ""
        raise UmlpError(f"{files.paths[0]} has {found} values a sample, not {wanted}{fix}")
    for part in files.parts:
        check_order(f"a sample of {part.path}", part.x.shape[1:], remembered.shape)
    if not labelled:
        return Dataset(x, None, description, sample_shape=shape, images=files.paths if size else ())
    if y is None:
        raise UmlpError(f"{files.paths[0]} has no labels: {_GIVE_LABELS}")
    y, labels = encode_targets(y, description.task, description.labels)
    return Dataset(x, y, replace(description, labels=labels), sample_shape=shape)


@dataclass
class _Files:
    """Opened files are a table or a part each. Audio is neither, and is read later."""

    paths: list[Path]
    tables: list[Table]
    parts: list[Part]
    notes: tuple[str, ...]
    remembered: DataFormat = field(default_factory=DataFormat)
    groups: Array | None = None

    @property
    def are_audio(self) -> bool:
        return not (self.tables or self.parts)

    @property
    def shape(self) -> tuple[int, ...]:
        """Return the shape of a sample, if all parts agree on it."""
        shapes = {part.x.shape[1:] for part in self.parts}
        return shapes.pop() if len(shapes) == 1 else (-1,)

    def stacked(self, classes: Sequence[str]) -> tuple[Array, Array | None]:
        xs = [samples(part.x, f"{part.path}: x") for part in self.parts]
        ys = [
            np.full(len(part.x), classes[at]) if classes and part.y is None else part.y
            for at, part in enumerate(self.parts)
        ]
        try:
            labels = [y for y in ys if y is not None]
            x = np.concatenate(xs) if len(xs) > 1 else xs[0]
            return x, np.concatenate(labels) if len(labels) == len(ys) else None
        except ValueError as error:
            raise UmlpError(f"the files' samples or labels differ in shape: {error}") from error

    def as_tables(self) -> list[Table]:
        if any(part.x.ndim > 2 for part in self.parts):
            raise UmlpError(
                "options for columns, rows and windows apply to tables, not images or other arrays"
                " with a shape: leave them out. To train on such samples' shape, give --conv"
            )
        return self.tables or [part.table() for part in self.parts]

    def naming_labels(self, options: Options) -> Options:
        """Return the options, with an array's `y` as the label of its table."""
        is_named = options.label or options.label_from_file or options.classes_by
        if self.tables or self.parts[0].y is None or is_named:
            return options
        inputs, outputs = self.parts[0].x[0].size, np.size(self.parts[0].y[0])
        return replace(options, label=f"{inputs + 1}-{inputs + outputs}")


def _open(
    paths: list[Path],
    notes: tuple[str, ...],
    options: Options,
    about: Description,
    inputs: int | None,
    *,
    may_guess: bool,
) -> _Files:
    """Read the files for a model with those `inputs`, or with None, to train one."""
    if suffix_of(paths[0]) in folders.IMAGES:
        x, remembered, changes = read_images(paths, options.resize, inputs, about.format)
        return _Files(paths, [], [*map(Part, paths, x[:, None])], notes + changes, remembered)
    may_be_audio = is_json(paths[0]) and (inputs is None or about.kind == "audio")
    if suffix_of(paths[0]) in folders.AUDIO or (may_be_audio and read_recording(paths[0]).is_audio):
        return _Files(paths, [], [], notes)
    if not (options.label or options.label_from_file or options.classes_by in ("name", "prefix")):
        folders.refuse_several_sensors(paths)
    found = for_each(lambda path: _parse(path, about), paths)
    tables = [each for each in found if isinstance(each, Table)]
    parts = [each for each in found if isinstance(each, Part)]
    if tables and parts:
        raise UmlpError(f"{tables[0].paths[0]} is a table and {parts[0].path} is not: use one kind")
    parts = pair(parts, may_guess=may_guess and not (options.label_from_file or options.classes_by))
    files = _Files([part.path for part in parts] or paths, tables, parts, notes)
    if parts and about.task != "regress" and all(has_edge_impulse_labels(part.y) for part in parts):
        ys = [np.asarray(part.y) for part in parts]
        files.parts = [replace(part, y=y[:, 0]) for part, y in zip(parts, ys, strict=True)]
        files.groups = np.concatenate([y[:, 1] for y in ys])
        files.notes += ("The labels are Edge Impulse's, so their first column is the class.",)
    return files


def _parse(path: Path, about: Description) -> Table | Part:
    with open_source(path) as source:
        if is_array(source.peek()) and path.suffix.lower() not in WORKBOOKS:
            return parse_array(path, source)
        from .parsing import parse_table  # pandas is slow to import

        return parse_table(path, source, about)


def _classes_by(
    files: _Files, named: list[Path], options: Options, task: Task | None
) -> folders.ClassSource | None:
    """Return the part of each file's path that is its class; None if the files hold labels."""
    paths, are_images = files.paths, bool(files.remembered.image)
    if options.classes_by or options.label or (files.parts and files.parts[0].y is not None):
        return options.classes_by or ("name" if options.label_from_file else None)
    is_tree, is_one_tree = any(map(Path.is_dir, named)), len(named) == 1
    are_media = are_images or files.are_audio
    is_sorted = are_images and folders.evident_folder(paths, is_one_tree=False)
    if options.label_from_file and not is_sorted:
        are_samples = are_images or (files.are_audio and not options.window)
        part = folders.evident_part(paths, is_tree=is_tree, are_samples=are_samples)
        if part != "folder":
            return part
    if are_images and folders.has_class_lists(paths):
        return "list"
    may_be_classes = are_media or options.label_from_file or (is_tree and task != "regress")
    if may_be_classes and (level := folders.evident_folder(paths, is_one_tree=is_one_tree)):
        return level
    if (are_media or is_json(paths[0])) and folders.are_named_for_classes(paths):
        return "prefix"
    if are_media and {path.parent for path in paths} == {named[0] / paths[0].parent.name}:
        raise UmlpError(
            f"{named[0]} has one folder of files, {paths[0].parent.name}, and a classifier needs"
            f" two classes: add a folder named {BACKGROUND} with whatever else it will meet, or"
            " give --label-from-file or --task anomaly"
        )
    if are_media or options.label_from_file:
        raise UmlpError(f"{paths[0]} has no label: {_LABEL_MEDIA}, or give --task anomaly")
    return None


def _known_classes(
    files: _Files, about: Description, options: Options, by_name: bool, by_path: bool
) -> list[str]:
    """Return the class of each file, if its path is to give one."""
    if options.classes_by:
        return folders.classes_of(files.paths, options.classes_by)
    if about.format.classes_by == "top" and not by_name:
        return folders.known_top_classes(files.paths, about.labels)
    is_sorted = all(folders.folder_of(path) in about.labels for path in files.paths)
    if files.remembered.image and not is_sorted and folders.has_class_lists(files.paths):
        return folders.classes_of(files.paths, "list")
    by_folder = about.format.label_from_folder or bool(files.remembered.image)
    if not about.labels:  # as of an anomaly model, which can be scored on any classes
        by_folder |= len({*map(folders.folder_of, files.paths)}) > 1
    folder_first = by_folder and not by_name
    found = [folders.known_class(p, about.labels, folder_first=folder_first) for p in files.paths]
    # Numbers in the names of files are seldom classes, unless the user says so.
    are_named = {*found} <= {*about.labels} and not any(map(str.isdecimal, about.labels))
    return found if by_path or by_folder or (are_named and about.task == "classify") else []


def _class_sizes(dataset: Dataset, task: Task | None) -> tuple[str, ...]:
    """Stop for too many classes. Note or stop if most have one sample, which teaches no class."""
    if dataset.y is None or dataset.description.task != "classify":
        return ()
    names = dataset.description.labels
    if len(names) > _MANY_CLASSES and len(names) * len(dataset) > _MOST_CLASS_SAMPLES:
        raise UmlpError(
            f"{len(names):,} classes times {len(dataset):,} samples is over the limit of"
            f" {_MOST_CLASS_SAMPLES:,}: check --label, or use fewer classes or samples"
        )
    lone = [names[at] for at in np.flatnonzero(np.bincount(dataset.y) == 1)]
    if len(lone) < 3 or 2 * len(lone) <= len(names):
        return ()
    facts = f"{len(lone):,} of the {len(names):,} classes have one sample each: {listed(lone, 5)}."
    if task is None and len(lone) > MOST_NUMBERED_CLASSES:
        raise UmlpError(
            f"{facts} Check --label or --classes-by, or give --task classify if that is meant"
        )
    return (facts,)
