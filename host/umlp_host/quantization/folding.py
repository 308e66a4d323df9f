"""The same layer for inputs or outputs in other units."""

from dataclasses import replace

import numpy as np

from ..network import Dense, Floats, Limits, Scaling


def times_inputs(dense: Dense, gain: Floats | float, offset: Floats | float = 0.0) -> Dense:
    """`dense` applied to x * gain + offset."""
    weights = dense.weights.astype(float)
    grid = None if dense.grid is None else dense.grid * np.median(np.abs(gain))
    bias = dense.bias + weights @ np.broadcast_to(offset, weights.shape[1])
    return replace(dense, weights=weights * gain, bias=bias, grid=grid)


def times_outputs(dense: Dense, gain: Floats | float, offset: Floats | float = 0.0) -> Dense:
    """`dense` with z * gain + offset in place of z."""
    grid = None if dense.grid is None else dense.grid * np.abs(gain)
    weights = dense.weights * np.reshape(gain, (-1, 1))
    limits = dense.limits
    if limits is not None:  # a negative gain swaps them
        limits = Limits(*np.sort(np.multiply(limits, gain) + offset, axis=0))
    bias = dense.bias * gain + offset
    return replace(dense, weights=weights, bias=bias, grid=grid, limits=limits)


def rescaled(dense: Dense, before: Scaling, after: Scaling) -> Dense:
    """`dense`, made for inputs scaled as `before`, for inputs scaled as `after`."""
    return times_inputs(dense, after.std / before.std, (after.mean - before.mean) / before.std)
