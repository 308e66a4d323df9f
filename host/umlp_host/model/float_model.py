"""A network in floating point, and the checks that a model file can hold it.

Training and importing make one, and quantizing takes it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp.format import MAX_LAYERS, MAX_OPERATIONS, MAX_OUTPUTS, MAX_SIDE, MAX_WIDTH

from ..errors import UmlpError
from ..ops.dense import Dense as Dense
from ..ops.shared.operation import FloatOperation, Weighted
from ..ops.shared.operation import Floats as Floats
from ..ops.shared.operation import Limits as Limits
from . import graph
from .description import Description
from .frames import by_name


@dataclass
class Scaling:
    """The network works on (value - mean) / std. Every array has one entry a column."""

    mean: Floats
    std: Floats


@dataclass
class FloatModel:
    layers: Sequence[FloatOperation]
    description: Description
    inputs: Scaling
    outputs: Scaling
    low: Floats
    high: Floats
    """Each raw input saturates outside low..high, here as on the board. Infinite if unknown."""
    compared: int = 0
    """The tensor that an anomaly model reproduces: its scaled input, or features of that."""

    @property
    def is_dense_chain(self) -> bool:
        chain = [(at,) for at, layer in enumerate(self.layers) if isinstance(layer, Dense)]
        return graph.wiring(self.layers) == chain

    def dense_chain(self) -> list[Dense]:
        """Return the layers, for code that handles only a plain chain of dense ones."""
        if not self.is_dense_chain:
            kinds = ", ".join(layer.kind for layer in self.layers)
            raise UmlpError(f"this needs a plain chain of dense layers, and the model is {kinds}")
        return [layer for layer in self.layers if isinstance(layer, Dense)]

    def scale(self, x: ArrayLike) -> Floats:
        """Return raw rows as the first layer sees them."""
        rows = np.asarray(by_name(x, self.description))
        scaled: Floats = (np.clip(rows, self.low, self.high) - self.inputs.mean) / self.inputs.std
        return scaled

    def predict(self, x: ArrayLike) -> Floats:
        """Return probabilities or real units, one row a sample."""
        values = self._each(x, lambda scaled: graph.run(self.layers, scaled).last)
        predictions: Floats = values * self.outputs.std + self.outputs.mean
        return predictions

    def classify(self, x: ArrayLike) -> NDArray[np.intp]:
        """Return the index of the likeliest class. A lone output speaks for the second of two."""
        return self.classes_of(self.predict(x))

    def classes_of(self, predictions: Floats) -> NDArray[np.intp]:
        """Return the classes for results of `predict`. As on a board, scaling has no say."""
        outputs = (predictions - self.outputs.mean) / self.outputs.std
        if outputs.shape[-1] > 1:
            return np.asarray(outputs.argmax(axis=-1))
        half = 0.5 if self.layers[-1].activation == "sigmoid" else 0
        return (outputs[..., 0] > half).astype(np.intp)

    def score(self, x: ArrayLike) -> Floats:
        """Return an anomaly model's mean squared error, in scaled units."""
        return self._each(x, self._squared_error)

    def _squared_error(self, scaled: Floats) -> Floats:
        last, compared = graph.run(self.layers, scaled, compared=self.compared)
        scores: Floats = np.square(last - compared).mean(axis=-1)
        return scores

    def _each(self, x: ArrayLike, compute: Callable[[Floats], Floats]) -> Floats:
        rows = np.asarray(by_name(x, self.description))
        # A float convolution is slow on fewer than about 16 rows.
        values = max(1 << 19, 16 * graph.widest(self.layers))
        return graph.in_batches(self.layers, rows, lambda raw: compute(self.scale(raw)), values)


def checked_model(model: FloatModel) -> FloatModel:
    """Refuse a model that no file can hold, or return it with its scaling in doubles."""
    counts = checked_tensors(model.layers)
    about, inputs, outputs = model.description, counts[0], counts[-1]
    last = model.layers[-1]
    most = MAX_OUTPUTS if about.task == "regress" and last.activation != "softmax" else MAX_WIDTH
    if outputs > most:
        raise UmlpError(f"such a model has 1 to {most} outputs, not {outputs}")
    if last.kind == "join":
        if about.task != "regress":
            raise UmlpError(f"a model with several outputs has the task regress, not {about.task}")
        parts = graph.each_output(model.layers, np.array(astuple(_scaling(model.outputs, outputs))))
        if any(np.ptp(part, axis=1).any() for part in parts):
            raise UmlpError("each of several outputs must have one scaling for all its values")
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
    scalings = _scaling(model.inputs, inputs), _scaling(model.outputs, outputs)
    return replace(model, inputs=scalings[0], outputs=scalings[1])


def checked_rows(model: FloatModel, x: ArrayLike) -> NDArray[Any]:
    rows, inputs = np.asarray(by_name(x, model.description)), model.layers[0].sizes.inputs
    if rows.dtype.kind not in "biuf" or rows.ndim != 2 or rows.shape[1] != inputs or not len(rows):
        raise UmlpError(f"calibration needs rows of {inputs} numbers, not shape {rows.shape}")
    if rows.dtype.kind == "f" and not np.isfinite([rows.min(), rows.max()]).all():
        raise UmlpError("the calibration rows hold NaN or infinity")
    return rows.view(np.uint8) if rows.dtype.kind == "b" else rows


def checked_tensors(layers: Sequence[FloatOperation]) -> list[int]:
    """Refuse unsound layers, or return how many values each tensor has."""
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
    return [math.prod(shape) for shape in shapes]


def _fault(layer: FloatOperation, is_last: bool) -> str:
    parameters = (layer.weights, layer.bias) if isinstance(layer, Weighted) else ()
    if not all(np.isfinite(values).all() for values in parameters):
        return "has weights that are NaN or infinite: train it again"
    if layer.activation not in layer.activations:
        return f"has {layer.activation}, which a {layer.kind} operation cannot apply"
    if layer.activation == "softmax" and not is_last:
        return "has softmax, which only the last layer may"
    if layer.kind == "join" and not is_last:
        return "joins the outputs, which only the last layer may"
    if layer.activation == "leaky_relu" and not 0 <= layer.slope < 0.5:
        return f"has a leaky ReLU slope of {layer.slope:g}; it must be from 0 to under 0.5"
    return ""


def _scaling(scaling: Scaling, count: int) -> Scaling:
    """Return the scaling of `count` columns in doubles. One that is all alike suits any count."""
    if not (np.isfinite([scaling.mean, scaling.std]).all() and (scaling.std > 0).all()):
        raise UmlpError("a mean must be finite, and a deviation finite and above zero")
    if len(scaling.mean) != count and (np.ptp(scaling.mean) or np.ptp(scaling.std)):
        raise UmlpError(f"the model scales {len(scaling.mean)} columns where a layer has {count}")
    return Scaling(*(np.resize(each, count).astype(float) for each in (scaling.mean, scaling.std)))
