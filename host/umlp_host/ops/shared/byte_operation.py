"""What convolutions, pooling and sums share: they read bytes, and write bytes.

The 256 values of a byte are spread evenly over the range that its tensor takes, so the two ends of
that range are also the operation's clamps. As a 16-bit value, a byte is 128 times itself.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from umlp.model.records import LINEAR
from umlp.ops import byte_layer as on_board

from ...model.description import ACTIVATIONS, Activation
from .operation import (
    Coding,
    FloatOperation,
    IntegerOperation,
    Limits,
    Narrowing,
    Request,
    Source,
)
from .reference import Integers

FRACTION = 15
AS_IT_IS = Narrowing(on_board.BYTE_MULTIPLIER, 0)
"""What gives back the byte that a 16-bit value was made from."""

Bytes = NDArray[np.uint8]


class Grid(NamedTuple):
    """A byte stands for `low + byte * step`."""

    low: float
    step: float

    @classmethod
    def over(cls, low: float, high: float) -> "Grid":
        """With zero on a step, if it is in range, so that padding is exact."""
        step = (high - low) / 255 or 2.0**-16
        return cls(round(low / step) * step if low < 0 < high else low, step)

    @classmethod
    def of_values(cls, fraction: int, narrowing: Narrowing) -> "Grid":
        step = 2.0 ** (15 - fraction) / max(narrowing.multiplier, 1)
        return cls(-(narrowing.offset >> 15) * step, step)

    @classmethod
    def of_source(cls, source: Source) -> "Grid":
        low, step = cls.of_values(source.fraction, source.narrowing)
        return cls(source.offset + low * source.gain, step * source.gain)


def toward_zero(low: float, high: float) -> tuple[float, float]:
    """A range with room for fainter values: as far as zero, unless that would over double it."""
    room = (high - low) or math.inf
    return min(low, max(low - room, 0)), max(high, min(high + room, 0))


UNIT_GRID = Grid.of_values(FRACTION, AS_IT_IS)
"""A file keeps no units for a byte, so a dequantized operation gives these."""


def bytes_of(values: NDArray[Any], narrowing: Narrowing) -> Bytes:
    if values.dtype == np.uint8:
        if narrowing == AS_IT_IS:
            return values
        values = values.astype(np.int64) << 7
    multiplier, offset = narrowing
    scaled = values >> 7 if narrowing == AS_IT_IS else (values * multiplier + offset) >> 15
    return np.asarray(scaled.clip(0, 255), np.uint8)


@dataclass(kw_only=True)
class ByteFloat(FloatOperation):
    """Its `limits` are one pair for all its values."""

    activations: ClassVar[tuple[Activation, ...]] = ("linear", "relu")

    def result_grid(self, request: Request) -> Grid:
        """What the bytes that it writes will stand for."""
        grid, finest = self.grid_for(request.range), self.finest_step(request)
        if grid.step >= finest:
            return grid
        # Upward, or as far as a clamp allows and then downward.
        high = self.activate(np.array([grid.low + 255 * finest]))
        return Grid.over(self.activate(high - 255 * finest).item(), high.item())

    def finest_step(self, request: Request) -> float:
        """The least step that its arithmetic can give its result."""
        return 0.0

    def grid_for(self, ends: tuple[float, float]) -> Grid:
        low, high = self.activate(np.array(toward_zero(*ends))).tolist()
        return Grid.over(low, high)

    def integer_fields(self, request: Request) -> dict[str, Any]:
        """Those of `ByteInteger`."""
        narrowings = tuple(source.narrowing for source in request.sources)
        return {"narrowings": narrowings, "activation": ACTIVATIONS.index(self.activation)}


@dataclass(kw_only=True)
class ByteInteger(IntegerOperation):
    narrowings: tuple[Narrowing, ...]
    activation: int = LINEAR
    """Only for people to read: a ReLU is the clamp at byte 0."""

    @property
    def coding(self) -> Coding:
        return Coding(FRACTION, self.activation, None, self.narrowings, AS_IT_IS)

    def __call__(self, *sources: Integers) -> Integers:
        return self.as_bytes(*sources).astype(np.int64) << 7

    def as_bytes(self, *sources: Integers | Bytes) -> Bytes:
        """Its result. A source may be another's, which spares going through 16-bit values."""
        results = self.compute(*map(bytes_of, sources, self.narrowings))
        clamped = results.clip(0, 255, out=np.empty(results.shape, np.uint8), casting="unsafe")
        return clamped.reshape(len(sources[0]), -1)

    def compute(self, *sources: Bytes) -> NDArray[np.integer]:
        """Its bytes before they are clamped, in any shape that starts with the samples."""
        raise NotImplementedError

    @staticmethod
    def unpacked_fields(layer: on_board.ByteLayer) -> dict[str, Any]:
        narrowings = tuple(Narrowing(each.multiplier, each.offset) for each in layer.sources)
        return {"narrowings": narrowings, "activation": layer.operation.activation}

    def source_grids(self, fractions: Sequence[int]) -> list[Grid]:
        return list(map(Grid.of_values, fractions, self.narrowings))

    def float_fields(self) -> dict[str, Any]:
        """Those of a dequantized `ByteFloat`."""
        limits = Limits(np.array([UNIT_GRID.low]), np.array([255 * UNIT_GRID.step]))
        return {"activation": ACTIVATIONS[self.activation], "limits": limits}
