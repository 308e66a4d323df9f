"""Where most of a column's values lie. Nothing is dropped or clipped for lying elsewhere."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Span = tuple[float, float]

# In widths of the middle, beyond it.
ODD = 1.5
"""About five deviations of a bell curve. From here on, a value may blind an anomaly model."""
USUAL = 3
"""The values within this set a column's scale."""
FAR = 10
"""From here on, a value leaves the others few of a narrow layer's 128 levels."""
EXTREME = 100
"""From here on, it may spoil training and 16 bits too."""

RARE = 0.04
"""The share of a column above which an anomaly model takes far values for normal behaviour."""

_REPEATED = 0.02  # of a column


def middle(values: NDArray[Any]) -> Span:
    """Return the range of the middle 80% of the values.

    For a column that mostly rests, it reaches from rest to the usual moves. One repeated number far
    from all the others, such as an error code, is not part of it. Zero always is, as it means off.
    """
    bottom, top = _middle_80(values)
    if bottom == top and len(moves := values[values != top]):
        low, high = _middle_80(moves)
        return min(bottom, low), max(top, high)
    for end in (bottom, top):
        if end and bottom < top and np.mean(values == end) > _REPEATED:
            low, high = widened(others := _middle_80(values[values != end]), FAR)
            if low < high and not low <= end <= high:
                return others
    return bottom, top


def widened(span: Span, widths: float) -> Span:
    """With that many times its width added on each side."""
    bottom, top = span
    return bottom - widths * (top - bottom), top + widths * (top - bottom)


def far_out(x: NDArray[Any], window: int, widths: float) -> NDArray[np.bool_]:
    """Which values lie over `widths` beyond the middle of their column, or channel of a window."""
    readings = x.reshape(len(x) * (window or 1), -1)
    some = readings[:: 1 + len(readings) // 20_000]  # the middle needs no more
    fences = [widened(middle(channel), widths) for channel in some.T]
    low, high = np.transpose(fences)
    far: NDArray[np.bool_] = ((readings < low) | (readings > high)) & (high > low)
    return far.reshape(x.shape)


def _middle_80(values: NDArray[Any]) -> Span:
    bottom, top = np.quantile(values, [0.1, 0.9], method="nearest").tolist()
    return bottom, top
