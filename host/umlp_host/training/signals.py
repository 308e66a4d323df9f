"""The features that can be asked for by name, and what training on them involves."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from umlp.ops.frame_sizes import fft_size

from .. import features
from ..data import Dataset
from ..data.shaping import Shape, shape_of, shaped
from ..errors import UmlpError
from ..ops.shared.operation import FloatOperation
from .augmenting import LOOKS_A_SECOND, Augmenter, copies_of
from .front import fixed_part
from .samples import Encoding, Samples
from .settings import FeatureKind, Settings

_DEPTH_DB = 40  # a room's noise fills what lies further below a sound's peak
_LOUDNESS_FRAMES = 25  # a clip is as loud as the loudest of these
_CLIP_HIDDEN = (64, 64)  # the second layer joins what the first finds at each place in time
_CLIP_EPOCHS, _CLIP_DECAY = 40, 0.08
_CALIBRATED_CLIPS, _CALIBRATED_COPIES = 200, 4


def with_features(settings: Settings, kind: FeatureKind, data: Dataset) -> Settings:
    """The features become a front, and augmented clips get the network that suits them."""
    front = settings.front or _front(kind, data, settings)
    if settings.conv and kind == "mel":  # a filter must see the same in every band
        front = [*front[:-1], features.Standardize(front[-1].sizes.outputs, period=1)]
    settings = replace(settings, features="raw", front=front)
    if settings.conv or not is_augmented(data, settings) or data.description.task != "classify":
        return settings
    # No trial chooses these: clean held-out clips cannot show what a stream needs.
    hidden, decay = settings.hidden, settings.weight_decay
    if hidden is None and not (isinstance(settings.bits, tuple) and len(settings.bits) > 1):
        hidden = _CLIP_HIDDEN
    if decay is None and settings.optimizer == "adam":
        decay = _CLIP_DECAY
    epochs = settings.epochs or _CLIP_EPOCHS
    return replace(settings, hidden=hidden, weight_decay=decay, epochs=epochs)


def _front(kind: FeatureKind, data: Dataset, settings: Settings) -> list[FloatOperation]:
    about, inputs = data.description, data.x.shape[1]
    if kind == "raw":
        return []
    if kind == "mel":
        if not about.audio_rate or about.window != inputs:
            raise UmlpError("mel features are for mono audio: use --features spectrum")
        # A word is the same at any level, but a louder machine may be the very fault or figure.
        keeps_level = about.task != "classify" or settings.loudness_gap
        return _mel(inputs, about.audio_rate, None if keeps_level else _DEPTH_DB)
    if not about.window:
        raise UmlpError("a spectrum is made of consecutive readings: give --window")
    return features.spectrum(about.window, inputs // about.window)


def _mel(samples: int, rate: int, depth: float | None) -> list[FloatOperation]:
    """A board looks at a stream after a whole number of hops, so they should divide its step."""
    usual, step = features.usual_hop(samples), rate // LOOKS_A_SECOND
    divisors = [hop for hop in range(usual * 2 // 3, usual * 3 // 2) if step % hop == 0]
    hop = min(divisors, key=lambda hop: max(hop / usual, usual / hop), default=usual)  # the nearest
    frame = min(fft_size(hop * 3 // 2), samples)
    return features.mel(samples, rate, frame=frame, hop=hop, depth=depth)


def is_augmented(data: Dataset, settings: Settings) -> bool:
    is_wanted = settings.augment is not False and data.description.takes_clips
    return is_wanted and bool(fixed_part(settings.front))


def shifted_shape(data: Dataset, settings: Settings) -> Shape | None:
    """Return the shape of the images that training shifts, if it was asked to augment any."""
    if not settings.augment or is_augmented(data, settings):
        return None
    about = data.description
    is_array = bool(about.format.image or about.format.shape or data.sample_shape)
    shape = shape_of(shaped(data)) if is_array else None
    if shape is None or shape[0] == 1 or about.task != "classify" or settings.front:
        raise UmlpError(
            "only images to classify, and audio clips with mel or spectrum features, can be"
            " augmented: leave out --augment"
        )
    return shape


def loudness_gaps(data: Dataset, settings: Settings) -> dict[tuple[int, int], float]:
    """Return the decibels between each quiet class of clips and each that is nearly always louder.

    There are none if it is settled already whether the model heeds loudness.
    """
    about = data.description
    if settings.loudness_gap is not None or not about.takes_clips or about.task != "classify":
        return {}
    frames = np.array_split(data.x, min(_LOUDNESS_FRAMES, about.window), axis=1)
    levels = 20 * np.log10(1 + np.max([frame.std(axis=1) for frame in frames], axis=0))
    spans = {at: np.quantile(levels[data.y == at], [0.2, 0.5, 0.8]) for at in set(np.ravel(data.y))}
    return {
        (quiet, loud): float(spans[loud][1] - spans[quiet][1])
        for quiet, loud in permutations(spans, 2)
        if spans[quiet][2] < spans[loud][0]
    }


def training_samples(training: Dataset, encoding: Encoding, settings: Settings) -> Samples:
    """Copies are made only of what a split leaves to train on, so none is of a held-out clip."""
    if not is_augmented(training, settings):
        return replace(encoding.samples(training), image_shape=shifted_shape(training, settings))
    copies = Augmenter(training, settings).copies(copies_of(len(training)))
    return Samples.joined([encoding.samples(copy) for copy in copies])


def outline(training: Dataset, settings: Settings) -> Dataset:
    """A stand-in with the size of what the weights are trained on: enough to plan the work."""
    if not (fixed := fixed_part(settings.front)):
        return training
    rows = len(training) * (copies_of(len(training)) if is_augmented(training, settings) else 1)
    return replace(training, x=np.broadcast_to(np.float32(0), (rows, fixed[-1].sizes.outputs)))


def calibration(data: Dataset, settings: Settings) -> Dataset:
    """Samples that show the quantizer every level that the network was trained for."""
    if data.y is None or not is_augmented(data, settings):
        return data
    some = data.take(slice(None, None, 1 + len(data) // _CALIBRATED_CLIPS))
    copies = list(Augmenter(some, settings).copies(_CALIBRATED_COPIES))
    x = np.concatenate([copy.x.astype(np.int16) for copy in copies])
    y = np.concatenate([np.asarray(copy.y) for copy in copies])
    return Dataset(x, y, data.description)
