"""An integer model as a floating-point one."""

from dataclasses import replace

import numpy as np

from ..description import ACTIVATIONS
from ..model import Model
from ..network import Dense, FloatModel, Limits
from ..ops.dense import IntegerLayer, output_fraction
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


def with_saturation(model: Model) -> FloatModel:
    """`dequantize`, with each layer saturating where it does on a board."""
    floats = dequantize(model)
    for index, layer in enumerate(model.layers):
        dense, ends = floats.layers[index], np.array([-32767.0, 32767.0])
        if index + 1 < len(model.layers):
            following = model.layers[index + 1].shape
            if following.bits < 16 and following.multiplier:
                steps = np.array([0, 127]) - (following.offset >> 16)
                ends = (steps * 65536 / following.multiplier).clip(*ends)
        # Softmax saturates in its logits.
        is_softmax = dense.activation == "softmax"
        fraction = layer.shape.fraction if is_softmax else output_fraction(layer.shape)
        low, high = (np.full(len(dense.bias), end * 2.0**-fraction) for end in ends)
        floats.layers[index] = replace(dense, limits=Limits(low, high))
    return floats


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
    weights = layer.weights.astype(np.float64) * grid[:, None]
    return Dense(weights, bias, ACTIVATIONS[shape.activation], shape.leak / 65536, grid)
