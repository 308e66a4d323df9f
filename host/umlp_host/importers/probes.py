"""Made-up rows, for checking a model where there is no data."""

from collections.abc import Iterator

import numpy as np

from ..model import graph
from ..model.float_model import FloatModel, Floats

_ROWS = 1000
_FEWEST_PICTURES = 50
_MOST_PRODUCTS = 1 << 29  # for all the pictures together
_CORNERS = 64  # for each layer, each way
_SPREADS = (0.01, 1, 100)
_ROWS_A_SPREAD = 100


def scattered(model: FloatModel, seed: int = 0) -> Floats:
    """Rows at every level of the range, from flat to pure noise."""
    random = np.random.default_rng(seed)
    if graph.is_read_as_bytes(model.layers, 0):
        return _pictures(model, random)
    level, noisiness = random.random((2, _ROWS, 1))
    noise, choice = random.random((2, _ROWS, len(model.low)))
    shares = np.where(choice < 2 * noisiness, noise, level)
    rows: Floats = model.low + shares * (model.high - model.low)
    return rows


def _pictures(model: FloatModel, random: np.random.Generator) -> Floats:
    """Patches of every size and contrast, since pooling makes the same grey of all pure noise."""
    height, width, channels = shape = graph.shapes(model.layers)[0]
    products = sum(layer.sizes.multiply_adds for layer in model.layers)
    count = int(np.clip(_MOST_PRODUCTS // max(products, 1), _FEWEST_PICTURES, _ROWS))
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
    """The rows that drive units furthest, since real data does what noise does not."""
    slopes, rising = None, []
    for layer in model.dense_chain():
        slopes = layer.weights if slopes is None else layer.weights @ slopes
        slopes = slopes / (np.abs(slopes).max() or 1)
        steepest = slopes[np.argsort(-np.abs(slopes).sum(axis=1))[:_CORNERS]]
        rising += [steepest > 0, steepest < 0]
    return np.where(np.concatenate(rising), model.high, model.low)


def around_mean(model: FloatModel) -> Iterator[Floats]:
    """Sets of rows, narrow to wide, for a model whose input range is not known."""
    random = np.random.default_rng(0)
    for spread in _SPREADS:
        noise = random.normal(0, spread, (_ROWS_A_SPREAD, len(model.low)))
        yield model.inputs.mean + noise * model.inputs.std
