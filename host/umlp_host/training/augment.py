"""Data augmentation: audio clips as a live microphone would hear them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import permutations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..data import Dataset
from ..data.audio import FULL_SCALE
from ..data.dataset import Array
from ..listening import LOOKS_A_SECOND
from .settings import Settings

NO_CLASS = -1
"""In place of a class, for a sound of which the network should be unsure."""

_ENOUGH_ROWS, _MOST_COPIES = 36_000, 250
_SUMMARIZED_COPIES = 5  # which need no shifts
_STRAYS_EVERY = 4  # copies: so many show the clips, and then one shows what is no class
_COPIED_TOGETHER = 1 << 20  # values
_CALIBRATED_CLIPS, _CALIBRATED_COPIES = 200, 4
_LEAST_GAP_DB = 1  # between classes; a small move of the microphone would undo less
_LOUDNESS_FRAMES = 25  # a clip is as loud as the loudest of these

_CORE = (0.05, 0.5, 0.95)  # shares of a clip's energy, which mark its start, middle and end
_GAIN_DB = (-18.0, 12.0)
_NOISE_DB = (-40.0, -3.0)  # against the clip
_FAINT_NOISE_DB = (-60.0, -20.0)  # for a summary: louder noise would pass for rain or a fan
_NOISY_SHARE = 0.75
_BACKGROUND_DB = (-120.0, -15.0)  # against full scale; the quietest round to zeros
_NOISE_SLOPES = (-1.0, -0.5, -0.25, 0.0, 0.25)  # powers of frequency: brown, pink, white and so on
_NOISE_LENGTH = 1 << 17
_RUMBLE_HZ = 50  # below this, noise grows no stronger


def copies_of(clips: int, settings: Settings) -> int:
    """Count the copies of each clip: fewer of many clips, which vary enough by themselves."""
    if settings.summarizes:
        return _SUMMARIZED_COPIES
    return min(max(_ENOUGH_ROWS // clips, _STRAYS_EVERY + 1), _MOST_COPIES)


def loudness_gaps(data: Dataset, settings: Settings) -> dict[tuple[int, int], float]:
    """Return the decibels between each quiet class of clips and each that is nearly always louder.

    There are none if it is settled already whether the model heeds loudness.
    """
    about = data.description
    if settings.loudness_gap is not None or not about.takes_clips or about.task != "classify":
        return {}
    frames = np.array_split(data.x, min(_LOUDNESS_FRAMES, about.window), axis=1)
    levels = 20 * np.log10(1 + np.max([frame.std(axis=1) for frame in frames], axis=0))
    y = np.asarray(data.y)
    spans = {at: np.quantile(levels[y == at], [0.2, 0.5, 0.8]) for at in np.unique(y)}
    return {
        (quiet, loud): float(spans[loud][1] - spans[quiet][1])
        for quiet, loud in permutations(spans, 2)
        if spans[quiet][2] < spans[loud][0] and spans[loud][1] - spans[quiet][1] >= _LEAST_GAP_DB
    }


def calibration_samples(data: Dataset, settings: Settings) -> Dataset:
    """Return samples that show the quantizer every level that the network was trained for."""
    if data.y is None or not settings.augments_clips(data):
        return data
    some = data.take(slice(None, None, 1 + len(data) // _CALIBRATED_CLIPS))
    copies = list(ClipAugmenter(some, settings).copies(_CALIBRATED_COPIES))
    x = np.concatenate([copy.x.astype(np.int16) for copy in copies])
    y = np.concatenate([np.asarray(copy.y) for copy in copies])
    return Dataset(x, y, data.description)


class ClipAugmenter:
    """Makes shifted, louder, quieter and noisy copies of clips, and sounds of no class."""

    def __init__(self, clips: Dataset, settings: Settings) -> None:
        self._clips, self._random = clips, np.random.default_rng(settings.seed)
        reach = (settings.loudness_gap or np.inf) / 4  # so that no copy passes for another class
        self._gains_db = max(_GAIN_DB[0], -reach), min(_GAIN_DB[1], reach)
        self._rate, self._length = clips.description.audio_rate, clips.x.shape[1]
        self._is_summarized = settings.summarizes

    def copies(self, count: int) -> Iterator[Dataset]:
        """Yield the clips in pieces, as they are and then changed, `count` times in all."""
        x, y, about = self._clips.x, self._clips.y, self._clips.description
        step = 1 + _COPIED_TOGETHER // self._length
        for start in range(0, len(x), step):
            clips = x[start : start + step].astype(np.float32)
            targets = None if y is None else y[start : start + step]
            yield Dataset(clips, targets, about)
            marks = _marks(clips)
            for number in range(1, count):
                if self._is_summarized:
                    sounds = np.array([*map(_looped, clips)] if number % 2 else clips)
                    if about.task == "classify":
                        sounds = self._heard(sounds, sounds.std(axis=1))
                    yield Dataset(sounds, targets, about)
                elif about.task != "classify":  # their level may be the answer
                    yield Dataset(_shifted(clips, self._shifts(marks), "reflect"), targets, about)
                elif number % (_STRAYS_EVERY + 1) == _STRAYS_EVERY:
                    yield Dataset(self._strays(clips, marks), np.full(len(clips), NO_CLASS), about)
                else:
                    moved = _shifted(clips, self._shifts(marks), "constant")
                    yield Dataset(self._heard(moved, clips.std(axis=1)), targets, about)

    def _shifts(self, marks: Array) -> Array:
        """Draw shifts that leave each sound whole, or reach as far as a stream needs."""
        start, _, end = marks
        least = min(self._rate / LOOKS_A_SECOND / 2, self._length / 4)
        earliest, latest = -np.maximum(start, least), np.maximum(self._length - end, least)
        return np.asarray(self._random.uniform(earliest, latest), int)

    def _strays(self, clips: Array, marks: Array) -> Array:
        """Make sounds on their way into a sample or out of it, made-up ones, and plain noise."""
        count, (start, middle, end) = len(clips), marks
        leaving = -self._random.uniform(middle, end + 1)
        coming = self._length - self._random.uniform(start - 1, middle)
        shifts = np.where(self._random.random(count) < 0.5, leaving, coming).astype(int)
        sounds, levels = _shifted(clips, shifts, "constant"), clips.std(axis=1)
        kinds = self._random.choice(("part", "made up", "noise"), count, p=(0.55, 0.22, 0.23))
        is_made_up, is_noise = kinds == "made up", kinds == "noise"
        sounds[is_made_up] = self.made_up(int(is_made_up.sum())) * levels[is_made_up, None]
        sounds = self._heard(sounds, levels)
        quiet = int(is_noise.sum())
        sounds[is_noise] = np.rint(
            self._noise(quiet) * FULL_SCALE * self._factors(_BACKGROUND_DB, quiet)
        )
        return sounds.clip(-FULL_SCALE, FULL_SCALE - 1)

    def made_up(self, count: int) -> Array:
        """Make knocks, hisses, beeps and whistles, each with a deviation of 1."""

        def drawn(low: float, high: float) -> Array:
            return np.asarray(low * (high / low) ** self._random.random((count, 1)), np.float32)

        time = np.linspace(0, 1, self._length, dtype=np.float32)
        since = time - self._random.uniform(-0.2, 0.9, (count, 1)).astype(np.float32)
        lasting = drawn(0.02, 1)
        fading = np.exp(-np.abs(since) / lasting)
        envelope = np.where(self._random.random((count, 1)) < 0.5, fading, since < lasting)
        cycles, glide = drawn(0.02, 0.4) * self._length, drawn(0.8, 1.2) - 1
        tones = np.sin(2 * np.pi * cycles * time * (1 + glide * time / 2))
        sounds = np.where(self._random.random((count, 1)) < 0.4, tones, self._noise(count))
        sounds = np.where(since >= 0, sounds * envelope, 0)
        return np.asarray(sounds / sounds.std(axis=1, keepdims=True).clip(1e-6))

    def _heard(self, sounds: Array, levels: Array) -> Array:
        """Return the sounds as if in another room, through another microphone."""
        count = len(sounds)
        noise_db = _FAINT_NOISE_DB if self._is_summarized else _NOISE_DB
        noisiness = levels[:, None] * self._factors(noise_db, count)
        noisiness[self._random.random(count) > _NOISY_SHARE] = 0
        sounds += self._noise(count) * noisiness
        sounds *= self._factors(self._gains_db, count)
        return np.asarray(np.rint(sounds, out=sounds).clip(-FULL_SCALE, FULL_SCALE - 1, out=sounds))

    def _factors(self, decibels: tuple[float, float], count: int) -> Array:
        return np.asarray(10 ** (self._random.uniform(*decibels, (count, 1)) / 20), np.float32)

    def _noise(self, count: int) -> Array:
        """Return rows of noise of any colour, with a deviation of about 1."""
        colours, places = (self._random.integers(n, size=count) for n in self._noises.shape[:2])
        return np.asarray(self._noises[colours, places])

    @cached_property
    def _noises(self) -> Array:
        """Stretches of noise by colour and by start, which is quicker than making each anew."""
        length = max(_NOISE_LENGTH, 2 * self._length)
        white = np.fft.rfft(self._random.normal(size=(len(_NOISE_SLOPES), length)))
        hertz = np.fft.rfftfreq(length, 1 / self._rate).clip(_RUMBLE_HZ)
        noises = np.fft.irfft(white * hertz ** np.array(_NOISE_SLOPES)[:, None])
        noises /= noises.std(axis=1, keepdims=True)
        return sliding_window_view(noises.astype(np.float32), self._length, axis=1)


def _marks(clips: Array) -> Array:
    """Find where each clip's sound starts, has its middle and ends."""
    energy = np.square(clips - clips.mean(axis=1, keepdims=True)).cumsum(axis=1)
    return np.array([(energy < share * energy[:, -1:]).sum(axis=1) for share in _CORE])


def _looped(clip: Array) -> Array:
    """Repeat the sound in place of any padding, which a summary would heed and a stream lacks."""
    changes = np.diff(clip) != 0
    return np.resize(clip[changes.argmax() : len(clip) - changes[::-1].argmax()], len(clip))


def _shifted(clips: Array, shifts: Array, filling: str) -> Array:
    """Delay each clip by its shift. `filling` is np.pad's mode, for what that uncovers."""
    reach, offsets = int(np.abs(shifts).max()), clips.mean(axis=1, keepdims=True).round()
    padded = np.pad(clips - offsets, ((0, 0), (reach, reach)), filling)  # type: ignore[call-overload]
    stretches = sliding_window_view(padded, clips.shape[1], axis=1)
    return np.asarray(stretches[np.arange(len(clips)), reach - shifts] + offsets)
