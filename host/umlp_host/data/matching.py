"""Finds, in new tables, the columns that a model takes."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ..description import Description
from ..errors import UmlpError
from .dataset import Dataset
from .labels import LABEL_TITLES
from .options import Options, Remembered
from .sources import class_of
from .suspects import sift
from .table import Table, join
from .targets import targets_of
from .windows import cut


@dataclass(frozen=True)
class _Columns:
    features: list[int]
    label: list[int]
    notes: tuple[str, ...] = ()


def matching_set(
    tables: list[Table], about: Description, inputs: int, options: Options, labelled: bool
) -> Dataset:
    window = about.window or options.window or _evident_window(tables[0], inputs)
    if inputs % (window or 1) or options.window not in (0, window):
        raise UmlpError(f"--window {options.window} does not suit a model with {inputs} inputs")
    width = inputs // (window or 1)
    found = [_columns(table, about, width, options, labelled) for table in tables]
    has_label = all(columns.label for columns in found)
    if labelled and not has_label and not _files_name_classes(tables, about, options):
        path = next(t.paths[0] for t, c in zip(tables, found, strict=True) if not c.label)
        raise UmlpError(f"{path} has no label column: add it, or give --label-from-file")

    picks = [columns.features + columns.label * has_label for columns in found]
    table = join([table.pick(pick) for table, pick in zip(tables, picks, strict=True)])
    label = range(width, table.width)
    y, opens = None, table.opens
    if labelled:
        y, labels = targets_of(table, label, about.task, about.labels)
        about = replace(about, labels=labels)
    elif window and label and about.task == "classify":
        opens = opens | (np.diff(table.columns[width].written()[1], prepend=-1) != 0)
    dataset = Dataset(table.numbers(range(width)), y, about, notes=table.notes + found[0].notes)
    return cut(dataset, opens, window, options.hop)


def _columns(
    table: Table, about: Description, width: int, options: Options, labelled: bool
) -> _Columns:
    label, ignored = table.find(options.label), table.find(options.ignore)
    if table.names and len(about.features) == width:
        columns = _by_name(table, about, label)
    else:
        rest = [at for at in range(table.width) if at not in label and at not in ignored]
        ways = [] if label else _as_trained(rest, cast(Remembered, about.reading))
        # Training files without their label may be as wide as the features with one.
        if not ways or not ways[0].label:
            ways += _as_usual(table, rest, label, width, about)
        columns = _only_way(table, ways, width, labelled)
    return replace(columns, label=[]) if options.label_from_file else columns


def _by_name(table: Table, about: Description, label: list[int]) -> _Columns:
    names = about.reading.get("label_names", [])
    if not label and {n.casefold() for n in names} <= {n.casefold() for n in table.names}:
        label = table.match([*about.features, *names])[len(about.features) :]
    if not (label or names or about.labels):  # trained with no label, as an anomaly model is
        others = sorted(set(range(table.width)) - set(table.match(about.features)))
        label = [at for at in others if table.name(at).casefold() in LABEL_TITLES][:1]
    return _Columns(table.match(about.features), label)


def _as_trained(rest: list[int], remembered: Remembered) -> list[_Columns]:
    """The layout of the training files, with or without their label, if the width is right."""
    label, left_out = remembered.get("label", []), remembered.get("left_out", [])
    everything = range(remembered.get("columns", 0))
    for trained in (everything, [at for at in everything if at not in label]):
        if len(trained) == len(rest):
            place = dict(zip(trained, rest, strict=True))
            features = [place[at] for at in trained if at not in label and at not in left_out]
            return [_Columns(features, [place[at] for at in label if at in place])]
    return []


def _as_usual(
    table: Table, rest: list[int], label: list[int], width: int, about: Description
) -> list[_Columns]:
    """The features, then any label, once counters and clocks are out of the way."""
    notes: list[str] = []
    if not label and len(rest) > width:
        label = [at for at in rest if table.name(at).casefold() in LABEL_TITLES][:1]
        rest = [at for at in rest if at not in label]
    if len(rest) > width:
        is_curve = about.task == "regress"
        features, reasons = sift(table, rest[:-1], None, None, is_curve=is_curve)
        if width <= len(features) + 1 < len(rest):
            rest, notes = features + rest[-1:], reasons
    label_width = len(about.labels) if about.task == "regress" and about.labels else 1
    if len(rest) == width or (len(rest) == width + label_width and not label):
        return [_Columns(rest[:width], label or rest[width:], tuple(notes))]
    return []


def _only_way(table: Table, ways: list[_Columns], width: int, labelled: bool) -> _Columns:
    path = table.paths[0]
    if not ways:
        raise UmlpError(
            f"{path} has {table.width} columns but the model takes {width}:"
            " name any others with --ignore and --label, or give --window for a log"
        )
    ways = [w for w in ways if all(table.columns[at].holds_numbers for at in w.features)] or ways[
        :1
    ]
    ways = [way for way in ways if way.label or not labelled] or ways
    if ways[0].features != ways[-1].features:
        raise UmlpError(f"{path} has one column too many: name it with --ignore or --label")
    return ways[0]


def _evident_window(table: Table, inputs: int) -> int:
    """For a model that records no window: the rows of a recording, if each is just one sample."""
    lengths = np.diff(np.flatnonzero(table.opens), append=len(table))
    is_evident = len(lengths) > 1 and table.width < inputs
    return int(lengths[0]) if is_evident and (lengths * table.width == inputs).all() else 0


def _files_name_classes(tables: list[Table], about: Description, options: Options) -> bool:
    if options.label_from_file or about.reading.get("label_from_file"):
        return True
    named = all(class_of(table.paths[0], about.labels) in about.labels for table in tables)
    return named and about.task == "classify" and not any(map(str.isdecimal, about.labels))
