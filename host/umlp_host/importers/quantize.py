"""Finds widths and ranges with which the integer model agrees with its source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data import Dataset
from ..errors import UmlpError
from ..model import graph
from ..model.float_model import FloatModel, Limits
from ..model.graph import has_bytes
from ..model.integer_model import Model
from ..ops.pool import Pool
from ..ops.shared.byte_operation import ByteFloat
from ..ops.shared.operation import Weighted
from ..quantization import Choice, choose
from ..quantization.build import Builder
from ..quantization.calibrate import input_limits, rows_to_run, sample
from ..quantization.error import Fidelity
from ..quantization.even import with_even_channels
from ..quantization.widths import anomaly_threshold
from . import probes
from .limits import LimitedModel
from .passes.pruning import Removed, pruned
from .verify import Reference

_MOST_GROWTH = 1.1  # of an 8-bit source's file, on the word of made-up samples
_MOST_ADDED = 1.2  # times the error that a model has with 16-bit dense layers
_SLIGHT = 0.003  # of the output range: less than a step of 8 bits
_HARMLESS = 0.001  # of the output range: so little only tips ties, or adds to a perfect fit
_FULL = 0.9  # of a range
_ROWS_TO_CHOOSE_ON = 200
_ROWS_FOR_MEANS = 32  # with the source's own ranges, rows only show the mean error of rounding
_MOST_REAL_ROWS = 1000  # so that calibration takes every made-up row beside them
_TOO_NARROW = "8 bits would not agree across the input range"

Bits = Sequence[int] | None


@dataclass
class Quantizer:
    """A quantizer makes integer models of `plan`, calibrated on the raw `rows` if there are any."""

    plan: LimitedModel
    rows: NDArray[Any] | None
    references: Sequence[Reference]
    is_range_stated: bool
    removed: Removed = field(default_factory=Removed)
    """These channels proved to be constant only once they were bytes."""

    def choose(self, bits: Bits) -> Choice:
        """Return the cheapest model that agrees, or else one whose `fidelity.fault` says why."""
        attempts, references = self._attempts, self.references
        if has_bytes(self.plan.model.layers):  # with no precision to spare for made-up samples
            attempts, references = self._attempts_with_bytes, references[:1]
        failed: list[Choice] = []
        for choice in attempts(bits):
            fault = choice.fidelity.fault if choice.fidelity.deviation > _HARMLESS else ""
            if fault and not failed:  # the later attempts gain range, and no precision on the data
                return choice
            faults = (reference.fault(choice.model) for reference in references)
            fault = fault or next(filter(None, faults), "")
            choice = replace(choice, fidelity=replace(choice.fidelity, fault=fault))
            if not fault:
                return choice
            failed.append(choice)
        # With given bits the result may yet be used, so it is the one that suits the data best.
        return failed[-1] if bits is None else failed[0]

    def choose_for_8_bit_source(self) -> Choice:
        """Choose with no data. Made-up samples are no reason to grow much, if 8 bits agree."""
        choice = self.choose(None)
        if max(choice.bits, default=8) == 8:
            return choice
        narrow = self.choose(self.plan.widths([8] * len(choice.bits)))
        growth = len(choice.model.to_bytes()) / len(narrow.model.to_bytes())
        if growth <= _MOST_GROWTH or self.references[0].fault(narrow.model):
            return choice
        fidelity = replace(narrow.fidelity, fault="")
        return replace(narrow, reason="as in the source", fidelity=fidelity)

    def _attempts(self, bits: Bits) -> Iterator[Choice]:
        """Yield models with 16-bit values, from the cheapest to the safest."""
        model, ranges = self.plan.model, self.plan.ranges
        if self.rows is None and ranges is None:
            choice = choose(model, probes.across_range(model), bits=bits or 16)
            yield choice if bits else replace(choice, reason="no data shows that 8 bits would do")
            return
        x = rows = probes.scattered(model) if self.rows is None else self.rows
        first = choose(model, x, bits=bits, ranges=ranges)
        if ranges or not self.is_range_stated:
            yield first
        real = Dataset(rows, None, model.description)
        if ranges is None:
            # Inputs within the range drive the layers further than the data did, so make room.
            model = with_input_limits(model, rows)
            made_up = probes.across_range(model).clip(*first.model.input_range)
            x = np.concatenate([rows[rows_to_run(model, len(rows), _MOST_REAL_ROWS)], made_up])
            roomy = choose(model, x, bits=bits, held_out=real)
            yield replace(roomy, reason=f"{roomy.reason}, with room for the whole input range")
        if bits is None:
            widest = choose(model, x, bits=16, held_out=real, ranges=ranges)
            yield replace(widest, reason=_TOO_NARROW)

    def _attempts_with_bytes(self, bits: Bits) -> Iterator[Choice]:
        """Yield models with convolutions or the like, from the quickest to the most exact."""
        reference = self.references[0]
        for builder in self._builders():
            if bits is None:
                model, reason = _narrowest(builder, reference.part(_ROWS_TO_CHOOSE_ON))
            else:
                model, reason = builder.build(bits), "as asked"
            if model.description.task == "anomaly" and self.rows is not None:
                model.threshold = anomaly_threshold(model.score(self.rows))
            found = reference.compare(model)
            fidelity = Fidelity(found.rows, found.deviation, found.agreement, "")
            yield Choice(model, model.bits, reason, fidelity)

    def _builders(self) -> Iterator[Builder]:
        """All the rows set the input limits, and those compared on give the layers' ranges."""
        model, x = with_input_limits(self.plan.model, self.rows), self.references[0].x
        if self.plan.ranges:
            yield Builder(model, x[sample(len(x), 1, _ROWS_FOR_MEANS)], self.plan.ranges)
            return
        if self.rows is None:
            raise UmlpError(
                "convolutions, pools and sums keep their values in 8 bits, so they need to know "
                "how large those get: give --calibrate DATA with typical samples"
            )
        if self.is_range_stated and not _spans(self.rows, self.plan.model):
            made_up = probes.across_range(self.plan.model)
            x = np.concatenate([x[sample(len(x), 1, _MOST_REAL_ROWS)], made_up])
        builder = Builder(model, x, None)
        smaller, self.removed = pruned(*_as_bytes(model, builder))
        yield Builder(smaller, x, None) if self.removed.channels else builder
        # Larger bytes take longer on some CPUs, so this is only for a model that needs it.
        self.removed = Removed()
        yield Builder(with_even_channels(model, builder.x), x, None, keeps_means=True)


