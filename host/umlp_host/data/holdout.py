"""Holds samples out in blocks, so that they are not the neighbours of training samples."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import UmlpError
from .dataset import Array, Dataset
from .shapes import are_pixels

_NEVER = -1  # in place of a block's number
_MOST_ROUNDS = 20  # of dealing out short blocks
_SWEEP_VALUES = 10  # a sorted feature with fewer may be a log's day or mode
_FEWEST_TO_DRIFT = 50  # samples
_FEWEST_SPELLS = 3  # of each class
_MOST_OF_TIME_HELD = 0.6  # of a forecast's log, in all its blocks; the earliest learn from the rest
_ROUNDING = 1e-9


class Split(NamedTuple):
    training: Dataset
    held_out: Dataset


def split(dataset: Dataset, fraction: float, seed: int = 0, *, kinds: Array | None = None) -> Split:
    """Return the first of `rotations`, in which about `fraction` of every class is held out."""
    return next(rotations(dataset, fraction, seed, kinds=kinds))


def rotations(
    dataset: Dataset, fraction: float, seed: int = 0, *, kinds: Array | None = None
) -> Iterator[Split]:
    """Hold out one block after another, each about `fraction` of every class.

    A block is whole groups, or whole recordings, or else consecutive samples. Windows that overlap
    it go to neither side. The seed tells which block is first. If nothing can be spared, there is
    one split, with nothing held out. For samples with no class, `kinds` may give numbers to treat
    as classes. A forecast's blocks go back from its newest samples, and each trains only on
    earlier ones, unless groups are named.
    """
    if not 0 <= fraction < 1:
        raise UmlpError(f"the share to hold out must be from 0 to under 1, not {fraction}")
    found = False
    if fraction and dataset.times is not None:
        order = in_time_order(dataset)
        dataset, kinds = dataset.take(order), None if kinds is None else kinds[order]
    if fraction:
        for held, allowed in _turns_of(dataset, fraction, seed, kinds):
            free = allowed & ~_touching(dataset, held)
            if _can_train(dataset, free, allowed):
                found = True
                yield Split(dataset.take(free), dataset.take(held))
    if not found:
        yield Split(dataset, dataset.take(slice(0)))


def _turns_of(
    dataset: Dataset, fraction: float, seed: int, kinds: Array | None
) -> Iterator[tuple[Array, Array]]:
    """Yield marks for each block's samples, and for those that its network may learn from."""
    if dataset.description.ahead and not has_named_groups(dataset):
        blocks = np.arange(len(dataset))[::-1] // math.ceil(fraction * len(dataset))
        for block in range(min(blocks[0], max(_turns(fraction / _MOST_OF_TIME_HELD), 1))):
            yield blocks == block, blocks > block
        return
    blocks = _blocks(dataset, fraction, seed, kinds)
    for block in range(min(blocks.max() + 1, _turns(fraction))):
        yield blocks == block, blocks != block


def has_named_groups(dataset: Dataset) -> bool:
    """Tell whether the user gave the groups. Otherwise those of windows are their recordings."""
    is_plain = dataset.starts is None
    return dataset.groups is not None and (is_plain or bool(dataset.description.format.group))


def in_time_order(dataset: Dataset) -> Array:
    """Return the indices of the samples from the oldest to the newest."""
    if dataset.times is None:
        return np.arange(len(dataset))
    return np.argsort(dataset.times, kind="stable")


