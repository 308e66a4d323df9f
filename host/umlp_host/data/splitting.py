"""Holding samples out, with nothing on both sides."""

import numpy as np

from ..errors import UmlpError
from .dataset import Array, Dataset


def split(
    dataset: Dataset, fraction: float, seed: int = 0, *, kinds: Array | None = None
) -> tuple[Dataset, Dataset]:
    """(training, held out), with about `fraction` of every class held out.

    Groups stay whole, and every class keeps a sample to train on. Only where recordings are too
    few to share out is one cut in two; the windows that overlap the cut then go to neither side.
    For samples with no class, `kinds` may give numbers to treat as classes.
    """
    if not 0 <= fraction < 1:
        raise UmlpError(f"the share to hold out must be from 0 to under 1, not {fraction}")
    held = np.zeros(len(dataset), bool)
    lost = held.copy()
    if dataset.description.task == "classify":
        kinds = dataset.y
    for rows, groups in _shuffled_classes(dataset, kinds, np.random.default_rng(seed)):
        wanted = max(1, round(fraction * len(rows))) if fraction else 0
        cut, resume = _cut(dataset, rows, groups, len(rows) - wanted)
        lost[rows[cut:resume]] = True
        held[rows[resume:]] = True
    return dataset.take(~held & ~lost), dataset.take(held)


def _shuffled_classes(
    dataset: Dataset, kinds: Array | None, random: np.random.Generator
) -> list[tuple[Array, Array]]:
    """For each class its rows and their groups: groups in random order, each in its own order."""
    groups = np.arange(len(dataset)) if dataset.groups is None else dataset.groups
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    classes = np.zeros(len(dataset), np.intp) if kinds is None else kinds[firsts][groups]
    order = np.lexsort((random.permutation(len(firsts))[groups], classes))
    by_class = np.split(order, np.flatnonzero(np.diff(classes[order])) + 1)
    return [(rows, groups[rows]) for rows in by_class if len(rows)]


def _cut(dataset: Dataset, rows: Array, groups: Array, ideal: int) -> tuple[int, int]:
    """Where in `rows` training ends, and where the held-out samples begin."""
    wanted = len(rows) - ideal
    edges = np.flatnonzero(np.diff(groups)) + 1
    edge = int(edges[np.abs(edges - ideal).argmin()]) if wanted and len(edges) else len(rows)
    if dataset.starts is None or abs(edge - ideal) <= wanted / 2:
        return edge, edge
    starts, window = dataset.starts[rows], dataset.description.window
    cut = ideal - np.count_nonzero(np.abs(starts[:ideal] - starts[ideal]) < window)
    return (int(cut), ideal) if cut else (edge, edge)
