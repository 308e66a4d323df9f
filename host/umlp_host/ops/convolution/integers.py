"""A convolution in integers: the sums that a board must equal, and its bytes in a file."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import convolution as on_board
from umlp.records import padded

from ..shared.byte_operation import Bytes
from ..shared.filters import IntegerFilters
from ..shared.operation import Packed

_EXACT_IN_SINGLE = 1 << 24


class IntegerConvolution(IntegerFilters):
    kind = "convolution"

    def sums(self, source: Bytes) -> NDArray[Any]:
        # Floats hold every possible total exactly, and BLAS is far faster than integer matmul.
        exact = np.float32 if np.abs(self.reach()).max() < _EXACT_IN_SINGLE else np.float64
        rows = self.weights.reshape(len(self.weights), -1).astype(exact)
        sums: NDArray[Any] = self.sliding.patches(source.astype(exact), self.fill) @ rows.T
        return sums

    def pack(self) -> Packed:
        count, (height, _, channels) = len(self.weights), self.sliding.shape
        lines = on_board.weight_lines(height, self.sliding.settings, channels)
        weights = self.weights.reshape(count, lines.count, lines.size)
        extra = 0, padded(count) - count
        table = np.pad(weights, (extra, (0, 0), (0, lines.room - lines.size))) + 128
        biases, scalings = np.pad(self.biases, extra), np.pad(self.scalings(), (extra, (0, 0)))
        parts: list[NDArray[Any]] = []
        for first, filters in on_board.filter_runs(count, lines):
            run = slice(first, first + padded(filters))
            parts += table[run].transpose(1, 2, 0).astype("u1"), biases[run].astype("<i4")
            parts.append(scalings[run])
        return Packed(self.settings(), b"".join(part.tobytes() for part in parts))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        window, channels, count = layer.window, layer.source.channels, layer.target.channels
        lines, at = layer.lines, 0
        tables, biases, multipliers = [], [], []
        for _, filters in on_board.filter_runs(count, lines):
            room = padded(filters)
            table = np.frombuffer(weights, np.uint8, lines.count * lines.room * room, at)
            records = np.frombuffer(weights, "<i4", 3 * room, at + table.nbytes)
            at += table.nbytes + records.nbytes
            tables.append(table.reshape(lines.count, -1, room)[:, : lines.size].transpose(2, 0, 1))
            biases.append(records[:room])
            multipliers.append(records[room::2])
        offset, bias, multiplier = (
            np.concatenate(each)[:count].astype(np.int64) for each in (tables, biases, multipliers)
        )
        signed = offset.reshape(count, window.height, window.width, channels) - 128
        return cls.checked(layer, weights, weights=signed, biases=bias, multipliers=multiplier)
