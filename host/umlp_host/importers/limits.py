"""Makes every layer's limits ones that scaling can express, with a further layer if need be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..model.float_model import Dense, FloatModel, Floats, Limits
from ..model.graph import has_bytes
from ..ops.shared.operation import FloatOperation, Weighted
from ..quantization.build import can_stretch
from ..quantization.calibrate import Range, extent
from .verify import Tail, deviation

_NEGLIGIBLE = 0.002  # RMS, of the output range: half a step of 8 bits
_NEGLIGIBLE_BESIDE_BYTES = 0.01  # whose rounding moves the outputs about as far
_FAR = 64  # times a layer's values: stretching to limits so far out would waste its bits
_CURVE_END = 12  # where a board's sigmoid has levelled off


@dataclass
class LimitedModel:
    model: FloatModel
    ranges: list[Range] | None
    """Each layer's outputs have this range, if the source measured them all."""
    added: list[bool]
    """This says of each layer whether the source lacks it."""

    def widths(self, bits: Sequence[int]) -> list[int]:
        """Return each layer's width, given the source's layers'. An added one must lose nothing."""
        given, layers = iter(bits), zip(self.model.layers, self.added, strict=True)
        weighted = (is_added for layer, is_added in layers if isinstance(layer, Weighted))
        return [16 if is_added else next(given) for is_added in weighted]


def plan_limits(model: FloatModel, tails: Sequence[Tail], is_quantized: bool) -> LimitedModel:
    """Keep the limits that cost time or precision only where they change the samples' results."""
    loose = _loosened(model, tails)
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
        if not layer.limited(*Limits()):
            limits = _reach(layer, [ranges[at] for at in sources or [-1]])
        ranges.append(limits and limits.envelope)
        layers.append(layer)
        added.append(is_split)
        places.append(len(layers))
    known = list(filter(None, ranges[1:]))
    measured = is_quantized and len(known) == len(layers)
    return LimitedModel(replace(model, layers=layers), known if measured else None, added)


def _reach(layer: FloatOperation, ranges: Sequence[Range | None]) -> Limits | None:
    """Return the limits that a layer keeps to without saturating, if it has any."""
    limits = layer.reach(
        *(Limits(*np.array(each)[:, None]) if each else Limits() for each in ranges)
    )
    return limits if np.isfinite(limits).all() else None


def _loosened(model: FloatModel, tails: Sequence[Tail]) -> FloatModel:
    layers = model.layers
    limited = [at for at, layer in enumerate(layers) if isinstance(layer, Dense) and layer.limits]
    negligible = _NEGLIGIBLE
    if has_bytes(layers):  # only the first reference counts for those
        negligible, tails = _NEGLIGIBLE_BESIDE_BYTES, tails[:1]
    expected, loose = [tail.predict(model) for tail in tails], model
    held = (tail.values(layers) for tail in tails)
    peaks = np.max([[np.abs(each[at + 1]).max() for at in limited] for each in held], axis=0)
    for index, peak in zip(limited, peaks, strict=True):
        for cheaper in _cheaper(loose, index, float(peak)):
            changes = (
                deviation(model, results, tail.predict(cheaper))
                for tail, results in zip(tails, expected, strict=True)
            )
            if max(changes) <= negligible:
                loose = cheaper
                break
    return loose


def _cheaper(model: FloatModel, index: int, peak: float) -> Iterator[FloatModel]:
    """Yield `model` without the layer's limits, then with one pair for all, if those gain."""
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
    """Return a linear layer that saturates, and a layer that only applies the activation."""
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
