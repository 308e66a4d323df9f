"""Reads and writes the .model file of the one-hidden-layer reference network."""

import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import UmlpError
from ..model.description import Activation
from ..model.float_model import Dense
from .builder import GraphBuilder

ACTIVATIONS: tuple[Activation, ...] = ("sigmoid", "tanh", "relu", "leaky_relu")
SLOPE = 0.01

_HEADER = struct.Struct("<5i")  # hidden, outputs, their two activations, inputs


def read(path: Path) -> GraphBuilder:
    stored = path.read_bytes()
    hidden, outputs, *codes, inputs = _HEADER.unpack_from(stored.ljust(_HEADER.size))
    sizes = [hidden * inputs, hidden, outputs * hidden, outputs]
    payload = stored[_HEADER.size :]
    sound = min(hidden, outputs, inputs) > 0 and set(codes) <= set(range(len(ACTIVATIONS)))
    if not sound or len(payload) not in (4 * sum(sizes), 8 * sum(sizes)):
        raise UmlpError("not a one-hidden-layer .model file, or cut short")
    values = np.frombuffer(payload, f"<f{len(payload) // sum(sizes)}").astype(float)
    parts = np.split(values, np.cumsum(sizes[:-1]))
    graph = GraphBuilder([1, inputs])
    for weights, bias, code in zip(parts[::2], parts[1::2], codes, strict=True):
        graph.dense(weights.reshape(len(bias), -1), bias)
        graph.activate(ACTIVATIONS[code], SLOPE)
    if outputs == 1 and graph.activation != "sigmoid":
        # The format's classes part at one half, where a board's part at zero.
        graph.dense([[1.0]], -0.5)
        graph.scale(offset=0.5)
    graph.task, graph.verbatim = "classify", True
    return graph


def to_bytes(layers: Sequence[Dense]) -> bytes:
    first, last = layers
    codes = (ACTIVATIONS.index(layer.activation) for layer in layers)
    header = _HEADER.pack(len(first.bias), len(last.bias), *codes, first.weights.shape[1])
    parts = (first.weights, first.bias, last.weights, last.bias)
    return header + b"".join(part.astype("<f4").tobytes() for part in parts)
