"""Compares an import with what the source's own runtime gives."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import UmlpError
from ..model import graph
from ..model.float_model import Dense, FloatModel, Floats, Limits, Scaling
from ..model.graph import has_bytes
from ..model.integer_model import Model
from ..ops.shared.filters import Filters
from ..ops.shared.operation import FloatOperation, carrying
from ..quantization.calibrate import sample
from ..report import metrics
from .builder import Run
from .source import Source

# RMS differences, as shares of the output range.
_MOST_MISREAD = 0.002
_MOST_ROUNDED = 0.03  # leaves room for the rounding between 8-bit layers
_MOST_NOISES = 2  # times what the source's own rounding does
_ROWS_FOR_A_MEAN = _CLASSES_FOR_A_MEAN = 20
_SINGLE_NOISE = 1e-6
_PROBABILITIES = ("softmax", "sigmoid")


@dataclass(frozen=True)
class Comparison:
    samples: str
    rows: int
    deviation: float
    """This is the RMS difference of the outputs, as a share of their range."""
    agreement: float | None
    """On this share of rows, a classifier picks a class that the source scores highest."""


def deviation(model: FloatModel, expected: Floats, found: Floats) -> float:
    """Return the RMS difference, as a share of the range of the outputs."""
    spans: Any
    if model.layers[-1].kind == "join":  # the worst of them, each with one range for all its values
        pairs = zip(*(graph.each_output(model.layers, a) for a in (expected, found)), strict=True)
        return max(metrics.rmse(a, b) / (np.ptp(a) or max(abs(a[0, 0]), 1)) for a, b in pairs)
    if model.description.task == "classify" and model.layers[-1].activation in _PROBABILITIES:
        spans = 1.0
    elif model.layers[-1].kind == "softmax":
        spans = model.outputs.std
    else:
        # In regression, each output has its own unit.
        spans = np.ptp(expected, axis=0 if model.description.task == "regress" else None)
        spans = np.where(spans > 0, spans, np.maximum(np.abs(expected[0]), 1))
    return metrics.rmse(expected / spans, found / spans)


def tensors(
    model: FloatModel, x: Floats, wanted: Sequence[int], roundings: Sequence[float] = ()
) -> dict[int, Floats]:
    """Return those tensors' values for the raw rows `x`. `roundings` are as in `Source`."""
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

    with carrying():
        for piece in graph.batches_for(model.layers, x, 1 << 16):
            graph.run(layers, keep(0, model.scale(piece)), apply)
    return {tensor: np.concatenate(pieces) for tensor, pieces in found.items()}


class Tail:
    """A tail runs `model`, and others that differ from it only in dense layers, on raw rows `x`.

    The convolutions before those layers take most of the time, and run only once.
    """

    def __init__(self, model: FloatModel, x: Floats) -> None:
        dense = (at for at, layer in enumerate(model.layers) if isinstance(layer, Dense))
        self.start = next(dense, len(model.layers))
        read = {len(model.layers)}.union(*graph.wiring(model.layers)[self.start :])
        self.held = tensors(model, x, [tensor for tensor in read if tensor <= self.start])

    def values(self, layers: Sequence[FloatOperation]) -> dict[int, Floats]:
        """Return the tensors that these layers write, from the first dense one's on."""
        held = dict(self.held)
        for index, sources in list(enumerate(graph.wiring(layers)))[self.start :]:
            held[index + 1] = layers[index](*(held[source] for source in sources))
        return held

    def predict(self, model: FloatModel) -> Floats:
        return self.values(model.layers)[len(model.layers)] * model.outputs.std + model.outputs.mean


def _single(layer: FloatOperation) -> FloatOperation:
    """Single precision is twice as quick, and ample for values that will be bytes."""
    if not isinstance(layer, Filters):
        return layer
    weights, bias = layer.weights.astype(np.float32), layer.bias.astype(np.float32)
    limits = layer.limits and Limits(*np.array(layer.limits, np.float32))
    return replace(layer, weights=weights, bias=bias, limits=limits)


