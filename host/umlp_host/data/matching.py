"""Finds, in new tables, the columns that a model takes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..errors import UmlpError
from ..model.description import DataFormat, Description
from . import forecasts
from .clock import Clock, clocks_of
from .columns import sift
from .dataset import Dataset, Options
from .gaps import Gaps, codes_by_column
from .labels import LABEL_TITLES, for_each
from .table import Table, inputs_of, join, places_in
from .targets import check_targets, targets_of
from .windows import samples_of


@dataclass(frozen=True)
class _Columns:
    features: list[int]
    label: list[int]
    notes: tuple[str, ...] = ()


def matching_set(
    tables: list[Table],
    about: Description,
    inputs: int,
    options: Options,
    classes: Sequence[str],
    labelled: bool,
) -> Dataset:
    """Make samples for a model. `classes` has each table's class, if the paths give one."""
    window = about.window or options.window or _evident_window(tables[0], inputs)
    if inputs % (window or 1) or options.window not in (0, window):
        raise UmlpError(f"--window {options.window} does not suit a model with {inputs} inputs")
    width = len(about.categories) or inputs // (window or 1)
    needs_label = labelled and not classes
    found = for_each(lambda t: _columns(t, about, width, options, labelled, needs_label), tables)
    has_label = all(columns.label for columns in found)
    picks = [columns.features + (columns.label if has_label else []) for columns in found]
    table = join([table.pick(pick) for table, pick in zip(tables, picks, strict=True)])
    table = replace(table, notes=table.notes + found[0].notes)
    features, label = range(width), range(width, table.width)
    declared = codes_by_column(tables[0], options.codes)
    codes = [declared[at] + _remembered_codes(about, place) for place, at in enumerate(picks[0])]
    gaps = Gaps(table, codes)
    for at, names in zip(features, about.categories or [None] * width, strict=True):
        if names:
            gaps.check_categories(at, names)
        else:
            gaps.check_numbers(at)
    # Windows need a clock only if the model knows its rate, and plain rows only to be held out.
    has_rate = about.kind == "log" and (about.sample_rate or about.format.clock_step)
    is_timed = has_rate if window else labelled
    clocks = clocks_of(tables, picks, window) if is_timed else []
    if about.ahead:
        table = gaps.noted(features, is_limited=labelled).without(gaps.rows(features))
        x = inputs_of(table, features, about.categories)
        y = forecasts.labels_in(x, about) if labelled else None
        readings = Dataset(x, y, about, notes=table.notes)
        return forecasts.samples_of(readings, table, clocks, window, options.hop)
    if not labelled:
        return _unlabelled(gaps, about, width, clocks, window, options.hop)
    check_targets(gaps, label, about.task)
    table = gaps.noted(range(table.width)).without(gaps.rows(range(table.width)))
    y, labels = targets_of(table, label, about.task, classes, about.labels)
    x, about = inputs_of(table, features, about.categories), replace(about, labels=labels)
    return samples_of(Dataset(x, y, about, notes=table.notes), table, clocks, window, options.hop)


def _remembered_codes(about: Description, place: int) -> list[str]:
    """Return the training files' codes for that place among the features and the label."""
    remembered = about.format
    if not remembered.missing:
        return []
    (trained,) = _as_trained([*range(remembered.columns)], remembered)
    columns = trained.features + trained.label
    numbers = [str(at + 1) for at in (sorted(columns) if about.ahead else columns)][
        place : place + 1
    ]
    entries = [entry.rpartition("=") for entry in remembered.missing]
    return [code for number, _, code in entries if number in ("", *numbers)]


def _unlabelled(
    gaps: Gaps,
    about: Description,
    width: int,
    clocks: list[Clock | None],
    window: int,
    hop: int | None,
) -> Dataset:
    """Make samples of all the rows, so that those with a gap can be told by their place."""
    table, lost = gaps.noted(range(width), is_limited=False), gaps.rows(range(width))
    opens = table.opens.copy()
    if window and table.width > width and about.task == "classify":
        opens[~lost] |= np.diff(table.columns[width].written()[1][~lost], prepend=-1) != 0
    x = inputs_of(table, range(width), about.categories)
    x[lost] = np.nan
    readings = Dataset(x, None, about, notes=table.notes)
    dataset = samples_of(readings, replace(table, opens=opens), clocks, window, hop)
    if not lost.any():
        return dataset
    is_whole = np.asarray(~np.isnan(dataset.x).any(axis=1))
    if not is_whole.any():
        raise UmlpError("\n".join([*table.notes, "Every window has one of those rows."]))
    return replace(dataset.take(is_whole), answered=is_whole)


