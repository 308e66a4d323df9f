"""Quantization-aware training: the network runs on 4-bit weights, while floats take the updates."""

from dataclasses import replace

import numpy as np

from ..network import Dense, Floats

_LEVELS = 7


def with_grid(layer: Dense) -> Dense:
    """Give each row the step that rounds it with least error; a fine one clips its extremes."""
    weights = layer.weights
    peaks = np.abs(weights).max(axis=1).clip(1e-12)
    grids = np.linspace(0.3, 1, 15, dtype=weights.dtype)[:, None] * peaks / _LEVELS
    errors = [np.square(_on_grid(weights, grid) - weights).sum(axis=1) for grid in grids]
    return replace(layer, grid=grids[np.argmin(errors, axis=0), np.arange(len(weights))])


def rounded(layer: Dense) -> Dense:
    """The layer as a board will have it."""
    if layer.grid is None:
        return layer
    return replace(layer, weights=_on_grid(layer.weights, layer.grid))


def keep_in_range(layer: Dense) -> None:
    """Stop weights from drifting past the last level, from where they could not return."""
    if layer.grid is not None:
        limit = (_LEVELS + 0.49) * layer.grid[:, None]
        np.minimum(layer.weights, limit, out=layer.weights)
        np.maximum(layer.weights, -limit, out=layer.weights)


def _on_grid(weights: Floats, grid: Floats) -> Floats:
    levels: Floats = np.rint(weights / grid[:, None])
    levels.clip(-_LEVELS, _LEVELS, out=levels)
    levels *= grid[:, None]
    return levels
