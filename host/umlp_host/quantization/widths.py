"""Chooses each layer's width: the fewest bytes that keep the float model's quality."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data import Dataset, spread
from ..data.forecasts import log_for
from ..errors import UmlpError, listed
from ..model.float_model import FloatModel, checked_model, checked_rows
from ..model.graph import has_bytes
from ..model.integer_model import Model
from ..ops.shared.operation import NARROW, WIDE, WIDTHS, Weighted
from .build import Builder
from .calibrate import Range
from .error import MOST_DEVIATION, Fidelity, Judge, class_indices
from .statistics import with_statistics

Widths = tuple[int, ...]
"""The bits of each layer that has weights."""


@dataclass(frozen=True)
class Choice:
    model: Model
    bits: Widths
    reason: str
    """Why these widths, as a phrase for the user."""
    fidelity: Fidelity


def quantize(
    model: FloatModel,
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    bits: int | Sequence[int] | None = None,
    held_out: Dataset | None = None,
) -> Model:
    """Turn `model` into integers, calibrated on the raw rows `x`.

    `bits` is 4, 8 or 16, for all layers with weights or for each. Without it, layers are widened
    until quality holds on `held_out`, or else on `x` and `y` (classes or targets). An anomaly
    model's threshold comes from the same rows. With `y`, a classifier gets statistics.
    It fails if it is left to choose the widths, and none gives a model near the float one.
    """
    choice = choose(model, x, y, bits=bits, held_out=held_out)
    if bits is None and choice.fidelity.is_ruinous:
        advice = "scale the inputs, or a layer whose values are of very unlike sizes"
        if has_bytes(model.layers):
            advice = (
                "a convolution's channels share 256 steps, so standardize the inputs, and look"
                " for a filter whose values are far larger than the others'"
            )
        raise UmlpError(
            f"even the widest integers would {choice.fidelity.fault}: {advice}."
            " To take the model as it is, give bits"
        )
    return choice.model


def choose(
    model: FloatModel,
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    bits: int | Sequence[int] | None = None,
    held_out: Dataset | None = None,
    ranges: Sequence[Range] | None = None,
) -> Choice:
    """Quantize, and say what was chosen and why. `ranges` are the layers' outputs, if known."""
    model = checked_model(model)
    inputs = model.layers[0].sizes.inputs
    if model.description.ahead and np.shape(x)[1:] != (inputs,):  # a log, and not its windows
        log = log_for(model.description, inputs, x)
        x, y = log.x, log.y
    rows = checked_rows(model, x)
    builder = Builder(model, rows, ranges)
    own_rows, own_y = rows, y
    if held_out is not None and len(held_out.x):
        rows, y = checked_rows(model, held_out.x), held_out.y
    limits = builder.ranges[:-1] if builder.given else ()
    judge = Judge(builder.model, rows, y, limits)
    # Far-out rows swamp an error and a range, so the others must also pass on their own.
    is_far = _far_rows(rows, model.description.window)
    others = None
    if is_far.any() and not is_far.all():
        truth = None if y is None else np.asarray(y)[~is_far]
        others = Judge(builder.model, rows[~is_far], truth, limits)

    @cache
    def attempt(widths: Widths) -> tuple[Model, Fidelity]:
        built = builder.build(widths)
        return built, judge(built)

    @cache
    def worst(widths: Widths) -> Fidelity:
        built, fidelity = attempt(widths)
        if others and not fidelity.fault and (theirs := others(built)).harm:
            return theirs
        return fidelity

    count = len([layer for layer in model.layers if isinstance(layer, Weighted)])
    narrow, wide = (NARROW.bits,) * count, (WIDE.bits,) * count
    if bits is not None:
        widths, reason = checked_bits(bits, count), "as asked"
    elif model.description.task == "regress" and ranges is None and not has_bytes(model.layers):
        widths, reason = wide, "regression needs wide inputs"
    elif fault := worst(narrow).fault:
        pairs = (_weight_bytes(attempt(widths)[0]) for widths in (narrow, wide))
        sizes = [max(after - before, 1) for before, after in zip(*pairs, strict=True)]
        widths, reason = _widen(worst, sizes), f"8 bits would {fault}"
    else:
        widths, reason = narrow, "8 bits lose little"
    built, fidelity = attempt(widths)
    has_own_limits = np.isfinite([model.low, model.high]).all()
    if others and not has_own_limits:
        widest = others(attempt(wide)[0])
        if widest.fault and widest.deviation > MOST_DEVIATION:
            raise _spoiled_by(np.flatnonzero(is_far), widest)
    if model.description.task == "anomaly":
        built.threshold = anomaly_threshold(built.score(rows))
    elif model.description.task == "classify" and own_y is not None:
        built = with_statistics(built, own_rows, class_indices(np.asarray(own_y), model))
    return Choice(built, built.bits, reason, fidelity if has_own_limits else worst(built.bits))


def checked_bits(bits: int | Sequence[int], layers: int) -> tuple[int, ...]:
    """Return a width for each of that many layers with weights."""
    widths = np.atleast_1d(bits).tolist()
    if not set(widths) <= WIDTHS.keys() or len(widths) not in (1, layers):
        raise UmlpError(f"bits must be 4, 8 or 16, once or for each of {layers} layers: {bits}")
    return tuple(widths * (layers // len(widths)))


def _weight_bytes(model: Model) -> list[int]:
    return [len(layer.pack().weights) for layer in model.layers if layer.quantization.width]


def _far_rows(rows: NDArray[Any], window: int) -> NDArray[np.bool_]:
    if rows.dtype == np.uint8:  # no byte lies far from the others
        return np.zeros(len(rows), bool)
    return np.asarray(spread.far_out(rows, window, spread.FAR).any(axis=1))


def _spoiled_by(rows: NDArray[np.intp], others: Fidelity) -> UmlpError:
    numbers = listed([str(row + 1) for row in rows])
    return UmlpError(
        f"calibration rows {numbers} (counting from 1) hold readings so far from the rest that"
        f" on the other rows even 16 bits would {others.fault}: mend or delete those rows"
    )


def _widen(fidelity: Callable[[Widths], Fidelity], sizes: list[int]) -> Widths:
    """Widen the layers that repay their bytes best, then narrow any that proved needless.

    `sizes` are the bytes that widening each would add.
    """
    layers = range(len(sizes))

    def trial(wide: set[int]) -> Fidelity:
        return fidelity(tuple(WIDE.bits if index in wide else NARROW.bits for index in layers))

    wide = set(layers)
    if not trial(wide).fault:
        harm = [trial(wide - {index}).deviation ** 2 / sizes[index] for index in layers]
        order = sorted(layers, key=lambda index: -harm[index])
        wide = next(set(order[:n]) for n in range(len(order) + 1) if not trial({*order[:n]}).fault)
        for index in sorted(wide, key=lambda index: -sizes[index]):
            if not trial(wide - {index}).fault:
                wide.remove(index)
    return tuple(WIDE.bits if index in wide else NARROW.bits for index in layers)


def anomaly_threshold(scores: NDArray[Any]) -> float:
    """Return a score that about one normal row in 200 exceeds; among fewer rows, none does."""
    level = np.float32(np.quantile(scores, 0.995, method="higher"))
    return float(np.nextafter(level * np.float32(1.0001), np.float32(np.inf)))