@dataclass
class Reference:
    """A reference holds raw rows, and the source's results in the units of umlp's `model`."""

    samples: str
    model: FloatModel
    x: Floats
    expected: Floats
    rough: bool = False
    """If so, the source computes with few bits."""
    roundings: Sequence[float] = ()
    """These are as in `Source`, for a model that will keep bytes as the source does."""
    _known: dict[bytes, NDArray[np.int16]] = field(default_factory=dict, init=False)

    @cached_property
    def tail(self) -> Tail:
        return Tail(self.model, self.x)

    @property
    def own(self) -> Floats:
        """Return what umlp's reading gives."""
        return self.tail.predict(self.model)

    def part(self, most: int) -> "Reference":
        """Return the reference with at most so many of its rows."""
        rows = sample(len(self.x), 1, most)
        if graph.has_state(self.model.layers):  # steps are only meaningful after those before them
            return self
        if len(rows) == len(self.x):
            return self
        return replace(self, x=self.x[rows], expected=self.expected[rows])

    def check_reading(self, compared_with: str) -> None:
        difference = self._deviation(self.own)
        if not (self._is_rounding(difference) if self.rough else difference <= _MOST_MISREAD):
            raise UmlpError(
                f"umlp's reading of this model disagrees with {compared_with} by {difference:.1%} "
                f"of the output range on {self.samples}, so it is not imported"
                + (": try the float model that it was made from" if self.rough else "")
            )

    def compare(self, model: Model) -> Comparison:
        outputs, agreement = self._outputs(model), None
        if model.description.task == "classify":
            agreement = float(np.mean(self._agrees(model.classes_of(outputs))))
        difference = self._deviation(model.predictions_of(outputs))
        return Comparison(self.samples, len(self.x), difference, agreement)

    def fault(self, model: Model) -> str:
        """Say how the integer model disagrees with the source, or nothing if it does not."""
        if model.description.task == "anomaly":  # only the verdict counts, not how odd a sample is
            scaled = (self.expected - self.model.outputs.mean) / self.model.outputs.std
            scores = np.square(scaled - self.model.scale(self.x)).mean(axis=1)
            differs = (scores > model.threshold) != (model.score(self.x) > model.threshold)
            # A final sigmoid or tanh narrows the input range, and the board counts what it clips.
            share = np.mean(differs & (model.clipped(self.x) == 0))
            fault = f"change the verdict on {share:.1%} of the {self.samples}"
        else:
            share = self._deviation(model.predictions_of(self._outputs(model)))
            fault = f"move the outputs by {share:.1%} of their range on {self.samples}"
        return "" if self._is_rounding(share) else fault

    def _is_rounding(self, difference: float) -> bool:
        """Through many layers, a source's own rounding may move its outputs further than most."""
        most = _MOST_ROUNDED
        if has_bytes(self.model.layers):  # one near tie must not speak for a handful of rows
            most *= math.sqrt(max(_ROWS_FOR_A_MEAN / len(self.x), 1))
            if self.model.layers[-1].activation == "softmax":  # nor many zeros hide a wrong class
                most /= math.sqrt(max(self.expected.shape[1] / _CLASSES_FOR_A_MEAN, 1))
        if difference <= most or not any(self.roundings):
            return difference <= most
        return difference <= _MOST_NOISES * self._noise

    @cached_property
    def _noise(self) -> float:
        """Return how far the source's own rounding moves the outputs."""
        (rounded,) = tensors(self.model, self.x, [len(self.model.layers)], self.roundings).values()
        rounded = rounded * self.model.outputs.std + self.model.outputs.mean
        return deviation(self.model, self.own, rounded)

    def _outputs(self, model: Model) -> NDArray[np.int16]:
        if (stored := model.to_bytes()) not in self._known:
            self._known[stored] = model.forward(self.x)
        return self._known[stored]

    def _deviation(self, found: Floats) -> float:
        # An output that stands still has a range no wider than single precision's own errors.
        noise = _SINGLE_NOISE * (np.abs(self.expected) + self.model.outputs.std)
        found = np.where(np.abs(found - self.expected) <= noise, self.expected, found)
        difference = deviation(self.model, self.expected, found)
        last = self.model.layers[-1]
        if self.rough and last.limits and last.activation != "softmax":
            # An output that hardly moves is still rounded as coarsely as its whole range.
            whole = np.ptp(last.limits.envelope) * self.model.outputs.std
            difference = min(difference, metrics.rmse(self.expected / whole, found / whole))
        return difference

    def _agrees(self, classes: NDArray[np.intp]) -> NDArray[np.bool_]:
        if self.expected.shape[1] == 1:
            return np.asarray(self.model.classes_of(self.expected) == classes)
        # A quantized source often scores two classes alike.
        scores = self.expected[np.arange(len(classes)), classes]
        return np.asarray(scores == self.expected.max(axis=1))


