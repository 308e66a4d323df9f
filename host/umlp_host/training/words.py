"""The network that listens for words, and its supply of scenes to learn from.

No trial chooses these settings, since clean held-out clips cannot show what a stream needs.
docs/developers/listening.md has the measurements behind them.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from umlp.ops.frame_sizes import fft_size
from umlp.spotter_rules import BACKGROUND

from .. import features
from ..data import Dataset
from ..data.dataset import Array
from ..data.holdout import Split, has_named_groups
from ..data.shapes import Shape
from ..model import graph
from ..ops.convolution import Convolution
from ..ops.pool import Pool
from ..ops.shared.operation import FloatOperation
from ..ops.shared.sliding import Sliding
from .augment import ClipAugmenter
from .preprocess import Batch, Preprocessor, Samples
from .scenes import Scenes
from .settings import Settings

_BANDS, _DEPTH_DB, _SHORTEST_FRAME = 24, 48, 0.025  # the last in seconds
_HOPS_A_CLIP, _MOST_HOPS_A_SECOND = 60, 100
_LONGEST_WORD = 3  # seconds
_CHANNELS, _STRIDES, _KERNEL, _HIDDEN = (32, 48, 64), (2, 2, 1), 5, (48,)
_BATCH, _EPOCHS, _RATE, _DECAY = 64, 20, 0.01, 0.3
_STEPS_A_CLIP, _FEWEST_STEPS, _MOST_STEPS = 25, 800, 3500
_DRAWN_TOGETHER = 256
_NOISES, _NOISE_LEVEL = 200, 1000
_ENOUGH_WORDS, _MOST_BLOCKS = 100, 5  # to hold out
_MOST_BLOCKS_WITH_NO_BACKGROUND = 2  # more would take time, and still show no false reports
_LEAST_BACKGROUND = 120  # seconds


def may_be_words(data: Dataset) -> bool:
    """Tell whether the samples are short clips to classify, which a board would listen for."""
    about = data.description
    is_short = about.window <= _LONGEST_WORD * about.audio_rate
    return about.task == "classify" and about.takes_clips and is_short


def with_word_network(settings: Settings, data: Dataset) -> Settings:
    """Choose the network for words, unless the settings ask for another or for no augmentation."""
    has_shape = settings.hidden is not None or settings.conv or settings.front
    is_other = has_shape or settings.bits not in (None, 8, (8,)) or settings.loudness_gap
    if is_other or False in (settings.listens, settings.augment) or not may_be_words(data):
        return settings
    is_adam = settings.optimizer == "adam"
    return replace(
        settings,
        listens=True,
        conv=_CHANNELS,
        pooling="global",
        hidden=_HIDDEN,
        batch=settings.batch or _BATCH,
        epochs=settings.epochs or _EPOCHS,
        rate=settings.rate or (_RATE if is_adam else None),
        weight_decay=_DECAY if settings.leaves_decay_open else settings.weight_decay,
    )


def word_hop(samples: int, rate: int) -> int:
    """Return the samples from one frame to the next that the network for words would like."""
    return max(samples // _HOPS_A_CLIP, rate // _MOST_HOPS_A_SECOND, 2)


def word_front(samples: int, rate: int, hop: int) -> list[FloatOperation]:
    frame = min(fft_size(max(hop * 3 // 2, round(_SHORTEST_FRAME * rate))), samples)
    return features.mel(samples, rate, frame=frame, hop=hop, bands=_BANDS, depth=_DEPTH_DB)


def word_convolutions(frames: int) -> list[FloatOperation]:
    """Return convolutions in time, with weights of zero, and each channel's highest value."""
    layers: list[FloatOperation] = []
    shape: Shape = 1, frames, _BANDS
    for filters, stride in zip(_CHANNELS, _STRIDES, strict=True):
        sliding = Sliding(shape, (1, min(_KERNEL, shape[1])), (1, stride))
        weights = np.zeros((filters, *sliding.kernel, shape[2]), np.float32)
        bias = np.zeros(filters, np.float32)
        layers.append(Convolution(weights, bias, sliding=sliding, activation="relu"))
        shape = *sliding.places, filters
    return [*layers, Pool.whole(shape, is_max=True)]


def are_words(clips: Dataset) -> Array:
    """Mark the clips that are not background."""
    return np.asarray(np.array(clips.description.labels)[np.asarray(clips.y, int)] != BACKGROUND)


def lacks_background(data: Dataset) -> bool:
    """Tell whether there is too little background to learn from what is no word."""
    about = data.description
    return bool((~are_words(data)).sum() * about.window < _LEAST_BACKGROUND * about.audio_rate)


def wanted_blocks(data: Dataset, block: Dataset) -> int:
    """Count the held-out blocks like this one that would have enough words to set a threshold."""
    if has_named_groups(data):  # one voice says little about the next
        return _MOST_BLOCKS
    most = _MOST_BLOCKS_WITH_NO_BACKGROUND if lacks_background(data) else _MOST_BLOCKS
    return min(math.ceil(_ENOUGH_WORDS / max(int(are_words(block).sum()), 1)), most)


class ScenePreprocessor(Preprocessor):
    """Its training samples are scenes, which are new in every epoch."""

    def __init__(self, split: Split, whole: Dataset, settings: Settings) -> None:
        super().__init__(split, whole, replace(settings, augment=False))
        mel, *rest = self._front
        assert isinstance(mel, features.Mel)
        noises = ClipAugmenter(self.data, settings).made_up(_NOISES) * _NOISE_LEVEL
        scenes = Scenes(self.data, noises, mel)

        def draw(count: int, random: Generator) -> Samples:
            logs, y = scenes.draw(count, random)
            return self._samples(graph.run(rest, logs).last, y)

        steps = min(max(_STEPS_A_CLIP * len(whole), _FEWEST_STEPS), _MOST_STEPS)
        clips, count = self.training, steps // _EPOCHS * _BATCH
        self.training = _Drawn(**vars(clips), count=count, draw=draw)


@dataclass(kw_only=True)
class _Drawn(Samples):
    count: int
    """The samples of an epoch."""
    draw: Callable[[int, Generator], Samples]

    def __len__(self) -> int:
        return self.count

    def batches(self, order: Array, size: int, random: Generator | None = None) -> Iterator[Batch]:
        """Yield as many new samples as `order` has. Without `random`, they are always the same."""
        random, at_once = random or np.random.default_rng(0), size * -(-_DRAWN_TOGETHER // size)
        for start in range(0, len(order), at_once):
            count = min(at_once, len(order) - start)
            yield from self.draw(count, random).batches(np.arange(count), size)
