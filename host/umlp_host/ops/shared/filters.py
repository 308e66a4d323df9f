"""What a convolution and a depthwise one share: a filter for each channel of the result."""

import struct
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from umlp.format import MAX_WIDTH
from umlp.ops.byte_layer import FILTER_SETTINGS

from ...errors import UmlpError
from .byte_operation import UNIT_SCALE, ByteFloat, ByteInteger, Bytes, bytes_of
from .channels import by_channel, is_uniform
from .operation import NARROW, Dimensions, Floats, OnnxNode, Quantization, Request, Sizes, Weighted
from .reference import Integers
from .scale import Scale
from .sliding import Sliding

_ONE = 1 << 24  # as a multiplier
# Under the least, a whole weight would move a result by less than a sixtieth of a step. Over the
# most, one step of one input would move it by a quarter of its range.
_LEAST_MULTIPLIER, _MOST_MULTIPLIER = 1 << 10, _ONE // 2 - 1
_MOST_BIAS = 1 << 29
_SMALL_SUM = 1 << 23


def _sizes(sliding: Sliding, weights: NDArray[Any]) -> Sizes:
    down, across = sliding.places
    shape = down, across, len(weights)
    return Sizes((sliding.shape,), shape, weights.size, down * across * weights.size)


@dataclass(kw_only=True)
class IntegerFilters(ByteInteger):
    """Filters in integers. A result is `((sum of weight * byte + bias) * multiplier) >> 24`."""

    sliding: Sliding
    fill: int
    """The byte that padding holds."""
    weights: Integers
    biases: Integers
    multipliers: Integers

    @property
    def sizes(self) -> Sizes:
        return _sizes(self.sliding, self.weights)

    @property
    def quantization(self) -> Quantization:
        return super().quantization._replace(width=NARROW)

    @abstractmethod
    def sums(self, source: Bytes) -> NDArray[Any]:
        """Return the sums as whole numbers of any type, with the channels along the last axis."""

    def compute(self, *sources: Bytes) -> Integers:
        across = self.sliding.places[1]  # numpy is quicker along a row than a pixel's channels
        totals = self.sums(sources[0]).astype(np.int64).reshape(-1, across * len(self.biases))
        totals += np.tile(self.biases, across)
        totals *= np.tile(self.multipliers, across)
        totals >>= 24
        return totals

    def reach(self) -> tuple[Integers, Integers]:
        """Return each channel's lowest and highest sum, for any bytes."""
        rows = self.weights.reshape(len(self.weights), -1)
        return 255 * rows.clip(max=0).sum(axis=1), 255 * rows.clip(min=0).sum(axis=1)

    def settings(self) -> bytes:
        is_small = np.abs(np.add(self.reach(), self.biases)).max() < _SMALL_SUM
        is_small = is_small and self.weights.min() >= NARROW.bottom
        return struct.pack(FILTER_SETTINGS, *self.sliding.settings, self.fill, bool(is_small))

    def scalings(self) -> NDArray[np.int32]:
        """Return each channel's multiplier, and the highest total that gives no more than 255."""
        highest = (256 * _ONE - 1) // self.multipliers.clip(min=_LEAST_MULTIPLIER)
        return np.stack([self.multipliers, highest], axis=1).astype("<i4")

    @classmethod
    def checked(cls, layer: Any, stored: bytes, **arrays: Any) -> Self:
        """Make one from a file, if `pack` would write the same: only then do all CPUs agree."""
        fields = cls.unpacked_fields(layer) | arrays
        made = cls(sliding=Sliding.of_layer(layer), fill=layer.fill, **fields)
        is_in_range = made.multipliers.clip(_LEAST_MULTIPLIER, _MOST_MULTIPLIER) == made.multipliers
        is_sound = is_in_range.all() and np.abs(made.biases).max() <= _MOST_BIAS
        if not is_sound or made.pack() != (layer.operation.settings, stored):
            raise UmlpError("damaged model: weights")
        return made


