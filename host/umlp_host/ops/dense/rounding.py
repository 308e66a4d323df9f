"""Rounding a narrow layer's weights."""

import numpy as np

from ..shared.operation import Floats
from ..shared.reference import Integers
from ..shared.widths import Width

_BLOCK = 256  # columns whose errors are traded with one another; time grows with it


def rounded(weights: Floats, width: Width, inputs: Integers) -> Integers:
    """Round column by column, while later columns make up for the error on `inputs`."""
    lowest, highest = -width.limit, width.limit - 1
    columns = weights.T.copy()
    for start in range(0, len(columns), _BLOCK):
        block = columns[start : start + _BLOCK]
        feedback = _feedback(inputs[:, start : start + _BLOCK])
        errors = np.zeros_like(block)
        for index, column in enumerate(block):
            wanted = column - feedback[index, :index] @ errors[:index]
            np.minimum(np.maximum(np.rint(wanted), lowest), highest, out=column)  # clip is slower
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
