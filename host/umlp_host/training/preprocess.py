"""Turns a dataset into scaled batches, and gives the trained network that scaling to keep.

A front's features are computed once. No scaled copy of raw samples is ever held.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from ..batches import batches
from ..data import Dataset, spread
from ..data.audio import FULL_SCALE
from ..data.dataset import Array
from ..data.holdout import Split
from ..data.shapes import are_bytes, are_pixels, readings_in, shape_of
from ..data.windows import overlapped
from ..errors import UmlpError
from ..features import Mel, Relative, Rocket, Spectrum, as_on_board
from ..model import graph
from ..model.description import Description, Task
from ..model.float_model import Dense, FloatModel, Floats, Scaling, checked_tensors
from ..ops.convolution import Convolution
from ..ops.shared.operation import FloatOperation
from ..quantization.calibrate import fraction_for
from .augment import NO_CLASS, ClipAugmenter, copies_of
from .settings import Settings
from .transforms import ImageAugmenter

Batch = tuple[Floats, Floats, Floats]
"""Inputs, targets and sample weights."""

# Room for drift on either side, in training ranges. A classifier's first layer is narrow and
# shares 7 bits over the whole range, and its answer seldom changes far out; the others have 16.
_HEADROOM: dict[Task, float] = {"classify": 0.25, "regress": 2.0, "anomaly": 4.0}
_WIDEST_RANGE = 100  # in scaled units; a network learns badly from larger inputs
# A convolution reads bytes in any task, and all its channels share their 256 steps.
_HEADROOM_IN_BYTES, _WIDEST_IN_BYTES = 0.1, 16
_LARGEST_FLOAT = float(np.finfo(np.float32).max)
_FULL_WEIGHT_WITHIN = 4.0  # scaled units
# Huber's loss has the same gradient for a target beyond this, which would only swamp the sum.
_HUBER_HORIZON = 1000.0
# Down to 50 dB below a sample's peak, floats give a board's bands, and in a third of the time.
_HIDING_DEPTH = math.log(10 ** (50 / 20))
_SCALED_TOGETHER, _ANALYSED_TOGETHER = 1 << 16, 1 << 20  # values


@dataclass
class InputScaling:
    stored: Scaling
    """The scaling that the model carries."""
    centred: Scaling
    """The scaling for training. For pixels, the difference is folded into the first layer."""
    low: Floats
    high: Floats
    constant: Array
    """Whether each input never changed, so that nothing can be learned of it."""
    background: float = 0.0
    """What a convolution pads with, in centred units."""
    step: float = 0.0
    """What a board rounds the inputs to, in centred units, if that is coarse enough to matter."""

    @classmethod
    def uniform(cls, width: int, std: float = 1, limit: float = np.inf) -> "InputScaling":
        """Return a scaling that only divides by `std`, and by default does nothing."""
        ones = np.ones(width)
        scaling = Scaling(0 * ones, std * ones)
        return cls(scaling, scaling, -limit * ones, limit * ones, np.zeros(width, bool))

    def clipped(self, x: Array) -> Floats:
        low, high = self.low.astype(np.float32), self.high.astype(np.float32)
        return np.asarray(x.astype(np.float32, copy=False).clip(low, high))

    def scaled(self, x: Array) -> Floats:
        """Return raw rows as the stored model's first operation sees them."""
        return _scale_in_place(self.clipped(x), self.stored)


