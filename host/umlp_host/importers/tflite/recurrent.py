"""Records TFLite's fused LSTM: float, hybrid or integer."""

from typing import Any

import numpy as np

from umlp.ops.recurrent import LSTM

from ...model.float_model import Dense, Floats
from .. import moves, recurrent
from ..builder import GraphBuilder
from ..ir import Scale
from ..refusals import unsupported
from .file import File, Node

KIND = "UNIDIRECTIONAL_SEQUENCE_LSTM"

# The places of its operands. The gates are in umlp's order.
_WEIGHTS, _FEEDBACK, _BIASES, _STATE = slice(1, 5), slice(5, 9), slice(12, 16), slice(18, 20)
_HIDDEN = 4  # among its intermediates
_NOT_COMPUTED = {
    "peepholes": slice(9, 12),
    "a projection": slice(16, 18),
    "layer normalization": slice(20, 24),
}


def lstm(graph: GraphBuilder, node: Node, file: File) -> None:
    options, operands = node.options, node.operands
    for name, places in _NOT_COMPUTED.items():
        if max(operands[places], default=-1) >= 0:
            raise unsupported(f"an LSTM with {name}")
    if (activation := file.fused_activation(node)) != "TANH":
        raise unsupported(f"an LSTM with the activation {activation}")
    limits: dict[str, Any] = {"memory_limit": options.CellClip() or np.inf}
    feedback, result = _gates(file, operands[_FEEDBACK]), Scale()
    if file.is_quantized(node.result):
        (state, cell), own = operands[_STATE], node.intermediates[_HIDDEN]
        # LiteRT copies the hidden integers as they are, though a converter may give the copies
        # other scales, as it does for a bidirectional layer. This is exact after one reading.
        feedback = feedback.times_inputs(*_read_as(file, own, state))
        result = _read_as(file, own, node.result)
        hidden, memory = _ends(file, own), _ends(file, cell)
        limits["memory_limit"] = min(limits["memory_limit"], memory[1])
        limits["hidden_limits"] = max(hidden[0], -1.0), min(hidden[1], 1.0)
    graph.rounds = graph.rounds or bool(len(file.quantization(operands[_WEIGHTS][-1])[0]))
    if options.TimeMajor():
        moves.move(graph, lambda values: values.swapaxes(0, 1))
    parts = _gates(file, operands[_WEIGHTS], operands[_BIASES]), feedback
    recurrent.record(graph, LSTM, parts, gives_sequence=True, **limits)
    graph.scale(*result)
    if options.TimeMajor():
        moves.move(graph, lambda values: values.swapaxes(0, 1))


def _read_as(file: File, written: int, read: int) -> Scale:
    """Return what becomes of one tensor's values, if its integers are taken for another's."""
    (step, zero), other = file.params(written), file.params(read)
    return Scale(np.atleast_1d(other.scale / step), np.atleast_1d(other.dequantize(zero)))


def _ends(file: File, index: int) -> list[float]:
    integers = np.iinfo(file.dtype(index))
    return list(file.params(index).dequantize([integers.min, integers.max]))


def _gates(file: File, weights: list[int], biases: list[int] | None = None) -> Dense:
    scales = [file.quantization(index)[0] for index in _coupled(weights)]
    scales = [np.resize(each, file.shape(weights[-1])[0]) for each in scales if len(each)]
    bias = _stacked(file, biases) if biases else 0.0
    return recurrent.gates(_stacked(file, weights), bias, np.ravel(scales))


def _stacked(file: File, indices: list[int]) -> Floats:
    first, *others = (file.values(index, signed=True) for index in _coupled(indices))
    return np.concatenate([-first if indices[0] < 0 else first, *others])


def _coupled(indices: list[int]) -> list[int]:
    """An input gate that is left out is the forget gate's complement: the same sum, negated."""
    return [indices[1] if indices[0] < 0 else indices[0], *indices[1:]]
