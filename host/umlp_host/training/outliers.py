"""Far-out readings and targets: how to scale them, and when they would spoil a model."""

import logging
import math

import numpy as np

from ..data import Dataset, spread
from ..data.dataset import Array
from ..data.files import quoted
from ..data.shapes import are_pixels, readings_in
from ..errors import UmlpError
from ..model.float_model import Floats
from ..model.integer_model import Model
from .preprocess import output_scaling, readings_of
from .result import Run
from .select import pilot
from .settings import Settings

_LEAST_HARM = 0.01  # in mean misses
_LEAST_HARM_FOR_ANOMALIES = 0.1  # half the misses are of made-up faults, so this is 20% of them
_LONG_TAILED = 3  # times the deviation of the usual targets
_FAR_TARGET = 10  # deviations of the usual targets
_LEAST_EXPLAINED = 0.2  # of the squared error; a constant answer can reach a tenth
_FEWEST_LEVELS = 5  # fewer may be settings, any distance apart, unless the odd one is negative
_MOST_SHOWN, _MOST_CODES_SHOWN = 5, 20


def refuse_codes(data: Dataset) -> None:
    """Stop if a target repeats one value far outside all its others, as it would be learned.

    An anomaly model's targets are its inputs. Rare codes there are left to `extreme_readings`.
    """
    about, found = data.description, []
    if data.y is None and not are_pixels(data):
        readings = readings_of(data)
        shares = spread.far_out(readings, 0, spread.ODD).mean(axis=0)
        for at in np.flatnonzero(shares > spread.RARE).tolist():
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


def _codes(column: Floats) -> list[tuple[str, Array]]:
    """List each repeated value at an end of the column, beyond a wide gap, with its rows."""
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


def far_targets(data: Dataset, settings: Settings) -> Array:
    """Tell which targets are far out and multiply their output's deviation, if any are scaled."""
    y = data.y
    if y is None or not settings.standardizes(data.description.task):
        return np.zeros((len(data), 0), bool)
    is_long_tailed = y.std(axis=0, dtype=np.float64) > _LONG_TAILED * output_scaling(y).std
    return np.asarray(spread.far_out(y, 0, spread.USUAL) & is_long_tailed)


def with_target_scales(run: Run, far: Array) -> Run:
    """Scale a long-tailed output by all its values, if a network foretells its `far` targets.

    Otherwise the usual values set the scale, and Huber's loss limits the pull of the rest.
    """
    run = run.using(long_tailed=tuple(np.flatnonzero(far.any(axis=0)).tolist()))
    if not run.settings.long_tailed or run.settings.loss == "squared_error":
        return run
    truth, usual = np.asarray(run.judged_on.y, float), output_scaling(np.asarray(run.training.y))
    errors, offsets = pilot(run).network.predict(run.judged_on.x) - truth, truth - usual.mean
    has_far = (np.abs(offsets) > _FAR_TARGET * usual.std).any(axis=0)
    explained = 1 - np.square(errors).sum(axis=0) / np.square(offsets).sum(axis=0).clip(1e-300)
    is_foretold = has_far & (explained > _LEAST_EXPLAINED)
    return run.using(long_tailed=tuple(at for at in run.settings.long_tailed if is_foretold[at]))


def extreme_readings(data: Dataset, settings: Settings) -> Array:
    """Return the (sample, input) of each reading that is far enough out to be worth a trial."""
    if settings.extremes or not settings.scale or are_pixels(data):
        return np.empty((0, 2), np.intp)
    if data.y is None:
        far = spread.far_out(readings_of(data), 0, spread.ODD)
        return np.argwhere((far & (far.mean(axis=0) <= spread.RARE)).reshape(data.x.shape))
    widths = spread.FAR if settings.conv else spread.EXTREME  # a convolution reads bytes
    return np.argwhere(spread.far_out(data.x, readings_in(data.description), widths))


def with_input_ranges(run: Run) -> Run:
    """Let extreme readings saturate if that is clearly better, and costs their own rows nothing.

    If it does cost them, or no labels can tell, either model may be wrong, and training stops.
    """
    data = run.data
    if not len(readings := extreme_readings(data, run.settings)):
        return run
    runs = pilot(run), pilot(run).using(extremes="saturate")
    models, unit = [each.quantized().model for each in runs], runs[1].network.outputs.std
    kept, saturated = (_misses(model, run.judged_on, unit) for model in models)
    harm, least = kept - saturated, _LEAST_HARM_FOR_ANOMALIES if data.y is None else _LEAST_HARM
    if not harm.mean() > max(least, 2 * harm.std() / math.sqrt(len(harm))):
        return run
    # Overlapping windows hold a reading several times.
    places = list(dict.fromkeys(data.describe(sample, at) for sample, at in readings[:1000]))
    shown = places if len(places) <= _MOST_SHOWN else [*places[:_MOST_SHOWN], "and more"]
    lines = "".join(f"\n  {place}" for place in shown)
    own_rows = data.take(np.unique(readings[:, 0]))
    kept, saturated = (_misses(model, own_rows, unit).sum() for model in models)
    if data.y is None or saturated > 2 * kept + math.sqrt(len(own_rows)) + 1:  # a few may be luck
        raise UmlpError(
            f"these readings lie so far from the rest that they spoil the model:{lines}\n"
            "If they are glitches, mend them or give --extremes saturate. If their size matters,"
            " use their column's logarithm, or give --extremes keep."
        )
    logging.getLogger("umlp").warning(
        "These readings saturate, as a trial did clearly worse with a range that covers them"
        f" (--extremes keep):{lines}"
    )
    return run.using(extremes="saturate")


def _misses(model: Model, data: Dataset, unit: Floats) -> Floats:
    """Rate each answer from 0 to 1, so that none decides. `unit` is each target's deviation."""
    if data.y is None:
        # A made-up fault has each column shuffled, and three times as far from its median.
        centre = np.median(data.x, axis=0).astype(float)
        faults = centre + 3 * (np.random.default_rng(0).permuted(data.x, axis=0) - centre)
        false_alarms = model.score(data.x) > model.threshold
        return np.concatenate([false_alarms, model.score(faults) <= model.threshold]).astype(float)
    if data.description.task == "classify":
        return np.asarray(model.classify(data.x) != data.y, float)
    errors = np.abs(model.predict(data.x) - data.y) / unit
    return np.asarray(errors.clip(max=1).mean(axis=1))
