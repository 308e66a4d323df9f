"""Builds a whole network as integers, at given widths.

It first rescales layers, with no change to the function, so that their values suit the format.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import UmlpError
from ..model import graph
from ..model.audio import with_silence
from ..model.float_model import FloatModel, Floats, Limits, Scaling
from ..model.integer_model import Model
from ..ops.rescale import Rescale
from ..ops.shared import reference
from ..ops.shared.byte_operation import AS_IT_IS, ByteFloat
from ..ops.shared.filters import Filters
from ..ops.shared.operation import (
    WIDE,
    WIDTHS,
    Dimensions,
    FloatOperation,
    Foldable,
    IntegerOperation,
    Requantization,
    Request,
    Source,
    Weighted,
    Width,
)
from ..ops.shared.scale import Scale
from . import maps
from .calibrate import (
    Range,
    calibration_rows,
    extent,
    fraction_for,
    input_limits,
    requantization,
    uncertainty,
    with_fills,
)
from .even import with_even_inputs

# The least room for larger values than calibration saw. A power of two makes it up to twice this.
_HEADROOM = 2
_REGRESSION_HEADROOM = 6  # its inputs may drift to five times their range
_OUTPUT_HEADROOM = 12  # and a board may have to follow its targets further still
_ROUNDED = AS_IT_IS._replace(offset=1 << 14)
_Layer = TypeVar("_Layer", bound=Foldable)

_FULL = 32766  # one short of the clamp, so that rounding cannot cost a fraction bit


class Builder:
    """Calibrates once, then builds at any widths.

    `ranges`, from a source that was quantized already, replace the layers' calibrated outputs.
    With `keeps_means`, each convolution makes up for the mean error of the layers before it.
    """

    def __init__(
        self,
        model: FloatModel,
        x: NDArray[Any],
        ranges: Sequence[Range] | None,
        *,
        keeps_means: bool = False,
    ) -> None:
        low, high = input_limits(model, x)
        if model.layers[0].takes_readings:
            low, high = np.full_like(low, low.min()), np.full_like(high, high.max())
        self.model = _stretched(replace(model, low=low, high=high))
        self.task = model.description.task
        self.x = x[calibration_rows(model, x, most=4096)]
        self.given = ranges is not None
        self.means: dict[int, Floats] = {}
        self._known: dict[tuple[Width, ...], tuple[IntegerOperation, Callable[[], Any]]] = {}
        """Builds share each layer and its values, as far as their widths are alike."""
        self._fold_constant_inputs()
        if not self._is_compared(0):
            self.model = with_even_inputs(self.model)
        if ranges is None:
            self._calibrate(keeps_means)
        else:
            self.ranges = [
                layer.limits.envelope if layer.limits else given
                for layer, given in zip(self.model.layers, ranges, strict=True)
            ]
        self._share_ranges()

    def build(self, bits: Sequence[int]) -> Model:
        """Return the integer model. `bits` has an entry for each layer with weights."""
        model, given = self.model, iter(bits)
        layers = list(model.layers)
        widths = [WIDTHS[next(given)] if isinstance(layer, Weighted) else WIDE for layer in layers]
        input_maps, readings = self._readings(widths[0])
        if first := graph.input_absorber(layers):
            scaling = maps.input_scaling(input_maps, self.x.shape[1], readings.fraction)
            layers[0] = rescaled(first, model.inputs, scaling)
        made = _Made(graph.shapes(layers))
        fractions = [readings.fraction]

        def quantize(index: int, layer: FloatOperation, sources: list[Source]) -> Source:
            if layer.keeps_scale:
                sources = self._in_one_scale(index, sources, made)
            elif not (layer.computes_bytes or layer.takes_any_scale):
                sources = [made.in_scale(source, _fixed_for(source)) for source in sources]
            bounds = self._fractions(index, fractions)
            request = Request(sources, widths[index], *bounds, self.range_of(index))
            known = self._known.get(key := tuple(widths[: index + 1]))
            integers = known[0] if known else layer.quantized(request)
            fractions.append(integers.quantization.fraction)
            scale = layer.output_scale(request) or Scale.fixed(fractions[-1])
            read = AS_IT_IS if scale.bits == 8 else self._requantization(index, fractions[-1])
            result = made.add(integers, sources, scale, read, made.float_shapes[index + 1])
            _, sample = self._known.setdefault(key, (integers, result.sample))
            return result._replace(sample=sample, means=self.means.get(index))

        last, compared = graph.run(layers, readings, quantize, model.compared)
        if self.task == "anomaly":  # a board compares their integers
            compared = made.in_scale(compared, _fixed_for(compared))
            last = made.in_scale(last, compared.scale, anew=last.tensor < len(made.layers))
        if self.task == "classify" and layers[-1].sizes.outputs == 1 and last.scale.origin:
            last = made.in_scale(last, _fixed_for(last))  # and tells the class by its sign
        about = with_silence(model.description, layers[0], self.x)
        ends = input_maps, self._output_maps(made, last)
        return Model(made.layers, about, fractions[0], *ends, compared=compared.tensor)

    def _output_maps(self, made: "_Made", last: Source) -> bytes:
        mean, std = self.model.outputs.mean, self.model.outputs.std
        if made.layers[-1].kind == "join":  # which has one map for each output
            starts = np.cumsum([0, *graph.output_counts(made.layers)[:-1]])
            mean, std = mean[starts], std[starts]
            origin, step, _ = np.transpose([source.values for source in made.last_sources])
            return b"".join(
                maps.output_maps(Scaling(*line[:, None]), 0, 0)
                for line in np.column_stack([mean + origin * std, std * step])
            )
        origin, step, _ = last.values
        outputs = Scaling(mean + origin * std, std * step * 2.0**last.fraction)
        fraction = made.layers[-1].quantization.final_fraction
        return maps.output_maps(outputs, fraction, self.model.description.window)

    def _in_one_scale(self, index: int, sources: list[Source], made: "_Made") -> list[Source]:
        """Return the sources of a layer that only moves integers."""
        if graph.reads_bytes(self.model.layers, index):
            scales = {source.bytes for source in sources}
        else:
            scales = {source.scale for source in sources}
        if any(scale.bits == 16 for scale in scales):
            scale = max(map(_fixed_for, sources), key=lambda each: each.step)
        else:
            lowest = min(each.origin for each in scales)
            highest = max(each.origin + 255 * each.step for each in scales)
            widest = max(scales, key=lambda each: each.step)
            is_ample = highest - lowest <= 256 * widest.step
            scale = widest if is_ample else Scale.over(lowest, highest)
        return [made.in_scale(source, scale) for source in sources]

    def _fold_constant_inputs(self) -> None:
        """Make a bias of each input whose limits meet, so that its weights set no row's scale."""
        model = self.model
        if first := graph.input_absorber(model.layers):
            constant = model.low == model.high
            gain = np.where(constant, 0.0, 1.0)
            offset = np.where(constant, model.scale(model.low), 0)
            folded = replace(first.times_inputs(gain, offset), weight_scales=first.weight_scales)
            model.layers = [folded, *model.layers[1:]]

    def _calibrate(self, keeps_means: bool) -> None:
        """Measure each layer's range after its activation; for softmax, before it."""
        self.ranges, shapes = [], graph.shapes(self.model.layers)

        def measure(index: int, layer: FloatOperation, sources: list[Floats]) -> Floats:
            z = layer.forward(*sources)
            is_last = index == len(self.model.layers) - 1
            if is_last and self._drifts and isinstance(layer, Foldable | Filters):
                z = self._standardize_outputs(layer, z)
            values = z if layer.activation == "softmax" else layer.activate(z)
            if not np.isfinite(values).all():
                raise UmlpError("the network overflows on the calibration data")
            self.ranges.append(extent(values))
            if keeps_means:
                self.means[index] = values.reshape(-1, shapes[index + 1][-1]).mean(axis=0)
            return values

        graph.run(self.model.layers, self.model.scale(self.x), measure)

    def _share_ranges(self) -> None:
        """Give the tensors that a layer joins its range, so that they are written in one scale."""
        layers = self.model.layers
        for index, sources in reversed(list(enumerate(graph.wiring(layers)))):
            if layers[index].keeps_scale and len(sources) > 1:
                for at in (source - 1 for source in sources if source):
                    if not layers[at].limits:
                        self.ranges[at] = extent(np.array([self.ranges[at], self.ranges[index]]))

    @property
    def _drifts(self) -> bool:
        last = self.model.layers[-1]
        return self.task == "regress" and last.activation == "linear" and last.limits is None

    def _standardize_outputs(self, last: Foldable | Filters, z: Floats) -> Floats:
        """Move the outputs' offsets and unlike sizes into the maps, as they share one scale."""
        by_row = z.reshape(-1, len(last.weights))  # a filter gives an output at every place
        low, high = by_row.min(axis=0), by_row.max(axis=0)
        centre, half = (low + high) / 2, (high - low) / 2
        varies = half > 1e-6 * np.abs(centre)
        if not varies.any() or np.maximum(-low, high).max() <= 4 * half[varies].min():
            return z
        half = np.where(varies, half, np.where(centre == 0, 1, np.abs(centre)))
        before = self.model.outputs
        self.model.layers = [*self.model.layers[:-1], last.times_outputs(1 / half, -centre / half)]
        centre, half = np.resize(centre, z.shape[1]), np.resize(half, z.shape[1])
        self.model.outputs = Scaling(before.mean + centre * before.std, before.std * half)
        standardized: Floats = (z - centre) / half
        return standardized

    def _readings(self, width: Width) -> tuple[bytes, Source]:
        """Return the input maps, and tensor 0."""
        if self._is_compared(0) or not graph.is_read_as_bytes(self.model.layers, 0):
            input_maps, fraction = self._input_maps(width)
            return input_maps, self._input(input_maps, fraction)
        input_maps, scale = maps.byte_maps(self.model)
        sample = cache(partial(reference.scale_inputs, self.x, input_maps))
        requantized = AS_IT_IS if input_maps == maps.BYTE_MAP else _ROUNDED
        return input_maps, Source(scale, requantized, sample)

    def _input_maps(self, width: Width) -> tuple[bytes, int]:
        model, first = self.model, graph.input_absorber(self.model.layers)
        fraction = maps.own_fraction(model)
        if self._is_compared(0):
            fraction = self._compared_fraction(fraction)
        if self._is_compared(0) or first is None:
            if fraction < -32:
                raise UmlpError("the inputs are too large for 16 bits: scale them")
            return maps.own_scale(model, fraction), fraction
        low, high = model.scale([model.low, model.high])
        spans = (high - low)[high > low]
        if width.is_wide:
            own = spans.min(initial=np.inf) * 2.0**fraction >= 4096
        else:  # stretching inputs unequally would take the weights off their scales
            is_exact = first.exact_integers(width) is not None
            own = is_exact and np.ptp(high - low) > 1e-4 * high.max()
            own = own and spans.min(initial=np.inf) * 4 >= high.max() - low.min()
        if own and fraction >= -32:
            return maps.own_scale(model, fraction), fraction
        return maps.spread(model)

    def _is_compared(self, tensor: int) -> bool:
        return self.task == "anomaly" and tensor == self.model.compared

    def _compared_fraction(self, fraction: int) -> int:
        """Return the fraction bits that an anomaly model's outputs share with their target."""
        activation = self.model.layers[-1].activation
        if activation == "softmax":
            raise UmlpError("an anomaly model cannot end in softmax")
        if activation not in ("sigmoid", "tanh"):
            return min(fraction, fraction_for(self._peak(-1) * _HEADROOM))
        before = self.model.layers[: self.model.compared]
        compared = graph.run(before, self.model.scale(self.x)).last
        if np.quantile(np.abs(compared).max(axis=1), 0.99) > 1.01:
            raise UmlpError(
                "an anomaly model that ends in sigmoid or tanh needs scaled inputs within -1..1: "
                "check the input scaling"
            )
        return 15

    def _input(self, input_maps: bytes, fraction: int) -> Source:
        sample = cache(partial(reference.scale_inputs, self.x, input_maps))
        if input_maps == maps.BYTE_MAP:
            return Source(Scale.fixed(fraction), AS_IT_IS, sample)
        ends = reference.scale_inputs(np.array([self.model.low, self.model.high]), input_maps)
        low, high = float(ends.min()), float(ends.max())
        if self._is_compared(0) and not self.given:  # the score still sees what this clips
            seen_low, seen_high = self._widened(*extent(sample()))
            low, high = max(low, seen_low), min(high, seen_high)
        return Source(Scale.fixed(fraction), self._requantization_of(0, low, high), sample)

    def _requantization(self, index: int, fraction: int) -> Requantization:
        """Return what makes bytes of the outputs of layer `index`."""
        low, high = self.range_of(index)
        activation = self.model.layers[index].activation
        floor = 0 if activation in ("relu", "sigmoid") else -32767
        low, high = np.ldexp([low, high], fraction).clip(floor, 32767)
        return self._requantization_of(index + 1, 0 if activation == "relu" else low, high)

    def _requantization_of(self, tensor: int, low: float, high: float) -> Requantization:
        layers = self.model.layers
        if not any(graph.reads_bytes(layers, at) for at in graph.readers(layers, tensor)):
            return requantization(low, high, 7)
        if not (tensor and layers[tensor - 1].limits):
            low, high = min(low, 0), max(high, 0)  # padding needs a byte for zero
        return requantization(low, high, 8)

    def range_of(self, index: int) -> Range:
        """Return the output range of layer `index`, with room for what calibration did not see."""
        if self.given:
            return self.ranges[index]
        low, high = self._widened(*self.ranges[index])
        low, high = with_fills(self.model.layers, index + 1, low, high)
        layer = self.model.layers[index]
        if layer.limits and graph.is_read_as_bytes(self.model.layers, index + 1):
            low, high = np.clip([low, high], *layer.limits.envelope)
        return low, high

    def _widened(self, low: float, high: float) -> Range:
        margin = (high - low) * uncertainty(len(self.x))
        return low - margin if low else low, high + margin

    def _fractions(self, index: int, earlier: Sequence[int]) -> tuple[int, int]:
        """Return the fewest and most fraction bits for a layer's z, given earlier tensors'."""
        activation = self.model.layers[index].activation
        is_last = index == len(self.model.layers) - 1
        if activation in ("sigmoid", "tanh"):
            return (11, 11) if activation == "sigmoid" else (12, 12)
        if limits := self.model.layers[index].limits:
            return -32, fraction_for(np.abs(limits.envelope).max())
        if is_last and self.task == "anomaly":
            return earlier[self.model.compared], earlier[self.model.compared]
        headroom = _REGRESSION_HEADROOM if self.task == "regress" else _HEADROOM
        if is_last and self._drifts:
            headroom = _OUTPUT_HEADROOM
        elif self.given and not is_last:
            headroom = 1
        most = fraction_for(self._peak(index) * headroom)
        if self._is_compared(index + 1):
            most = self._compared_fraction(most)
        return (-4, min(most, 9)) if activation == "softmax" else (-32, most)

    def _peak(self, index: int) -> float:
        return max(map(abs, self.ranges[index]))


