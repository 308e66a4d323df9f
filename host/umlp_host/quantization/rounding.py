"""Rounding a narrow layer's weights."""

import numpy as np

from ..network import Dense, Floats
from ..reference import Integers

_BLOCK = 256  # columns whose errors are traded with one another; time grows with it


def grid_integers(dense: Dense, bits: int) -> Integers | None:
    """The weights' own integers, if they have any and a narrow layer holds them."""
    if dense.grid is None or bits == 16:
        return None
    multiples = dense.weights / np.where(dense.grid > 0, dense.grid, 1)[:, None]
    integers = np.rint(multiples).clip(-(1 << bits - 1), (1 << bits - 1) - 1)
    return integers.astype(np.int64) if np.abs(multiples - integers).max() < 0.05 else None


def rounded(weights: Floats, bits: int, inputs: Integers) -> Integers:
    """Round column by column, while later columns make up for the error on `inputs`."""
    limit = 1 << bits - 1
    columns = weights.T.copy()
    for start in range(0, len(columns), _BLOCK):
        block = columns[start : start + _BLOCK]
        feedback = _feedback(inputs[:, start : start + _BLOCK])
        errors = np.zeros_like(block)
        for index, column in enumerate(block):
            wanted = column - feedback[index, :index] @ errors[:index]
            column[:] = np.rint(wanted).clip(-limit, limit - 1)
            errors[index] = wanted - column
    return columns.T.astype(np.int64, order="C")


def _feedback(inputs: Integers) -> Floats:
    """Entry (i, j) is the share of column j's error that the later column i can take over."""
    rows, width = inputs.shape
    centred = inputs - inputs.mean(axis=0)
    covariance = centred.T @ centred / rows
    # Few rows show correlations that are not there.
    damping = (0.02 + width / rows) * (np.trace(covariance) / width or 1)
    factor = np.linalg.cholesky(np.linalg.inv(covariance + damping * np.eye(width)))
    shares: Floats = factor / np.diag(factor)
    return shares
