"""Records LSTM and GRU layers, for every reader."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..model.float_model import Dense, Floats
from ..ops.recurrent import Recurrence, Recurrent
from . import moves
from .builder import GraphBuilder, Tensor, row_scales
from .refusals import unsupported


def gates(weights: Floats, bias: Floats | float = 0.0, scales: ArrayLike = ()) -> Dense:
    """Return `weights` shaped (rows, inputs), whose rows are in the order of `Recurrent`."""
    rows = len(weights)
    biases = np.zeros(rows) + bias
    return Dense(weights.astype(float), biases, "linear", weight_scales=row_scales(scales, rows))


def record(
    graph: GraphBuilder,
    cell: int,
    parts: Sequence[Dense],
    *,
    gives_sequence: bool,
    is_stateful: bool = False,
    **limits: Any,
) -> None:
    """Record a layer on values shaped (samples, readings, channels), with a state from zero.

    `parts` are the `gates` for a reading, and those for the hidden values.
    """
    if len(graph.shape) != 3:
        raise unsupported(f"a recurrent layer on values of shape {graph.shape[1:]}")
    (samples, readings, channels), (first, feedback) = graph.shape, parts
    backwards = flipped(graph.value)
    if is_reversed := bool(np.any(backwards.places[0, 0] < graph.value.places[0, 0])):
        graph.value = backwards
    units = feedback.weights.shape[1]
    flags = gives_sequence, is_reversed, is_stateful
    recurrence = Recurrence(cell, readings, channels, units, *flags)
    layer = Recurrent(
        first.weights, first.bias, feedback, recurrence, weight_scales=first.weight_scales, **limits
    )
    if fault := layer.fault():
        raise unsupported(f"a recurrent layer that {fault}")
    graph.layer(layer, samples, (samples, readings, units) if gives_sequence else (samples, units))
    if is_reversed and gives_sequence:
        graph.value = flipped(graph.value)


def flipped(series: Tensor) -> Tensor:
    """Return the series with its last reading first."""
    return series._replace(places=series.places[:, ::-1])


def join(graph: GraphBuilder, ways: Sequence[Tensor]) -> None:
    """Put the units of a layer's directions side by side."""
    moves.move(graph, lambda *parts: np.concatenate(parts, -1), *ways)
