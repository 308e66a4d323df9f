"""Fixed random convolutions of a window, each reduced to its share of results above thresholds.

It follows ROCKET (Dempster, Petitjean and Webb, 2020), with filters that cost a board four loads.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from umlp.format import MAX_SIDE
from umlp.kernels.layouts import FILTER_FORMAT
from umlp.kernels.source.rocket import ROCKET_FRACTION, THRESHOLDS

from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers

FEWEST_ROWS = 4
_LEVELS = 1 / 8  # of the filters add their taps, since differences miss how a sensor is tilted
_PARTIAL = 1 / 2  # of the filters see only a stretch of the window, which tells when things happen
_SHORTEST_STRETCH = 0.15
_FITTED_WINDOWS = 64
_GOLDEN = 0.618034  # its multiples spread evenly over 0 to 1, however few they are
_MOST_THRESHOLD = 1 << 18  # no result is as large


class Filter(NamedTuple):
    """It gives x[a] + x[b] + sign * (x[c] + x[d]) of a flat window, at each of its places."""

    a: int
    b: int
    c: int
    d: int
    extent: int
    """How many values it moves over, a reading at a time."""
    sign: int

    def results(self, series: NDArray[Any], channels: int) -> NDArray[Any]:
        """Return a row for each place. `series` has a row for each value, and a column a window."""
        extent = max(min(self.extent, len(series) - max(self[:4])), 0)
        a, b, c, d = (series[tap : tap + extent : channels] for tap in self[:4])
        return np.asarray(a + b + self.sign * (c + d))


def random_filters(
    count: int, rows: int, channels: int, random: np.random.Generator
) -> tuple[Filter, ...]:
    """Draw filters for each channel in turn, with spans from four readings to the whole window."""
    filters = []
    for index, spanned in enumerate(np.geomspace(FEWEST_ROWS, rows, count).round().astype(int)):
        inner = random.choice(np.arange(1, spanned - 1), 2, replace=False)
        taps = random.permutation([0, *inner, spanned - 1])
        places = room = rows - spanned + 1
        if random.random() < _PARTIAL:
            places = max(round(room * random.uniform(_SHORTEST_STRETCH, 1)), 1)
        taps = (taps + random.integers(room - places + 1)) * channels + index % channels
        sign = 1 if random.random() < _LEVELS else -1
        filters.append(Filter(*taps.tolist(), int(places * channels), sign))  # type: ignore[call-arg]
    return tuple(filters)


@dataclass
class Float(FloatOperation):
    """Training fits the `thresholds` if there are none. Otherwise each filter has four."""

    kind = "rocket"

    rows: int
    channels: int
    filters: tuple[Filter, ...]
    thresholds: tuple[tuple[float, ...], ...] = ()

    @property
    def sizes(self) -> Sizes:
        return Sizes(((self.rows, 1, self.channels),), (THRESHOLDS * len(self.filters),))

    def fault(self) -> str:
        if self.rows * self.channels > MAX_SIDE:
            return f"takes windows of up to {MAX_SIDE:,} values"
        is_whole = np.shape(self.thresholds) in ((0,), (len(self.filters), THRESHOLDS))
        return "" if is_whole else f"needs {THRESHOLDS} thresholds for each filter"

    def fitted(self, values: Floats) -> Self:
        """Put a threshold in each quarter of a filter's results."""
        if self.thresholds:
            return self
        series, thresholds = values[:: 1 + len(values) // _FITTED_WINDOWS].T, []
        for index, each in enumerate(self.filters, 1):
            shares = (np.arange(THRESHOLDS) + index * _GOLDEN % 1) / THRESHOLDS
            found = np.quantile(each.results(series, self.channels), shares)
            thresholds.append(tuple(found.tolist()))
        return replace(self, thresholds=tuple(thresholds))

    def forward(self, *sources: Floats) -> Floats:
        windows = sources[0].reshape(-1, self.sizes.inputs)
        counts, places = _counts(windows, self.channels, self.filters, self._thresholds())
        shares: Floats = counts / places
        return shares.reshape(*sources[0].shape[:-1], self.sizes.outputs)

    def quantized(self, request: Request) -> "Integer":
        scaled = np.rint(self._thresholds() * 2.0 ** request.sources[0].fraction)
        thresholds = scaled.clip(-_MOST_THRESHOLD, _MOST_THRESHOLD).astype(np.int32)
        return Integer(self.rows, self.channels, self.filters, thresholds)

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        thresholds = (layer.thresholds + 0.25) * 2.0 ** -fractions[0]  # an equal result stays below
        return cls(
            layer.rows, layer.channels, layer.filters, tuple(map(tuple, thresholds.tolist()))
        )

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        rows, channels, count = random.integers((4, 1, 1), (40, 4, 5)).tolist()
        thresholds = tuple(map(tuple, random.normal(0, 1.5, (count, THRESHOLDS)).tolist()))
        return cls(rows, channels, random_filters(count, rows, channels, random), thresholds)

    def _thresholds(self) -> Floats:
        return np.array(self.thresholds or np.zeros((len(self.filters), THRESHOLDS)))


@dataclass
class Integer(IntegerSignal):
    kind = "rocket"
    floats = Float
    fraction = ROCKET_FRACTION

    rows: int
    channels: int
    filters: tuple[Filter, ...]
    thresholds: NDArray[np.int32]

    def __call__(self, *sources: Integers) -> Integers:
        windows = sources[0].astype(np.int32)
        counts, places = _counts(windows, self.channels, self.filters, self.thresholds)
        shares: Integers = (counts * ((1 << (ROCKET_FRACTION + 15)) // places)) >> 15
        return shares

    def pack(self) -> Packed:
        pairs = zip(self.filters, self.thresholds, strict=True)
        records = (struct.pack(FILTER_FORMAT, *each, *thresholds) for each, thresholds in pairs)
        return Packed(struct.pack("<2H", self.channels, 0), b"".join(records))

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        records = list(struct.iter_unpack(FILTER_FORMAT, weights))
        filters = tuple(Filter(*record[:-THRESHOLDS]) for record in records)
        thresholds = np.array([record[-THRESHOLDS:] for record in records], np.int32)
        return cls(layer.inputs // layer.channels, layer.channels, filters, thresholds)


def _counts(
    windows: NDArray[Any], channels: int, filters: Sequence[Filter], thresholds: NDArray[Any]
) -> tuple[Integers, Integers]:
    """Count each window's results above each threshold, and the places that they come from."""
    series, counts, places = np.ascontiguousarray(windows.T), [], []
    for each, levels in zip(filters, thresholds, strict=True):
        results = each.results(series, channels)
        counts.append((results > levels[:, None, None]).sum(axis=1, dtype=np.uint16))
        places.append(max(len(results), 1))
    return np.concatenate(counts, dtype=np.int64).T, np.repeat(places, THRESHOLDS)
