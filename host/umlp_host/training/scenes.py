"""Makes what a listening board hears: words in other voices and rooms, and much that is no word.

A *scene* is one such sample. It is cut from the frames of spectrograms, which is so much quicker
than changing the sound itself that every step of training gets new ones.
"""

import math

import numpy as np
from numpy.random import Generator

from umlp.spotter_rules import BACKGROUND

from ..batches import batches
from ..data import Dataset
from ..data.audio import FULL_SCALE
from ..data.dataset import Array
from ..features import Mel
from ..listening import LOOKS_A_SECOND
from ..ops.shared.operation import Floats
from .augment import NO_CLASS

_SILENCE = -1  # in place of a frame's index
_QUIET_DB = -30  # against a word's loudest frame; what is quieter does not count to its length
_ENDS = 0.02, 0.98  # shares of the rest, which mark where a word starts and ends

# These are natural logarithms of factors, in either direction.
_MOST_STRETCH = 0.28  # of time
_MOST_WARP_OF_WORDS, _MOST_WARP = 0.21, 0.29  # of frequency, as by a larger or smaller speaker
_MOST_CONTRAST = 0.2  # of decibels

_WARPS = np.linspace(-_MOST_WARP, _MOST_WARP, 59)
_ECHO_SECONDS, _ECHO_GAINS, _ECHOING_SHARE = (0.02, 0.04, 0.07), (0.1, 0.3, 1), 0.4
_WIDEST_NOTCH, _NOTCH_DB = 4, -20  # bands
_VOICES_DB, _VOICES_SHARE = (-35, -5), 0.5  # of the background behind a scene
_NOISE_DB, _NOISE_SHARE = (-55, -10), 0.7
_GAIN_DB = (-40, 30)


