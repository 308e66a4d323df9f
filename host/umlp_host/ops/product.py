"""The product of two tensors. The second may be smaller, as a gate for each channel is."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import product as on_board

from ..errors import UmlpError
from .shared.byte_operation import UNIT_SCALE, ByteFloat, ByteInteger, Bytes
from .shared.channels import ByChannel, is_uniform
from .shared.either import same_sizes, unpacked_shape, with_channels
from .shared.operation import Dimensions, Floats, Limits, Mask, OnnxNode, Packed, Request, Sizes

_MOST_STEPS = 1 << 13  # of the result, across all that its sources could give
_LEAST_SHIFT = 12


class Spread(NamedTuple):
    """Each `run` of the second source's values meets `repeats` runs of the first's, in turn."""

    repeats: int = 1
    run: int = 1

    def sizes(self, shape: Dimensions) -> Sizes:
        (first,), *_ = same_sizes(shape)
        second = first if self.repeats == 1 else (math.prod(shape) // self.repeats,)
        return Sizes((first, second), first)

    def lined_up(self, first: NDArray[Any], second: NDArray[Any]) -> tuple[Any, Any]:
        return first.reshape(-1, *self), second.reshape(-1, 1, self.run)


class Terms(NamedTuple):
    """The factors in `both * a * b + first * a + second * b + constant`."""

    both: float = 1
    first: float = 0
    second: float = 0
    constant: float = 0

    def of(self, a: Any, b: Any) -> Any:
        return a * (b * self.both + self.first) + (b * self.second + self.constant)

    def before(self, place: int, gain: float, offset: float) -> "Terms":
        """Return the terms for `x * gain + offset` in place of one source."""
        both, first, second, constant = self
        if place:
            return Terms(
                both * gain, first + both * offset, second * gain, constant + second * offset
            )
        return Terms(both * gain, first * gain, second + both * offset, constant + first * offset)

    def after(self, gain: float, offset: float) -> "Terms":
        both, first, second, constant = (term * gain for term in self)
        return Terms(both, first, second, constant + offset)


@dataclass(kw_only=True)
class Integer(ByteInteger):
    kind = "product"

    shape: Dimensions
    spread: Spread
    terms: Terms
    shift: int

    @property
    def sizes(self) -> Sizes:
        return self.spread.sizes(self.shape)

    def compute(self, *sources: Bytes) -> NDArray[np.integer]:
        totals = self.terms.of(*self.spread.lined_up(*(each.astype(np.int32) for each in sources)))
        return np.asarray(totals >> self.shift)

    def pack(self) -> Packed:
        return Packed(struct.pack(on_board.SETTINGS, *self.spread, self.shift, *self.terms))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        repeats, run, shift, *terms = layer.scaling
        fields: dict[str, Any] = cls.unpacked_fields(layer) | {"shape": unpacked_shape(layer)}
        return cls(spread=Spread(repeats, run), terms=Terms(*terms), shift=shift, **fields)


@dataclass
class Product(ByteFloat, ByChannel):
    """Its `terms` can also make a sum, of tensors that differ in size."""

    kind = "product"
    keeps_shape = True

    shape: Dimensions
    spread: Spread = field(default_factory=Spread)
    terms: Terms = field(default_factory=Terms)

    @property
    def sizes(self) -> Sizes:
        return self.spread.sizes(self.shape)

    def forward(self, *sources: Floats) -> Floats:
        values: Floats = self.terms.of(*self.spread.lined_up(*sources))
        return values.reshape(sources[0].shape)

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        (a, b), (both, first, second, _) = self.spread.lined_up(*sources), self.terms
        errors = error.reshape(a.shape)
        to_a, to_b = errors * (b * both + first), (errors * (a * both + second)).sum(axis=1)
        return to_a.reshape(sources[0].shape), to_b.reshape(sources[1].shape)

    def scaled_after(self, gain: Floats, offset: Floats) -> Self | None:
        terms = self.terms.after(gain[0], offset[0])
        return replace(self, terms=terms) if is_uniform(gain, offset) else None

    def scaled_before(self, place: int, gain: Floats, offset: Floats) -> Self | None:
        terms = self.terms.before(place, gain[0], offset[0])
        return replace(self, terms=terms) if is_uniform(gain, offset) else None

    def bounds(self, *sources: Limits) -> Limits:
        seconds = sources[1] if self._is_by_channel else sources[1].envelope
        corners = [self.terms.of(a, b) for a in sources[0] for b in seconds]
        return Limits(np.min(corners, axis=0), np.max(corners, axis=0))

    def mark_needed(self, kept: Mask, *read: Mask) -> None:
        (ByChannel if self._is_by_channel else ByteFloat).mark_needed(self, kept, *read)

    def narrowed(self, kept: Mask, *read: Mask) -> Self:
        if kept.all():
            return self
        run = 1 if self.spread.repeats == 1 else int(kept.sum())
        return replace(
            self, shape=with_channels(self.shape, kept), spread=self.spread._replace(run=run)
        )

    def resized(self, *shapes: Dimensions) -> Self:
        repeats = math.prod(shapes[0]) // math.prod(shapes[1])
        return replace(self, shape=shapes[0], spread=self.spread._replace(repeats=repeats))

    @property
    def _is_by_channel(self) -> bool:
        gate = Spread(math.prod(self.shape[:-1]), self.shape[-1])
        return self.spread.repeats == 1 or self.spread == gate

    def quantized(self, request: Request) -> Integer:
        terms, (origin, step, _) = self.terms, self.output_scale(request)
        for place, source in enumerate(request.sources):
            terms = terms.before(place, source.bytes.step, source.bytes.origin)
        terms = terms.after(1 / step, 0.5 - origin / step)
        for shift in range(on_board.MOST_SHIFT, _LEAST_SHIFT - 1, -1):
            rounded = Terms(*(round(term * 2**shift) for term in terms))
            if on_board.fits(*map(int, rounded)):
                fields: dict[str, Any] = self.integer_fields(request) | {"shape": self.shape}
                return Integer(spread=self.spread, terms=rounded, shift=shift, **fields)
        raise UmlpError("a product varies too little for the ranges of its inputs, in 8 bits")

    def finest_step(self, request: Request) -> float:
        spans = [
            (each.bytes.origin, each.bytes.origin + 255 * each.bytes.step)
            for each in request.sources
        ]
        return (
            float(np.ptp([self.terms.of(a, b) for a in spans[0] for b in spans[1]])) / _MOST_STEPS
        )

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        terms = layer.terms.after(UNIT_SCALE.step / 2**layer.shift, -UNIT_SCALE.step / 2)
        for place, (origin, step, _) in enumerate(layer.input_scales(fractions)):
            terms = terms.before(place, 1 / step, -origin / step)
        return cls(layer.shape, layer.spread, terms, **layer.float_fields())

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        shape = height, width, channels = tuple(random.integers(1, 6, 3).tolist())
        spreads = (
            Spread(),
            Spread(height * width, channels),
            Spread(channels),
            Spread(width, channels),
        )
        return cls(shape, spreads[random.integers(len(spreads))])

    def fault(self) -> str:
        is_whole = min(self.spread) > 0 and not math.prod(self.shape) % math.prod(self.spread)
        return "" if is_whole else "needs a second source that repeats a whole number of times"

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        (repeats, run), terms = self.spread, np.array([self.terms], float).T
        a = node("Reshape", sources[0], np.array([0, -1, repeats, run]))
        b = node("Reshape", sources[1], np.array([0, -1, 1, run]))
        both, first, second, constant = terms
        if abs(both) < 1e-12:
            total = node("Add", node("Mul", a, first), node("Mul", b, second))
        else:  # one product, which an import finds again
            product = node("Mul", node("Add", a, second / both), node("Add", b, first / both))
            total, constant = node("Mul", product, both), constant - first * second / both
        return node("Flatten", node("Add", total, constant))


Float = Product