class _Made:
    """The integer operations so far, with the rescales that their readers needed."""

    def __init__(self, float_shapes: Sequence[Dimensions]) -> None:
        self.float_shapes, self.shapes = float_shapes, [float_shapes[0]]
        self.layers: list[IntegerOperation] = []
        self._rescaled: dict[tuple[int, Scale], Source] = {}

    def add(
        self,
        layer: IntegerOperation,
        sources: Sequence[Source],
        scale: Scale,
        read: Requantization,
        shape: Dimensions,
    ) -> Source:
        """Append an operation, and return its result, which readers of bytes take with `read`."""
        tensors = tuple(source.tensor for source in sources)
        self.layers.append(
            replace(layer, sources=() if tensors == (len(self.layers),) else tensors)
        )
        self.shapes.append(shape)
        self.last_sources = sources
        sample = cache(lambda: layer(*(source.sample() for source in sources)))
        return Source(scale, read, sample, len(self.layers))

    def in_scale(self, source: Source, scale: Scale, anew: bool = False) -> Source:
        """Return a tensor in that scale: itself if it has it, unless it must be written `anew`."""
        is_alike = scale == (source.scale if scale.bits == 8 else source.values)
        if is_alike and source.fraction == source._replace(scale=scale).fraction and not anew:
            return source._replace(scale=scale)
        if anew or (source.tensor, scale) not in self._rescaled:
            shape = self.shapes[source.tensor]
            layer = Rescale(shape=shape, bits=scale.bits).between(source, scale)
            read = AS_IT_IS if scale.bits == 8 else _same_bytes(source, scale)
            self._rescaled[source.tensor, scale] = self.add(layer, [source], scale, read, shape)
        return self._rescaled[source.tensor, scale]


