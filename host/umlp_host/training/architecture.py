"""The layers of a new network, from its features through any convolutions to its dense layers."""

import math
from dataclasses import replace
from itertools import count, pairwise

import numpy as np
from numpy.random import Generator

from umlp.ops.frame_sizes import fft_size

from .. import features
from ..data import Dataset
from ..data.shapes import Shape, shape_of, shaped
from ..errors import UmlpError
from ..listening import LOOKS_A_SECOND
from ..model import graph
from ..model.description import Activation
from ..model.float_model import Dense
from ..ops.convolution import Convolution
from ..ops.pool import Pool
from ..ops.shared.operation import FloatOperation
from ..ops.shared.sliding import Sliding
from . import words
from .preprocess import Samples
from .settings import FeatureKind, Pooling, Settings
from .transforms import image_shape

MAX_WEIGHTS = 1 << 24  # more than the flash of a board holds
WIDEST_AFTER_CONVOLUTIONS = 64
_MANY_INPUTS = 64
_WEIGHTS_AFTER_CONVOLUTIONS = 32_768

_DEPTH_DB = 40  # a room's noise fills what lies further below a sound's peak
_CLIP_HIDDEN = (64, 64)  # the second layer joins what the first finds at each place in time
_CLIP_EPOCHS, _CLIP_DECAY = 40, 0.08

_SQUARE_KERNEL, _LINE_KERNEL = 3, 5
_MOST_VALUES = 16_384  # that a convolution gives; each is a byte of a board's RAM
_SHORTEST_HALVED = 6
# For the first dense layer, whose weights are most of the file.
_MOST_FROM_SQUARES, _MOST_FROM_LINES = 2048, 512
_FEW_PHOTOS, _PHOTO_SIDE, _MOST_FROM_FEW_PHOTOS = 2000, 32, 512
_WORK_A_VALUE = 30  # numpy passes over each many times, in the time of so many multiply-adds


def initial_layers(
    data: Dataset, samples: Samples, settings: Settings, random: Generator
) -> list[FloatOperation]:
    """Return the layers to train: any of the front that have weights, and then random new ones."""
    convolved = blank_convolutions(data, settings)
    before = [*settings.front, *convolved]
    inputs = before[-1].sizes.outputs if before else data.x.shape[1]
    width, output = settings.output_layer(data)
    hidden = _hidden_sizes(data, samples, settings, inputs)
    sizes = [inputs, *hidden, width]
    if (weights := sum(a * b for a, b in pairwise(sizes))) > MAX_WEIGHTS:
        raise UmlpError(f"{weights:,} weights will fit no board: choose smaller hidden layers")
    activations = [*_hidden_activations(data, hidden, settings), output]
    dense = []
    for (inputs, outputs), activation in zip(pairwise(sizes), activations, strict=True):
        gain = 4 if activation == "sigmoid" else 1  # which has a quarter of the others' slope
        spread = settings.spread or math.sqrt(6 / (inputs + outputs)) * gain  # Glorot's rule
        values = random.uniform(-spread, spread, (outputs, inputs + 1)).astype(np.float32)
        dense.append(Dense(values[:, :-1], values[:, -1] * settings.bias, activation))
    for layer in convolved:
        if isinstance(layer, Convolution):
            # Larger weights, as by He's rule, give the first dense layer so much to sum that
            # Adam's first steps switch its units off for good.
            spread = settings.spread or 1 / math.sqrt(layer.weights[0].size)
            layer.weights[:] = random.uniform(-spread, spread, layer.weights.shape)
    first = [*before, *dense][0]
    if isinstance(first, Dense | Convolution) and not settings.front:
        # No gradient reaches these, and random weights would act when such an input first moves.
        first.weights[..., samples.scaling.constant[: first.weights.shape[-1]]] = 0
        if isinstance(first, Convolution):
            first.fill = samples.scaling.background
    return [*before[len(settings.fixed_front) :], *dense]


