"""An integer model as a floating-point one."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import ops
from ..features import as_on_board
from ..model import graph
from ..model.float_model import FloatModel, Floats, Limits
from ..model.integer_model import Model
from . import maps


def dequantize(model: Model) -> FloatModel:
    """Return the same weights and input limits, with no rounding or clamps between layers."""
    layers, fractions = [], model.fractions
    for layer, sources in zip(model.layers, graph.wiring(model.layers), strict=True):
        floats = ops.kind(layer.kind).floats.dequantized(layer, [fractions[i] for i in sources])
        layers.append(as_on_board(replace(floats, sources=layer.sources), fractions[sources[0]]))
    fraction: Any = model.layers[-1].quantization.final_fraction
    if model.layers[-1].kind == "join":
        each = [fractions[tensor] for tensor in graph.outputs(model.layers)]
        fraction = np.repeat(each, graph.output_counts(model.layers))
    return FloatModel(
        layers,
        model.description,
        maps.input_scaling(model.input_maps, model.inputs, model.input_fraction),
        maps.output_scaling(model.value_maps, model.outputs, fraction),
        *model.input_range,
        model.compared,
    )


def with_saturation(model: Model) -> FloatModel:
    """Dequantize a model so that each layer saturates where it does on a board."""
    floats, fractions, layers = dequantize(model), model.fractions, []
    for tensor, layer in enumerate(floats.layers, 1):
        ends = _ends(model, tensor) * 2.0 ** -fractions[tensor]
        low, high = (np.full(layer.sizes.outputs, end) for end in ends)
        has_own = layer.computes_bytes or layer.keeps_scale or layer.limits or layer.kind == "join"
        layers.append(layer if has_own else replace(layer, limits=Limits(low, high)))
    return replace(floats, layers=layers)


def _ends(model: Model, tensor: int) -> Floats:
    """Return the lowest and highest of a tensor's integers that its readers can tell apart."""
    ends = np.array([-32767.0, 32767.0])
    multiplier, offset = model.requantizations[tensor]
    readers = [model.layers[index] for index in graph.readers(model.layers, tensor)]
    if multiplier and all(reader.computes_bytes for reader in readers):
        steps = np.array([0, 255]) - (offset >> 15)
        ends = (steps * 32768 / multiplier).clip(*ends)
    elif multiplier and all(reader.quantization.takes_bytes for reader in readers):
        steps = np.array([0, 127]) - (offset >> 16)
        ends = (steps * 65536 / multiplier).clip(*ends)
    return ends