def _fixed_for(source: Source) -> Scale:
    """Return the fixed point that holds all of a tensor's values, with the usual room."""
    origin, step, bits = source.scale
    if bits == 16:
        return source.scale
    return Scale.fixed(fraction_for(_HEADROOM * max(abs(origin), abs(origin + 255 * step))))


def _same_bytes(source: Source, scale: Scale) -> Requantization:
    """Return what makes bytes of a rescaled tensor, over the range that its source's have."""
    origin, step, _ = source.bytes
    return requantization(scale.integer(origin), scale.integer(origin + 255 * step), 7)


def rescaled(layer: _Layer, before: Scaling, after: Scaling) -> _Layer:
    """Return a layer that was made for inputs scaled as `before`, for those as `after`."""
    return layer.times_inputs(after.std / before.std, (after.mean - before.mean) / before.std)


def _needs_no_stretch(model: FloatModel, index: int) -> bool:
    """Say whether a layer's values become bytes, whose range may end anywhere."""
    layer = model.layers[index]
    if isinstance(layer, ByteFloat):  # its clamps are its own
        return True
    is_uniform = layer.limits is not None and not np.ptp(layer.limits, axis=1).any()
    return is_uniform and graph.is_read_as_bytes(model.layers, index + 1)


def can_stretch(model: FloatModel, index: int) -> bool:
    """Say whether scaling alone makes layer `index` saturate at its limits."""
    layer, task = model.layers[index], model.description.task
    if layer.limits is None or _needs_no_stretch(model, index):
        return True
    if layer.activation not in ("linear", "relu") or index + 1 == model.compared:
        return False
    scaled = [index, *graph.readers(model.layers, index + 1)]
    if not all(isinstance(model.layers[at], Foldable) for at in scaled):
        return False
    if layer is not model.layers[-1] or task == "regress":
        return True
    # A board picks classes and scores anomalies before it scales the outputs.
    low, high = layer.limits
    return task == "classify" and len(low) > 1 and not np.ptp(low) and not np.ptp(high)