def _hidden_sizes(data: Dataset, samples: Samples, settings: Settings, inputs: int) -> list[int]:
    if settings.hidden is not None:
        return list(settings.hidden)
    if settings.conv:  # a multiple of 16 that keeps the file small, unless the outputs need more
        needed = math.ceil(settings.output_layer(data)[0] / 16)
        sixteens = max(_WEIGHTS_AFTER_CONVOLUTIONS // inputs // 16, needed)
        return [min(16 * sixteens, WIDEST_AFTER_CONVOLUTIONS)]
    if data.description.task == "anomaly":
        side = 64 if inputs >= _MANY_INPUTS else 32
        return [side, _bottleneck_size(samples, settings), side]
    return [64] if inputs >= _MANY_INPUTS else [32, 32]


def _bottleneck_size(samples: Samples, settings: Settings) -> int:
    """Count the directions that hold 90% of the variance of what an autoencoder reproduces."""
    rows = samples.some(512)
    x, _, _ = next(samples.batches(rows, len(rows)))
    rest_of_front = settings.front[len(settings.fixed_front) : settings.compared("anomaly")]
    x = graph.run(rest_of_front, x).last.clip(-4, 4)  # or a glitch would be a direction
    x -= x.mean(axis=0)
    variances = np.linalg.eigvalsh(x @ x.T)[::-1].clip(0).cumsum()
    directions = 1 + int(np.searchsorted(variances, 0.9 * variances[-1]))
    return max(1, min(directions, x.shape[1] // 2, 16))


def _hidden_activations(data: Dataset, hidden: list[int], settings: Settings) -> list[Activation]:
    activations: list[Activation] = [settings.activation or "relu"] * len(hidden)
    if data.description.task == "anomaly":
        inputs, _ = settings.output_layer(data)
        if min(hidden, default=math.inf) >= max(inputs, 2):
            raise UmlpError(
                f"an anomaly model needs a hidden layer narrower than its {inputs} inputs,"
                " or it learns to copy anomalies too"
            )
        # A bounded bottleneck cannot reproduce the usual pattern at ten times the usual size.
        activations[int(np.argmin(hidden))] = settings.activation or "tanh"
    return activations


def with_features(settings: Settings, kind: FeatureKind, data: Dataset) -> Settings:
    """Make a front of the features, and give augmented clips the network that suits them."""
    if kind == "mel":
        settings = words.with_word_network(settings, data)
    front = settings.front or _front(kind, data, settings)
    if settings.conv and kind == "mel":  # a filter must see the same in every band
        front = [*front[:-1], features.Standardize(front[-1].sizes.outputs, period=1)]
    settings = replace(settings, features="raw", front=front)
    if settings.conv or settings.summarizes or data.description.task != "classify":
        return settings
    is_open = settings.hidden is None and settings.activation is None and settings.has_one_width
    if kind == "rocket" and is_open:
        return replace(settings, hidden=())  # so many features leave a hidden layer nothing to add
    if not settings.augments_clips(data):
        return settings
    # No trial chooses these: clean held-out clips cannot show what a stream needs.
    if settings.hidden is None and settings.has_one_width:
        settings = replace(settings, hidden=_CLIP_HIDDEN)
    if settings.leaves_decay_open:
        settings = replace(settings, weight_decay=_CLIP_DECAY)
    return replace(settings, epochs=settings.epochs or _CLIP_EPOCHS)


def _front(kind: FeatureKind, data: Dataset, settings: Settings) -> list[FloatOperation]:
    about, inputs = data.description, data.x.shape[1]
    if kind == "raw":
        return []
    if settings.conv and kind in ("rocket", "summary"):
        raise UmlpError(f"{kind} features leave nothing for filters to slide along: omit --conv")
    if kind in ("spectrum", "rocket"):
        if not about.window:
            raise UmlpError(f"{kind} features are made of consecutive readings: give --window")
        shape = about.window, inputs // about.window
        if kind == "rocket":
            return features.rocket(*shape, seed=settings.seed)
        return features.spectrum(*shape)
    if not about.audio_rate or about.window != inputs:
        raise UmlpError(f"{kind} features are for mono audio: use --features spectrum")
    if kind == "summary":
        return features.summary(inputs, about.audio_rate)
    # A board looks at a stream after a whole number of hops, so they should divide its step.
    usual, step = features.usual_hop(inputs), about.audio_rate // LOOKS_A_SECOND
    usual = words.word_hop(inputs, about.audio_rate) if settings.listens else usual
    divisors = [hop for hop in range(usual * 2 // 3, usual * 3 // 2) if step % hop == 0]
    hop = min(divisors, key=lambda hop: max(hop / usual, usual / hop), default=usual)  # the nearest
    if settings.listens:
        return words.word_front(inputs, about.audio_rate, hop)
    frame = min(fft_size(hop * 3 // 2), inputs)
    # A word is the same at any level, but a louder machine may be the very fault or figure.
    depth = None if about.task != "classify" or settings.loudness_gap else _DEPTH_DB
    return features.mel(inputs, about.audio_rate, frame=frame, hop=hop, depth=depth)


def with_shape(data: Dataset, settings: Settings) -> Dataset:
    """Return the data with the shape that any convolutions need, or refuse it."""
    if settings.conv and data.description.task == "anomaly":
        raise UmlpError(
            "an anomaly model cannot have convolutions, as dense layers must rebuild its input:"
            " leave out --conv"
        )
    return shaped(data) if settings.conv and not settings.front else data


def are_few_photos(data: Dataset, settings: Settings) -> bool:
    """Tell whether there are too few colour pictures, for their size, to learn fine detail from."""
    shape = settings.conv and image_shape(data, settings)
    is_photo = shape and min(shape[:2]) >= _PHOTO_SIDE and shape[2] == 3
    return bool(is_photo) and len(data) <= _FEW_PHOTOS


def convolved_shape(data: Dataset, settings: Settings) -> tuple[Shape, bool]:
    """Return what the first convolution reads, and whether that is 2-D or rows of series."""
    front = settings.front
    if not front:
        shape = shape_of(data)
        assert shape is not None
        return shape, shape[0] > 1
    height, width, channels = graph.shapes(front)[-1]
    if height > 1 or width > 1:
        return (height, width, channels), height > 1
    match front[0]:
        case features.Mel(frames=frames) if channels % frames == 0:
            return (frames, channels // frames, 1), True
        case features.Spectrum(channels=rows) if channels % rows == 0:
            return (rows, channels // rows, 1), False
    raise UmlpError("convolutions need an image or a series, and the front gives a plain row")


def pooling_of(data: Dataset, settings: Settings) -> Pooling:
    """Return the pooling. A class may show anywhere in a window; in other data, places matter."""
    about = data.description
    is_anywhere = about.window and about.task == "classify" and not settings.front
    return settings.pooling or ("global" if is_anywhere else "local")


def blank_convolutions(data: Dataset, settings: Settings) -> list[FloatOperation]:
    """Return any convolutions, with weights of zero, and their pools.

    A pool halves what the first gives. The others halve by their stride, which takes a quarter of
    the multiply-adds, and they are where most of those lie. With few photos, the first does too.
    """
    if not settings.conv:
        return []
    shape, is_2d = convolved_shape(data, settings)
    if settings.listens:
        return words.word_convolutions(frames=shape[0])
    layers: list[FloatOperation] = []
    for at, filters in enumerate(settings.conv):
        can_halve = max(shape[:2] if is_2d else shape[1:2]) >= _SHORTEST_HALVED
        sliding = _sliding(shape, filters, is_2d, least_stride=2 if at and can_halve else 1)
        size = 1 if at else 2  # of the pool
        if settings.few_photos and not at:
            sliding, size = _sliding(shape, filters, is_2d, 2 * max(sliding.stride)), 1
        weights = np.zeros((filters, *sliding.kernel, shape[2]), np.float32)
        bias = np.zeros(filters, np.float32)
        layers.append(Convolution(weights, bias, sliding=sliding, activation="relu"))
        shape = *sliding.places, filters
        if at < len(settings.conv) - 1:
            pool = _max_pool(shape, size, is_2d)
        elif pooling_of(data, settings) == "global":
            pool = Pool.whole(shape)
        else:
            usual = _MOST_FROM_FEW_PHOTOS if settings.few_photos else None
            pool = _last_pool(shape, size, is_2d, settings.pooled or usual)
        if pool.sliding.taps > 1:
            layers.append(pool)
            shape = *pool.sliding.places, filters
    return layers


def convolution_work(data: Dataset, settings: Settings) -> int:
    """Estimate the cost of training the convolutions on one sample, in forward multiply-adds."""
    sizes = [layer.sizes for layer in blank_convolutions(data, settings)]
    return sum(each.multiply_adds + _WORK_A_VALUE * each.outputs for each in sizes)


def _sliding(shape: Shape, filters: int, is_2d: bool, least_stride: int) -> Sliding:
    """Choose the shortest stride whose result is small enough, and a kernel that misses nothing."""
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
    """Return the finest pool that leaves the dense layers few enough values."""
    most = most or (_MOST_FROM_SQUARES if is_2d else _MOST_FROM_LINES)
    for size in range(least_size, max(*shape[:2], 2) + 1):
        pool = _max_pool(shape, size, is_2d)
        if pool.sizes.outputs <= most:
            break
    return pool
