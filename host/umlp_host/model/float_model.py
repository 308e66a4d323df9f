"""A network in floating point: what training and importing make, and quantizing takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import UmlpError
from ..ops.dense import Dense as Dense
from ..ops.shared.operation import FloatOperation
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

    def dense_chain(self) -> list[Dense]:
        """The layers, for code that handles only dense ones, each reading the one before."""
        layers = [layer for layer in self.layers if isinstance(layer, Dense)]
        chain = [(index,) for index in range(len(layers))]
        if graph.wiring(self.layers) != chain or len(layers) < len(self.layers):
            kinds = ", ".join(layer.kind for layer in self.layers)
            raise UmlpError(f"this needs a plain chain of dense layers, and the model is {kinds}")
        return layers

    def scale(self, x: ArrayLike) -> Floats:
        """Raw rows as the first layer sees them."""
        rows = np.asarray(by_name(x, self.description))
        scaled: Floats = (np.clip(rows, self.low, self.high) - self.inputs.mean) / self.inputs.std
        return scaled

    def predict(self, x: ArrayLike) -> Floats:
        """Probabilities or real units, one row a sample."""
        values = self._each(x, lambda scaled: graph.run(self.layers, scaled).last)
        predictions: Floats = values * self.outputs.std + self.outputs.mean
        return predictions

    def classify(self, x: ArrayLike) -> NDArray[np.intp]:
        """The index of the likeliest class. A lone output speaks for the second of two."""
        return self.classes_of(self.predict(x))

    def classes_of(self, predictions: Floats) -> NDArray[np.intp]:
        """What `classify` makes of the results of `predict`. As on a board, scaling has no say."""
        outputs = (predictions - self.outputs.mean) / self.outputs.std
        if outputs.shape[-1] > 1:
            return np.asarray(outputs.argmax(axis=-1))
        half = 0.5 if self.layers[-1].activation == "sigmoid" else 0
        return (outputs[..., 0] > half).astype(np.intp)

    def score(self, x: ArrayLike) -> Floats:
        """An anomaly model's mean squared error, in scaled units."""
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
