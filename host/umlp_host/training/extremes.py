"""Tells when extreme values spoil a model, so that training stops and names them."""

import math

import numpy as np
from numpy.typing import NDArray

from ..data import Dataset, spread
from ..data.pixels import are_pixels
from ..data.shaping import readings_in
from ..data.table import quoted
from ..errors import UmlpError
from ..model.float_model import Floats
from ..model.integer_model import Model
from .scaling import fit_outputs

_LEAST_HARM = 0.01  # in mean misses
_LEAST_HARM_FOR_ANOMALIES = 0.1  # half the misses are of made-up faults, so this is 20% of them
_RARE = 0.04  # of a column's readings; more are learned as normal behaviour
_LONG_TAILED = 3  # times the deviation of the usual targets
_FEWEST_LEVELS = 5  # fewer may be settings, any distance apart, unless the odd one is negative
_MOST_SHOWN = 5
_MOST_CODES_SHOWN = 20


def extreme_readings(data: Dataset) -> NDArray[np.intp]:
    """The (sample, input) of each reading that is far enough out to be worth a trial."""
    if are_pixels(data):
        return np.empty((0, 2), np.intp)
    window = readings_in(data.description)
    if data.y is not None:
        return np.argwhere(spread.far_out(data.x, window, spread.EXTREME))
    far = blinding(data)
    is_rare = far.reshape(len(far) * window, -1).mean(axis=0) <= _RARE
    return np.argwhere(far & np.tile(is_rare, window))


def blinding(data: Dataset) -> NDArray[np.bool_]:
    """Which readings could lift an anomaly threshold out of reach. They need not be very far."""
    return spread.far_out(data.x, readings_in(data.description), spread.ODD)


def refuse_codes(data: Dataset) -> None:
    """Stop if a feature or a target repeats one value far outside all its others."""
    window, found = readings_in(data.description), []
    if not are_pixels(data):
        is_new = np.ones((len(data), window), bool)
        if data.starts is not None:  # overlapping windows hold a reading several times
            steps = np.abs(np.diff(data.starts, prepend=-window))
            is_new = np.arange(window) >= window - steps[:, None]
        readings, places = data.x.reshape(len(data), window, -1)[is_new], np.argwhere(is_new)
        for channel, column in enumerate(readings.T):
            for code, rows in _codes(column):
                sample, reading = places[rows[0]]
                at = reading * readings.shape[1] + channel
                found.append((code, data.describe(sample, at), len(rows)))
    if data.y is not None and data.description.task == "regress":
        for at, column in enumerate(data.y.T):
            for code, rows in _codes(column):
                found.append((code, data.describe_target(rows[0], at), len(rows)))
    if found:
        declared = data.description.format.missing
        codes = quoted(",".join(dict.fromkeys([*declared, *(code for code, _, _ in found)])))
        lines = [f"{first}, as in {count:,} rows" for _, first, count in found[:_MOST_CODES_SHOWN]]
        heading = "one value repeats far outside all the others, as a sensor's error code does:"
        skip = f"Give --missing {codes} to skip those rows"
        fix = "Mend or remove those samples" if data.sample_shape else skip
        advice = (
            f"{fix}. If it is real, give --extremes keep,"
            " or --extremes saturate if its size does not matter."
        )
        raise UmlpError("\n  ".join([heading, *lines]) + f"\n{advice}")


def _codes(column: Floats) -> list[tuple[str, NDArray[np.intp]]]:
    """Each repeated value at an end of the column with a wide gap before it, and its rows."""
    for end in (column.min(), column.max()):
        rows = np.flatnonzero(column == end)
        if end == 0 or not 1 < len(rows) < len(column):  # zero is "off"
            continue
        others = np.delete(column, rows).astype(float)
        bottom, top = spread.middle(others[:: 1 + len(others) // 20_000])
        nearest = others.min() if end < bottom else others.max()
        reach = max(top - nearest, nearest - bottom, spread.USUAL * (top - bottom))
        levels = 2 if end < 0 <= nearest else _FEWEST_LEVELS
        if abs(end - nearest) > reach and len(np.unique(others)) >= levels:
            rest = np.flatnonzero(column != end)
            further = [(code, rest[at]) for code, at in _codes(column[rest])]
            return [(str(end).removesuffix(".0"), rows), *further]
    return []


def far_targets(y: Floats) -> NDArray[np.bool_]:
    """The targets beyond the usual ones, of outputs whose deviation they multiply."""
    is_long_tailed = y.std(axis=0, dtype=np.float64) > _LONG_TAILED * fit_outputs(y).std
    return np.asarray(spread.far_out(y, 0, spread.USUAL) & is_long_tailed)


def is_spoiled(kept: Model, saturating: Model, data: Dataset, unit: Floats) -> bool:
    """Whether `kept` misses clearly more of `data`. `unit` is each target's deviation."""
    harm = _misses(kept, data, unit) - _misses(saturating, data, unit)
    least = _LEAST_HARM_FOR_ANOMALIES if data.y is None else _LEAST_HARM
    return bool(harm.mean() > max(least, 2 * harm.std() / math.sqrt(len(harm))))


def refuse_readings(data: Dataset, readings: NDArray[np.intp]) -> UmlpError:
    # Overlapping windows hold a reading several times.
    lines = list(dict.fromkeys(data.describe(sample, at) for sample, at in readings[:1000]))
    more = ["and more"] if len(lines) > _MOST_SHOWN else []
    heading = "these readings lie so far from the rest that they spoil the model:"
    return UmlpError(
        "\n  ".join([heading, *lines[:_MOST_SHOWN], *more])
        + "\nMend or delete them, or give --extremes saturate if their size does not matter,"
        " or --extremes keep if it does."
    )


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
