"""Records ONNX's LSTM and GRU."""

from typing import Any

import numpy as np

from umlp.ops.recurrent import GRU_RESET_AFTER, GRU_RESET_BEFORE, LSTM

from .. import moves, recurrent
from ..builder import GraphBuilder, Tensor
from .file import File, Node

_SHARED = "activations", "direction", "hidden_size", "layout"
ATTRIBUTES = {"LSTM": (*_SHARED, "input_forget"), "GRU": (*_SHARED, "linear_before_reset")}

_ACTIVATIONS = {"LSTM": [b"sigmoid", b"tanh", b"tanh"], "GRU": [b"sigmoid", b"tanh"]}
_GATES = {"LSTM": [0, 2, 3, 1], "GRU": [0, 1, 2]}  # where ONNX has each of umlp's
_BACKWARDS = {b"forward": [False], b"reverse": [True], b"bidirectional": [False, True]}


def has_time_first(file: File) -> bool:
    """Say whether the input goes as it is to a layer that takes its batch second."""
    readers = (file.node(each) for each in file.protos if file.inputs[0].name in each.input)
    return any(node.kind in ATTRIBUTES and not node.attributes.get("layout") for node in readers)


def results(graph: GraphBuilder, node: Node, used: set[str]) -> dict[str, Tensor]:
    """Record the layer for each of its results that is `used`: the sequence, and its end."""
    directions = _BACKWARDS[node.attributes.get("direction", b"forward")]
    is_batch_first = node.attributes.get("layout")
    if not is_batch_first:
        moves.move(graph, lambda values: values.swapaxes(0, 1))
    _check(node, len(directions), graph.shape[1])
    if used.intersection(node.outputs[2:]):
        raise node.refusal(" whose cell state is used, and not only its hidden state")
    series, found = graph.value, {}
    for name, gives_sequence in zip(node.outputs, (True, False), strict=False):
        if name not in used:
            continue
        ways = []
        for index, is_backwards in enumerate(directions):
            graph.value = recurrent.flipped(series) if is_backwards else series
            recurrent.record(graph, _cell(node), _parts(node, index), gives_sequence=gives_sequence)
            ways.append(
                recurrent.flipped(graph.value) if is_backwards and gives_sequence else graph.value
            )
        recurrent.join(graph, ways)
        graph.reshape((*graph.shape[:-1], len(ways), -1))
        if not is_batch_first:
            moves.move(graph, lambda values: np.moveaxis(values, 0, -2))
        found[name] = graph.value
    return found


def _check(node: Node, directions: int, readings: int) -> None:
    lengths, hidden, memory, peepholes = map(node.operand, range(4, 8))
    usual = _ACTIVATIONS[node.kind] * directions
    if [name.lower() for name in node.attributes.get("activations", usual)] != usual:
        raise node.refusal(" with activations other than sigmoid and tanh")
    if node.attributes.get("input_forget"):
        raise node.refusal(" with input_forget")
    if lengths is not None and np.any(lengths != readings):
        raise node.refusal(" with sequence_lens")
    if np.any(hidden) or np.any(memory):
        raise node.refusal(" with an initial state other than zero")
    if np.any(peepholes):
        raise node.refusal(" with peepholes")


def _cell(node: Node) -> int:
    if node.kind == "LSTM":
        return LSTM
    return GRU_RESET_AFTER if node.attributes.get("linear_before_reset") else GRU_RESET_BEFORE


def _parts(node: Node, direction: int) -> list[Any]:
    _, weights, feedback, biases = map(node.operand, range(4))
    rows = np.arange(weights.shape[1]).reshape(-1, feedback.shape[2])[_GATES[node.kind]].ravel()
    pair = (0.0, 0.0) if biases is None else biases[direction].reshape(2, -1)[:, rows]
    return [
        recurrent.gates(part[direction, rows], bias)
        for part, bias in zip((weights, feedback), pair, strict=True)
    ]
