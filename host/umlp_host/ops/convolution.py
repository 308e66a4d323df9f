"""A convolution: each filter weighs all the channels in a window that slides over an image."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import convolution as on_board
from umlp.records import padded

from .shared.byte_operation import Bytes
from .shared.channels import Mixing
from .shared.filters import Filters, IntegerFilters
from .shared.operation import Floats, Gradient, Mask, OnnxNode, Packed
from .shared.sliding import Sliding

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


class Convolution(Filters, Mixing):
    """`weights` are shaped (filters, height, width, channels)."""

    kind = "convolution"
    integers = IntegerConvolution

    def forward(self, *sources: Floats) -> Floats:
        return self.forward_keeping(*sources)[0]

    def forward_keeping(self, *sources: Floats) -> tuple[Floats, dict[str, Floats]]:
        patches = self.sliding.patches_by_place(sources[0], self.fill)
        sums = self.weights.swapaxes(1, 2).reshape(len(self.weights), -1) @ patches
        samples = sums.shape[-1]
        sums += self.bias[:, None].repeat(samples, axis=1)  # quicker than broadcasting
        rows: Floats = sums.reshape(-1, samples).T
        return rows.reshape(*sources[0].shape[:-1], -1), {"patches": patches}

    def backward(self, error: Floats, *sources: Floats, **_: Floats) -> tuple[Floats, ...]:
        errors = self._by_place(error)
        by_tap = self.weights.reshape(len(self.weights), self.sliding.taps, -1).transpose(1, 2, 0)
        shares = ((weights @ errors).transpose(3, 0, 1, 2) for weights in by_tap.copy())
        return (self.sliding.gathered(shares, np.asfortranarray(sources[0])),)

    def gradient(self, error: Floats, *sources: Floats, patches: Floats | None = None) -> Gradient:
        errors, (count, height, width, channels) = self._by_place(error), self.weights.shape
        if patches is None:
            patches = self.sliding.patches_by_place(sources[0], self.fill)
        rows = zip(errors, patches.swapaxes(2, 3), strict=True)
        # A row at a time, so that the products for each place stay in the cache.
        slopes = np.sum([(error @ seen).sum(axis=0) for error, seen in rows], axis=0)
        slopes = slopes.reshape(count, width, height, channels).swapaxes(1, 2)
        return Gradient(slopes, errors.sum(axis=(0, 1)).sum(axis=1))

    def at_each_weight(self, by_channel: Floats) -> Floats:
        return by_channel

    def narrowed(self, kept: Mask, *read: Mask) -> Self:
        sliding = self.sliding.with_channels(read[0].sum())
        return replace(super().narrowed(kept, *read), sliding=sliding)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        sliding, count = Sliding.example(random, most_channels=9), int(random.integers(1, 24))
        weights = random.normal(size=(count, *sliding.kernel, sliding.shape[2]))
        weights /= np.sqrt(weights[0].size)
        return cls(weights, random.normal(size=count) / 4, sliding=sliding)

    def fault(self) -> str:
        if self.weights.shape[1:] != (*self.sliding.kernel, self.sliding.shape[2]):
            return "has weights that do not match its window"
        return super().fault()

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        return self.onnx_convolution(node, sources[0], self.weights.transpose(0, 3, 1, 2), 1)

    def _by_place(self, error: Floats) -> Floats:
        """Return the errors shaped (down, across, filters, samples)."""
        return np.ascontiguousarray(error.T).reshape(*self.sizes.output_shape, -1)


Float, Integer = Convolution, IntegerConvolution