def with_input_limits(model: FloatModel, rows: NDArray[Any] | None) -> FloatModel:
    """Return the model with the input limits that calibration on `rows` gives it."""
    if rows is None:
        return model
    low, high = input_limits(model, rows)
    return replace(model, low=low, high=high)


def _spans(rows: NDArray[Any], model: FloatModel) -> bool:
    """Say whether the data fills the model's input range, as photographs fill 0 to 255."""
    channels = graph.shapes(model.layers)[0][-1]
    seen = np.ptp(model.scale([rows.min(axis=0), rows.max(axis=0)]).reshape(-1, channels), axis=0)
    whole = np.ptp(model.scale([model.low, model.high]).reshape(-1, channels), axis=0)
    return bool((seen >= _FULL * whole).all())


def _as_bytes(model: FloatModel, builder: Builder) -> tuple[FloatModel, list[float]]:
    """Return the model with the limits that its bytes will have, and their rounding steps."""
    layers, steps = list(model.layers), [0.0] * len(model.layers)
    # The builder may give the outputs other units, and a mean a wider range.
    for index, layer in enumerate(layers[:-1]):
        is_free = layer.computes_bytes and layer.limited(*Limits()) and not isinstance(layer, Pool)
        if is_free and isinstance(layer, ByteFloat):
            low, step, _ = layer.scale_for(builder.range_of(index))
            ends = np.array([[low], [low + 255 * step]])
            layers[index] = replace(layer, limits=Limits(*layer.saturate(ends)))
            steps[index] = step if low <= 0 <= ends.max() else 0.0
    return replace(model, layers=layers), steps


def _narrowest(builder: Builder, reference: Reference) -> tuple[Model, str]:
    """Dense layers widen, the smallest first, while they add much to the bytes' own error."""
    weighted = [layer for layer in builder.model.layers if isinstance(layer, Weighted)]
    dense = [at for at, layer in enumerate(weighted) if not layer.computes_bytes]
    dense.sort(key=lambda at: weighted[at].weights.size)

    @cache
    def widened(count: int) -> Model:
        return builder.build([16 if at in dense[:count] else 8 for at in range(len(weighted))])

    def is_enough(model: Model) -> bool:
        least = reference.compare(widened(len(dense))).deviation
        is_near = reference.compare(model).deviation <= max(least * _MOST_ADDED, _SLIGHT)
        return is_near and not reference.fault(model)

    count = next((n for n in range(len(dense)) if is_enough(widened(n))), len(dense))
    if count:
        return widened(count), "8-bit dense layers would add much to the error"
    return widened(0), "wider dense layers would gain little" if dense else "convolutions have 8"
