"""Refuses what the model file cannot hold."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp.format import MAX_LAYERS, MAX_OPERATIONS, MAX_SIDE, MAX_WIDTH

from ..errors import UmlpError
from ..model import graph
from ..model.float_model import Dense, FloatModel, Scaling
from ..model.frames import by_name
from ..ops.shared.operation import FloatOperation, Weighted
from ..ops.shared.widths import WIDTHS


def checked_model(model: FloatModel) -> FloatModel:
    """`model`, with its scaling in double precision."""
    counts = checked_tensors(model.layers)
    about, inputs, outputs = model.description, counts[0], counts[-1]
    if not 0 <= model.compared < len(model.layers):
        raise UmlpError(f"compared must be a tensor from 0 to {len(model.layers) - 1}")
    if about.task == "anomaly" and (compared := counts[model.compared]) != outputs:
        what = f"tensor {model.compared} has values" if model.compared else "inputs"
        raise UmlpError(
            f"an anomaly model needs as many outputs as {what}: {outputs} for {compared}"
        )
    if (first := model.layers[0]).takes_readings:
        if about.task == "anomaly" and model.compared == 0:
            raise UmlpError(
                f"an anomaly model must reproduce what {first.kind} gives: set compared"
            )
        if np.ptp(model.inputs.mean) or np.ptp(model.inputs.std):
            raise UmlpError(f"all the inputs of {first.kind} must have the same scaling")
    names = max(outputs, 2) if about.task == "classify" else outputs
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
    rows, inputs = np.asarray(by_name(x, model.description)), model.layers[0].sizes.inputs
    if rows.dtype.kind not in "biuf" or rows.ndim != 2 or rows.shape[1] != inputs or not len(rows):
        raise UmlpError(f"calibration needs rows of {inputs} numbers, not shape {rows.shape}")
    if rows.dtype.kind == "f" and not np.isfinite([rows.min(), rows.max()]).all():
        raise UmlpError("the calibration rows hold NaN or infinity")
    return rows.view(np.uint8) if rows.dtype.kind == "b" else rows


def checked_bits(bits: int | Sequence[int], layers: int) -> tuple[int, ...]:
    """A width for each of `layers` that have weights."""
    widths = np.atleast_1d(bits).tolist()
    if not set(widths) <= WIDTHS.keys() or len(widths) not in (1, layers):
        raise UmlpError(f"bits must be 4, 8 or 16, once or for each of {layers} layers: {bits}")
    return tuple(widths * (layers // len(widths)))


def checked_tensors(layers: Sequence[FloatOperation]) -> list[int]:
    """How many values each tensor has, once the layers are seen to be sound."""
    most = MAX_LAYERS if all(isinstance(layer, Dense) for layer in layers) else MAX_OPERATIONS
    if not 0 < len(layers) <= most:
        raise UmlpError(f"a model has 1 to {most} layers, not {len(layers)}")
    for number, layer in enumerate(layers, 1):
        if fault := layer.fault() or _fault(layer, number == len(layers)):
            raise UmlpError(f"layer {number} {fault}")
        if layer.takes_readings and (number > 1 or graph.readers(layers, 0) != [0]):
            raise UmlpError(f"{layer.kind} must come first, and be all that reads the input")
    shapes = graph.shapes(layers)
    for tensor, shape in enumerate(shapes):
        if not 0 < min(shape) <= max(shape) <= MAX_SIDE:
            size = graph.described(shape)
            raise UmlpError(f"tensor {tensor} is {size}; a side is 1 to {MAX_SIDE}")
        if tensor < len(layers) and not graph.readers(layers, tensor):
            raise UmlpError(f"nothing reads what layer {tensor} gives: check the layers' sources")
    if (outputs := math.prod(shapes[-1])) > MAX_WIDTH:
        raise UmlpError(f"a model has 1 to {MAX_WIDTH} outputs, not {outputs}")
    return [math.prod(shape) for shape in shapes]


def _fault(layer: FloatOperation, is_last: bool) -> str:
    parameters = (layer.weights, layer.bias) if isinstance(layer, Weighted) else ()
    if not all(np.isfinite(values).all() for values in parameters):
        return "has weights that are NaN or infinite: train it again"
    if layer.activation not in layer.activations:
        return f"has {layer.activation}, which a {layer.kind} operation cannot apply"
    if layer.activation == "softmax" and not is_last:
        return "has softmax, which only the last layer may"
    if layer.activation == "leaky_relu" and not 0 <= layer.slope < 0.5:
        return f"has a leaky ReLU slope of {layer.slope:g}; it must be from 0 to under 0.5"
    return ""


def _scaling(scaling: Scaling) -> Scaling:
    if not (np.isfinite([scaling.mean, scaling.std]).all() and (scaling.std > 0).all()):
        raise UmlpError("a mean must be finite, and a deviation finite and above zero")
    return Scaling(scaling.mean.astype(float), scaling.std.astype(float))
