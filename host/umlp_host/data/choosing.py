"""Decides which columns of the training tables are the features and the label."""

from dataclasses import replace

import numpy as np

from ..description import Description, Task
from ..errors import UmlpError
from .dataset import Array, Dataset, check_classes, check_width
from .labels import LABEL_TITLES
from .options import Options, Remembered
from .suspects import sift
from .table import Table, join
from .targets import lone_labels, similar_labels, targets_of, task_of
from .windows import cut


def training_set(tables: list[Table], task: Task | None, options: Options) -> Dataset:
    table = join([tables[0], *(_aligned(other, tables[0]) for other in tables[1:])])
    ignored, kept = table.find(options.ignore), table.find(options.keep)
    label, group = table.find(options.label), table.find(options.group)
    if set(group) & set(label):
        raise UmlpError("--group and --label name the same column: a group is a person or machine")
    ignored += group
    is_assumed = not (label or options.label_from_file or task == "anomaly")
    if is_assumed:
        label = [_last_column(table, ignored)]
    task = task or task_of(table, label)
    y, labels = (None, ()) if task == "anomaly" else targets_of(table, label, task)
    doubts: list[str] = []
    if y is not None and y.ndim == 1 and len(label) == 1:
        doubts = similar_labels(labels) + lone_labels(table, y, labels)
    check_classes(y, labels)

    rest = [at for at in range(table.width) if at not in label and at not in ignored]
    is_curve = task == "regress" and not options.window
    features, notes = sift(table, rest, kept, y, is_curve=is_curve)
    _check_features(table, features, label[0] if is_assumed else None)

    remembered = _remembered(table, features, label, options)
    if group:
        remembered["group"] = group
    names = tuple(map(table.name, features)) if table.names else ()
    about = Description(task, labels, names, reading=dict(remembered))
    where = replace(table, columns=[]).where  # without keeping the cells in memory
    notes = [*table.notes, *doubts, *notes]
    dataset = Dataset(table.numbers(features), y, about, notes=tuple(notes), where=where)
    if not group:
        return cut(dataset, table.opens, options.window, options.hop)
    groups = _groups(table, group)
    opens = table.opens | np.append(True, groups[1:] != groups[:-1])
    dataset = cut(dataset, opens, options.window, options.hop)
    return replace(dataset, groups=groups if dataset.starts is None else groups[dataset.starts])


def _groups(table: Table, columns: list[int]) -> Array:
    """A number for each row, shared by the rows that agree in those columns."""
    codes = np.array([table.columns[at].distinct()[1] for at in columns])
    return np.unique(codes, axis=1, return_inverse=True)[1].ravel()


def _aligned(table: Table, first: Table) -> Table:
    """With its columns in the order of the first file's."""
    if table.width != first.width:
        raise UmlpError(
            f"{table.paths[0]} has {table.width} columns but {first.paths[0]} has {first.width}:"
            " training files must have the same columns"
        )
    return table.pick(table.match(first.names)) if table.names and first.names else table


def _last_column(table: Table, ignored: list[int]) -> int:
    """The label, when the user has not named it. One text throughout is a remark, not a label."""
    columns = [at for at in range(table.width) if at not in ignored]
    if not columns:
        raise UmlpError("every column is ignored")
    varied = [at for at in columns if not table.columns[at].is_one_text] or columns
    last = columns[-1] if table.columns[varied[-1]].is_numeric else varied[-1]
    if len(table.paths) > 1 and table.columns[last].is_numeric:
        raise UmlpError(
            "several tables of numbers are ambiguous: give --label-from-file if each file"
            " holds one class, or else --label COLUMN"
        )
    if table.columns[last].holds_dates:
        raise UmlpError(f"the last column, {table.title(last)}, is a time: give --label COLUMN")
    return last


def _check_features(table: Table, features: list[int], assumed_label: int | None) -> None:
    if not features:
        raise UmlpError(
            f"{table.paths[0]} has no column of numbers besides the label:"
            " give --label-from-file if each file holds one class"
        )
    check_width(len(features))
    for at in features:
        name, column = table.title(at), table.columns[at]
        if not column.holds_numbers:
            raise UmlpError(
                f"{table.where(0)}: column {name} holds text, such as {column[0]!r}:"
                f" give --label {name} if it is the label, or else --ignore {name}"
            )
        if assumed_label is not None and name.casefold() in LABEL_TITLES:
            last = table.title(assumed_label)
            if last.casefold() not in LABEL_TITLES:
                raise UmlpError(f"which is the label? Give --label {name} or --label {last}")


def _remembered(
    table: Table, features: list[int], label: list[int], options: Options
) -> Remembered:
    remembered = Remembered(columns=table.width)
    if label:
        remembered["label"] = label
    if label and table.names:
        remembered["label_names"] = [table.name(at) for at in label]
    if left_out := sorted(set(range(table.width)) - {*features, *label}):
        remembered["left_out"] = left_out
    if options.label_from_file:
        remembered["label_from_file"] = True
    if options.hop:
        remembered["hop"] = options.hop
    return remembered