@dataclass
class Samples:
    """Rows with their targets and sample weights, which are scaled a batch at a time."""

    x: Array
    targets: Floats | None
    """In scaled units; None when they are the inputs themselves."""
    sample_weights: Floats
    scaling: InputScaling
    tempered: bool
    """Whether far-out samples count less, so that their large gradients cannot drown the rest."""
    augmenter: ImageAugmenter | None = None

    def __len__(self) -> int:
        return len(self.x)

    def some(self, most: int) -> Array:
        """Return the indices of at most that many samples, evenly spread."""
        return np.arange(0, len(self), -(-len(self) // most))

    def batches(self, order: Array, size: int, random: Generator | None = None) -> Iterator[Batch]:
        """Yield the samples of `order`, scaled. With `random`, any images are also augmented."""
        at_once = size * max(1, _SCALED_TOGETHER // (size * self.x.shape[1]))
        for start in range(0, len(order), at_once):
            x, targets, weights = self._scaled(order[start : start + at_once], random)
            for at in range(0, len(x), size):
                yield x[at : at + size], targets[at : at + size], weights[at : at + size]

    @cached_property
    def _saturates(self) -> bool:
        return bool(self.x.min() < self.scaling.low.max() or self.x.max() > self.scaling.high.min())

    def _scaled(self, rows: Array, random: Generator | None) -> Batch:
        x, scaling = self.x[rows], self.scaling
        if random and self.augmenter:
            x = self.augmenter.transformed(x, random)
        x = x.astype(np.float32, copy=False)
        if self._saturates:
            x = scaling.clipped(x)
        if self.targets is None:
            targets = _scale_in_place(x.copy(), scaling.stored)
        else:
            targets = self.targets[rows]
        x, weights = _scale_in_place(x, scaling.centred), self.sample_weights[rows]
        if scaling.step:  # every other sample, so that the network gives the same either way
            x[::2] = np.rint(x[::2] / scaling.step) * scaling.step
        if self.tempered:
            weights /= (np.abs(x).max(axis=1) / _FULL_WEIGHT_WITHIN).clip(1)
        return x, targets, weights


class Preprocessor:
    """Fits the scaling and the features to a split, and holds its two sides as `Samples`."""

    def __init__(self, split: Split, whole: Dataset, settings: Settings) -> None:
        self.split, self._settings = split, settings
        self.data = data = overlapped(split.training) if settings.overlap else split.training
        self._inputs = _input_scaling(data, whole, settings)
        if data.y is not None and settings.standardizes(data.description.task):
            self._outputs = output_scaling(data.y, settings.long_tailed)
        elif data.y is None and not settings.compared("anomaly"):
            self._outputs = self._inputs.stored
        else:
            self._outputs = InputScaling.uniform(settings.output_layer(data)[0]).stored
        self._front, features = fitted_front(settings.fixed_front, data.x, self._inputs)
        y = data.y
        if settings.augments_clips(data):  # after the split, so no copy is of a held-out clip
            copies = ClipAugmenter(data, settings).copies(copies_of(len(data), settings))
            parts = [(_features(self._front, copy.x, self._inputs), copy.y) for copy in copies]
            features = np.concatenate([x for x, _ in parts])
            y = None if y is None else np.concatenate([np.asarray(y) for _, y in parts])
        self.training = self._samples(features, y)
        self.training.augmenter = ImageAugmenter.of(data, settings)
        x, y = split.held_out.x, split.held_out.y
        self.held_out = self._samples(_features(self._front, x, self._inputs), y)

    def model(self, layers: Sequence[FloatOperation]) -> FloatModel:
        """Return the trained layers as a model that takes raw readings."""
        inputs, (first, *rest) = self._inputs, layers
        stored, centred = inputs.stored, inputs.centred
        # A centred value is factor * stored + offset. One factor for all keeps 4-bit weights whole.
        factor = float(stored.std[0] / centred.std[0])
        offsets = (stored.mean - centred.mean) / centred.std
        if isinstance(first, Dense) and not self._front:
            bias = (first.bias + first.weights @ offsets).astype(np.float32)
            scales = None if first.weight_scales is None else first.weight_scales * factor
            first = replace(first, weights=first.weights * factor, bias=bias, weight_scales=scales)
        elif isinstance(first, Convolution) and stored is not centred:
            offset = float(offsets[0])  # which is the same in every place
            bias, fill = first.bias + first.rows.sum(axis=1) * offset, first.fill - offset
            first = replace(first, weights=first.weights * factor, bias=bias, fill=fill / factor)
        scaling = stored, self._outputs, inputs.low, inputs.high
        about = described(self.data.description, self._settings.front)
        compared = self._settings.compared(about.task)
        return FloatModel([*self._front, first, *rest], about, *scaling, compared)

    def _samples(self, x: Array, y: Array | None) -> Samples:
        settings, about = self._settings, self.data.description
        is_standardized = settings.standardizes(about.task)
        targets, weights = None, np.ones(len(x), np.float32)
        if y is not None and about.task == "classify":
            # A lone output stands for the second of two classes.
            classes = np.arange(len(about.labels))[-len(self._outputs.mean) :]
            targets = np.asarray(np.equal.outer(y, classes), np.float32)
            targets[y == NO_CLASS] = 1 / len(about.labels)
            weights = np.where(y == NO_CLASS, weights, self._class_weights()[y])
        elif y is not None:
            with np.errstate(over="ignore"):
                targets = _scale_in_place(y.copy(), self._outputs)
            if is_standardized and settings.loss_for(about.task) == "huber":
                targets = targets.clip(-_HUBER_HORIZON, _HUBER_HORIZON)
        scaling = InputScaling.uniform(x.shape[1]) if self._front else self._inputs
        return Samples(x, targets, weights, scaling, is_standardized)

    def _class_weights(self) -> Floats:
        counts = np.bincount(np.asarray(self.data.y), minlength=len(self.data.description.labels))
        weights = counts.clip(1) ** -float(self._settings.balance)
        return np.asarray(weights * len(self.data) / (weights @ counts), np.float32)


def described(about: Description, front: Sequence[FloatOperation]) -> Description:
    """Describe the inputs as the window or the audio that the front takes, whatever data said."""
    if front and isinstance(front[0], Spectrum | Rocket):
        if about.window not in (0, front[0].rows):
            raise UmlpError(f"the front takes {front[0].rows} readings, not {about.window}")
        return replace(about, window=front[0].rows)
    if front and isinstance(front[0], Mel):
        if about.audio_rate not in (0, front[0].rate):
            raise UmlpError(f"mel takes {front[0].rate} Hz, and the audio has {about.audio_rate}")
        if about.kind != "audio":
            about = about.with_format(sample_rate=front[0].rate, clips=True)
        return replace(about, window=front[0].samples)
    return about


def fitted_front(
    fixed: Sequence[FloatOperation], x: Array, inputs: InputScaling
) -> tuple[list[FloatOperation], Array]:
    """Return the operations as on a board, fitted to the raw rows `x`, and their results."""
    if not fixed:
        return [], x
    limits = inputs.scaled(np.array([inputs.low, inputs.high]))
    values = inputs.scaled(x[:: 1 + x.size // _ANALYSED_TOGETHER])
    hides_rounding = any(isinstance(a, Relative) and a.depth <= _HIDING_DEPTH for a in fixed[1:2])
    layers: list[FloatOperation] = []
    for layer in fixed:
        # The quantizer finds the same fraction from the limits, and a like one from the values.
        has_limits = not layers and np.isfinite(limits).all()
        peak = float(np.abs(limits if has_limits else 2 * values).max())
        layers.append(layer.fitted(values))
        if not hides_rounding:
            layers[-1] = as_on_board(layers[-1], fraction_for(math.nextafter(peak, 0)))
        values = layers[-1](values) if len(layers) > 1 else _features(layers, x, inputs)
    return layers, values.astype(np.float32, copy=False)


def _features(front: Sequence[FloatOperation], x: Array, inputs: InputScaling) -> Array:
    """Return what a fitted front makes of raw rows. With no front, they stay raw."""
    if not front:
        return x
    parts = (inputs.scaled(part) for part in batches(x, values=_ANALYSED_TOGETHER))
    return np.concatenate([graph.run(front, part).last for part in parts], dtype=np.float32)


def sound_scaling(samples: int) -> InputScaling:
    """Return the scaling that keeps every bit of a 16-bit sample, however loud the clips were."""
    return InputScaling.uniform(samples, FULL_SCALE, FULL_SCALE - 1.0)


def output_scaling(y: Floats, long_tailed: Sequence[int] = ()) -> Scaling:
    """Scale each target by its usual values, so that Huber's loss limits the pull of the others."""
    mean, std, _, _ = np.transpose([usual_values(column) for column in y.T])
    for at in long_tailed:
        std[at] = max(std[at], y[:, at].std(dtype=np.float64))
    return Scaling(mean, std)


def _input_scaling(training: Dataset, whole: Dataset, settings: Settings) -> InputScaling:
    front, width = settings.front, training.x.shape[1]
    if front and (taken := checked_tensors(front)[0]) != width:
        raise UmlpError(f"the front takes {taken} inputs, and the data has {width}")
    if not settings.scale:
        return InputScaling.uniform(width)
    if front and isinstance(front[0], Mel):
        if not 1 < (peak := max(-float(whole.x.min()), float(whole.x.max()))) <= FULL_SCALE:
            raise UmlpError(
                f"mel takes 16-bit samples, from -32768 to 32767, and these reach {peak:g}:"
                " scale them"
            )
        return sound_scaling(width)
    # All of a signal's readings share a scaling, or it would bend their spectrum.
    about = described(whole.description, front)
    training, whole = (replace(data, description=about) for data in (training, whole))
    fit_scaling = _pixel_scaling if are_pixels(whole) else _channel_scaling
    inputs = fit_scaling(training, whole, settings)
    if front and isinstance(front[0], Spectrum | Rocket):  # so a board rounds as training does
        std = 2 ** np.log2(inputs.stored.std).round()
        inputs.stored = Scaling((inputs.stored.mean / std).round() * std, std)
    if front:  # which may be unable to absorb the difference afterwards
        inputs.centred = inputs.stored
    return inputs


def _channel_scaling(training: Dataset, whole: Dataset, settings: Settings) -> InputScaling:
    """Scale each column, or each channel of a window or an image, by its usual values.

    The range covers every reading of `whole`, unless far ones are to saturate.
    """
    repeats, readings = readings_in(training.description), readings_of(training)
    is_convolved = settings.conv and not settings.front
    mean, std, low, high = np.transpose([usual_values(channel) for channel in readings.T])
    if settings.extremes != "saturate":
        if training.y is None:  # common far readings, badly rebuilt, would lift the threshold
            are_common = ((readings < low) | (readings > high)).mean(axis=0) > spread.RARE
            std = np.where(are_common, np.maximum(std, readings.std(axis=0, dtype=float)), std)
        low = np.minimum(low, readings_of(whole).min(axis=0))
        high = np.maximum(high, readings_of(whole).max(axis=0))
        std = np.maximum(std, (high - low) / (_WIDEST_IN_BYTES if is_convolved else _WIDEST_RANGE))
    room = _headroom(training, settings) * (high - low)
    scaling = Scaling(np.tile(mean, repeats), np.tile(std, repeats))
    ends = np.tile([low - room, high + room], repeats).clip(-_LARGEST_FLOAT, _LARGEST_FLOAT)
    step = float(np.ptp((ends - scaling.mean) / scaling.std)) / 255 if is_convolved else 0.0
    return InputScaling(scaling, scaling, ends[0], ends[1], _constant_inputs(training), step=step)


def _pixel_scaling(training: Dataset, whole: Dataset, settings: Settings) -> InputScaling:
    """Scale all pixels alike. Zero stays zero, which a board skips, and bytes keep their range."""
    x, peak = training.x, float(whole.x.max()) or 255
    shape = shape_of(training) if settings.conv and not settings.front else None
    is_bytes = (shape and x.dtype == np.uint8) or are_bytes(whole.x)
    full, high = (255, 255) if is_bytes else (peak, peak * (1 + _headroom(training, settings)))
    some, ones = x[:: 1 + x.size // 2**21].astype(np.float32), np.ones(x.shape[1])
    stored, limits = Scaling(0 * ones, full * ones), (0 * ones, high * ones)
    if shape is None:
        constant = _constant_inputs(training)
        means = np.where(constant, x[0], some.mean(axis=0)).astype(np.float64)
        std = float(np.sqrt(some.var(axis=0).mean())) or full
        return InputScaling(stored, Scaling(means, std * ones), *limits, constant)
    # A filter must see the same in every place, so there is one mean for all. Padding continues
    # the usual edge, so that a black background stays zeros.
    mean, std, images = float(some.mean()), float(some.std()) or full, some.reshape(-1, *shape)
    edges = np.concatenate([images[:, [0, -1]], images[:, :, [0, -1]]], axis=None)
    background = (float(np.quantile(edges, 0.5, method="lower")) - mean) / std
    return InputScaling(stored, Scaling(mean * ones, std * ones), *limits, ones == 0, background)


def _headroom(data: Dataset, settings: Settings) -> float:
    is_convolved = settings.conv and not settings.front
    return _HEADROOM_IN_BYTES if is_convolved else _HEADROOM[data.description.task]


def readings_of(data: Dataset) -> Array:
    """Return a row for each sample, or for each of its readings or pixels."""
    return data.x.reshape(len(data) * readings_in(data.description), -1)


def _constant_inputs(data: Dataset) -> Array:
    readings = readings_of(data)
    return np.tile(readings.min(axis=0) == readings.max(axis=0), readings_in(data.description))


def usual_values(column: Array) -> tuple[float, float, float, float]:
    """Return the mean, deviation, lowest and highest of the values that are not far out."""
    values = column.astype(np.float64)
    bottom, top = spread.middle(values)
    if bottom == top:
        std = (abs(top) or 1) / 100  # so that any real change counts as an anomaly
        return top, std, top - 3 * std, top + 3 * std
    low, high = spread.widened((bottom, top), spread.USUAL)
    usual = values[(values >= low) & (values <= high)]
    # Rounded as the samples are, so that a large offset cancels exactly.
    mean = float(np.float32(usual.mean()))
    return mean, max(usual.std(), (top - bottom) / 8), usual.min(), usual.max()


def _scale_in_place(x: Floats, scaling: Scaling) -> Floats:
    x -= scaling.mean.astype(np.float32)
    x /= scaling.std.astype(np.float32)
    return x
