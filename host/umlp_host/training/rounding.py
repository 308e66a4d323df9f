"""Quantization-aware training: the network runs on 4-bit weights, while floats take the updates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..ops.shared.operation import TINY, WIDTHS, FloatOperation, Floats, Weighted

_LEVELS = TINY.top


def needs_weight_scales(bits: Sequence[int]) -> bool:
    return any(WIDTHS[each].needs_training for each in bits)


def with_weight_scales(
    layers: Sequence[FloatOperation], bits: Sequence[int]
) -> list[FloatOperation]:
    """Give weight scales to each layer whose width needs them. `bits` is for weighted layers."""
    widths = (WIDTHS[each] for each in bits)
    return [
        _with_scales(layer)
        if isinstance(layer, Weighted) and next(widths).needs_training
        else layer
        for layer in layers
    ]


def rounded(layer: FloatOperation) -> FloatOperation:
    """The layer as a board will have it."""
    if not isinstance(layer, Weighted) or layer.weight_scales is None:
        return layer
    return replace(
        layer, weights=_snapped(layer.rows, layer.weight_scales).reshape(layer.weights.shape)
    )


def keep_in_range(layer: Weighted) -> None:
    """Stop weights from drifting past the last level, from where they could not return."""
    if layer.weight_scales is not None:
        limit, by_row = (
            (_LEVELS + 0.49) * layer.weight_scales,
            layer.weights.T,
        )  # rows are its last axis
        np.minimum(by_row, limit, out=by_row)
        np.maximum(by_row, -limit, out=by_row)


def _with_scales(layer: Weighted) -> Weighted:
    """Give each row the step that rounds it with least error; a fine one clips its extremes."""
    weights = layer.rows
    peaks = np.abs(weights).max(axis=1).clip(1e-12)
    candidates = np.linspace(0.3, 1, 15, dtype=weights.dtype)[:, None] * peaks / _LEVELS
    errors = [np.square(_snapped(weights, scales) - weights).sum(axis=1) for scales in candidates]
    return replace(
        layer, weight_scales=candidates[np.argmin(errors, axis=0), np.arange(len(weights))]
    )


def _snapped(weights: Floats, scales: Floats) -> Floats:
    levels: Floats = np.rint(weights / scales[:, None])
    levels.clip(-_LEVELS, _LEVELS, out=levels)
    levels *= scales[:, None]
    return levels
