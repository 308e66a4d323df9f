"""Finds the hidden sizes and widths that do best within a file size."""

import struct
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from umlp.format import OPERATION_SIZE, TENSOR
from umlp.ops.dense import SETTINGS
from umlp.records import padded

from ..data import Dataset
from ..errors import UmlpError
from ..model.class_statistics import stored_size
from ..ops.dense import Shape, layer_size
from ..ops.shared.operation import NARROW, Weighted
from ..quantization import quantize
from ..quantization.widths import checked_bits
from .architecture import WIDEST_AFTER_CONVOLUTIONS, with_features
from .augment import loudness_gaps
from .feature_trial import evident_features, rival_features
from .forecast import forecasts_numbers, layer_sizes
from .outliers import extreme_readings
from .pipeline import checked, chosen_features, fit
from .result import Run, Trial
from .settings import FeatureKind, Settings

Sizes = tuple[int, ...]
Family = Callable[[int], Sizes]
"""Hidden sizes that grow with one number."""
_Fitting = tuple[list[Settings], int]
"""The largest network of each kind that fits, and the bytes of the smallest of all."""

_WIDEST = 128  # more seldom helps, and a board pays for it in time
_POOLED = None, 1024, 512, 256, 128  # the most values that local pooling leaves; first the usual
_ENOUGH_UNITS = 16  # after convolutions; fewer lose more than a coarser pool does
_PROBED_SAMPLES = 256

_RECORDS = OPERATION_SIZE + struct.calcsize(SETTINGS) + struct.calcsize(TENSOR)  # of a layer


def trials(
    data: Dataset, budget: int, settings: Settings, validate: Dataset | None = None
) -> Iterator[Trial]:
    """Train the largest network of each kind whose file takes at most `budget` bytes.

    The settings' `hidden`, `bits`, `conv` and `pooling`, where given, are kept.
    """
    if any(isinstance(layer, Weighted) for layer in settings.front):
        raise UmlpError("a budget cannot size a front that has weights: use train, and set bits")
    data, settings = checked(data, replace(settings, listens=False))  # which has only one size
    if len(extreme_readings(data, settings)) or loudness_gaps(data, settings):
        chosen = fit(data, settings, validate).settings  # one trial of these serves every size
        gap = chosen.loudness_gap or 0
        settings = replace(settings, extremes=chosen.extremes, loudness_gap=gap)
    settings = replace(settings, extremes=settings.extremes or "keep")

    def fitting(kind: FeatureKind) -> _Fitting:
        featured = replace(with_features(settings, kind, data), hidden=settings.hidden)
        return (_fitting_convolved if settings.conv else _fitting)(data, budget, featured)

    kind, reason = chosen_features(data, settings, validate)
    networks, least = fitting(kind)
    if not networks and not evident_features(data, settings):
        reason = f"as no model on {kind} features fits the budget"
        for kind in rival_features(data):
            networks, smallest = fitting(kind)
            least = min(least, smallest)
            if networks:
                break
    if not networks:
        fewer = "fewer channels in --conv" if settings.conv else "fewer features"
        raise UmlpError(
            f"no model for this data fits {budget:,} bytes: the smallest takes {least:,}."
            f" Raise the budget, or use {fewer}"
        )
    for network in networks:
        run = replace(fit(data, network, validate), features=reason and f"{kind}, {reason}")
        trial = Trial.of(run)
        if trial.size <= budget:  # the quantizer may need more maps than it did for the probe
            yield trial