class Scenes:
    """Draws scenes from training clips, and from `noises`, which are clips of made-up sounds."""

    def __init__(self, clips: Dataset, noises: Array, mel: Mel) -> None:
        labels, y = clips.description.labels, np.asarray(clips.y)
        self._no_word = labels.index(BACKGROUND) if BACKGROUND in labels else NO_CLASS
        is_word = y != self._no_word
        self._classes, self._time = y[is_word], np.arange(mel.frames) - (mel.frames - 1) / 2
        self._look = mel.rate / LOOKS_A_SECOND / mel.hop  # in frames
        self._room = _Room(mel)

        # Every frame: those of the words, the background and the noises, and then a silent one.
        parts = [_powers(x, mel) for x in (clips.x[is_word], clips.x[~is_word], noises)]
        self._frames = np.concatenate([*parts, np.zeros((1, mel.bands), np.float32)])
        words_end, background_end, end = np.cumsum([*map(len, parts)])
        self._noises = range(background_end, end)
        self._background = range(words_end, background_end) or self._noises
        self._starts, self._ends = _extents(parts[0].reshape(-1, mel.frames, mel.bands))

    def draw(self, count: int, random: Generator) -> tuple[Floats, Array]:
        """Return new scenes, as `mel` would give them, and their classes."""
        shares = {
            self._backgrounds: 0.05 if self._background == self._noises else 0.39,
            self._splices: 0.12,
            self._reversals: 0.07,
            self._passing_words: 0.05,
            self._noises_alone: 0.05,
        }
        *counts, words = random.multinomial(count, [*shares.values(), 1 - sum(shares.values())])
        said = self._any_words(words, random)
        others = [make(each, random) for make, each in zip(shares, counts, strict=True)]
        frames = self._frames[np.concatenate([self._spoken(said, random)[0], *others])]
        y = np.append(self._classes[said], np.full(count - words, self._no_word))
        # No word is warped as far as the rest, so that an odd voice alone is no sign of one.
        warps = np.where(np.arange(count) < words, _MOST_WARP_OF_WORDS, _MOST_WARP)
        behind = self._frames[self._stretches(self._background, count, random)]
        order = random.permutation(count)
        return self._room.heard(frames, behind, warps, random)[order], y[order]

    # Each of these gives the indexes of frames, with a row for each scene.

    def _spoken(
        self, words: Array, random: Generator, shifts: Array | None = None, direction: int = 1
    ) -> tuple[Array, Array]:
        """Say words at an uneven pace. Also give each frame's progress through its word, 0 to 1.

        Without `shifts` a word lies anywhere that it fits, and at least a look to either side.
        """
        time, count, length = self._time, len(words), len(self._time)
        start, end = self._starts[words, None], self._ends[words, None]
        pace = np.exp(_either_way(_MOST_STRETCH, count, random))
        if shifts is None:
            room = np.maximum((length - (end - start) / pace) / 2, self._look)
            shifts = _either_way(room, count, random)
        wobble = np.sin(12 * time / length + _either_way(np.pi, count, random))
        wobble *= _either_way(length / 80, count, random)
        at = np.rint((start + end) / 2 + direction * (time - shifts) * pace + wobble).astype(int)
        frames = np.where((at >= 0) & (at < length), words[:, None] * length + at, _SILENCE)
        return frames, (at - start) / (end - start + 1)

    def _backgrounds(self, count: int, random: Generator) -> Array:
        """Cut out background. Half of it is as short as a word, and a quarter runs backwards."""
        frames, length = self._stretches(self._background, count, random), len(self._time)
        distances = np.abs(self._time - _either_way(length / 4, count, random))
        is_beyond = distances > length * random.uniform(0.1, 0.4, (count, 1))
        frames[is_beyond & _some(0.5, count, random)] = _SILENCE
        return np.where(_some(0.25, count, random), frames[:, ::-1], frames)

    def _splices(self, count: int, random: Generator) -> Array:
        """Keep half of a word. The rest is another word, a reversal, background or silence."""
        shifts = _either_way(self._look, count, random)
        first, second = self._any_words(count, random), self._any_words(count, random)
        frames, progress = self._spoken(first, random, shifts)
        forwards, backwards = (self._spoken(second, random, shifts, way)[0] for way in (1, -1))
        differ = self._classes[first, None] != self._classes[second, None]
        background = self._stretches(self._background, count, random)
        background[np.abs(progress - 0.5) > 0.6] = _SILENCE
        silence = np.full_like(frames, _SILENCE)
        rests = np.stack([np.where(differ, forwards, backwards), backwards, background, silence])
        rest: Array = np.choose(random.choice(4, (count, 1), p=(0.35, 0.25, 0.28, 0.12)), rests)
        progress = np.where(_some(0.5, count, random), progress, 1 - progress)
        return np.where(progress < random.uniform(0.3, 0.55, (count, 1)), frames, rest)

    def _reversals(self, count: int, random: Generator) -> Array:
        return self._spoken(self._any_words(count, random), random, direction=-1)[0]

    def _passing_words(self, count: int, random: Generator) -> Array:
        """Say words that have half left the window, or have yet to be half in it."""
        shifts = random.choice((-1, 1), (count, 1)) * random.uniform(0.5, 0.8, (count, 1))
        return self._spoken(self._any_words(count, random), random, shifts * len(self._time))[0]

    def _noises_alone(self, count: int, random: Generator) -> Array:
        frames = self._stretches(self._noises, count, random)
        return np.where(_some(1 / 3, count, random), _SILENCE, frames)

    def _stretches(self, source: range, count: int, random: Generator) -> Array:
        pace = np.exp(_either_way(_MOST_STRETCH, count, random))
        at = np.rint(random.uniform(0, len(source), (count, 1)) + self._time * pace).astype(int)
        return np.asarray(source.start + at % len(source))

    def _any_words(self, count: int, random: Generator) -> Array:
        return random.integers(len(self._classes), size=count)


