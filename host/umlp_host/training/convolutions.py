"""Kernels, strides and pooling for convolutions of which only the channels are given."""

import math
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from ..data import Dataset
from ..data.shaping import Shape, shape_of, shaped
from ..errors import UmlpError
from ..features import Mel, Spectrum
from ..model import graph
from ..ops.convolution import Convolution
from ..ops.pool import Pool
from ..ops.shared.operation import FloatOperation
from ..ops.shared.sliding import Sliding
from .scaling import InputScaling
from .settings import Pooling, Settings

_SQUARE_KERNEL, _LINE_KERNEL = 3, 5
_MOST_VALUES = 16_384  # that a convolution gives; each is a byte of a board's RAM
_SHORTEST_HALVED = 6
# For the first dense layer, whose weights are most of the file.
_MOST_FROM_SQUARES, _MOST_FROM_LINES = 2048, 512
_WORK_A_VALUE = 30  # numpy passes over each many times, in the time of so many multiply-adds


class Canvas(NamedTuple):
    """What the first convolution reads."""

    shape: Shape
    is_2d: bool
    """Otherwise its rows are separate series."""


def with_shape(data: Dataset, settings: Settings) -> Dataset:
    """The data, once it is seen to suit any convolutions that are asked for."""
    if settings.conv and data.description.task == "anomaly":
        raise UmlpError(
            "an anomaly model cannot have convolutions, as dense layers must rebuild its input:"
            " leave out --conv"
        )
    return shaped(data) if settings.conv and not settings.front else data


def canvas(data: Dataset, settings: Settings) -> Canvas:
    front = settings.front
    if not front:
        shape = shape_of(data)
        assert shape is not None
        return Canvas(shape, shape[0] > 1)
    height, width, channels = graph.shapes(front)[-1]
    match front[0]:
        case Mel(frames=frames) if height == width == 1 and channels % frames == 0:
            return Canvas((frames, channels // frames, 1), True)
        case Spectrum(channels=rows) if height == width == 1 and channels % rows == 0:
            return Canvas((rows, channels // rows, 1), False)
    if height == width == 1:
        raise UmlpError("convolutions need an image or a series, and the front gives a plain row")
    return Canvas((height, width, channels), height > 1)


def pooling_of(data: Dataset, settings: Settings) -> Pooling:
    """Unless it is set: a class may show anywhere in a window, and in other data places matter."""
    about = data.description
    is_anywhere = about.window and about.task == "classify" and not settings.front
    return settings.pooling or ("global" if is_anywhere else "local")


def blank_layers(data: Dataset, settings: Settings) -> list[FloatOperation]:
    """The convolutions and their pools, with weights of zero; none if none are asked for.

    A pool halves what the first gives. The others halve by their stride, which takes a quarter of
    the multiply-adds, and they are where most of those lie.
    """
    if not settings.conv:
        return []
    shape, is_2d = canvas(data, settings)
    layers: list[FloatOperation] = []
    for at, filters in enumerate(settings.conv):
        can_halve = max(shape[:2] if is_2d else shape[1:2]) >= _SHORTEST_HALVED
        sliding = _sliding(shape, filters, is_2d, least_stride=2 if at and can_halve else 1)
        weights = np.zeros((filters, *sliding.kernel, shape[2]), np.float32)
        bias = np.zeros(filters, np.float32)
        layers.append(Convolution(weights, bias, sliding=sliding, activation="relu"))
        shape, size = (*sliding.places, filters), 1 if at else 2
        if at < len(settings.conv) - 1:
            pool = _max_pool(shape, size, is_2d)
        elif pooling_of(data, settings) == "global":
            pool = Pool.whole(shape)
        else:
            pool = _last_pool(shape, size, is_2d, settings.pooled)
        if pool.sliding.taps > 1:
            layers.append(pool)
            shape = *pool.sliding.places, filters
    return layers


def work(data: Dataset, settings: Settings) -> int:
    """What it takes to train them on one sample, in multiply-adds of the forward pass."""
    sizes = [layer.sizes for layer in blank_layers(data, settings)]
    return sum(each.multiply_adds + _WORK_A_VALUE * each.outputs for each in sizes)


def initialized(
    layers: list[FloatOperation],
    settings: Settings,
    inputs: InputScaling,
    random: np.random.Generator,
) -> list[FloatOperation]:
    """With random weights, and the first convolution's padding."""

    def drawn(layer: Convolution) -> Convolution:
        # Larger ones, as by He's rule, give the first dense layer so much to sum that Adam's first
        # steps switch its units off for good.
        spread = settings.spread or 1 / math.sqrt(layer.weights[0].size)
        weights = random.uniform(-spread, spread, layer.weights.shape).astype(np.float32)
        if layer is not layers[0] or settings.front:
            return replace(layer, weights=weights)
        # No gradient reaches these, and random weights would act when such a channel first moves.
        weights[..., inputs.constant[: weights.shape[-1]]] = 0
        return replace(layer, weights=weights, fill=inputs.background)

    return [drawn(layer) if isinstance(layer, Convolution) else layer for layer in layers]


def _sliding(shape: Shape, filters: int, is_2d: bool, least_stride: int) -> Sliding:
    """With the shortest stride whose result is small enough, and a kernel that misses nothing."""
    for stride in count(least_stride):
        size = max(_SQUARE_KERNEL, stride + 1) if is_2d else max(_LINE_KERNEL, 2 * stride + 1)
        kernel = min(size if is_2d else 1, shape[0]), min(size, shape[1])
        strides = min(stride, kernel[0]), min(stride, kernel[1])
        sliding = Sliding(shape, kernel, strides).same()
        if math.prod(sliding.places) * filters <= _MOST_VALUES or stride >= max(shape[:2]):
            break
    return sliding


def _max_pool(shape: Shape, size: int, is_2d: bool) -> Pool:
    down, across = (min(size, side) if side >= _SHORTEST_HALVED else 1 for side in shape[:2])
    kernel = down if is_2d else 1, across
    return Pool(Sliding(shape, kernel, kernel).same(), is_max=True)


def _last_pool(shape: Shape, least_size: int, is_2d: bool, most: int | None) -> Pool:
    """The finest that leaves the dense layers few enough values."""
    most = most or (_MOST_FROM_SQUARES if is_2d else _MOST_FROM_LINES)
    for size in range(least_size, max(*shape[:2], 2) + 1):
        pool = _max_pool(shape, size, is_2d)
        if pool.sizes.outputs <= most:
            break
    return pool
