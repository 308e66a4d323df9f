"""Quantizes an import that has convolutions, pools or sums, whose values are bytes.

Bytes have no room to spare for made-up samples, so one trial counts: on real samples, if any.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import UmlpError
from ..model import graph
from ..model.float_model import Dense, FloatModel, Limits
from ..model.integer_model import Model
from ..ops.pool import Pool
from ..ops.shared.byte_operation import ByteFloat
from ..ops.shared.operation import Weighted
from ..quantization import Choice
from ..quantization.build import Builder
from ..quantization.calibrate import input_limits, sample
from ..quantization.error import Fidelity
from ..quantization.widths import anomaly_threshold
from . import probes
from .comparing import Trial
from .limits import LimitedModel
from .pruning import Removed, pruned

_MOST_ADDED = 1.2  # times the error that a model has with 16-bit dense layers
_SLIGHT = 0.003  # of the output range: less than a step of 8 bits
_ROWS_TO_CHOOSE_ON, _MOST_REAL_ROWS = 200, 1000
_FULL = 0.9  # of a range
_ROWS_FOR_MEANS = 32  # with the source's own ranges, rows only show the mean error of rounding


def quantized(
    plan: LimitedModel,
    rows: NDArray[Any] | None,
    bits: Sequence[int] | None,
    trial: Trial,
    is_range_stated: bool,
) -> tuple[Choice, Removed]:
    """Also gives the channels that proved to be constant only once they were bytes."""
    x = trial.x
    if is_range_stated and rows is not None and not plan.ranges and not _spans(rows, plan.model):
        made_up = probes.across_range(plan.model)
        x = np.concatenate([trial.part(_MOST_REAL_ROWS).x, made_up])
    builder, removed = _calibrated(plan, rows, x)
    if bits is None:
        model, reason = _narrowest(builder, trial.part(_ROWS_TO_CHOOSE_ON))
    else:
        model, reason = builder.build(bits), "as asked"
    if model.description.task == "anomaly" and rows is not None:
        model.threshold = anomaly_threshold(model.score(rows))
    found = trial.compare(model)
    fidelity = Fidelity(found.rows, found.deviation, found.agreement, trial.fault(model))
    widths = tuple(
        layer.quantization.width.bits for layer in model.layers if layer.quantization.width
    )
    return Choice(model, widths, reason, fidelity), removed


def _spans(rows: NDArray[Any], model: FloatModel) -> bool:
    """Say whether the data fills the model's input range, as photographs fill 0 to 255."""
    channels = graph.shapes(model.layers)[0][-1]
    seen = np.ptp(model.scale([rows.min(axis=0), rows.max(axis=0)]).reshape(-1, channels), axis=0)
    whole = np.ptp(model.scale([model.low, model.high]).reshape(-1, channels), axis=0)
    return bool((seen >= _FULL * whole).all())


def _calibrated(
    plan: LimitedModel, rows: NDArray[Any] | None, x: NDArray[Any]
) -> tuple[Builder, Removed]:
    """All the `rows` set the input limits, and `x` is enough for the layers' ranges."""
    model = plan.model
    if rows is not None:
        low, high = input_limits(model, rows)
        model = replace(model, low=low, high=high)
    if plan.ranges:
        return Builder(model, x[sample(len(x), 1, _ROWS_FOR_MEANS)], plan.ranges), Removed()
    if rows is None:
        raise UmlpError(
            "convolutions, pools and sums keep their values in 8 bits, so they need to know how "
            "large those get: give --calibrate DATA with typical samples"
        )
    builder = Builder(model, x, None)
    smaller, removed = pruned(*_as_bytes(model, builder))
    return Builder(smaller, x, None) if removed.channels else builder, removed


def _as_bytes(model: FloatModel, builder: Builder) -> tuple[FloatModel, list[float]]:
    """The model with the limits that its bytes will have, and the steps that they round to."""
    layers, steps = list(model.layers), [0.0] * len(model.layers)
    # The builder may give the outputs other units, and a mean a wider range.
    for index, layer in enumerate(layers[:-1]):
        if isinstance(layer, ByteFloat) and not isinstance(layer, Pool):
            low, step = layer.scale_for(builder.range_of(index))
            ends = np.array([[low], [low + 255 * step]])
            layers[index] = replace(layer, limits=Limits(*layer.saturate(ends)))
            steps[index] = step if low <= 0 <= ends.max() else 0.0
    return replace(model, layers=layers), steps


def _narrowest(builder: Builder, trial: Trial) -> tuple[Model, str]:
    """Dense layers widen, the smallest first, while they add much to the bytes' own error."""
    weighted = [layer for layer in builder.model.layers if isinstance(layer, Weighted)]
    dense = [at for at, layer in enumerate(weighted) if isinstance(layer, Dense)]
    dense.sort(key=lambda at: weighted[at].weights.size)

    @cache
    def widened(count: int) -> Model:
        return builder.build([16 if at in dense[:count] else 8 for at in range(len(weighted))])

    def is_enough(model: Model) -> bool:
        least = trial.compare(widened(len(dense))).deviation
        is_near = trial.compare(model).deviation <= max(least * _MOST_ADDED, _SLIGHT)
        return is_near and not trial.fault(model)

    count = next((n for n in range(len(dense)) if is_enough(widened(n))), len(dense))
    if count:
        return widened(count), "8-bit dense layers would add much to the error"
    return widened(0), "wider dense layers would gain little" if dense else "convolutions have 8"
