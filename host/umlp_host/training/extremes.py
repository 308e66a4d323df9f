"""Tells when extreme values spoil a model, so that training stops and names them."""

import math

import numpy as np
from numpy.typing import NDArray

from .. import spread
from ..data import Dataset
from ..errors import UmlpError
from ..model import Model
from ..network import Floats
from .scaling import are_pixels, fit_outputs

_LEAST_HARM = 0.01  # in mean misses
_LEAST_HARM_FOR_ANOMALIES = 0.1  # half the misses are of made-up faults, so this is 20% of them
_RARE = 0.04  # of a column's readings; more are learned as normal behaviour
_LONG_TAILED = 3  # times the deviation of the usual targets
_MOST_SHOWN = 5


def extreme_readings(data: Dataset) -> NDArray[np.intp]:
    """The (sample, input) of each reading that is far enough out to be worth a trial."""
    if are_pixels(data):
        return np.empty((0, 2), np.intp)
    window = data.description.window or 1
    if data.y is not None:
        return np.argwhere(spread.far_out(data.x, window, spread.EXTREME))
    far = blinding(data)
    is_rare = far.reshape(len(far) * window, -1).mean(axis=0) <= _RARE
    return np.argwhere(far & np.tile(is_rare, window))


def blinding(data: Dataset) -> NDArray[np.bool_]:
    """Which readings could lift an anomaly threshold out of reach. They need not be very far."""
    return spread.far_out(data.x, data.description.window, spread.ODD)


def far_targets(y: Floats) -> NDArray[np.bool_]:
    """The targets beyond the usual ones, of outputs whose deviation they multiply."""
    is_long_tailed = y.std(axis=0, dtype=np.float64) > _LONG_TAILED * fit_outputs(y).std
    return np.asarray(spread.far_out(y, 0, spread.USUAL) & is_long_tailed)


def codes_among(y: Floats, far: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The far targets of each output that repeat one number, as a sensor's error code does."""
    far = far & (y != 0)  # zero is "off"
    values = [column[rows] for column, rows in zip(y.T, far.T, strict=True)]
    return np.asarray(far & np.array([len(v) > 1 and (v == v[0]).all() for v in values]))


def is_spoiled(kept: Model, saturating: Model, data: Dataset, unit: Floats) -> bool:
    """Whether `kept` misses clearly more of `data`. `unit` is each target's deviation."""
    harm = _misses(kept, data, unit) - _misses(saturating, data, unit)
    least = _LEAST_HARM_FOR_ANOMALIES if data.y is None else _LEAST_HARM
    return bool(harm.mean() > max(least, 2 * harm.std() / math.sqrt(len(harm))))


def refuse_readings(data: Dataset, readings: NDArray[np.intp]) -> UmlpError:
    return _refusal(
        "these readings lie so far from the rest that they spoil the model:",
        [data.describe(sample, at) for sample, at in readings[:1000]],
        "--extremes saturate if their size does not matter, or --extremes keep if it does",
    )


def refuse_targets(data: Dataset, targets: NDArray[np.intp]) -> UmlpError:
    return _refusal(
        "these targets repeat one number far from the rest, as an error code does:",
        [data.describe_target(sample, at) for sample, at in targets[:1000]],
        "--extremes keep if they are real",
    )


def _refusal(heading: str, values: list[str], options: str) -> UmlpError:
    lines = list(dict.fromkeys(values))  # overlapping windows hold a reading several times
    more = ["and more"] if len(lines) > _MOST_SHOWN else []
    listing = "\n  ".join([heading, *lines[:_MOST_SHOWN], *more])
    return UmlpError(f"{listing}\nMend or delete them, or give {options}.")


def _misses(model: Model, data: Dataset, unit: Floats) -> Floats:
    """From 0 to 1 for each sample, so that no single one decides."""
    if data.y is None:
        false_alarms = model.score(data.x) > model.threshold
        unnoticed = model.score(_made_up_faults(data.x)) <= model.threshold
        return np.concatenate([false_alarms, unnoticed]).astype(float)
    if data.description.task == "classify":
        return np.asarray(model.classify(data.x) != data.y, float)
    errors = np.abs(model.predict(data.x) - data.y) / unit
    return np.asarray(errors.clip(max=1).mean(axis=1))


def _made_up_faults(x: Floats) -> Floats:
    """Normal rows with each column shuffled, and three times as far from its median."""
    centre = np.median(x, axis=0).astype(float)
    return np.asarray(centre + 3 * (np.random.default_rng(0).permuted(x, axis=0) - centre))
