"""Chooses each layer's width: the fewest bytes that keep the float model's quality."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp.format import layer_size

from ..data import Dataset
from ..model import Model
from ..network import FloatModel
from .builder import Builder
from .calibration import Range
from .checks import checked_bits, checked_model, checked_rows
from .fidelity import Fidelity, Judge

Widths = tuple[int, ...]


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

    `bits` is 4, 8 or 16, for all layers or for each. Without it, layers are widened until quality
    holds on `held_out`, or else on `x` and `y` (classes or targets). An anomaly model's
    threshold comes from the same rows.
    """
    return choose(model, x, y, bits=bits, held_out=held_out).model


def choose(
    model: FloatModel,
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    bits: int | Sequence[int] | None = None,
    held_out: Dataset | None = None,
    ranges: Sequence[Range] | None = None,
) -> Choice:
    """`quantize`, with what it chose and why. `ranges` are each layer's outputs, if known."""
    model = checked_model(model)
    rows = checked_rows(model, x)
    builder = Builder(model, rows, ranges)
    if held_out is not None and len(held_out.x):
        rows, y = checked_rows(model, held_out.x), held_out.y
    judge = Judge(builder.model, rows, y, builder.ranges[:-1] if builder.given else ())

    @cache
    def attempt(widths: Widths) -> tuple[Model, Fidelity]:
        built = builder.build(widths)
        return built, judge(built)

    count = len(model.layers)
    if bits is not None:
        widths, reason = checked_bits(bits, count), "as asked"
    elif model.description.task == "regress" and ranges is None:
        widths, reason = (16,) * count, "regression needs wide inputs"
    elif fault := attempt((8,) * count)[1].fault:
        shapes = [layer.shape for layer in attempt((8,) * count)[0].layers]
        sizes = [max(layer_size(s._replace(bits=16)) - layer_size(s), 1) for s in shapes]
        widths, reason = _widen(lambda w: attempt(w)[1], sizes), f"8 bits would {fault}"
    else:
        widths, reason = (8,) * count, "8 bits lose little"
    built, fidelity = attempt(widths)
    if model.description.task == "anomaly":
        built.threshold = anomaly_threshold(built.score(rows))
    return Choice(built, widths, reason, fidelity)


def _widen(fidelity: Callable[[Widths], Fidelity], sizes: list[int]) -> Widths:
    """Widen the layers that repay their bytes best, then narrow any that proved needless.

    `sizes` are the bytes that widening each would add.
    """
    layers = range(len(sizes))

    def trial(wide: set[int]) -> Fidelity:
        return fidelity(tuple(16 if index in wide else 8 for index in layers))

    wide = set(layers)
    if not trial(wide).fault:
        harm = [trial(wide - {index}).deviation ** 2 / sizes[index] for index in layers]
        order = sorted(layers, key=lambda index: -harm[index])
        wide = next(set(order[:n]) for n in range(len(order) + 1) if not trial({*order[:n]}).fault)
        for index in sorted(wide, key=lambda index: -sizes[index]):
            if not trial(wide - {index}).fault:
                wide.remove(index)
    return tuple(16 if index in wide else 8 for index in layers)


def anomaly_threshold(scores: NDArray[Any]) -> float:
    """About one normal row in 200 scores higher; among fewer rows, none does."""
    level = np.float32(np.quantile(scores, 0.995, method="higher"))
    return float(np.nextafter(level * np.float32(1.0001), np.float32(np.inf)))
