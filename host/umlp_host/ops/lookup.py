"""Any function of one value, from a table. That of a 16-bit value lies between two entries."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import lookup as on_board
from umlp.records import padded

from ..errors import UmlpError
from .shared import curve as curves
from .shared.channels import is_uniform
from .shared.curve import Curve, X
from .shared.either import EitherInteger, Elementwise, same_sizes, unpacked_shape
from .shared.operation import Dimensions, Floats, Limits, OnnxNode, Packed, Request, Sizes
from .shared.reference import Integers

_MOST_ERROR = 2**-12  # between points, as a share of the range of the results
_NUDGE = 1e-6
_ENDS = {"Sigmoid": (0.0, 1.0), "Tanh": (-1.0, 1.0)}


@dataclass(kw_only=True)
class Integer(EitherInteger):
    kind = "lookup"

    shape: Dimensions
    table: Integers
    shift: int = 0
    """A 16-bit table has a point for every `1 << shift` values, from -32,768."""

    @property
    def sizes(self) -> Sizes:
        return same_sizes(self.shape)

    @property
    def points(self) -> Integers:
        """The source's integers that the table has entries for."""
        return np.arange(256) if self.computes_bytes else np.arange(-32768, 32769, 1 << self.shift)

    def compute(self, *sources: NDArray[Any]) -> NDArray[np.integer]:
        if self.computes_bytes:
            return self.table.astype(np.uint8).take(sources[0])
        at, beyond = np.divmod(sources[0].astype(np.int64) + 32768, 1 << self.shift)
        before, after = self.table[at], self.table[at + 1]
        return np.asarray(before + ((after - before) * beyond >> self.shift))

    def pack(self) -> Packed:
        stored = self.table.astype("u1" if self.computes_bytes else "<i2").tobytes()
        settings = struct.pack(on_board.SETTINGS, self.bits, self.shift, 0)
        return Packed(settings, stored.ljust(padded(len(stored)), b"\0"))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        table = (
            np.frombuffer(weights, "u1") if layer.bits == 8 else np.frombuffer(weights[:-2], "<i2")
        )
        if table.min() < -32767:
            raise UmlpError("damaged model: weights")
        shape, fields = unpacked_shape(layer), cls.unpacked_fields(layer)
        return cls(shape=shape, table=table.astype(np.int64), shift=layer.shift, **fields)


@dataclass(kw_only=True)
class Lookup(Elementwise):
    kind = "lookup"

    curve: Curve

    def forward(self, *sources: Floats) -> Floats:
        return self.curve(sources[0])

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        x = sources[0].astype(float)
        slopes = (self.curve(x + _NUDGE) - self.curve(x - _NUDGE)) / (2 * _NUDGE)
        return (error * slopes.astype(error.dtype),)

    def scaled_after(self, gain: Floats, offset: Floats) -> Self | None:
        curve = self.curve * gain[0] + offset[0]
        return replace(self, curve=curve) if is_uniform(gain, offset) else None

    def bounds(self, *sources: Limits) -> Limits:
        ((low, high),), ends = sources, _ENDS.get(self.curve.operator, (-np.inf, np.inf))
        return Limits(*(np.where(low == high, self.curve(low), end) for end in ends))

    def quantized(self, request: Request) -> Integer:
        (source,), result = request.sources, self.output_scale(request)
        given, fields = self.source_scale(source), self.fields_for(source, result)

        def exact(integers: Integers) -> Floats:
            values = np.nan_to_num(
                self(given.origin + integers * given.step), posinf=1e99, neginf=-1e99
            )
            return np.asarray(((values - result.origin) / result.step).clip(*result.ends))

        def with_shift(shift: int) -> Integer:
            layer = Integer(table=np.empty(0, np.int64), shift=shift, **fields)
            return replace(layer, table=np.rint(exact(layer.points)).astype(np.int64))

        if self.computes_bytes:
            return with_shift(0)
        # The shortest table that is close wherever the calibration rows reach.
        reached = np.linspace(source.sample().min(), source.sample().max(), 4096).astype(np.int64)
        expected = exact(reached)
        for shift in reversed(on_board.SHIFTS):
            layer = with_shift(shift)
            if (
                np.abs(layer.compute(reached) - expected).max()
                <= np.ptp(expected) * _MOST_ERROR + 2
            ):
                break
        return layer

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        (given,), table = layer.input_scales(fractions), layer.table * layer.scale.step
        first, gap = given.origin + layer.points[0] * given.step, given.step * 2**layer.shift
        position = ((X + -first) * (1 / gap)).clip(0, len(table) - 1)
        at, slopes = Curve("Floor", position), np.diff(table, append=table[-1])
        curve = Curve("Gather", table, at) + Curve("Gather", slopes, at) * Curve(
            "Sub", position, at
        )
        limits = Limits(*np.array([layer.scale.ends]).T * layer.scale.step)
        fields: dict[str, Any] = layer.float_fields() | {"limits": limits}
        return cls(shape=layer.shape, bits=layer.bits, curve=curve, **fields)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        known = curves.swish(), curves.gelu(), curves.selu(), curves.HARD_SWISH, Curve("Tanh", X)
        shape, bits = tuple(random.integers(1, 6, 3).tolist()), int(random.choice([8, 16]))
        return cls(shape=shape, bits=bits, curve=known[random.integers(len(known))])

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        return self.curve.to_onnx(node, sources[0])


Float = Lookup
