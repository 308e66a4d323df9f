"""A gain and an offset for each channel, with another gain below zero as in PReLU.

The quantizer also puts one wherever a reader needs a tensor in another scale.
"""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from umlp.format import MAX_WIDTH
from umlp.ops import rescale as on_board

from ..errors import UmlpError
from ..model.description import ACTIVATIONS
from .shared.channels import by_channel, is_uniform
from .shared.either import EitherInteger, Elementwise, same_sizes, unpacked_shape
from .shared.operation import (
    Dimensions,
    Floats,
    Limits,
    Mask,
    OnnxNode,
    Packed,
    Request,
    Sizes,
    Source,
)
from .shared.scale import Scale

_FIELDS = {"above": "<i2", "below": "<i2", "bias": "<i4"}
_LINE = np.dtype(list(_FIELDS.items()))
_MOST_GAIN, _MOST_BIAS = 16383, (1 << 30) - 1  # so that a total fits 32 bits


@dataclass(kw_only=True)
class Integer(EitherInteger):
    """A result is `((integer - knee) * gain + bias) >> shift`, from `low` to `high`."""

    kind = "rescale"

    shape: Dimensions
    lines: NDArray[np.void]
    """Each channel's gains above and below the knee, and its bias."""
    knee: int
    shift: int
    low: int
    high: int

    @property
    def sizes(self) -> Sizes:
        return same_sizes(self.shape)

    def compute(self, *sources: NDArray[Any]) -> NDArray[np.integer]:
        lines = self.lines
        distances = sources[0].reshape(-1, len(lines)).astype(np.int32) - self.knee
        totals = distances * np.where(distances < 0, lines["below"], lines["above"]) + lines["bias"]
        return np.asarray((totals >> self.shift).clip(self.low, self.high))

    def pack(self) -> Packed:
        fields = self.bits, self.shift, self.knee, len(self.lines), self.low, self.high
        return Packed(struct.pack(on_board.SETTINGS, *fields), self.lines.tobytes())

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        lines = np.frombuffer(weights, _LINE)
        above, below, bias = (np.abs(lines[name].astype(int)).max() for name in _FIELDS)
        if max(above, below) > _MOST_GAIN or bias > _MOST_BIAS:
            raise UmlpError("damaged model: weights")
        settings = {name: getattr(layer, name) for name in ("knee", "shift", "low", "high")}
        fields = settings | cls.unpacked_fields(layer)
        return cls(shape=unpacked_shape(layer), lines=lines, **fields)


