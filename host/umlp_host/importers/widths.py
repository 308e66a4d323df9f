"""Finds widths and ranges with which the integer model agrees with its source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..byte_operation import has_bytes
from ..data import Dataset
from ..errors import UmlpError
from ..model import Model
from ..network import Dense
from ..operation import Weighted
from ..quantization import Choice, choose
from ..quantization.builder import Builder
from ..quantization.calibration import calibration_rows, input_limits, sample
from ..quantization.fidelity import Fidelity
from ..quantization.precision import anomaly_threshold
from . import probes
from .comparing import Trial
from .limits import Plan

_HARMLESS = 0.001  # of the output range: so little only tips ties, or adds to a perfect fit
_MOST_REAL_ROWS = 3000  # so that calibration takes every made-up row beside them
_MOST_ADDED = 1.2  # times the error that a model of bytes has with 16-bit dense layers
_SLIGHT = 0.003  # of the output range: less than a step of 8 bits
_FEW_ROWS, _ROWS_TO_CHOOSE_ON = 32, 200
_TOO_NARROW = "8 bits would not agree across the input range"


def choose_agreeing(
    plan: Plan, rows: NDArray[Any] | None, bits: Sequence[int] | None, trials: Sequence[Trial]
) -> Choice:
    """The cheapest model that passes every trial, or else one whose `fidelity.fault` says why."""
    if has_bytes(plan.model.layers):
        return _for_bytes(plan, rows, bits, trials[0])
    failed: list[Choice] = []
    for choice in _attempts(plan, rows, bits):
        fault = choice.fidelity.fault if choice.fidelity.deviation > _HARMLESS else ""
        if fault and not failed:  # the later attempts gain range, and no precision on the data
            return choice
        fault = fault or next(filter(None, (trial.fault(choice.model) for trial in trials)), "")
        choice = replace(choice, fidelity=replace(choice.fidelity, fault=fault))
        if not fault:
            return choice
        failed.append(choice)
    # With given bits the result may yet be used, so it is the one that suits the data best.
    return failed[-1] if bits is None else failed[0]


def _for_bytes(
    plan: Plan, rows: NDArray[Any] | None, bits: Sequence[int] | None, trial: Trial
) -> Choice:
    """Bytes have no room to spare for made-up samples, so only the first trial counts.

    Their rounding is there at any width, so dense layers widen only while they add much to it.
    """
    if rows is None and plan.ranges is None:
        raise UmlpError(
            "convolutions, pools and sums keep their values in 8 bits, so they need to know how "
            "large those get: give --calibrate DATA with typical samples"
        )
    x, source = trial.x, plan.model
    if (
        rows is not None
    ):  # all of them set the input limits, and the trial's are enough for the rest
        low, high = input_limits(source, rows)
        source = replace(source, low=low, high=high)
    # With the source's own ranges, rows only show the mean error of rounding.
    builder = Builder(source, x[sample(len(x), 1, _FEW_ROWS)] if plan.ranges else x, plan.ranges)
    weighted = [layer for layer in plan.model.layers if isinstance(layer, Weighted)]
    dense = [at for at, layer in enumerate(weighted) if isinstance(layer, Dense)]
    dense.sort(key=lambda at: weighted[at].weights.size)

    @cache
    def widened(count: int) -> Model:
        return builder.build([16 if at in dense[:count] else 8 for at in range(len(weighted))])

    if bits is None:
        brief = trial.part(_ROWS_TO_CHOOSE_ON)
        enough = max(brief.compare(widened(len(dense))).deviation * _MOST_ADDED, _SLIGHT)
        counts = range(len(dense) + 1)
        count = next(n for n in counts if brief.compare(widened(n)).deviation <= enough)
        model = widened(count)
        reason = "8-bit dense layers would add much to the error" if count else "8 bits lose little"
    else:
        model, reason = builder.build(bits), "as asked"
    if model.description.task == "anomaly":
        model.threshold = anomaly_threshold(model.score(x if rows is None else rows))
    found = trial.compare(model)
    fidelity = Fidelity(found.rows, found.deviation, found.agreement, trial.fault(model))
    widths = tuple(layer.coding.width.bits for layer in model.layers if layer.coding.width)
    return Choice(model, widths, reason, fidelity)


def _attempts(
    plan: Plan, rows: NDArray[Any] | None, bits: Sequence[int] | None
) -> Iterator[Choice]:
    model, ranges = plan.model, plan.ranges
    if rows is None and ranges is None:
        x = np.concatenate([probes.scattered(model), probes.corners(model)])
        if bits is None:
            yield replace(choose(model, x, bits=16), reason="no data shows that 8 bits would do")
        else:
            yield choose(model, x, bits=bits)
        return
    x = rows = probes.scattered(model) if rows is None else rows
    first = choose(model, x, bits=bits, ranges=ranges)
    yield first
    real = Dataset(rows, None, model.description)
    if ranges is None:
        # Inputs within the range drive the layers further than the data did, so make room.
        low, high = input_limits(model, rows)
        model = replace(model, low=low, high=high)
        # Another seed than that of the rows on which the result is checked.
        made_up = probes.scattered(model, seed=1).clip(*first.model.input_range)
        x = np.concatenate([rows[calibration_rows(model, rows, _MOST_REAL_ROWS)], made_up])
        roomy = choose(model, x, bits=bits, held_out=real)
        yield replace(roomy, reason=f"{roomy.reason}, with room for the whole input range")
    if bits is None:
        yield replace(choose(model, x, bits=16, held_out=real, ranges=ranges), reason=_TOO_NARROW)
