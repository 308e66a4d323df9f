"""A quantized model on the host: its file, and the results that a board must give."""

import io
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp.files import checking, reading, writing
from umlp.model import records
from umlp.model.queries import changed, labels_of
from umlp.model.sections import label_section
from umlp.ops import layers_of
from umlp.runtime.planning import plan

from . import reference
from .description import TASKS, Description
from .errors import UmlpError
from .files import write_atomically
from .frames import by_name
from .ops import dense
from .ops.dense import IntegerLayer
from .reference import Integers

_VALUES_AT_ONCE = 1 << 17  # keeps the 64-bit intermediates in cache


@dataclass
class Model:
    """Methods take one sample, or one row a sample, in raw units."""

    layers: list[IntegerLayer]
    description: Description
    input_fraction: int
    input_maps: bytes
    output_maps: bytes
    threshold: float = 0.0
    """An anomaly model's highest normal score."""
    origin: int = 0
    """Once a board has trained it, the checksum of the file that the board first loaded."""
    learned: int = 0
    """Training steps taken on a board."""

    @property
    def inputs(self) -> int:
        return int(self.layers[0].shape.inputs)

    @property
    def outputs(self) -> int:
        return int(self.layers[-1].shape.outputs)

    @property
    def input_range(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The lowest and highest reading of each input; beyond them it saturates."""
        return reference.input_range(self.input_maps, self.inputs)

    def forward(self, x: ArrayLike) -> NDArray[np.int16]:
        """The last layer's integers, before any softmax."""
        return self._each(x, lambda values: self._through_layers(values).astype(np.int16))

    def classify(self, x: ArrayLike) -> NDArray[np.intp]:
        """The index of the likeliest class; the first of equals."""
        if self.description.task != "classify":
            raise UmlpError("this model is not a classifier: use predict")
        return self.classes_of(self.forward(x))

    def predict(self, x: ArrayLike) -> NDArray[np.float32]:
        """Probabilities or real units, one for each output."""
        return self.predictions_of(self.forward(x))

    def score(self, x: ArrayLike) -> NDArray[np.float64]:
        """An anomaly model's mean squared error, in scaled units."""
        if self.description.task != "anomaly":
            raise UmlpError("only an anomaly model has a score")
        unit = 4.0**-self.input_fraction
        return self._each(x, lambda v: ((v - self._through_layers(v)) ** 2).mean(axis=-1) * unit)

    def clipped(self, x: ArrayLike) -> NDArray[np.intp]:
        """How many of a sample's inputs saturate, as `net.clipped` tells on a board."""
        return self._in_pieces(x, lambda raw: reference.saturated(raw, self.input_maps).sum(axis=1))

    def classes_of(self, outputs: NDArray[np.int16]) -> NDArray[np.intp]:
        """What `classify` makes of the results of `forward`."""
        if self.outputs > 1:
            return np.asarray(outputs.argmax(axis=-1))
        half = 16384 if self.layers[-1].shape.activation == records.SIGMOID else 0
        return (outputs[..., 0] > half).astype(np.intp)

    def predictions_of(self, outputs: NDArray[np.int16]) -> NDArray[np.float32]:
        """What `predict` makes of the results of `forward`."""
        last, values = self.layers[-1].shape, outputs.astype(np.int64)
        if last.activation == records.SOFTMAX:
            values = reference.softmax(values, last.fraction)
        return reference.real_outputs(values, self.output_maps)

    def checked(self, x: ArrayLike) -> NDArray[Any]:
        """`x` as a board would hold it: integers as they are, floats in single precision."""
        x = by_name(x, self.description)
        try:
            rows = np.asarray(x)
            if rows.dtype.kind not in "iu":
                with np.errstate(over="ignore"):
                    rows = rows.astype(np.float32, copy=False)
        except (TypeError, ValueError) as error:
            raise UmlpError(f"inputs must be rows of numbers: {error}") from error
        if rows.ndim not in (1, 2) or rows.shape[-1] != self.inputs:
            raise UmlpError(f"expected {self.inputs} inputs a sample, got shape {rows.shape}")
        if rows.dtype.kind == "f" and np.isnan(rows).any():
            raise UmlpError("an input is NaN")
        return rows

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        writing.write(file, self.planned())
        return file.getvalue()

    def planned(self) -> records.Model:
        """The records that a file holds and a board reads, with a place for each tensor."""
        about = self.description
        notes = {"features": about.features, "reading": about.reading}
        notes = {name: value for name, value in notes.items() if value}
        history = self.threshold, self.origin, self.learned
        header = records.Header(TASKS.index(about.task), 0, about.window, *history)
        sections = records.Sections(
            self.input_maps,
            self.output_maps,
            label_section(about.labels),
            json.dumps(notes, separators=(",", ":"), ensure_ascii=False).encode() if notes else b"",
        )
        tensors, fraction = [], self.input_fraction
        for shape in (layer.shape for layer in self.layers):
            scaling = shape.multiplier, shape.offset
            tensors.append(records.Tensor(1, 1, shape.inputs, fraction, *scaling))
            is_softmax = shape.activation == records.SOFTMAX
            fraction = shape.fraction if is_softmax else dense.output_fraction(shape)
        tensors.append(records.Tensor(1, 1, self.outputs, fraction, 0, 0))
        operations = [dense.pack(layer, index) for index, layer in enumerate(self.layers)]
        model = records.Model(header, sections, tensors, [], operations, None)
        return changed(model, places=plan(model))

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Model":
        try:
            model = reading.read(io.BytesIO(stored))
            checking.check(model)
        except ValueError as error:
            raise UmlpError(str(error)) from error
        layers = []
        for index, layer in enumerate(layers_of(model)):
            if layer.operation.sources != (index,) or model.header.compared:
                raise UmlpError("model needs a newer umlp: its layers are not a chain")
            (weights,) = layer.operation.blocks
            layers.append(dense.unpack(layer, stored[weights.start : weights.stop]))
        return cls(
            layers,
            _description(model),
            model.tensors[0].fraction,
            bytes(model.sections.input_maps),
            bytes(model.sections.output_maps),
            model.header.threshold,
            model.header.origin,
            model.header.learned,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self.to_bytes())

    def _through_layers(self, values: Integers) -> Integers:
        for layer in self.layers:
            values = layer(values)
        return values

    def _each(self, x: ArrayLike, compute: Callable[[Integers], NDArray[Any]]) -> NDArray[Any]:
        return self._in_pieces(x, lambda raw: compute(reference.scale_inputs(raw, self.input_maps)))

    def _in_pieces(
        self, x: ArrayLike, compute: Callable[[NDArray[Any]], NDArray[Any]]
    ) -> NDArray[Any]:
        rows = self.checked(x)
        widest = max(max(layer.weights.shape) for layer in self.layers)
        pieces = np.array_split(np.atleast_2d(rows), 1 + len(rows) * widest // _VALUES_AT_ONCE)
        results = [compute(piece) for piece in pieces]
        return np.concatenate(results) if rows.ndim == 2 else np.asarray(results[0][0])


def load(path: str | os.PathLike[str]) -> Model:
    """Open a .umlp file."""
    try:
        return Model.from_bytes(Path(path).read_bytes())
    except UmlpError as error:
        raise UmlpError(f"{path}: {error}") from error


def _description(model: records.Model) -> Description:
    header = model.header
    try:
        notes = json.loads(model.sections.notes or b"{}")
        features, how = (
            tuple(map(str, notes.get("features", ()))),
            dict(notes.get("reading", {})),
        )
    except (AttributeError, RecursionError, TypeError, ValueError) as error:
        raise UmlpError("damaged model: notes") from error
    labels = tuple(labels_of(model))
    return Description(TASKS[header.task], labels, features, header.window, how)