@dataclass(kw_only=True)
class Rescale(Elementwise):
    """It gives `(x - knee) * gain + offset`, with one gain `above` the knee and one `below`.

    Each array repeats along the values, so it has one entry, one a channel, or one a value.
    """

    kind = "rescale"

    above: Floats = field(default_factory=lambda: np.ones(1))
    below: Floats = field(default_factory=lambda: np.ones(1))
    offset: Floats = field(default_factory=lambda: np.zeros(1))
    knee: float = 0.0

    @property
    def period(self) -> int:
        return math.lcm(self.above.size, self.below.size, self.offset.size)

    def forward(self, *sources: Floats) -> Floats:
        above, below, offset = self._lines(self.period)
        distances = sources[0].reshape(-1, self.period) - self.knee
        values: Floats = distances * np.where(distances < 0, below, above) + offset
        return values.reshape(sources[0].shape)

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        above, below, _ = self._lines(self.sizes.outputs)
        return (error * np.where(sources[0] < self.knee, below, above),)

    def scaled_after(self, gain: Floats, offset: Floats) -> Self:
        count = math.lcm(self.period, gain.size, offset.size)
        lines = self._lines(count) * np.resize(gain, count)
        lines[2] += np.resize(offset, count)
        # The shortest period that says the same.
        periods = (
            n for n in (1, self.shape[-1]) if all(by_channel(a, n) is not None for a in lines)
        )
        above, below, offset = lines[:, : next(periods, count)]
        return replace(self, above=above, below=below, offset=offset)

    def scaled_before(self, place: int, gain: Floats, offset: Floats) -> Self | None:
        if not is_uniform(gain, offset) or gain[0] <= 0:
            return None
        knee = (self.knee - offset[0]) / gain[0]
        return replace(self, above=self.above * gain[0], below=self.below * gain[0], knee=knee)

    def bounds(self, *sources: Limits) -> Limits:
        count = math.lcm(self.period, len(sources[0].low))
        low, high = (np.resize(end, count) for end in sources[0])
        values = self.forward(np.array([low, high, np.clip(self.knee, low, high)]))
        return Limits(values.min(axis=0), values.max(axis=0))

    def mark_needed(self, kept: Mask, *read: Mask) -> None:
        kept |= len(kept) % self.period > 0  # its gains differ from pixel to pixel
        super().mark_needed(kept, *read)

    def narrowed(self, kept: Mask, *read: Mask) -> Self:
        if kept.all() or self.period == 1:
            return super().narrowed(kept)
        above, below, offset = self._lines(len(kept))[:, kept]
        return replace(super().narrowed(kept), above=above, below=below, offset=offset)

    def quantized(self, request: Request) -> Integer:
        return self.between(request.sources[0], self.output_scale(request))

    def between(self, source: Source, result: Scale) -> Integer:
        """Return the operation in integers, for a result of that scale."""
        given = self.source_scale(source)
        knee = given.integer(self.knee)
        gains = self._lines(self.period)[:2] * given.step / result.step
        at_knee = self.forward(np.full(self.period, given.origin + knee * given.step))
        bias = (at_knee - result.origin) / result.step + 0.5
        room = min(_MOST_GAIN / (np.abs(gains).max() or 1), _MOST_BIAS / (np.abs(bias).max() + 1))
        shift = int(np.clip(np.log2(room), 0, on_board.MOST_SHIFT))
        lines = np.empty(self.period, _LINE)
        lines["above"], lines["below"] = np.rint(gains * 2**shift).clip(-_MOST_GAIN, _MOST_GAIN)
        lines["bias"] = np.floor(bias * 2**shift).clip(-_MOST_BIAS, _MOST_BIAS)
        ends = self.activate(np.array([-np.inf, np.inf]))
        low, high = result.ends if self.computes_bytes else map(result.integer, ends)
        fields = self.fields_for(source, result)
        return Integer(lines=lines, knee=knee, shift=shift, low=low, high=high, **fields)

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        (given,), result, lines = layer.input_scales(fractions), layer.scale, layer.lines
        unit = result.step / 2**layer.shift
        above, below = (lines[side] * unit / given.step for side in ("above", "below"))
        offset = lines["bias"] * unit - (result.step / 2 if layer.shift else 0)
        return cls(
            shape=layer.shape,
            bits=layer.bits,
            above=above,
            below=below,
            offset=offset,
            knee=given.origin + layer.knee * given.step,
            activation=ACTIVATIONS[layer.activation],
            limits=Limits(*np.array([[layer.low], [layer.high]]) * result.step),
        )

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        shape = tuple(random.integers(1, 6, 3).tolist())
        above, below, offset = random.uniform(-1, 2, (3, random.choice([1, shape[-1]])))
        bits = int(random.choice([8, 16]))
        return cls(shape=shape, bits=bits, above=above, below=below, offset=offset)

    def fault(self) -> str:
        if self.sizes.outputs % self.period or self.period > MAX_WIDTH:
            return f"needs gains that repeat along its values, and at most {MAX_WIDTH} of them"
        is_finite = np.isfinite(self._lines(self.period)).all()
        return super().fault() if is_finite else "has gains that are NaN or infinite"

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        above, below, offset = self._lines(1 if self.period == 1 else self.sizes.outputs)
        x = node("Sub", sources[0], np.array([self.knee])) if self.knee else sources[0]
        if (above != below).any():
            above = np.where(above == 0, 1e-9, above)
            x = node("PRelu", x, below / above)
        return node("Add", node("Mul", x, above), offset)

    def _lines(self, count: int) -> Floats:
        return np.array([np.resize(part, count) for part in (self.above, self.below, self.offset)])


Float = Rescale
