"""Spells the names of classes, and gives the indices that stand for them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from umlp.format import MAX_WIDTH

from ..errors import UmlpError, listed
from ..model.description import Task
from ..model.frames import tidy

T = TypeVar("T")
U = TypeVar("U")

MOST_NUMBERED_CLASSES = 20
LABEL_TITLES = ("label", "labels", "class", "target")


class UnknownLabel(UmlpError):
    def __init__(self, label: str, known: tuple[str, ...], sample: int) -> None:
        super().__init__(f"the label {label!r} is not one of the model's: {listed(known)}")
        self.sample = sample


def implied_task(y: NDArray[Any]) -> Task:
    """Return the task: text, or one column with a few whole numbers, means classes."""
    if y.size != len(y):
        return "regress"
    if y.dtype.kind not in "iuf":
        return "classify"
    few = (y == np.round(y)).all() and len(np.unique(y)) <= MOST_NUMBERED_CLASSES
    return "classify" if few else "regress"


def encode_classes(
    y: NDArray[Any], known: tuple[str, ...] = ()
) -> tuple[NDArray[np.intp], tuple[str, ...]]:
    """Return each sample's class index, and the names: `known`, or else those found, sorted."""
    found, codes = distinct(_one_column(y))
    names = [name_of(value) for value in found]
    if "" in names:
        raise UmlpError(f"y[{np.argmax(codes == names.index(''))}] is empty: give it a label")
    if len(names) > MAX_WIDTH:
        raise UmlpError(f"{len(names):,} classes is over the limit of {MAX_WIDTH:,}")
    known = known or tuple(sorted(set(names), key=natural_order))
    index = {name_of(name): at for at, name in enumerate(known)}
    numbers = _numbered_classes(known, set(names))
    for at, name in enumerate(names):
        if index.setdefault(name, numbers.get(_number(name), -1)) < 0:
            raise UnknownLabel(name, known, int(np.argmax(codes == at)))
    return np.array([index[name] for name in names], np.intp)[codes], known


def numbered(task: Task, outputs: int) -> tuple[str, ...]:
    """Return labels for a model that has none."""
    if task == "classify":
        return tuple(map(str, range(max(2, outputs))))
    return tuple(f"output{at + 1}" for at in range(outputs))


def distinct(values: NDArray[Any]) -> tuple[list[Any], NDArray[np.intp]]:
    """Return the different values, and each entry's index among them."""
    if values.dtype != object:
        found = np.unique(values)
        return found.tolist(), np.searchsorted(found, values)
    items = values.tolist()  # hashing strings is many times faster than sorting them
    index = {value: at for at, value in enumerate(dict.fromkeys(items))}
    return list(index), np.fromiter(map(index.__getitem__, items), np.intp, len(items))


def name_of(value: object) -> str:
    """Return one spelling for a label or a column's name, however it was stored; "" if missing."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return tidy(text.replace("\0", " "))


def whole_number(name: str) -> int | None:
    """Return the whole number that a label spells, as "7", "07" and "7.0" do."""
    number = _number(name)
    return int(number) if number is not None and number == int(number) else None


def _number(name: str) -> Decimal | None:
    is_number = re.fullmatch(r"[-+]?(\d{1,40}([.,]\d{0,40})?|\.\d{1,40})([eE][-+]?\d\d?)?", name)
    return Decimal(name.replace(",", ".")) if is_number else None


def words(name: str) -> list[str]:
    """Return the words and numbers in a name: "ticksMs_2" has "ticks", "ms" and "2"."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def natural_order(name: str) -> list[Any]:
    """Return a sort key that puts "2" before "10", and "-2" before "-1"."""
    parts = re.split(r"(^-\d{1,18}|\d{1,18})", name)
    return [[int(part) if at % 2 else part for at, part in enumerate(parts)], name]


def for_each(read: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Read every item, and only then stop for the faults of any."""
    found, faults = [], []
    for item in items:
        try:
            found.append(read(item))
        except UmlpError as error:
            faults.append(str(error))
    refuse(faults)
    return found


def refuse(faults: list[str], most: int = 20) -> None:
    """Stop if there are faults, naming them all so that one run is enough to mend them."""
    if faults:
        more = [f"and {len(faults) - most:,} more"] if len(faults) > most else []
        raise UmlpError("\n".join([*faults[:most], *more]))


def _numbered_classes(known: tuple[str, ...], found: set[str]) -> dict[object, int]:
    """Map each number to the one class that is named by it, or if none is, to that index.

    So "0.50" finds the class "0.5", as umlp 0.1.0 named it. But "2.10" does not find "2.1" where
    both are `found`, as they may be versions.
    """
    if all(_number(name) is None for name in known):
        return {at: at for at in range(len(known))}
    counts = Counter(map(_number, known))
    return {
        number: at
        for at, name in enumerate(known)
        if (number := _number(name)) is not None and counts[number] == 1
        if name not in found or whole_number(name) is not None
    }


def _one_column(y: NDArray[Any]) -> NDArray[Any]:
    if y.size == len(y):
        return y.ravel()
    if y.ndim == 2 and np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all():
        return np.asarray(y.argmax(axis=1))
    raise UmlpError("classes need one label a sample, or one-hot rows: use --task regress")
