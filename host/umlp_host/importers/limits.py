"""Makes every layer's limits ones that scaling can express, with a further layer if need be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..model.float_model import Dense, FloatModel, Floats, Limits
from ..model.graph import has_bytes
from ..model.integer_model import Model
from ..ops.pool import Pool
from ..ops.shared.operation import FloatOperation, Weighted
from ..quantization.build import can_stretch
from ..quantization.calibrate import Range, extent
from ..quantization.inverse import dequantize, with_saturation
from . import probes
from .comparing import deviation
from .running import Ending

_NEGLIGIBLE = 0.002  # RMS, of the output range: half a step of 8 bits
_NEGLIGIBLE_BESIDE_BYTES = 0.01  # whose rounding moves the outputs about as far
_FAR = 64  # times a layer's values: stretching to limits so far out would waste its bits
_CURVE_END = 12  # where a board's sigmoid has levelled off


@dataclass
class LimitedModel:
    model: FloatModel
    ranges: list[Range] | None
    """Of each layer's outputs, if the source measured them all."""
    added: list[bool]
    """For each layer, whether the source lacks it."""

    def widths(self, bits: Sequence[int]) -> list[int]:
        """From those of the source's layers with weights. An added layer must lose nothing."""
        given, layers = iter(bits), zip(self.model.layers, self.added, strict=True)
        weighted = (is_added for layer, is_added in layers if isinstance(layer, Weighted))
        return [16 if is_added else next(given) for is_added in weighted]


def plan_limits(model: FloatModel, endings: Sequence[Ending], is_quantized: bool) -> LimitedModel:
    """Limits that cost time or precision are kept wherever they change the samples' results."""
    loose = _loosened(model, endings)
    layers, added, places = list[FloatOperation](), list[bool](), [0]
    ranges: list[Range | None] = [extent(model.scale([model.low, model.high]))]
    for index, layer in enumerate(loose.layers):
        sources = tuple(places[source] for source in layer.sources)
        layer, limits = replace(layer, sources=sources), model.layers[index].limits
        is_split = not can_stretch(loose, index)
        if is_split and isinstance(layer, Dense):
            first, layer = _split(layer)
            layers.append(first)
            ranges.append(first.limits and first.limits.envelope)
            added.append(False)
        if isinstance(layer, Pool) and layer.is_max:
            ranges.append(ranges[sources[0] if sources else -1])
        else:
            ranges.append(limits and limits.envelope)
        layers.append(layer)
        added.append(is_split)
        places.append(len(layers))
    known = list(filter(None, ranges[1:]))
    measured = is_quantized and len(known) == len(layers)
    return LimitedModel(replace(model, layers=layers), known if measured else None, added)


def lost_without_saturation(model: Model) -> float:
    """How far outputs move across the input range if no layer saturates, as a share of theirs."""
    saturating = with_saturation(model)
    x = np.concatenate([probes.scattered(saturating), probes.corners(saturating)])
    return deviation(saturating, saturating.predict(x), dequantize(model).predict(x))


def _loosened(model: FloatModel, endings: Sequence[Ending]) -> FloatModel:
    layers = model.layers
    limited = [at for at, layer in enumerate(layers) if isinstance(layer, Dense) and layer.limits]
    negligible = _NEGLIGIBLE
    if has_bytes(layers):  # only the first trial counts for those
        negligible, endings = _NEGLIGIBLE_BESIDE_BYTES, endings[:1]
    expected, loose = [ending.predict(model) for ending in endings], model
    for index in limited:
        peak = max(np.abs(ending.values(layers[: index + 1])).max() for ending in endings)
        for cheaper in _cheaper(loose, index, float(peak)):
            changes = (
                deviation(model, results, ending.predict(cheaper))
                for ending, results in zip(endings, expected, strict=True)
            )
            if max(changes) <= negligible:
                loose = cheaper
                break
    return loose


def _cheaper(model: FloatModel, index: int, peak: float) -> Iterator[FloatModel]:
    """`model` without the layer's limits, then with one pair for all its units, if those gain."""
    layer = model.layers[index]
    if layer.limits is None:
        return

    def having(limits: Limits | None) -> FloatModel:
        layers = list(model.layers)
        layers[index] = replace(layer, limits=limits)
        return replace(model, layers=layers)

    low, high = layer.limits.envelope
    shared = having(Limits(*np.outer([low, high], np.ones(layer.sizes.outputs))))
    if not can_stretch(shared, index) or max(-low, high) > _FAR * peak:
        yield having(None)
    if np.ptp(layer.limits, axis=1).any():  # unlike scales take the next weights off their scales
        yield shared


def _split(layer: Dense) -> tuple[Dense, Dense]:
    """A linear layer that saturates, and a layer that only applies the activation."""
    width = len(layer.bias)
    limits = Limits(*_before_activation(layer, np.array(layer.limits)))
    last = Dense(np.eye(width), np.zeros(width), layer.activation, layer.slope, np.ones(width))
    return replace(layer, activation="linear", limits=limits), last


def _before_activation(layer: Dense, values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        match layer.activation:
            case "leaky_relu" if layer.slope:
                return np.where(values < 0, values / layer.slope, values)
            case "tanh":
                return np.arctanh(values).clip(-_CURVE_END / 2, _CURVE_END / 2)
            case "sigmoid":
                return (2 * np.arctanh(2 * values - 1)).clip(-_CURVE_END, _CURVE_END)
    return values