@dataclass
class Filters(ByteFloat, Weighted):
    integers: ClassVar[type[IntegerFilters]]

    sliding: Sliding = field(kw_only=True)
    fill: float = field(default=0.0, kw_only=True)
    """What padding holds."""

    @property
    def sizes(self) -> Sizes:
        return _sizes(self.sliding, self.weights)

    @property
    def fills(self) -> tuple[float, ...]:
        return (self.fill,) if any(self.sliding.padding) else ()

    @abstractmethod
    def at_each_weight(self, by_channel: Floats) -> Floats:
        """Shape a figure for each of the source's channels so that it multiplies the weights."""

    def times_channels(self, gain: Floats, offset: Floats) -> Self:
        """Return this operation on x * gain + offset, by channel. It leaves `fill` as it is."""
        shifts = (self.weights * self.at_each_weight(offset)).reshape(self.rows.shape)
        weights = self.weights * self.at_each_weight(gain)
        bias = self.bias + shifts.sum(axis=1)
        return replace(self, weights=weights, bias=bias, weight_scales=None)

    def times_outputs(self, gain: Floats, offset: Floats) -> Self:
        """Return this operation giving z * gain + offset, with a figure for each filter."""
        weights, bias = (self.weights.T * gain).T, self.bias * gain + offset
        return replace(self, weights=weights, bias=bias, weight_scales=self.scales_times(gain))

    def scaled_after(self, gain: Floats, offset: Floats) -> Self | None:
        gains, offsets = (by_channel(part, len(self.bias)) for part in (gain, offset))
        return None if gains is None or offsets is None else self.times_outputs(gains, offsets)

    def scaled_before(self, place: int, gain: Floats, offset: Floats) -> Self | None:
        gains, offsets = (by_channel(part, self.sliding.shape[2]) for part in (gain, offset))
        if gains is None or offsets is None:
            return None
        # Padding is not scaled, and is one value for all the channels.
        fills = (self.fill - offsets) / gains if self.fills else np.zeros(1)
        if not (np.isfinite(fills).all() and is_uniform(fills)):
            return None
        by_filter = np.broadcast_to(self.at_each_weight(gains), self.weights.shape)
        scales = self.scales_times(np.abs(by_filter).reshape(self.rows.shape).max(axis=1))
        layer = self.times_channels(gains, offsets)
        return replace(layer, weight_scales=scales, fill=float(fills[0]))

    def resized(self, *shapes: Dimensions) -> Self:
        return replace(self, sliding=self.sliding.over(shapes[0]))

    def fault(self) -> str:
        if self.bias.shape != self.weights.shape[:1]:
            return "does not match the size of its bias"
        if max(self.rows.shape) > MAX_WIDTH:
            count, size = self.rows.shape
            return f"has {count} filters of {size} weights; the limit is {MAX_WIDTH} for each"
        return self.sliding.fault()

    def quantized(self, request: Request) -> IntegerFilters:
        (source,), result = request.sources, self.output_scale(request)
        given = source.bytes
        weights = self.rows * (given.step / result.step)  # in steps, for a step of the source
        multipliers, integers = self._rounded(weights, given.step / result.step)
        scales = multipliers / _ONE
        # The bias takes in both zero points, and the mean error of rounding the weights.
        seen = bytes_of(source.sample(), source.requantization).reshape(-1, self.sliding.shape[2])
        means = np.broadcast_to(self.at_each_weight(seen.mean(axis=0)), self.weights.shape)
        errors = (weights - integers * scales[:, None]) * means.reshape(weights.shape)
        if source.means is not None:
            drift = (source.means - given.origin) / given.step - seen.mean(axis=0)
            errors += weights * np.broadcast_to(self.at_each_weight(drift), means.shape).reshape(
                weights.shape
            )
        at_zero = (self.bias + self.rows.sum(axis=1) * given.origin - result.origin) / result.step
        made = self.integers(
            sliding=self.sliding,
            fill=self._fill_byte(given),
            weights=integers.reshape(self.weights.shape),
            biases=np.zeros_like(multipliers),
            multipliers=multipliers,
            **self.integer_fields(request),
        )
        lowest, highest = made.reach()
        biases = np.rint((at_zero + errors.sum(axis=1) + 0.5) / scales)
        # Past these a channel is saturated for every input.
        biases = biases.clip(-highest, 256 / scales - lowest).clip(-_MOST_BIAS, _MOST_BIAS)
        return replace(made, biases=biases.astype(np.int64))

    @classmethod
    def dequantized(cls, layer: IntegerFilters, fractions: Sequence[int]) -> Self:
        (given,) = layer.input_scales(fractions)
        scales = layer.multipliers / _ONE * UNIT_SCALE.step
        steps = scales / given.step
        weights = (layer.weights.T * steps).T
        bias = layer.biases * scales - UNIT_SCALE.step / 2
        bias -= weights.reshape(len(weights), -1).sum(axis=1) * given.origin
        fill = given.origin + layer.fill * given.step
        fields = layer.float_fields()
        return cls(weights, bias, weight_scales=steps, sliding=layer.sliding, fill=fill, **fields)

    def onnx_convolution(self, node: OnnxNode, source: str, weights: Floats, groups: int) -> str:
        """Add a Conv node. ONNX pads with zeros, so the fill is first moved to zero."""
        bias = self.bias
        if self.fill and any(self.sliding.padding):
            source = node("Sub", source, np.array([self.fill]))
            bias = bias + self.rows.sum(axis=1) * self.fill
        return self.sliding.to_onnx(node, "Conv", source, weights, bias, group=groups)

    def _rounded(self, weights: Floats, gain: float) -> tuple[Integers, Integers]:
        """Return each filter's multiplier and integers. A quantized source keeps its own."""
        ideal = np.ceil(np.abs(weights).max(axis=1) / NARROW.top * _ONE)
        multipliers = ideal.clip(_LEAST_MULTIPLIER, _MOST_MULTIPLIER)
        integers = np.rint(weights * _ONE / multipliers[:, None]).clip(NARROW.bottom, NARROW.top)
        if self.weight_scales is not None and (kept := self.exact_integers(NARROW)) is not None:
            own = np.rint(self.weight_scales * gain * _ONE)
            fits = own == own.clip(_LEAST_MULTIPLIER, _MOST_MULTIPLIER)
            multipliers[fits], integers[fits] = own[fits], kept[fits]
        return multipliers.astype(np.int64), integers.astype(np.int64)

    def _fill_byte(self, given: Scale) -> int:
        if not any(self.sliding.padding):
            return 0
        byte = round((self.fill - given.origin) / given.step)
        if not 0 <= byte <= 255:
            raise UmlpError(
                f"a {self.kind} pads with {self.fill:g}, which the layer before cannot give:"
                " widen that layer's clamp to include it"
            )
        return byte
