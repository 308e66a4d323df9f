"""The .model file of the one-hidden-layer reference network."""

import hashlib
import struct
from collections.abc import Sequence

import numpy as np

from ..errors import UmlpError
from ..model.description import Activation
from ..model.float_model import Dense

ACTIVATIONS: tuple[Activation, ...] = ("sigmoid", "tanh", "relu", "leaky_relu")
SLOPE = 0.01

_FEWEST_MARKED = 20  # values: another file passes for a marked one once in a million
_HEADER = struct.Struct("<5i")  # hidden, outputs, their two activations, inputs


def from_bytes(stored: bytes) -> list[Dense]:
    hidden, outputs, *codes, inputs = _HEADER.unpack_from(stored.ljust(_HEADER.size))
    sizes = [hidden * inputs, hidden, outputs * hidden, outputs]
    payload = stored[_HEADER.size :]
    sound = min(hidden, outputs, inputs) > 0 and set(codes) <= set(range(len(ACTIVATIONS)))
    if not sound or len(payload) not in (4 * sum(sizes), 8 * sum(sizes)):
        raise UmlpError("not a one-hidden-layer .model file, or cut short")
    values = np.frombuffer(payload, f"<f{len(payload) // sum(sizes)}").astype(float)
    parts = np.split(values, np.cumsum(sizes[:-1]))
    return [
        Dense(weights.reshape(len(bias), -1), bias, ACTIVATIONS[code], SLOPE)
        for weights, bias, code in zip(parts[::2], parts[1::2], codes, strict=True)
    ]


def to_bytes(layers: Sequence[Dense]) -> bytes:
    first, last = layers
    codes = (ACTIVATIONS.index(layer.activation) for layer in layers)
    header = _HEADER.pack(len(first.bias), len(last.bias), *codes, first.weights.shape[1])
    parts = (first.weights, first.bias, last.weights, last.bias)
    return _marked(header + b"".join(part.astype("<f4").tobytes() for part in parts))


def is_marked(stored: bytes) -> bool:
    """Whether `to_bytes` wrote this file."""
    values, spare = divmod(len(stored) - _HEADER.size, 4)
    return values >= _FEWEST_MARKED and not spare and stored == _marked(stored)


def _marked(stored: bytes) -> bytes:
    """The format has no room for a note, so each value's lowest bit holds a digest of the rest."""
    marked = np.frombuffer(stored, np.uint8).copy()
    lowest_bytes = marked[_HEADER.size :: 4]
    lowest_bytes &= 0xFE
    digest = hashlib.shake_128(marked.tobytes()).digest(len(lowest_bytes))
    lowest_bytes |= np.frombuffer(digest, np.uint8) & 1
    return marked.tobytes()