def _fitting_convolved(data: Dataset, budget: int, settings: Settings) -> _Fitting:
    """Find, for each pooling and width, the finest pool that leaves room for enough units."""
    some = data.take(slice(None, None, 1 + len(data) // _PROBED_SAMPLES))
    ways = [replace(settings, pooling="global")]
    for pooled in [settings.pooled] if settings.pooled else _POOLED:
        ways.append(replace(settings, pooling="local", pooled=pooled))
    found = [_fitting(some, budget, w) for w in ways if settings.pooling in (None, w.pooling)]
    chosen: dict[object, Settings] = {}
    for network in (network for networks, _ in found for network in networks):
        finer = chosen.get(kind := (network.pooling, network.bits))
        if finer is None or (settings.hidden is None and sum(finer.hidden or ()) < _ENOUGH_UNITS):
            chosen[kind] = network
    return list(chosen.values()), min(least for _, least in found)


def _fitting(data: Dataset, budget: int, settings: Settings) -> _Fitting:
    untrained = replace(settings, epochs=1, rate=1e-9, weight_decay=0, validation=0)
    probe = fit(data, replace(untrained, bits=None, progress=False, augment=False))
    sizer = _Sizer(probe)
    if not (kinds := list(_kinds(probe, settings))):
        raise UmlpError("bits must be one width, or one for each layer: say which with --hidden")
    sizes = range(1, (WIDEST_AFTER_CONVOLUTIONS if settings.conv else _WIDEST) + 1)
    fitting: dict[Sizes, Sizes] = {}
    for family, bits in kinds:
        if widest := bisect_right(sizes, budget, key=lambda n: sizer(family(n), bits)):
            fitting.setdefault(family(widest), bits)
    networks = [replace(settings, hidden=hidden, bits=bits) for hidden, bits in fitting.items()]
    return networks, min(sizer(family(1), bits) for family, bits in kinds)


def best(tried: Iterable[Trial]) -> Trial:
    """Return the best trial that survived rounding, if any did; the smallest file among equals.

    It is trained again on all rows, unless that makes its file larger or spoils its rounding.
    """

    def rank(trial: Trial) -> tuple[bool, float, int]:
        # No rare class and no output in small units can be neglected to raise these figures.
        figures = trial.figures
        if "median score" in figures:
            merit = -figures["median score"]
        else:
            merit = figures["R2" if "R2" in figures else "balanced accuracy"]
        return not trial.choice.fidelity.harm, merit, -trial.size

    trial = max(tried, key=rank, default=None)
    if trial is None:
        raise UmlpError("every model came out larger than the budget: raise it a little")
    whole = Trial.of(trial.run.on_all_rows())
    if whole.size <= trial.size and not whole.choice.fidelity.harm:
        trial = whole
    return replace(trial, choice=replace(trial.choice, reason="the best within the budget"))


def _kinds(probe: Run, settings: Settings) -> Iterator[tuple[Family, Sizes]]:
    """Yield each family at each choice of widths, the task's usual width first."""
    convolved = (NARROW.bits,) * len(settings.conv or ())
    usual = (16, 8) if probe.network.description.task == "regress" else (8, 16)
    for family in _families(probe, settings):
        depth = len(family(1))
        if forecasts_numbers(probe.data.description):
            yield family, (16,)
            continue
        if settings.bits is not None:
            if np.size(settings.bits) == 1:
                yield family, convolved + checked_bits(settings.bits, depth + 1)
            elif np.size(settings.bits) == len(convolved) + depth + 1:
                yield family, checked_bits(settings.bits, len(convolved) + depth + 1)
            continue
        for bits in usual[:1] if convolved else usual:  # each trial of convolutions is slow
            yield family, convolved + (bits,) * (depth + 1)
        yield family, convolved + (4,) * depth + (8 if depth else 4,)


def _families(probe: Run, settings: Settings) -> list[Family]:
    usual = tuple(layer.sizes.outputs for layer in probe.network.layers[_head(probe) : -1])
    if forecasts_numbers(probe.data.description):  # whose layers hold more than was asked for
        usual = tuple(settings.hidden or ())
    if settings.hidden is not None:
        return [lambda _: usual]
    if probe.network.description.task == "anomaly":
        # A wider code would lower the error on anomalies too, so it is no matter for the search.
        return [lambda n: (n + 1, min(usual[1], n), n + 1)]
    if settings.conv:
        return [lambda n: (n,)]
    return [lambda n: (n,), lambda n: (n, min(n, 32)), lambda _: usual, lambda _: ()]


def _head(probe: Run) -> int:
    """Return the index of the first dense layer."""
    return [layer.kind for layer in probe.network.layers].index("dense")


class _Sizer:
    """Tells the file size of a network like the probe, but for its hidden sizes and widths."""

    def __init__(self, probe: Run) -> None:
        models = [quantize(probe.network, probe.training.x[:256], bits=bits) for bits in (8, 16)]
        head, self._about = _head(probe), probe.data.description
        self._ends = models[0].layers[head].sizes.inputs, models[0].outputs
        self._classes = len(models[0].labels) if models[0].description.task == "classify" else 0
        self._all_else = max(
            len(model.to_bytes())
            - sum(_RECORDS + len(a.pack().weights) for a in model.layers[head:])
            for model in models
        )

    def __call__(self, hidden: Sizes, bits: Sizes) -> int:
        """Return the bytes of the file. `bits` ends with those of the dense layers."""
        if forecasts_numbers(self._about):
            hidden = layer_sizes(hidden, self._ends[0], self._about)
            bits *= len(hidden) + 1
        sizes, dense = pairwise([self._ends[0], *hidden, self._ends[1]]), bits[-1 - len(hidden) :]
        shapes = (Shape(*ends, width, *[0] * 7) for ends, width in zip(sizes, dense, strict=True))
        last_inputs = [self._ends[0], *hidden][-1]
        statistics = padded(stored_size(self._classes, last_inputs)) if self._classes else 0
        return self._all_else + sum(_RECORDS + layer_size(shape) for shape in shapes) + statistics
