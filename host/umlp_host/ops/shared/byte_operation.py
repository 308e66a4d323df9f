"""What convolutions, pooling and sums share: they read bytes, and write bytes.

The 256 values of a byte are spread evenly over the range that its tensor takes, so the two ends of
that range are also the operation's clamps. As a 16-bit value, a byte is 128 times itself.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import byte_layer as on_board
from umlp.records import LINEAR

from ...model.description import ACTIVATIONS, Activation
from .channels import is_uniform
from .operation import (
    FloatOperation,
    Floats,
    IntegerOperation,
    Limits,
    Quantization,
    Requantization,
    Request,
)
from .reference import Integers
from .scale import BYTE_FRACTION, Scale

AS_IT_IS = Requantization(on_board.BYTE_MULTIPLIER, 0)
"""What gives back the byte that a 16-bit value was made from."""

Bytes = NDArray[np.uint8]


def toward_zero(low: float, high: float) -> tuple[float, float]:
    """Widen a range toward zero for fainter values, to at most twice its size."""
    room = (high - low) or math.inf
    return min(low, max(low - room, 0)), max(high, min(high + room, 0))


UNIT_SCALE = Scale.fixed(BYTE_FRACTION).as_bytes(AS_IT_IS)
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

    @property
    def computes_bytes(self) -> bool:
        return True

    def limited(self, low: Floats, high: Floats) -> Self | None:
        can_saturate = is_uniform(low, high) and not self.keeps_scale
        return replace(self, limits=Limits(low[:1], high[:1])) if can_saturate else None

    def output_scale(self, request: Request) -> Scale:
        """Return what the bytes that it writes will stand for."""
        scale, finest = self.scale_for(request.range), self.finest_step(request)
        if scale.step >= finest:
            return scale
        # Upward, or as far as a clamp allows and then downward.
        high = self.activate(np.array([scale.origin + 255 * finest]))
        return Scale.over(self.activate(high - 255 * finest).item(), high.item())

    def finest_step(self, request: Request) -> float:
        """Return the least step that its arithmetic can give its result."""
        return 0.0

    def scale_for(self, ends: tuple[float, float]) -> Scale:
        low, high = self.activate(np.array(toward_zero(*ends))).tolist()
        return Scale.over(low, high)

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
    def computes_bytes(self) -> bool:
        return True

    @property
    def quantization(self) -> Quantization:
        return Quantization(BYTE_FRACTION, self.activation, None, self.requantizations, AS_IT_IS)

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

    def input_scales(self, fractions: Sequence[int]) -> list[Scale]:
        return list(map(Scale.as_bytes, map(Scale.fixed, fractions), self.requantizations))

    def float_fields(self) -> dict[str, Any]:
        """Return the fields that its dequantized `ByteFloat` takes from it."""
        limits = Limits(np.array([UNIT_SCALE.origin]), np.array([255 * UNIT_SCALE.step]))
        return {"activation": ACTIVATIONS[self.activation], "limits": limits}