class _Room:
    """Changes the power in each band of each frame, as another voice, room and microphone would."""

    def __init__(self, mel: Mel) -> None:
        self._floor, self._bands = math.log(mel.floor), np.arange(mel.bands)
        hertz, alone = mel.edges[1:-1], np.eye(mel.bands)
        warps = [[np.interp(hertz * np.exp(by), hertz, band) for band in alone] for by in _WARPS]
        self._warps = np.array(warps, np.float32)
        self._colours = _waves(4, mel.bands) / np.arange(1, 5, dtype=np.float32)[:, None]
        self._stresses = _waves(6, mel.frames)
        lags, step = np.subtract.outer(*[np.arange(mel.frames)] * 2), mel.hop / mel.rate
        echoes = [
            (lags == 0) + (lags > 0) * gain * step / seconds * np.exp(-abs(lags) * step / seconds)
            for seconds in _ECHO_SECONDS
            for gain in _ECHO_GAINS
        ]
        self._echoes = np.array(echoes, np.float32)

    def heard(self, x: Floats, behind: Floats, warps: Array, random: Generator) -> Floats:
        """Return rows of log bands for the scenes `x`, each with some of the scene `behind` it."""
        count = len(x)

        def gains(decibels: tuple[float, float], share: float = 1) -> Floats:
            powers = 10 ** (random.uniform(*decibels, (count, 1)) / 10)
            powers *= _some(share, count, random)
            return np.asarray(powers[..., None], np.float32)

        def curves(waves: Floats, spread: float) -> Floats:
            amounts = spread * random.standard_normal((count, len(waves)), np.float32)
            return np.asarray(np.exp(amounts @ waves))

        x = x @ self._warps[_WARPS.searchsorted(random.uniform(-warps, warps))]
        x *= curves(self._stresses, 0.4)[..., None]
        distances = np.abs(self._bands - random.uniform(0, len(self._bands), (count, 1)))
        is_notched = distances < random.uniform(0, _WIDEST_NOTCH / 2, (count, 1))
        x *= np.where(is_notched, 10 ** (_NOTCH_DB / 10), 1).astype(np.float32)[:, None]
        echoing = np.flatnonzero(_some(_ECHOING_SHARE, count, random))
        x[echoing] = random.choice(self._echoes, len(echoing)) @ x[echoing]

        x += behind * gains(_VOICES_DB, _VOICES_SHARE)
        colours = curves(self._colours, 2)[:, None]
        colours *= gains(_NOISE_DB, _NOISE_SHARE) / colours.sum(axis=2, keepdims=True)
        x += (random.random(x.shape, np.float32) + 0.3) * colours
        x *= curves(self._colours, 1.5)[:, None] * gains(_GAIN_DB)

        with np.errstate(divide="ignore"):
            logs = np.log(x.reshape(count, -1))
        logs *= np.exp(_either_way(_MOST_CONTRAST, count, random)).astype(np.float32) / 2
        return np.asarray(logs.clip(self._floor))


def _powers(clips: Array, mel: Mel) -> Floats:
    """Return the power in each band of each frame, where a clip's loudest frame has 1 in all."""
    if not len(clips):
        return np.empty((0, mel.bands), np.float32)
    logs = np.concatenate([mel(part.astype(np.float32) / FULL_SCALE) for part in batches(clips)])
    powers = np.exp(2 * logs, dtype=np.float32).reshape(len(clips), -1, mel.bands)
    powers /= powers.sum(axis=2).max(axis=1)[:, None, None]
    return np.asarray(powers.reshape(-1, mel.bands))


def _extents(words: Floats) -> list[Array]:
    """Return the first and the last frame of each word. A root of the power counts soft sounds."""
    loudness = (words.sum(axis=2) ** 0.25 - 10 ** (_QUIET_DB / 40)).clip(0).cumsum(axis=1)
    return [(loudness < share * loudness[:, -1:]).sum(axis=1) for share in _ENDS]


def _waves(count: int, length: int) -> Floats:
    """Return the slowest cosines along that length, from which to make smooth random curves."""
    angles = np.pi * np.outer(np.arange(1, count + 1), (np.arange(length) + 0.5) / length)
    return np.asarray(np.cos(angles, dtype=np.float32))


def _either_way(most: float | Array, count: int, random: Generator) -> Array:
    return most * random.uniform(-1, 1, (count, 1))


def _some(share: float, count: int, random: Generator) -> Array:
    return random.random((count, 1)) < share
