"""How far an integer model is from its float original, and whether that is too far."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data.dataset import encode_targets
from ..errors import UmlpError
from ..model import graph
from ..model.float_model import FloatModel, Floats
from ..model.integer_model import Model
from ..ops.shared.operation import FloatOperation
from ..report import metrics
from .calibrate import Range, rows_to_run

_MOST_ACCURACY_LOST = 0.01
_MOST_OF_A_CLASS_LOST = 0.1
_FEWEST_ROWS_LOST = 3  # of one class; fewer may be luck
_MOST_PROBABILITIES = 2_000_000  # held at once, in several copies
_MOST_ERROR_ADDED = 0.05
_LEAST_AGREEMENT = 0.995
MOST_DEVIATION = 0.01
_HARMLESS_DEVIATION = 0.001
_RUINOUS_DEVIATION, _RUINOUS_CHANGE = 0.02, 0.05


@dataclass(frozen=True)
class Fidelity:
    rows: int
    deviation: float
    """The RMS difference of the outputs, as a share of their range."""
    agreement: float | None
    """The share of rows that a classifier puts in the same class."""
    fault: str
    """What is too much, such as "lose 2.1 points of accuracy"; empty if nothing is."""
    harmless: float = _HARMLESS_DEVIATION
    """The deviation that cannot be helped."""

    @property
    def harm(self) -> str:
        """The fault, unless it is only that rounding adds much to the error of a perfect fit."""
        is_harmless = self.agreement is None and self.deviation <= self.harmless
        return "" if is_harmless else self.fault

    @property
    def is_ruinous(self) -> bool:
        """Whether there is a fault, and it is far more than 8-bit values usually cost."""
        if self.agreement is None:
            return bool(self.fault) and self.deviation > _RUINOUS_DEVIATION
        changed = round((1 - self.agreement) * self.rows)
        return bool(self.fault) and changed >= max(_RUINOUS_CHANGE * self.rows, _FEWEST_ROWS_LOST)


class Judge:
    """Compares integer models with `original` on the raw rows `x`, and on their truth `y`.

    An original that was quantized already saturates its hidden layers at `limits`.
    """

    def __init__(
        self, original: FloatModel, x: NDArray[Any], y: ArrayLike | None, limits: Sequence[Range]
    ) -> None:
        if y is not None and len(np.atleast_1d(y)) != len(x):
            raise UmlpError(f"there are {len(x)} rows but {len(np.atleast_1d(y))} labels")
        classes = max(1, len(original.description.labels))
        chosen = rows_to_run(original, len(x), most=min(10_000, _MOST_PROBABILITIES // classes))
        self.original, self.x = original, x[chosen]
        ends = _run(original, self.x, limits)
        self.expected = _in_real_units(original, ends.last)
        self.spans = self._spans()
        self.y = None if y is None else np.asarray(y)[chosen]
        self.labelled = y is not None
        if original.description.task == "classify" and self.y is not None:
            self.y = class_indices(self.y, original)
        elif original.description.task == "anomaly" and original.compared:
            self.y = _in_real_units(original, ends.compared)
        elif original.description.task == "anomaly":
            self.y = self.x.clip(original.low, original.high)

    def __call__(self, model: Model) -> Fidelity:
        outputs = model.forward(self.x)
        predicted = model.predictions_of(outputs).astype(float)
        deviation = metrics.rmse(self.expected / self.spans, predicted / self.spans)
        agreement = None
        if model.description.task == "classify":
            classes = model.classes_of(outputs)
            agreement = metrics.accuracy(self._classes(), classes)
            fault = self._wrong_classes(classes, agreement)
        else:
            fault = self._added_error(predicted)
        if not fault and not self.labelled and deviation > MOST_DEVIATION:
            fault = f"move the outputs by {deviation:.1%} of their range"
        harmless = MOST_DEVIATION if graph.has_bytes(model.layers) else _HARMLESS_DEVIATION
        return Fidelity(len(self.x), deviation, agreement, fault, harmless)

    def _spans(self) -> Floats | float:
        if self.original.description.task == "regress":  # each output has its own unit
            spans: Floats = np.ptp(self.expected, axis=0)
            return np.where(spans > 0, spans, np.maximum(np.abs(self.expected[0]), 1))
        if self.original.layers[-1].activation in ("softmax", "sigmoid"):
            return 1.0
        return float(np.ptp(self.expected)) or 1.0

    def _classes(self) -> NDArray[np.intp]:
        return self.original.classes_of(self.expected)

    def _wrong_classes(self, classes: NDArray[np.intp], agreement: float) -> str:
        if self.y is None:
            changed = f"change the class of {1 - agreement:.1%} of the rows"
            return changed if agreement < _LEAST_AGREEMENT else ""
        truth = self.y.astype(np.intp)
        was_right, is_right = self._classes() == truth, classes == truth
        lost = np.bincount(truth, was_right) - np.bincount(truth, is_right)  # rows of each class
        if (share := lost.sum() / len(truth)) > _MOST_ACCURACY_LOST:
            return f"lose {share * 100:.1f} points of accuracy"
        shares = np.where(lost >= _FEWEST_ROWS_LOST, lost, 0) / np.bincount(truth).clip(1)
        if shares.max() > _MOST_OF_A_CLASS_LOST:
            return f"lose {shares.max():.0%} of the rows of one class"
        return ""

    def _added_error(self, predicted: Floats) -> str:
        if self.y is None:
            return ""
        if self.y.size != predicted.size:
            raise UmlpError(f"y must hold {predicted.shape[1]} targets a row")
        truth, unit = self.y.reshape(predicted.shape), self.original.outputs.std
        before, after = (metrics.rmse(truth / unit, p / unit) for p in (self.expected, predicted))
        added = after / max(before, 1e-9) - 1
        return f"add {added:.0%} to the error" if added > _MOST_ERROR_ADDED else ""


def class_indices(y: NDArray[Any], model: FloatModel) -> NDArray[Any]:
    if y.size != len(y):
        raise UmlpError("y must hold one class a row")
    if y.dtype.kind in "biuf" and np.isin(y, range(max(len(model.outputs.std), 2))).all():
        return y.ravel()
    if not model.description.labels:
        raise UmlpError("y must hold class indices, since the model has no labels")
    return encode_targets(y.ravel(), "classify", model.description.labels)[0]


def _run(model: FloatModel, x: NDArray[Any], limits: Sequence[Range]) -> graph.Ends[Floats]:
    def saturating(index: int, layer: FloatOperation, sources: list[Floats]) -> Floats:
        values = layer(*sources)
        return values.clip(*limits[index]) if index < len(limits) else values

    return graph.run(model.layers, model.scale(x), saturating, model.compared)


def _in_real_units(model: FloatModel, values: Floats) -> Floats:
    return values * model.outputs.std + model.outputs.mean
