"""From the names of files to a Dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from ..description import Description, Task
from ..errors import UmlpError
from .arrays import Part, is_array, pair, parse_array
from .choosing import training_set
from .dataset import Array, Dataset, encode_targets, from_arrays, samples
from .images import has_images, read_images
from .labels import numbered
from .matching import matching_set
from .options import Given, Options, Remembered
from .parsing import WORKBOOKS, parse_table
from .shapes import check_order
from .sources import Paths, class_of, expand, open_source
from .table import Table


def read_training(paths: Paths, *, task: Task | None = None, **given: Unpack[Given]) -> Dataset:
    """Read files to train on. The description remembers how, for `read_for`."""
    options = Options(**given)
    files = _open(expand(paths), options, None, may_guess=task != "anomaly")
    if files.tables or any(
        (options.window, options.hop, options.label, options.ignore, options.group)
    ):
        return training_set(files.as_tables(), task, files.naming_labels(options))
    x, y = files.stacked(options.label_from_file)
    if y is None and task != "anomaly":
        raise UmlpError(f"{files.parts[0].path} has no labels: {_GIVE_LABELS}")
    if options.label_from_file:
        files.remembered["label_from_file"] = True
    dataset = from_arrays(x, y, task)
    about = replace(dataset.description, reading=dict(files.remembered))
    return replace(dataset, description=about, notes=files.notes)


def read_for(
    description: Description,
    inputs: int,
    paths: Paths,
    *,
    labelled: bool,
    outputs: int = 0,
    **given: Unpack[Given],
) -> Dataset:
    """Read files as the model's training files were read, unless options say otherwise.

    Only if `labelled`, and never for an anomaly model, are labels required and `y` made.
    A model with no labels of its own needs `outputs`: its classes are then numbered from 0.
    """
    options, remembered = Options(**given), description.reading
    labelled = labelled and description.task != "anomaly"
    if outputs and not description.labels:
        description = replace(description, labels=numbered(description.task, outputs))
    from_file = options.label_from_file or "label_from_file" in remembered
    if remembered.get("resize"):
        options = replace(options, resize=tuple(remembered["image"][:2]))
    files = _open(expand(paths), options, inputs, may_guess=not from_file)
    if files.tables or (files.parts[0].x.ndim <= 2 and files.parts[0].x[0].size != inputs):
        options = files.naming_labels(options)
        dataset = matching_set(files.as_tables(), description, inputs, options, labelled)
        if window := dataset.description.window:
            check_order("a window", (window, inputs // window), remembered)
        return dataset

    x, y = files.stacked(from_file, description.labels)
    size, trained = files.remembered.get("image"), remembered.get("image")
    if x.shape[1] != inputs or (size and trained and size != trained):
        found, wanted = (
            "x".join(map(str, shape))
            for shape in (size or files.parts[0].x.shape[1:], trained or [inputs])
        )
        fix = ": give --resize WIDTHxHEIGHT" if size else ""
        raise UmlpError(f"{files.parts[0].path} has {found} values a sample, not {wanted}{fix}")
    for part in files.parts:
        check_order(f"a sample of {part.path}", part.x.shape[1:], remembered)
    if not labelled:
        shape = files.parts[0].x.shape[1:]
        return Dataset(x, None, description, notes=files.notes, sample_shape=shape)
    if y is None:
        raise UmlpError(f"{files.parts[0].path} has no labels: {_GIVE_LABELS}")
    y, labels = encode_targets(y, description.task, description.labels)
    return Dataset(x, y, replace(description, labels=labels), notes=files.notes)


_GIVE_LABELS = "name their file too, or give --label COLUMN or --label-from-file"


@dataclass
class _Files:
    """Either tables or parts."""

    tables: list[Table]
    parts: list[Part]
    remembered: Remembered = field(default_factory=Remembered)
    notes: tuple[str, ...] = ()

    def stacked(self, from_file: bool, known: Sequence[str] = ()) -> tuple[Array, Array | None]:
        xs = [samples(part.x, f"{part.path}: x") for part in self.parts]
        ys = [
            np.full(len(part.x), class_of(part.path, known))
            if from_file and part.y is None
            else part.y
            for part in self.parts
        ]
        try:
            labels = [y for y in ys if y is not None]
            x = np.concatenate(xs) if len(xs) > 1 else xs[0]
            return x, np.concatenate(labels) if len(labels) == len(ys) else None
        except ValueError as error:
            raise UmlpError(f"the files' samples or labels differ in shape: {error}") from error

    def as_tables(self) -> list[Table]:
        if any(part.x.ndim > 2 for part in self.parts):
            raise UmlpError("--label, --ignore, --window and --hop apply to tables, not images")
        return self.tables or [part.table() for part in self.parts]

    def naming_labels(self, options: Options) -> Options:
        """The options, with an array's `y` as the label of its table."""
        if self.tables or self.parts[0].y is None or options.label or options.label_from_file:
            return options
        inputs, outputs = self.parts[0].x[0].size, np.size(self.parts[0].y[0])
        return replace(options, label=f"{inputs + 1}-{inputs + outputs}")


def _open(paths: list[Path], options: Options, inputs: int | None, *, may_guess: bool) -> _Files:
    if any(map(has_images, paths)):
        part, remembered, notes = read_images(paths, options.resize, inputs)
        return _Files([], [part], remembered, notes)
    tables, parts = [], []
    for path in paths:
        with open_source(path) as source:
            if is_array(source.peek()) and path.suffix.lower() not in WORKBOOKS:
                parts.append(parse_array(source))
            else:
                tables.append(parse_table(source))
    if tables and parts:
        raise UmlpError(f"{tables[0].paths[0]} is a table and {parts[0].path} is not: use one kind")
    return _Files(tables, pair(parts, may_guess=may_guess and not options.label_from_file))
