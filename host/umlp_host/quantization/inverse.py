"""An integer model as a floating-point one."""

from umlp.format import output_fraction

from ..description import ACTIVATIONS
from ..model import Model
from ..network import Dense, FloatModel
from ..reference import IntegerLayer
from . import maps


def dequantize(model: Model) -> FloatModel:
    """The same weights and input limits, with no rounding or saturation between layers."""
    layers, fraction = [], model.input_fraction
    for layer in model.layers:
        layers.append(_dense(layer, fraction))
        fraction = output_fraction(layer.shape)
    return FloatModel(
        layers,
        model.description,
        maps.input_scaling(model.input_maps, model.inputs, model.input_fraction),
        maps.output_scaling(model.output_maps, model.outputs, fraction),
        *model.input_range,
    )


def _dense(layer: IntegerLayer, input_fraction: int) -> Dense:
    shape = layer.shape
    unit = 2.0 ** -(shape.shift + shape.fraction)
    bias = (layer.biases - (1 << shape.shift >> 1)) * unit  # less the half that rounds z
    if shape.bits == 16:
        grid = layer.multipliers * unit * 2.0 ** (input_fraction - shape.sum_shift - 16)
    else:
        step = layer.multipliers * unit * 2.0 ** (shape.sum_shift - 16)
        bias += layer.weights.sum(axis=1) * step * (shape.offset >> 16)
        grid = step * shape.multiplier * 2.0 ** (input_fraction - 16)
    weights = layer.weights * grid[:, None]
    return Dense(weights, bias, ACTIVATIONS[shape.activation], shape.leak / 65536, grid)
