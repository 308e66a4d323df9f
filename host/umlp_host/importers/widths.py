"""Finds widths and ranges with which the integer model agrees with its source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data import Dataset
from ..quantization import Choice, choose
from ..quantization.calibrate import input_limits, rows_to_run
from . import probes
from .comparing import Trial
from .limits import LimitedModel

_HARMLESS = 0.001  # of the output range: so little only tips ties, or adds to a perfect fit
_MOST_REAL_ROWS = 1000  # so that calibration takes every made-up row beside them
_TOO_NARROW = "8 bits would not agree across the input range"


def choose_agreeing(
    plan: LimitedModel,
    rows: NDArray[Any] | None,
    bits: Sequence[int] | None,
    trials: Sequence[Trial],
    is_range_stated: bool,
) -> Choice:
    """The cheapest model that passes every trial, or else one whose `fidelity.fault` says why."""
    failed: list[Choice] = []
    for choice in _attempts(plan, rows, bits, is_range_stated):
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


def _attempts(
    plan: LimitedModel, rows: NDArray[Any] | None, bits: Sequence[int] | None, is_range_stated: bool
) -> Iterator[Choice]:
    model, ranges = plan.model, plan.ranges
    if rows is None and ranges is None:
        x = probes.across_range(model)
        if bits is None:
            yield replace(choose(model, x, bits=16), reason="no data shows that 8 bits would do")
        else:
            yield choose(model, x, bits=bits)
        return
    x = rows = probes.scattered(model) if rows is None else rows
    first = choose(model, x, bits=bits, ranges=ranges)
    if ranges or not is_range_stated:
        yield first
    real = Dataset(rows, None, model.description)
    if ranges is None:
        # Inputs within the range drive the layers further than the data did, so make room.
        low, high = input_limits(model, rows)
        model = replace(model, low=low, high=high)
        made_up = probes.across_range(model).clip(*first.model.input_range)
        x = np.concatenate([rows[rows_to_run(model, len(rows), _MOST_REAL_ROWS)], made_up])
        roomy = choose(model, x, bits=bits, held_out=real)
        yield replace(roomy, reason=f"{roomy.reason}, with room for the whole input range")
    if bits is None:
        yield replace(choose(model, x, bits=16, held_out=real, ranges=ranges), reason=_TOO_NARROW)
