"""Splits rows into batches, so that the work on each stays in the cache and within memory."""

from typing import Any

from numpy.typing import NDArray


def batches(rows: NDArray[Any], width: int = 0, values: int = 1 << 17) -> list[NDArray[Any]]:
    """Return views of `rows` that hold about `values` values each, and at least one row.

    `width` is how many values the work makes of a row, if that is not the row's own size.
    No rows give one empty batch, so that the results can always be concatenated.
    """
    size = max(values // (width or rows[:1].size or 1), 1)
    return [rows[start : start + size] for start in range(0, len(rows) or 1, size)]
