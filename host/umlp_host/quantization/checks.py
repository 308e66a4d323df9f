"""Refuses what the model file cannot hold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp.model.layout import MAX_LAYERS, MAX_WIDTH

from ..errors import UmlpError
from ..frames import by_name
from ..network import Dense, FloatModel, Scaling


def checked_model(model: FloatModel) -> FloatModel:
    """`model`, with its scaling in double precision."""
    if not 0 < len(model.layers) <= MAX_LAYERS:
        raise UmlpError(f"a model has 1 to {MAX_LAYERS} layers, not {len(model.layers)}")
    inputs = width = model.layers[0].weights.shape[1]
    for number, layer in enumerate(model.layers, 1):
        if fault := _fault(layer, width, number == len(model.layers)):
            raise UmlpError(f"layer {number} {fault}")
        width = len(layer.weights)
    about = model.description
    if about.task == "anomaly" and inputs != width:
        raise UmlpError(f"an anomaly model needs as many outputs as inputs: {width} for {inputs}")
    names = width + (width == 1 and about.task == "classify")
    if len(about.labels) not in (0, names):
        raise UmlpError(f"the model needs {names} labels, not {len(about.labels)}")
    if any("\0" in label for label in about.labels):
        raise UmlpError("a label cannot hold a NUL character")
    if inputs % (about.window or 1):
        raise UmlpError(f"{inputs} inputs do not make a window of {about.window} readings")
    if not (model.low <= model.high).all():
        raise UmlpError("an input's lowest value is above its highest")
    return replace(model, inputs=_scaling(model.inputs), outputs=_scaling(model.outputs))


def checked_rows(model: FloatModel, x: ArrayLike) -> NDArray[Any]:
    rows, inputs = np.asarray(by_name(x, model.description)), model.layers[0].weights.shape[1]
    if rows.dtype.kind not in "biuf" or rows.ndim != 2 or rows.shape[1] != inputs or not len(rows):
        raise UmlpError(f"calibration needs rows of {inputs} numbers, not shape {rows.shape}")
    if rows.dtype.kind == "f" and not np.isfinite([rows.min(), rows.max()]).all():
        raise UmlpError("the calibration rows hold NaN or infinity")
    return rows.view(np.uint8) if rows.dtype.kind == "b" else rows


def checked_bits(bits: int | Sequence[int], layers: int) -> tuple[int, ...]:
    widths = np.atleast_1d(bits).tolist()
    if not set(widths) <= {4, 8, 16} or len(widths) not in (1, layers):
        raise UmlpError(f"bits must be 4, 8 or 16, once or for each of {layers} layers: {bits}")
    return tuple(widths * (layers // len(widths)))


def _fault(layer: Dense, inputs: int, is_last: bool) -> str:
    if layer.weights.shape[1] != inputs or layer.bias.shape != layer.weights.shape[:1]:
        return "does not match the size of its inputs or of its bias"
    if not 0 < min(layer.weights.shape) <= max(layer.weights.shape) <= MAX_WIDTH:
        return f"is {inputs} by {len(layer.weights)}; the limit is 1 to {MAX_WIDTH} each way"
    if not (np.isfinite(layer.weights).all() and np.isfinite(layer.bias).all()):
        return "has weights that are NaN or infinite: train it again"
    if layer.activation == "softmax" and not is_last:
        return "has softmax, which only the last layer may"
    if layer.activation == "leaky_relu" and not 0 <= layer.slope < 0.5:
        return f"has a leaky ReLU slope of {layer.slope:g}; it must be from 0 to under 0.5"
    return ""


def _scaling(scaling: Scaling) -> Scaling:
    if not (np.isfinite([scaling.mean, scaling.std]).all() and (scaling.std > 0).all()):
        raise UmlpError("a mean must be finite, and a deviation finite and above zero")
    return Scaling(scaling.mean.astype(float), scaling.std.astype(float))