def _stretched(model: FloatModel) -> FloatModel:
    """Rescale layers so that their `limits` fall on ReLU's zero and the ends of 16 bits."""
    layers, outputs = list(model.layers), model.outputs
    for index, layer in enumerate(layers):
        if layer.limits is None or _needs_no_stretch(model, index):
            continue
        if not (isinstance(layer, Foldable) and can_stretch(model, index)):
            raise UmlpError(
                f"layer {index + 1} saturates in a way that takes another layer: "
                "use the imported model's own quantize method"
            )
        low, high = layer.limits
        is_relu = not low.any()  # and a ReLU's zeros are skipped
        centre = low if is_relu else (low + high) / 2
        reach = high - centre
        full = _FULL * 2.0 ** -fraction_for(reach.max())
        gain = np.divide(full, reach, out=np.zeros_like(reach), where=reach > 0)
        top = np.full_like(high, full)
        layers[index] = replace(
            layer.times_outputs(gain, -centre * gain),
            activation="relu" if is_relu else "linear",
            limits=Limits(low if is_relu else -top, top),
        )
        for at in graph.readers(layers, index + 1):
            if isinstance(reader := layers[at], Foldable):
                layers[at] = reader.times_inputs(reach / full, centre)
        if index == len(layers) - 1:
            step = np.where(reach > 0, reach / full, 1)
            outputs = Scaling(outputs.mean + centre * outputs.std, outputs.std * step)
    return replace(model, layers=layers, outputs=outputs)
