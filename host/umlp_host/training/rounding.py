"""Quantization-aware training: the network runs on 4-bit weights, while floats take the updates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..ops.shared.operation import FloatOperation, Floats, Weighted
from ..ops.shared.widths import TINY, WIDTHS

_LEVELS = TINY.top


def needs_grids(bits: Sequence[int]) -> bool:
    return any(WIDTHS[each].needs_training for each in bits)


def with_grids(layers: Sequence[FloatOperation], bits: Sequence[int]) -> list[FloatOperation]:
    """With a grid for each layer whose width needs one. `bits` is for those that have weights."""
    widths = (WIDTHS[each] for each in bits)
    return [
        _with_grid(layer) if isinstance(layer, Weighted) and next(widths).needs_training else layer
        for layer in layers
    ]


def rounded(layer: FloatOperation) -> FloatOperation:
    """The layer as a board will have it."""
    if not isinstance(layer, Weighted) or layer.grid is None:
        return layer
    return replace(layer, weights=_on_grid(layer.rows, layer.grid).reshape(layer.weights.shape))


def keep_in_range(layer: Weighted) -> None:
    """Stop weights from drifting past the last level, from where they could not return."""
    if layer.grid is not None:
        limit, by_row = (_LEVELS + 0.49) * layer.grid, layer.weights.T  # rows are its last axis
        np.minimum(by_row, limit, out=by_row)
        np.maximum(by_row, -limit, out=by_row)


def _with_grid(layer: Weighted) -> Weighted:
    """Give each row the step that rounds it with least error; a fine one clips its extremes."""
    weights = layer.rows
    peaks = np.abs(weights).max(axis=1).clip(1e-12)
    grids = np.linspace(0.3, 1, 15, dtype=weights.dtype)[:, None] * peaks / _LEVELS
    errors = [np.square(_on_grid(weights, grid) - weights).sum(axis=1) for grid in grids]
    return replace(layer, grid=grids[np.argmin(errors, axis=0), np.arange(len(weights))])


def _on_grid(weights: Floats, grid: Floats) -> Floats:
    levels: Floats = np.rint(weights / grid[:, None])
    levels.clip(-_LEVELS, _LEVELS, out=levels)
    levels *= grid[:, None]
    return levels
