"""A quantized model on the host, and the results that a board must give."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp import records

from ..batches import batches
from ..data.labels import numbered
from ..errors import UmlpError
from ..files import write_atomically
from ..ops import mel
from ..ops.shared import reference
from ..ops.shared.bands import frames_of
from ..ops.shared.operation import IntegerOperation
from ..ops.shared.reference import Integers
from . import file as model_file
from . import graph
from .audio import AudioInput
from .class_statistics import Statistics, as_bytes
from .frames import by_name

NO_SCORE = (
    "only an anomaly model, or a classifier with statistics, has a score: a classifier gets them "
    "from `umlp train`, or from `umlp import --calibrate` with samples of every class"
)


class Model(model_file.Contents):
    """A quantized model. Its methods take one sample, or one row a sample, in raw units.

    If it has state, the rows of each call are consecutive steps from a reset.
    """

    @property
    def inputs(self) -> int:
        return self.layers[0].sizes.inputs

    @property
    def outputs(self) -> int:
        return self.layers[-1].sizes.outputs

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        """The shape of each output. `predict` gives them flat, one after another."""
        stated = self.description.format.output_shapes
        return [tuple(shape) for shape in stated or graph.output_shapes(self.layers)]

    @property
    def value_maps(self) -> bytes:
        """The output maps as a run that repeats along the values, even with several outputs."""
        counts = graph.output_counts(self.layers)
        if len(counts) == 1:
            return self.output_maps
        return np.frombuffer(self.output_maps, reference.OUTPUT_MAP).repeat(counts).tobytes()

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes or outputs, which are numbered if the file has none."""
        counts = graph.output_counts(self.layers)
        if len(counts) > 1 and not self.description.labels:
            parts = zip(numbered("regress", len(counts)), counts, strict=True)
            return tuple(f"{name}_{at + 1}" for name, count in parts for at in range(count))
        return self.description.labels or numbered(self.description.task, self.outputs)

    @property
    def bits(self) -> tuple[int, ...]:
        """The bits of each layer that has weights."""
        widths = (layer.quantization.width for layer in self.layers)
        return tuple(width.bits for width in widths if width)

    @property
    def hidden(self) -> int:
        """The tensor that the last layer reads."""
        return graph.wiring(self.layers)[-1][0]

    @property
    def has_score(self) -> bool:
        return self.description.task == "anomaly" or bool(self.statistics)

    @property
    def input_range(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The lowest and highest reading of each input; beyond them it saturates."""
        return reference.input_range(self.input_maps, self.inputs)

    def forward(self, x: ArrayLike) -> NDArray[np.int16]:
        """Return the last layer's integers, before any softmax."""
        return self._each(x, self._last_tensor)

    def forward_along(self, sound: NDArray[np.int16], hop: int) -> NDArray[np.int16]:
        """Return `forward` of the samples that a `Window` with that hop cuts from mono audio.

        As on a board, overlapping samples share the frames of a spectrogram.
        """
        first, audio = self.layers[0], self._audio
        if not (audio and isinstance(first, mel.Integer)) or hop % first.settings.hop:
            return self.forward(frames_of(sound, self.inputs, hop))
        frame, frame_hop, bands = first.settings[:3]
        count = (self.inputs - frame) // frame_hop + 1
        frames = batches(frames_of(sound, frame, frame_hop))
        spectrogram = np.concatenate([first.bands_of(audio.scaled(part)) for part in frames])
        samples = frames_of(spectrogram.ravel(), count * bands, hop // frame_hop * bands)
        samples = samples[: (len(sound) - self.inputs) // hop + 1]

        def forward(part: Integers) -> NDArray[np.int16]:
            rows = first.rows_of(part.reshape(-1, count, bands))
            return self._last_tensor(rows.reshape(len(part), -1), done=1)

        return graph.in_batches(self.layers[1:], samples, forward)

    def _last_tensor(self, values: Integers, done: int = 0) -> NDArray[np.int16]:
        """Run the operations on `values`, which have been through the first `done` already."""
        readers = list(zip(self.layers, graph.wiring(self.layers), strict=True))
        widened = {at for layer, read in readers if not layer.computes_bytes for at in read}

        def apply(at: int, layer: IntegerOperation, sources: list[Any]) -> NDArray[Any]:
            if at < done:
                return values
            is_widened = at + 1 in widened or at + 1 == len(self.layers)
            return layer(*sources) if is_widened else layer.as_bytes(*sources)

        return graph.run(self.layers, values, apply).last.astype(np.int16)

    def classify(self, x: ArrayLike) -> NDArray[np.intp]:
        """Return the index of the likeliest class; the first of equals."""
        if self.description.task != "classify":
            raise UmlpError("this model is not a classifier: use predict")
        return self.classes_of(self.forward(x))

    def predict(self, x: ArrayLike) -> NDArray[np.float32]:
        """Return probabilities or real units, one for each output."""
        return self.predictions_of(self.forward(x))

    def score(self, x: ArrayLike) -> NDArray[np.float64]:
        """Return an anomaly model's mean squared error, or the distance from the class."""
        if not self.has_score:
            raise UmlpError(NO_SCORE)
        return self._each(x, self._distance if self.statistics else self._squared_error)

    def answers_and_hidden(self, rows: NDArray[Any]) -> tuple[NDArray[np.intp], Integers]:
        """Return each row's class, and its values in the `hidden` tensor."""
        both = self._each(rows, lambda values: np.column_stack(self._answers_and_hidden(values)))
        return both[:, 0].astype(np.intp), both[:, 1:]

    def clipped(self, x: ArrayLike) -> NDArray[np.intp]:
        """Count how many of a sample's inputs saturate, as `net.clipped` tells on a board."""
        audio, maps = self._audio, self.input_maps
        if audio:
            return self._in_pieces(x, lambda raw: audio.saturated(raw).sum(axis=1))
        return self._in_pieces(x, lambda raw: reference.saturated(raw, maps).sum(axis=1))

    def classes_of(self, outputs: NDArray[np.int16]) -> NDArray[np.intp]:
        """Return what `classify` makes of the results of `forward`."""
        if self.outputs > 1:
            return np.asarray(outputs.argmax(axis=-1))
        half = 16384 if self.layers[-1].quantization.activation == records.SIGMOID else 0
        return (outputs[..., 0] > half).astype(np.intp)

    def predictions_of(self, outputs: NDArray[np.int16]) -> NDArray[np.float32]:
        """Return what `predict` makes of the results of `forward`."""
        last, values = self.layers[-1].quantization, outputs.astype(np.int64)
        if last.activation == records.SOFTMAX:
            values = reference.softmax(values, last.fraction)
        return reference.real_outputs(values, self.value_maps)

    def checked(self, x: ArrayLike) -> NDArray[Any]:
        """Return `x` as a board holds it: integers as they are, floats in single precision."""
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
        if audio := self._audio:
            audio.check(rows)
        return rows

    def to_bytes(self) -> bytes:
        return model_file.write(self)

    def planned(self) -> records.Model:
        """Return the records that a file holds, with a place for each tensor."""
        return model_file.planned(self)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Model":
        return cls(**vars(model_file.read(stored)))

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self.to_bytes())

    @property
    def _audio(self) -> AudioInput | None:
        return AudioInput.of(self.description, self.input_maps, self.layers[0])

    def _squared_error(self, values: Integers) -> NDArray[np.float64]:
        last, compared = graph.run(self.layers, values, compared=self.compared)
        unit = 4.0 ** -self.fractions[self.compared]
        errors: NDArray[np.float64] = ((compared - last) ** 2).mean(axis=-1) * unit
        return errors

    def _distance(self, values: Integers) -> NDArray[np.float64]:
        answers, hidden = self._answers_and_hidden(values)
        statistics = Statistics.unpack(self.statistics, hidden.shape[1])
        return statistics.scores(as_bytes(hidden, self.requantizations[self.hidden]), answers)

    def _answers_and_hidden(self, values: Integers) -> tuple[NDArray[np.intp], Integers]:
        last, hidden = graph.run(self.layers, values, compared=self.hidden)
        return self.classes_of(last.astype(np.int16)), hidden

    def _each(self, x: ArrayLike, compute: Callable[[Integers], NDArray[Any]]) -> NDArray[Any]:
        if audio := self._audio:
            return self._in_pieces(x, lambda raw: compute(audio.scaled(raw)))
        return self._in_pieces(x, lambda raw: compute(reference.scale_inputs(raw, self.input_maps)))

    def _in_pieces(
        self, x: ArrayLike, compute: Callable[[NDArray[Any]], NDArray[Any]]
    ) -> NDArray[Any]:
        return np.asarray(graph.in_batches(self.layers, self.checked(x), compute))


def load(path: str | os.PathLike[str]) -> Model:
    """Open a .umlp file."""
    try:
        return Model.from_bytes(Path(path).read_bytes())
    except UmlpError as error:
        raise UmlpError(f"{path}: {error}") from error
