"""Finds far-out readings and targets, and tells when they would spoil a model."""

import math

import numpy as np
from numpy.typing import NDArray

from ..data import Dataset, spread
from ..data.files import quoted
from ..data.pixels import are_pixels
from ..data.shaping import readings_in
from ..errors import UmlpError
from ..model.float_model import Floats
from ..model.integer_model import Model
from .scaling import fit_outputs
from .settings import Settings

_LEAST_HARM = 0.01  # in mean misses
_LEAST_HARM_FOR_ANOMALIES = 0.1  # half the misses are of made-up faults, so this is 20% of them
_LONG_TAILED = 3  # times the deviation of the usual targets
_FEWEST_LEVELS = 5  # fewer may be settings, any distance apart, unless the odd one is negative
_MOST_SHOWN = 5
_MOST_CODES_SHOWN = 20


def extreme_readings(data: Dataset, settings: Settings) -> NDArray[np.intp]:
    """Return the (sample, input) of each reading that is far enough out to be worth a trial."""
    if settings.extremes or not settings.scale or are_pixels(data):
        return np.empty((0, 2), np.intp)
    window = readings_in(data.description)
    if data.y is not None:
        widths = spread.FAR if settings.conv else spread.EXTREME  # a convolution reads bytes
        return np.argwhere(spread.far_out(data.x, window, widths))
    far = blinding(data)
    is_rare = far.reshape(len(far) * window, -1).mean(axis=0) <= spread.RARE
    return np.argwhere(far & np.tile(is_rare, window))


def blinding(data: Dataset) -> NDArray[np.bool_]:
    """Which readings could lift an anomaly threshold out of reach. They need not be very far."""
    return spread.far_out(data.x, readings_in(data.description), spread.ODD)


def refuse_codes(data: Dataset) -> None:
    """Stop if a target repeats one value far outside all its others, as it would be learned.

    An anomaly model's targets are its inputs. Rare codes there are left to `extreme_readings`.
    """
    about, found = data.description, []
    if data.y is None and not are_pixels(data):
        readings = data.x.reshape(len(data) * readings_in(about), -1)
        shares = blinding(data).reshape(readings.shape).mean(axis=0)
        for at in np.flatnonzero(shares > spread.RARE):
            for code, rows in _codes(readings[:, at]):
                place = divmod(rows[0] * readings.shape[1] + at, data.x.shape[1])
                found.append((data.describe(*place), about.features[at : at + 1], code))
    elif data.y is not None and about.task == "regress":
        names = about.format.label_names or [str(at + 1) for at in about.format.label]
        for at, column in enumerate(data.y.T):
            for code, rows in _codes(column):
                found.append((data.describe_target(rows[0], at), tuple(names[at : at + 1]), code))
    if found:
        entries = ["=".join([*name, code]) for _, name, code in found]
        missing = quoted(",".join(dict.fromkeys([*about.format.missing, *entries])))
        fix = f"Give --missing {missing} to skip" if about.format.columns else "Mend or remove"
        heading = "the model would learn a value that repeats far outside all the others:"
        lines = [first for first, _, _ in found[:_MOST_CODES_SHOWN]]
        advice = f"{fix} such rows if it is an error code, or give --extremes keep if it is real."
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


def misses_more(model: Model, other: Model, data: Dataset, unit: Floats) -> bool:
    """Tell whether `model` misses clearly more of `data`. `unit` is each target's deviation."""
    harm = _misses(model, data, unit) - _misses(other, data, unit)
    least = _LEAST_HARM_FOR_ANOMALIES if data.y is None else _LEAST_HARM
    return bool(harm.mean() > max(least, 2 * harm.std() / math.sqrt(len(harm))))


def needs_their_size(kept: Model, saturating: Model, far: Dataset, unit: Floats) -> bool:
    """Tell whether saturating more than doubles the misses among the samples with far readings."""
    excess = _misses(saturating, far, unit) - 2 * _misses(kept, far, unit)
    return bool(excess.sum() > math.sqrt(len(far)) + 1)  # a few may be luck


def named(data: Dataset, readings: NDArray[np.intp]) -> str:
    """Return an indented line for each of the first few readings, with its place and value."""
    # Overlapping windows hold a reading several times.
    lines = list(dict.fromkeys(data.describe(sample, at) for sample, at in readings[:1000]))
    more = ["and more"] if len(lines) > _MOST_SHOWN else []
    return "".join(f"\n  {line}" for line in [*lines[:_MOST_SHOWN], *more])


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
