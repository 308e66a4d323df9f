"""The scale and range of one column, telling glitches from rare values that matter."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..network import Floats

# A value is far out when it lies this many widths of the middle 80% beyond that middle.
_FENCE = 3.0
_WIDER_FENCES = _FENCE * 4.0 ** np.arange(1, 12)
# Where far values that matter are put, in scaled units. Huber's loss neglects a target further out.
_FARTHEST_INPUT, _FARTHEST_TARGET = 100, 10
_WILD_TARGET = 500
_EVIDENCE_VALUES = 1 << 18

Span = tuple[float, float]


class Column(NamedTuple):
    mean: float
    std: float
    low: float
    high: float


class Evidence:
    """Other columns of the same rows: the targets for an input, the inputs for a target."""

    def __init__(self, others: NDArray[Any]) -> None:
        step = 1 + min(others.size // _EVIDENCE_VALUES, len(others) // 4096)
        self._rows, self._raw = slice(None, None, step), others[::step]
        centred = self._raw - self._raw.mean(axis=0, dtype=np.float64)
        self._others = centred / np.linalg.norm(centred, axis=0).clip(1e-300)

    def agreement(self, values: Floats) -> Floats:
        """The squared correlation with each of them; 0 for what chance could give."""
        centred = values[self._rows] - values[self._rows].mean()
        shares = np.square(centred @ self._others) / (centred @ centred or 1)
        return np.where(shares * len(centred) > 20, shares, 0.0)

    def clusters(self, marked: NDArray[np.bool_]) -> bool:
        """Whether marked rows tend to be one another's nearest, which no correlation may show."""
        marked, others = marked[self._rows], self._others
        rows, squares, alike = np.flatnonzero(marked)[:200], np.square(others).sum(axis=1), 0
        for row in rows:
            distances = squares - 2 * (others @ others[row])
            distances[row] = np.inf
            alike += marked[distances.argmin()]
        return bool(alike >= 5 + len(rows) * (0.1 + 2 * marked.mean()))

    def contains(self, values: Floats) -> bool:
        return bool(np.isin(values, self._raw).all())


def fit_input(readings: NDArray[Any], targets: Evidence) -> Column:
    """Far values saturate, unless their size tells more about the targets than their presence.

    `readings` has a row for each sample, which holds one value or one channel of a window.
    """
    values = readings.astype(np.float64)
    middle = _middle(values)
    usual = _usual(values, middle)
    low, high = usual.low, usual.high
    least, most = values.min(), values.max()
    if low <= least and most <= high:
        return usual

    def agreement(low: float, high: float) -> Floats:
        kept = values.clip(low, high)
        is_window = kept.shape[1] > 1
        return targets.agreement(
            np.abs(kept - usual.mean).mean(axis=1) if is_window else kept[:, 0]
        )

    best = agreement(low, high)
    for fence in _WIDER_FENCES:
        ends = np.clip(_fences(middle, fence), least, most)
        if ((wider := agreement(*ends)) > best + 0.01).any():
            (low, high), best = ends, np.maximum(best, wider)
        if tuple(ends) == (least, most):
            break
    return Column(usual.mean, max(usual.std, (high - low) / _FARTHEST_INPUT), low, high)


def fit_normal(readings: NDArray[Any]) -> Column:
    """With no targets to tell by, far values are glitches if rare and normal behaviour if not."""
    values = readings.astype(np.float64)
    middle = _middle(values)
    usual = _usual(values, middle)
    far = values[(values < usual.low) | (values > usual.high)]
    return _usual(values, _stretched(middle, far)) if far.size > values.size / 50 else usual


def fit_target(column: NDArray[Any], inputs: Evidence) -> Column:
    """Far values set the scale only if the inputs foretell them."""
    values = column.astype(np.float64)
    usual = _usual(values, _middle(values))
    is_far = (values < usual.low) | (values > usual.high)
    if not is_far.any():
        return usual
    are_few = len(codes := np.unique(values[is_far])) < 3
    # A stuck sensor's rows follow one another, and for that reason alone have like inputs.
    is_stuck = are_few and is_far[1:][is_far[:-1]].sum() > is_far.sum() / 2
    is_correlated = inputs.agreement(is_far.astype(np.float64)).max() >= 0.05
    if not is_correlated and (is_stuck or not inputs.clusters(is_far)):
        return usual
    if are_few and codes.all() and inputs.contains(codes):
        return usual  # a logger's code for a failed row, such as -9999 in every column; 0 is "off"
    reach = float(np.quantile(np.abs(values[is_far] - usual.mean), 0.9, method="lower"))
    return usual._replace(std=max(usual.std, reach / _FARTHEST_TARGET))


def are_wild(targets: Floats) -> NDArray[np.bool_]:
    """Which rows of scaled targets are so far out that they must be glitches."""
    return np.asarray(np.abs(targets).max(axis=1) > _WILD_TARGET)


def _usual(values: Floats, middle: Span) -> Column:
    """The figures of the values that are not far out."""
    bottom, top = middle
    if bottom == top:
        std = (abs(top) or 1) / 100  # so that any real change counts as an anomaly
        return Column(top, std, top - 3 * std, top + 3 * std)
    low, high = _fences(middle, _FENCE)
    usual = values[(values >= low) & (values <= high)]
    # Rounded as the samples are, so that a large offset cancels exactly.
    mean = float(np.float32(usual.mean()))
    return Column(mean, max(usual.std(), (top - bottom) / 8), usual.min(), usual.max())


def _middle(values: Floats) -> Span:
    """The range of the middle 80%; for a column that mostly rests, from rest to its usual moves."""
    bottom, top = np.quantile(values, [0.1, 0.9], method="nearest").tolist()
    if bottom == top and len(moves := values[values != top]):
        return _stretched((bottom, top), moves)
    return bottom, top


def _stretched(middle: Span, values: Floats) -> Span:
    """`middle`, widened to take in the middle 80% of `values`."""
    bottom, top = np.quantile(values, [0.1, 0.9], method="nearest").tolist()
    return min(middle[0], bottom), max(middle[1], top)


def _fences(middle: Span, widths: float) -> Span:
    bottom, top = middle
    return bottom - widths * (top - bottom), top + widths * (top - bottom)
