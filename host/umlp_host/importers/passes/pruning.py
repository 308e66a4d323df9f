"""Removes the channels of a convolutional network that are constant or unread, for any input."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...model import graph
from ...model.float_model import FloatModel, Limits
from ...ops.shared.channels import over_pixels
from ...ops.shared.operation import FloatOperation, Mask


class Removed(NamedTuple):
    channels: int = 0
    """The channels are counted over all the tensors."""
    weights: int = 0


def pruned(model: FloatModel, roundings: Sequence[float] = ()) -> tuple[FloatModel, Removed]:
    """Prune a model. A quantized source rounds each layer's values to its entry of `roundings`.

    A channel is then constant if it is so after rounding.
    """
    layers = list(model.layers)
    shapes = graph.shapes(layers)
    inputs = over_pixels(Limits(*model.scale([model.low, model.high])), shapes[0][-1])
    while True:
        layers = _without_constants(layers, inputs, roundings or [0.0] * len(layers))
        needed = _needed(layers)
        if all(mask.all() for mask in needed):
            break
        wires = zip(layers, graph.wiring(layers), needed[1:], strict=True)
        layers = [layer.narrowed(kept, *(needed[at] for at in read)) for layer, read, kept in wires]
    pairs = zip(shapes, graph.shapes(layers), strict=True)
    channels = sum(before[-1] - after[-1] for before, after in pairs)
    before, after = (sum(a.sizes.weights for a in each) for each in (model.layers, layers))
    return replace(model, layers=layers), Removed(channels, before - after)


def _without_constants(
    layers: Sequence[FloatOperation], inputs: Limits, roundings: Sequence[float]
) -> list[FloatOperation]:
    """Return the layers, with each constant channel in the biases of those that weigh it."""
    bounds, result = [inputs], []
    wires = zip(layers, graph.wiring(layers), graph.shapes(layers)[1:], roundings, strict=True)
    for layer, sources, shape, step in wires:
        read = zip(sources, layer.sizes.input_shapes, strict=True)
        given = [over_pixels(bounds[at], wanted[-1]) for at, wanted in read]
        for fill in layer.fills:
            given = [Limits(low.clip(max=fill), high.clip(min=fill)) for low, high in given]
        result.append(layer.without_constants(*given))
        ends = over_pixels(result[-1].reach(*given), shape[-1])
        bounds.append(Limits(*(np.rint(end / step) * step if step else end for end in ends)))
    return result


def _needed(layers: Sequence[FloatOperation]) -> list[Mask]:
    """Return a mask for each tensor, of the channels that must stay."""
    needed = [np.zeros(shape[-1], bool) for shape in graph.shapes(layers)]
    needed[0][:] = needed[-1][:] = True
    wires = list(zip(layers, graph.wiring(layers), needed[1:], strict=True))
    count = 0
    while count < (count := sum(mask.sum() for mask in needed)):
        for layer, sources, kept in reversed(wires):
            kept[0] |= not kept.any()
            layer.mark_needed(kept, *(needed[source] for source in sources))
    return needed
