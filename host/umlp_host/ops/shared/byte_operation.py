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

from umlp.ops import byte_layer as on_board
from umlp.records import LINEAR

from ...model.description import ACTIVATIONS, Activation
from .operation import (
    FloatOperation,
    IntegerOperation,
    Limits,
    Quantization,
    Requantization,
    Request,
    Source,
)
from .reference import Integers

FRACTION = 15
AS_IT_IS = Requantization(on_board.BYTE_MULTIPLIER, 0)
"""What gives back the byte that a 16-bit value was made from."""

Bytes = NDArray[np.uint8]


class ByteScale(NamedTuple):
    """A byte stands for `low + byte * step`."""

    low: float
    step: float

    @classmethod
    def over(cls, low: float, high: float) -> "ByteScale":
        """Make the scale for a range, with zero on a step so that padding is exact."""
        step = (high - low) / 255 or 2.0**-16
        return cls(round(low / step) * step if low < 0 < high else low, step)

    @classmethod
    def of_values(cls, fraction: int, requantization: Requantization) -> "ByteScale":
        step = 2.0 ** (15 - fraction) / max(requantization.multiplier, 1)
        return cls(-(requantization.offset >> 15) * step, step)

    @classmethod
    def of_source(cls, source: Source) -> "ByteScale":
        low, step = cls.of_values(source.fraction, source.requantization)
        return cls(source.offset + low * source.gain, step * source.gain)


def toward_zero(low: float, high: float) -> tuple[float, float]:
    """Widen a range toward zero for fainter values, to at most twice its size."""
    room = (high - low) or math.inf
    return min(low, max(low - room, 0)), max(high, min(high + room, 0))


UNIT_SCALE = ByteScale.of_values(FRACTION, AS_IT_IS)
"""A file keeps no units for a byte, so a dequantized operation gives these."""


def bytes_of(values: NDArray[Any], requantization: Requantization) -> Bytes:
    if values.dtype == np.uint8:
        if requantization == AS_IT_IS:
            return values
        values = values.astype(np.int64) << 7
    multiplier, offset = requantization
    scaled = values >> 7 if requantization == AS_IT_IS else (values * multiplier + offset) >> 15
    return np.asarray(scaled.clip(0, 255), np.uint8)


@dataclass(kw_only=True)
class ByteFloat(FloatOperation):
    """A float operation that becomes one on bytes. Its `limits` are one pair for all values."""

    activations: ClassVar[tuple[Activation, ...]] = ("linear", "relu")

    def output_scale(self, request: Request) -> ByteScale:
        """Return what the bytes that it writes will stand for."""
        scale, finest = self.scale_for(request.range), self.finest_step(request)
        if scale.step >= finest:
            return scale
        # Upward, or as far as a clamp allows and then downward.
        high = self.activate(np.array([scale.low + 255 * finest]))
        return ByteScale.over(self.activate(high - 255 * finest).item(), high.item())

    def finest_step(self, request: Request) -> float:
        """Return the least step that its arithmetic can give its result."""
        return 0.0

    def scale_for(self, ends: tuple[float, float]) -> ByteScale:
        low, high = self.activate(np.array(toward_zero(*ends))).tolist()
        return ByteScale.over(low, high)

    def integer_fields(self, request: Request) -> dict[str, Any]:
        """Return the fields that its `ByteInteger` takes from the request."""
        requantizations = tuple(source.requantization for source in request.sources)
        activation = ACTIVATIONS.index(self.activation)
        return {"requantizations": requantizations, "activation": activation}


@dataclass(kw_only=True)
class ByteInteger(IntegerOperation):
    requantizations: tuple[Requantization, ...]
    activation: int = LINEAR
    """The activation is only for people to read: a ReLU is the clamp at byte 0."""

    @property
    def quantization(self) -> Quantization:
        return Quantization(FRACTION, self.activation, None, self.requantizations, AS_IT_IS)

    def __call__(self, *sources: Integers) -> Integers:
        return self.as_bytes(*sources).astype(np.int64) << 7

    def as_bytes(self, *sources: Integers | Bytes) -> Bytes:
        """Return its output as bytes. A source may be bytes too, which spares two conversions."""
        results = self.compute(*map(bytes_of, sources, self.requantizations))
        clamped = results.clip(0, 255, out=np.empty(results.shape, np.uint8), casting="unsafe")
        return clamped.reshape(len(sources[0]), -1)

    def compute(self, *sources: Bytes) -> NDArray[np.integer]:
        """Return its bytes before they are clamped, in any shape that starts with the samples."""
        raise NotImplementedError

    @staticmethod
    def unpacked_fields(layer: on_board.ByteLayer) -> dict[str, Any]:
        read = tuple(Requantization(each.multiplier, each.offset) for each in layer.sources)
        return {"requantizations": read, "activation": layer.operation.activation}

    def input_scales(self, fractions: Sequence[int]) -> list[ByteScale]:
        return list(map(ByteScale.of_values, fractions, self.requantizations))

    def float_fields(self) -> dict[str, Any]:
        """Return the fields that its dequantized `ByteFloat` takes from it."""
        limits = Limits(np.array([UNIT_SCALE.low]), np.array([255 * UNIT_SCALE.step]))
        return {"activation": ACTIVATIONS[self.activation], "limits": limits}
