"""Makes up rows, for checking a model where there is no data."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..model import graph
from ..model.float_model import Dense, FloatModel, Floats

_ROWS = 1000
_FEWEST_ROWS = 50
_MOST_READINGS = 30_000  # in all the rows for a recurrent layer
_MOST_PRODUCTS, _MOST_OUTPUTS = 1 << 29, 1 << 22  # for all the pictures together
_CLIMBS, _MOST_CLIMBS, _STEPS = 128, 512, 5  # for each layer
_CORNERS = 24  # that are kept for each layer
_NUDGE = 1e-4
_SPREADS = (0.01, 1, 100)
_ROWS_A_SPREAD = 100


def scattered(model: FloatModel, seed: int = 0) -> Floats:
    """Return rows at every level of the range, from flat to pure noise."""
    random = np.random.default_rng(seed)
    if graph.is_read_as_bytes(model.layers, 0):
        return _pictures(model, random)
    count = int(np.clip(_MOST_READINGS // graph.longest_series(model.layers), _FEWEST_ROWS, _ROWS))
    level, noisiness = random.random((2, count, 1))
    noise, choice = random.random((2, count, len(model.low)))
    shares = np.where(choice < 2 * noisiness, noise, level)
    rows: Floats = model.low + shares * (model.high - model.low)
    return rows


def across_range(model: FloatModel) -> Floats:
    """Return rows on which calibration leaves room for any input within the model's range."""
    rows = scattered(model, seed=1)  # not those on which the result is checked
    if not model.is_dense_chain:
        furthest = np.where(2 * rows[::2] > model.low + model.high, model.high, model.low)
        return np.concatenate([rows[1::2], furthest])
    return np.concatenate([rows[: _ROWS // 2], corners(model)])


def _pictures(model: FloatModel, random: np.random.Generator) -> Floats:
    """Return patches of every size and contrast, since pooling makes all pure noise one grey."""
    height, width, channels = shape = graph.shapes(model.layers)[0]
    products = sum(layer.sizes.multiply_adds for layer in model.layers)
    most = min(_MOST_PRODUCTS // max(products, 1), _MOST_OUTPUTS // model.layers[-1].sizes.outputs)
    count = int(np.clip(most, _FEWEST_ROWS, _ROWS))
    shares = np.empty((count, *shape))
    for picture in shares:
        side = round(max(height, width) ** random.random())
        patches = random.random((height // side + 1, width // side + 1, channels))
        pattern = patches[np.arange(height) // side][:, np.arange(width) // side]
        level, contrast = random.random(2)
        picture[:] = level + (pattern - level) * np.sqrt(contrast)
    rows: Floats = model.low + shares.reshape(count, -1) * (model.high - model.low)
    return rows


def corners(model: FloatModel) -> Floats:
    """Return the rows that drive a dense model's units furthest, which noise does not find.

    From each starting row, one unit's slope is followed from corner to corner of the input range.
    """
    layers, found = model.dense_chain(), []
    starts = model.scale(scattered(model, seed=2))
    low, high = model.scale([model.low, model.high])
    for depth, last in enumerate(layers):
        before = layers[:depth]
        sums = last.forward(_with_slopes(before, starts)[0])
        sums = np.hstack([sums, -sums])  # each unit is driven up, and down
        aims = np.resize(np.argsort(-sums.max(axis=0)), max(sums.shape[1], _CLIMBS))[:_MOST_CLIMBS]
        # A unit that has several climbs begins each at another of its best rows.
        x = starts[np.argsort(-sums, axis=0)[np.arange(len(aims)) // sums.shape[1], aims]]
        weights = np.vstack([last.weights, -last.weights])[aims]
        for _ in range(_STEPS if before else 1):
            slopes = weights
            for layer, gains in zip(before[::-1], _with_slopes(before, x)[1][::-1], strict=True):
                slopes = (slopes * gains) @ layer.weights
            x = np.where(slopes > 0, high, low)
        sums = last.forward(_with_slopes(before, x)[0])
        ends = np.concatenate([sums.argmax(axis=0), sums.argmin(axis=0)])
        furthest = np.argsort(-np.concatenate([sums.max(axis=0), -sums.min(axis=0)]))
        kept = [*ends[furthest[:_CORNERS]], sums.max(axis=1).argmax(), sums.min(axis=1).argmin()]
        found.append(x[np.unique(kept)])
    rows: Floats = np.concatenate(found) * model.inputs.std + model.inputs.mean
    return rows


def _with_slopes(layers: Sequence[Dense], values: Floats) -> tuple[Floats, list[Floats]]:
    """Run the layers, and also give the slope of each one's activation at its sums."""
    slopes: list[Floats] = []
    for layer in layers:
        sums = layer.forward(values)
        values = layer.activate(sums)
        slopes.append((layer.activate(sums + _NUDGE) - values) / _NUDGE)
    return values, slopes


def around_mean(model: FloatModel) -> Iterator[Floats]:
    """Yield sets of rows, narrow to wide, for a model whose input range is not known."""
    random = np.random.default_rng(0)
    for spread in _SPREADS:
        noise = random.normal(0, spread, (_ROWS_A_SPREAD, len(model.low)))
        yield model.inputs.mean + noise * model.inputs.std
