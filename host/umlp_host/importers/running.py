"""Runs a float model on many rows, a few at a time: a convolution's patches are large."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..model import graph
from ..model.float_model import Dense, FloatModel, Floats, Limits
from ..ops.shared.filters import Filters
from ..ops.shared.operation import FloatOperation

_VALUES_AT_ONCE = 1 << 16


def tensors(
    model: FloatModel, x: Floats, wanted: Sequence[int], roundings: Sequence[float] = ()
) -> dict[int, Floats]:
    """Those tensors' values for the raw rows `x`. `roundings` are as in `Reading`."""
    layers = [_single(layer) for layer in model.layers[: max(wanted)]]
    found = {tensor: list[Floats]() for tensor in wanted}

    def keep(tensor: int, values: Floats) -> Floats:
        if tensor in found:
            found[tensor].append(values.astype(float))
        return values

    def apply(index: int, layer: FloatOperation, sources: list[Floats]) -> Floats:
        if isinstance(layer, Filters):
            sources = [source.astype(np.float32, copy=False) for source in sources]
        values = layer(*sources)
        if roundings and (step := roundings[index]) and layer.activation != "softmax":
            values = np.rint(values / step) * step
        return keep(index + 1, values)

    at_once = max(_VALUES_AT_ONCE // graph.widest(model.layers), 1)
    for piece in np.split(x, range(at_once, len(x), at_once)):
        graph.run(layers, keep(0, model.scale(piece)), apply)
    return {tensor: np.concatenate(pieces) for tensor, pieces in found.items()}


def predictions(model: FloatModel, x: Floats, roundings: Sequence[float] = ()) -> Floats:
    (values,) = tensors(model, x, [len(model.layers)], roundings).values()
    return values * model.outputs.std + model.outputs.mean


class Ending:
    """Runs `model`, and others that differ from it only in dense layers, on the raw rows `x`.

    The convolutions before those layers take most of the time, and run only once.
    """

    def __init__(self, model: FloatModel, x: Floats) -> None:
        dense = (at for at, layer in enumerate(model.layers) if isinstance(layer, Dense))
        self.start = next(dense, len(model.layers))
        read = {len(model.layers)}.union(*graph.wiring(model.layers)[self.start :])
        self.held = tensors(model, x, [tensor for tensor in read if tensor <= self.start])

    def values(self, layers: Sequence[FloatOperation]) -> Floats:
        """What the last of these layers gives."""
        held = dict(self.held)
        for index, sources in list(enumerate(graph.wiring(layers)))[self.start :]:
            held[index + 1] = layers[index](*(held[source] for source in sources))
        return held[len(layers)]

    def predict(self, model: FloatModel) -> Floats:
        return self.values(model.layers) * model.outputs.std + model.outputs.mean


def _single(layer: FloatOperation) -> FloatOperation:
    """Single precision is twice as quick, and ample for values that will be bytes."""
    if not isinstance(layer, Filters):
        return layer
    weights, bias = layer.weights.astype(np.float32), layer.bias.astype(np.float32)
    limits = layer.limits and Limits(*np.array(layer.limits, np.float32))
    return replace(layer, weights=weights, bias=bias, limits=limits)