@dataclass
class Original:
    """The original runs the source on raw rows. Its arrays are in the source's order."""

    source: Source
    order: NDArray[np.intp]
    """Each raw input has this place among the source's."""
    scaling: Scaling
    stated_range: tuple[Floats, Floats]

    def references(
        self, model: FloatModel, samples: dict[str, Floats]
    ) -> tuple[str, list[Reference]]:
        """Run the samples through the source. Return what ran them, and its results."""
        runtime, own = (
            self.source.graph.runtime,
            "umlp's own reading of the source, in floating point",
        )
        samples = {name: self._as_taken(x) for name, x in samples.items()}
        roundings = self.source.roundings if has_bytes(model.layers) else ()
        if runtime is not None:
            try:
                names = list(self.source.graph.outputs)  # and each set starts from a reset
                results = [self._run(runtime.start(names), x) for x in samples.values()]
            except ImportError:
                own += f"; to compare with {runtime.name}, pip install {runtime.package}"
            except Exception as error:  # the runtimes raise many kinds, and document none
                own += f"; {runtime.name} cannot run it ({textwrap.shorten(str(error), 120)})"
            else:
                how = self.source.graph.rounds, roundings
                return f"{runtime.name}'s own outputs", [
                    Reference(name, model, x, self._in_units_of(model, result), *how)
                    for (name, x), result in zip(samples.items(), results, strict=True)
                ]
        references = [
            Reference(name, model, x, np.empty(0), roundings=roundings)
            for name, x in samples.items()
        ]
        for each in references:
            each.expected = each.own
        return own, references

    def _as_taken(self, x: Floats) -> Floats:
        """Return rows that both sides can take: in single precision, or as whole inputs."""
        if self.source.graph.whole_inputs:
            mean, std = self.scaling.mean[self.order], self.scaling.std[self.order]
            x = np.rint((x - mean) / std) * std + mean
        return x.astype(np.float32)

    def _run(self, run: Run, x: Floats) -> Floats:
        raw = x[:, np.argsort(self.order)].clip(*self.stated_range)
        shape = self.source.graph.input_shape
        batch = math.prod(shape) // x.shape[1]  # which the file may fix
        rows = (raw - self.scaling.mean) / self.scaling.std
        results = (run(np.resize(row, shape)) for row in rows)
        return np.array([np.hstack([a.reshape(batch, -1)[0] for a in each]) for each in results])

    def _in_units_of(self, model: FloatModel, results: Floats) -> Floats:
        if results.shape[1] != len(model.outputs.std):
            raise UmlpError(f"the source gives {results.shape[1]} outputs, unlike umlp's reading")
        if self.source.graph.gives_logits:
            return replace(model.layers[-1], limits=None).activate(results)
        if model.description.task == "anomaly":
            return (results * self.scaling.std + self.scaling.mean)[:, self.order]
        places = self.source.output_order
        return results if places is None else results[:, np.argsort(places)]
