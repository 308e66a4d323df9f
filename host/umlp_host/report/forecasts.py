"""Compares a forecast with repeating the last reading, and says which row each one follows."""

import math
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

import numpy as np

from ..data import Dataset
from ..data.dataset import Array
from ..data.forecasts import last_labels
from ..errors import listed
from . import metrics
from .evaluation import text_cell

_CLEARLY = 2  # standard errors


def horizon_text(ahead: int, sample_rate: float | None) -> str:
    """Return a phrase such as "6 rows ahead (6:00:00)"."""
    time = f" ({timedelta(seconds=round(ahead / sample_rate, 3))})" if sample_rate else ""
    return f"{ahead:,} row{'s' * (ahead > 1)} ahead{time}"


def baseline(blocks: Sequence[Dataset]) -> dict[str, Any]:
    """Return the accuracy or the RMSE of repeating the last reading, and then each output's."""
    truth, last = _truth_and_last(blocks)
    if truth.ndim == 1:
        return {"accuracy": metrics.accuracy(truth, last)}
    outputs = [*map(metrics.rmse, truth.T, last.T)]
    return {"rmse": metrics.rmse(truth, last), "outputs": outputs}


def verdict(blocks: Sequence[Dataset], answers: Array, labels: Sequence[str]) -> str:
    """Return a sentence if those classes or predictions do not clearly beat the last reading."""
    truth, last = _truth_and_last(blocks)
    if truth.ndim == 1:
        gains = ((answers == truth).astype(float) - (last == truth))[:, None]
    else:
        gains = np.square(last - truth, dtype=float) - np.square(answers - truth, dtype=float)
    errors = [
        each.std() / math.sqrt(len(each) / metrics.correlation_time(each)) for each in gains.T
    ]
    unbeaten = np.flatnonzero(gains.mean(axis=0) <= _CLEARLY * np.array(errors)).tolist()
    if not unbeaten:
        return ""
    which = f" of {listed([labels[at] for at in unbeaten])}" if len(errors) > 1 else ""
    return f"The forecast{which} does not clearly beat repeating the last reading."


def _truth_and_last(blocks: Sequence[Dataset]) -> tuple[Array, Array]:
    truth = np.concatenate([np.asarray(block.y) for block in blocks])
    return truth, np.concatenate([*map(last_labels, blocks)])


def with_origins(text: Iterator[str], origins: Array) -> Iterator[str]:
    """Begin each row of CSV with the file and the line of its window's newest reading."""
    yield "file,after_line," + next(text)
    cells = {file: text_cell(file) for file in set(origins["file"])}
    starts = (f"{cells[file]},{line}," for file, line in origins.tolist())
    for piece in text:
        yield "".join([f"{next(starts)}{row}\n" for row in piece.split("\n")[:-1]])