def drifts(dataset: Dataset) -> bool:
    """Tell whether some input moves so slowly that short stretches are like their neighbours.

    It does if it changes clearly less within such a stretch than across several.
    """
    count = len(dataset)
    if count < _FEWEST_TO_DRIFT or dataset.description.takes_clips or are_pixels(dataset):
        return False
    order, stretch = in_time_order(dataset), count / (5 * _MOST_ROUNDS)
    near, far = math.ceil(stretch / 4), math.ceil(4 * stretch)
    firsts = np.arange(0, count - far, 1 + max(count // 2000, dataset.x.size >> 22))

    start = levels(dataset, order[firsts])
    # Without the largest changes, which a machine that switches between steady states makes.
    within, across = (
        np.sort(np.abs(levels(dataset, order[firsts + lag]) - start), axis=0)[
            : len(firsts) * 4 // 5
        ].mean(axis=0)
        for lag in (near, far)
    )
    is_less = within < (0.8 - 3 / math.sqrt(len(firsts))) * across
    return bool((is_less & (across > start.std(axis=0) / 10)).any())


def levels(dataset: Dataset, samples: Array) -> Array:
    """Return a row for each of those samples: its inputs, or its channels' means and deviations."""
    x, window = dataset.x[samples].astype(float), dataset.description.window
    if not window:
        return x
    readings = x.reshape(len(x), window, -1)
    return np.hstack([readings.mean(axis=1), readings.std(axis=1)])


def _turns(fraction: float) -> int:
    return int(1 / fraction + _ROUNDING)


def _blocks(dataset: Dataset, fraction: float, seed: int, kinds: Array | None) -> Array:
    """Return the number of each sample's block."""
    blocks = np.full(len(dataset), _NEVER)
    rounds = _MOST_ROUNDS if _needs_short_blocks(dataset) else 1
    for rows in _rows_of_each_kind(dataset, kinds):
        units = _units(dataset, rows, fraction)
        sizes = np.bincount(units)
        if len(sizes) > 1:
            blocks[rows] = _dealt(sizes, fraction, seed, rounds)[units]
    return blocks


def _rows_of_each_kind(dataset: Dataset, kinds: Array | None) -> list[Array]:
    if dataset.description.task == "classify":
        kinds = None if _has_spells(dataset) else dataset.y
    if kinds is not None and dataset.groups is not None:
        _, firsts, groups = np.unique(dataset.groups, return_index=True, return_inverse=True)
        if (kinds != kinds[firsts][groups]).any():  # a group that spans kinds must stay whole
            kinds = None
    if kinds is None:
        return [np.arange(len(dataset))]
    order = np.argsort(kinds, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1)


def _has_spells(dataset: Dataset) -> bool:
    """Tell whether the rows are a drifting log in which each class comes back again and again.

    A block is then one stretch of time. A stretch of each class would lie among training rows.
    """
    if dataset.y is None or dataset.groups is not None:
        return False
    spells = np.bincount(dataset.y[np.append(True, np.diff(dataset.y) != 0)])
    counts = np.bincount(dataset.y)
    fifths = [np.bincount(part, minlength=len(counts)) for part in np.array_split(dataset.y, 5)]
    is_spread = (spells >= _FEWEST_SPELLS) & (np.max(fifths, axis=0) <= counts / 2)
    return bool(is_spread[counts > 0].all()) and drifts(dataset)


def _units(dataset: Dataset, rows: Array, fraction: float) -> Array:
    """Return numbers from 0 that are shared by the rows which must stay together."""
    if dataset.groups is not None:
        groups: Array = np.unique(dataset.groups[rows], return_inverse=True)[1]
        are_short = np.bincount(groups).max() <= 2 * fraction * len(rows)
        if has_named_groups(dataset) or (are_short and dataset.y is not None):
            return groups
    return np.arange(len(rows))


def _dealt(sizes: Array, fraction: float, seed: int, rounds: int) -> Array:
    """Choose a block for each unit of those sizes, from the last unit backwards.

    In more than one round, a block gets a short stretch from each part of the data.
    """
    turns = _turns(fraction)
    rounds = min(max(len(sizes) // turns, 1), rounds)
    skipped = int((seed % turns) * max(fraction * len(sizes) / rounds, 1))
    order = np.roll(np.arange(len(sizes))[::-1], -skipped)
    middles = (sizes[order].cumsum() - sizes[order] / 2) / sizes.sum()
    places = ((middles * rounds + _ROUNDING) % 1 / fraction).astype(np.intp)
    if (places == places[0]).all():
        places[-1] += 1  # something must be left to train on
    blocks = np.empty(len(sizes), np.intp)
    blocks[order] = np.unique(places, return_inverse=True)[1]  # few units skip no number
    return blocks


def _needs_short_blocks(dataset: Dataset) -> bool:
    """Tell whether a long block would take away a range of values, or a kind of normal."""
    if dataset.y is None:
        return not drifts(dataset)
    if dataset.y.ndim > 1 and _has_sorted_column(dataset.y, least_values=2):
        return True
    return dataset.starts is None and _has_sorted_column(dataset.x, _SWEEP_VALUES)


def _has_sorted_column(table: Array, least_values: int) -> bool:
    def only_sorted(columns: Array) -> Array:
        before, after = columns[:-1], columns[1:]
        return np.asarray((before <= after).all(axis=0) | (before >= after).all(axis=0))

    columns = table[:, only_sorted(table[:: 1 + len(table) // 1000])]  # a glance rules out most
    values = 1 + np.count_nonzero(columns[:-1] != columns[1:], axis=0)
    return bool((only_sorted(columns) & (values >= least_values)).any())


def _touching(dataset: Dataset, held: Array) -> Array:
    """Mark the held-out samples, and the windows that share a reading with one."""
    if dataset.starts is None:
        return held
    about = dataset.description
    taken, span = np.sort(dataset.starts[held]), about.window + about.ahead
    first = taken.searchsorted(dataset.starts - span, "right")
    return np.asarray(taken.searchsorted(dataset.starts + span, "left") > first)


def _can_train(dataset: Dataset, free: Array, allowed: Array) -> bool:
    """Tell whether overlap has left something of every class that the block itself left."""
    if dataset.y is None or dataset.y.ndim > 1:
        return bool(free.any())
    return len(np.unique(dataset.y[free])) == len(np.unique(dataset.y[allowed]))