def _columns(
    table: Table,
    about: Description,
    width: int,
    options: Options,
    labelled: bool,
    needs_label: bool,
) -> _Columns:
    if about.ahead:
        return _forecast_columns(table, about, width, options)
    label, ignored = table.find(options.label), table.find(options.ignore)
    if table.names and len(about.columns) == width:
        columns = _by_name(table, about, label)
    else:
        rest = [at for at in range(table.width) if at not in label and at not in ignored]
        ways = [] if label else _as_trained(rest, about.format)
        if not ways:
            ways = _as_usual(table, rest, label, width, about)
        elif not ways[0].label:  # the features and a label may be just as wide
            with suppress(UmlpError):  # the model has settled a column that would be doubted
                ways += _as_usual(table, rest, label, width, about)
        columns = _only_way(table, ways, about, width, labelled)
    if options.label_from_file or options.classes_by:
        return replace(columns, label=[])
    if needs_label and not columns.label:
        raise UmlpError(
            f"{table.paths[0]} has no label column: add it, name it with --label, or give"
            " --label-from-file"
        )
    return columns


def _forecast_columns(table: Table, about: Description, width: int, options: Options) -> _Columns:
    """Return a forecaster's columns, which are all features, as its label is one of them."""
    remembered, ignored = about.format, table.find(options.ignore)
    features = [at for at in range(table.width) if at not in ignored]
    trained = [at for at in range(remembered.columns) if at not in remembered.left_out]
    if table.names and len(about.columns) == width:
        features = table.match(about.columns)
    elif len(features) == remembered.columns:
        features = [features[at] for at in trained]
    elif len(features) != width:
        raise UmlpError(
            f"{table.paths[0]} has {table.width} columns but the model takes {width}:"
            " name any others with --ignore"
        )
    own = [features[trained.index(at)] for at in remembered.label]
    if options.label_from_file or options.classes_by or table.find(options.label) not in ([], own):
        raise UmlpError("a forecaster knows its label: leave out the option that names one")
    return _Columns(features, [])


def _by_name(table: Table, about: Description, label: list[int]) -> _Columns:
    names = about.format.label_names
    if not label and {n.casefold() for n in names} <= {n.casefold() for n in table.names}:
        label = table.match([*about.columns, *names])[len(about.columns) :]
    if not (label or names or about.labels):  # trained with no label, as an anomaly model is
        others = sorted(set(range(table.width)) - set(table.match(about.columns)))
        label = [at for at in others if table.name(at).casefold() in LABEL_TITLES][:1]
    return _Columns(table.match(about.columns), label)


def _as_trained(rest: list[int], remembered: DataFormat) -> list[_Columns]:
    """Return the training files' layout, with or without their label, if the width is right."""
    label, left_out = remembered.label, remembered.left_out
    everything = range(remembered.columns)
    for trained in (everything, [at for at in everything if at not in label]):
        if len(trained) == len(rest):
            place = dict(zip(trained, rest, strict=True))
            features = [place[at] for at in trained if at not in label and at not in left_out]
            return [_Columns(features, [place[at] for at in label if at in place])]
    return []


def _as_usual(
    table: Table, rest: list[int], label: list[int], width: int, about: Description
) -> list[_Columns]:
    """Return the layout of features and then any label, with counters and clocks left out."""
    notes: list[str] = []
    if not label and len(rest) > width:
        label = [at for at in rest if table.name(at).casefold() in LABEL_TITLES][:1]
        rest = [at for at in rest if at not in label]
    if len(rest) > width:
        is_curve = about.task == "regress"
        whole = table.without(table.garbled)
        features, reasons, doubts = sift(whole, rest[:-1], [], None, is_curve=is_curve)
        if doubts:
            facts = "; ".join(f"column {table.title(at)} {why}" for at, why in doubts.items())
            ignored = [at for at in range(table.width) if at not in {*rest, *label}]
            raise UmlpError(
                f"{table.paths[0]}: {facts}. Give --ignore {table.pasted([*ignored, *doubts])} to"
                " leave that out, or name the label with --label"
            )
        if width <= len(features) + 1 < len(rest):
            rest, notes = features + rest[-1:], reasons
    label_width = len(about.labels) if about.task == "regress" and about.labels else 1
    if len(rest) == width or (len(rest) == width + label_width and not label):
        return [_Columns(rest[:width], label or rest[width:], tuple(notes))]
    return []


def _only_way(
    table: Table, ways: list[_Columns], about: Description, width: int, labelled: bool
) -> _Columns:
    path = table.paths[0]
    if not ways:
        raise UmlpError(
            f"{path} has {table.width} columns but the model takes {width}:"
            " name any others with --ignore and --label, or give --window for a log"
        )
    categories = about.categories or [None] * width

    def suits(at: int, names: list[str] | None) -> bool:
        column = table.columns[at]
        return bool((places_in(column, names) >= 0).any()) if names else column.holds_numbers

    ways = [way for way in ways if all(map(suits, way.features, categories))] or ways[:1]
    ways = [way for way in ways if way.label or not labelled] or ways
    if ways[0].features != ways[-1].features:
        raise UmlpError(f"{path} has one column too many: name it with --ignore or --label")
    return ways[0]


def _evident_window(table: Table, inputs: int) -> int:
    """Return the rows of a recording, if each is just one sample of a model with no window."""
    lengths = np.diff(np.flatnonzero(table.opens), append=len(table))
    is_evident = len(lengths) > 1 and table.width < inputs
    return int(lengths[0]) if is_evident and (lengths * table.width == inputs).all() else 0
