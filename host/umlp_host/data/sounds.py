"""Makes samples of audio files: each file is one clip, or a recording to cut windows from."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import UmlpError
from ..model.description import DataFormat, Description, Task
from .audio import headers_of, read_sounds
from .dataset import LONGEST_WINDOW, Array, Dataset, check_classes, encode_targets
from .options import Options
from .sources import check_size
from .windows import cut

_SPEECH_RATE = 16_000  # more costs a board time and RAM, and adds little to a word
_WHOLE_CLIPS = 0.98  # the share that a sample has room for, so that no stray long one decides
_UNEVEN = 3  # times the median length, from which the clip that decides is named
_STEPS_A_SECOND = 20  # to which a sample's length is rounded up


def training_sounds(
    paths: list[Path], classes: Sequence[str], task: Task | None, options: Options
) -> Dataset:
    """`classes` has the class or target of each file, or nothing for an anomaly model."""
    _check_options(options)
    headers = headers_of(paths)
    lowest = min(header.rate for header in headers)  # or the rate could give a class away
    rate = options.sample_rate or (lowest if options.window else min(lowest, _SPEECH_RATE))
    sounds, notes, faint = read_sounds(headers, rate)
    if len(faint) > len(headers) / 2:
        raise UmlpError(
            f"{len(faint):,} of {len(headers):,} files, such as {faint[0].path}, are too quiet for"
            " the 16 bits that a model takes: amplify them all alike, and the board's readings too"
        )
    remembered = DataFormat(sample_rate=rate, hop=options.hop or 0, clips=not options.window)
    about = Description(task or "classify", format=remembered)
    y, about = _targets(classes, about)
    check_classes(y, about.labels)
    if options.window or options.hop:
        return _windows(sounds, y, about, options.window, options.hop, notes)
    length, on_length = _clip_length(paths, sounds, rate, options.clip)
    return _clips(paths, sounds, y, replace(about, window=length), notes + on_length)


def matching_sounds(
    paths: list[Path], classes: Sequence[str], about: Description, inputs: int, options: Options
) -> Dataset:
    """As the model's training files were read. With a hop, clips too are cut into windows."""
    _check_options(options)
    if not about.audio_rate:
        raise UmlpError(f"{paths[0]} is audio, and the model was not made for audio")
    if options.window not in (0, about.window):
        raise UmlpError(f"--window {options.window} does not suit a window of {about.window}")
    sounds, notes, _ = read_sounds(headers_of(paths), about.audio_rate)
    if (channels := sounds[0].shape[1]) * about.window != inputs:
        wanted = inputs // about.window
        raise UmlpError(f"{paths[0]} gives {channels} channels, and the model takes {wanted}")
    y, about = _targets(classes, about)
    if about.takes_clips and not (options.window or options.hop):
        return _clips(paths, sounds, y, about, notes)
    return _windows(sounds, y, about, about.window, options.hop, notes)


def placed(sound: Array, length: int) -> Array:
    """`length` values of a mono sound, with its energy as near the middle as can be.

    A shorter sound is padded with silence and loses nothing. A longer one keeps its loudest part.
    """
    energy = np.square(sound - sound.mean())
    totals = np.append(0, energy.cumsum())
    first = int(np.argmax(totals[length:] - totals[:-length])) if len(sound) > length else 0
    loudest = energy[first : first + length]
    middle = np.average(np.arange(len(loudest)), weights=loudest) if loudest.any() else 0
    spare = len(sound) - length
    start = int(np.clip(first + round(middle) - length // 2, min(spare, 0), max(spare, 0)))
    if spare >= 0:
        return sound[start : start + length]
    # Silence lies at the microphone's offset, if it has one. A step to zero would be a click.
    return np.pad(sound, (-start, start - spare), constant_values=round(sound.mean()))


def _check_options(options: Options) -> None:
    for name in ("label", "ignore", "keep", "group", "missing", "resize"):
        if getattr(options, name):
            raise UmlpError(f"--{name} does not apply to audio")
    if options.clip and options.window:
        raise UmlpError("give --clip or --window, not both")


def _targets(classes: Sequence[str], about: Description) -> tuple[Array | None, Description]:
    if not classes:
        return None, about
    try:
        given = np.array(classes, float if about.task == "regress" else str)
    except ValueError as error:
        raise UmlpError(
            f"to predict a number from audio, name each folder or file by it ({error})"
        ) from error
    y, labels = encode_targets(given, about.task, about.labels)
    return y, replace(about, labels=labels)


def _clip_length(
    paths: list[Path], sounds: list[Array], rate: int, seconds: float | None
) -> tuple[int, tuple[str, ...]]:
    """The values in a sample, and a note if a few long clips made it long."""
    notes: tuple[str, ...] = ()
    if seconds is None:
        lengths = [len(sound) for sound in sounds]
        room, median = int(np.quantile(lengths, _WHOLE_CLIPS, method="higher")), np.median(lengths)
        seconds = math.ceil(room * _STEPS_A_SECOND / rate) / _STEPS_A_SECOND
        if room > _UNEVEN * median:
            notes = (
                f"{paths[lengths.index(room)]} makes every sample {seconds:g} s long, though half"
                f" of the clips last {median / rate:.2g} s or less: see --clip.",
            )
    if seconds * rate > LONGEST_WINDOW:
        raise UmlpError(
            f"clips of {seconds:g} s are over the limit of {LONGEST_WINDOW:,} values."
            " Give --window, such as 1024, to cut recordings into samples, or --clip SECONDS to"
            f" take the loudest part of each. {''.join(notes)}".rstrip()
        )
    return max(round(seconds * rate), 1), notes


def _clips(
    paths: list[Path],
    sounds: list[Array],
    y: Array | None,
    about: Description,
    notes: tuple[str, ...],
) -> Dataset:
    if (channels := sounds[0].shape[1]) > 1:
        raise UmlpError(f"{paths[0]} has {channels} channels: give --window, or save it as mono")
    check_size("the clips", len(sounds) * about.window * sounds[0].itemsize)
    if silent := [path for path, sound in zip(paths, sounds, strict=True) if not sound.any()]:
        notes += (f"{len(silent):,} of {len(paths):,} clips are all zeros, such as {silent[0]}.",)
    lengths = np.array([len(sound) for sound in sounds])
    if long := np.count_nonzero(lengths > about.window):
        notes += (
            f"Took the loudest {about.window / about.audio_rate:.3g} s of {long:,} longer clips,"
            f" such as {paths[lengths.argmax()]} ({lengths.max() / about.audio_rate:.3g} s).",
        )
    x = np.zeros((len(sounds), about.window), np.int16)
    for row, sound in zip(x, sounds, strict=True):
        if len(sound):  # resampling may leave nothing of a click
            row[:] = placed(sound[:, 0], about.window)
    return Dataset(x, y, about, notes=notes)


def _windows(
    sounds: list[Array],
    y: Array | None,
    about: Description,
    window: int,
    hop: int | None,
    notes: tuple[str, ...],
) -> Dataset:
    lengths = np.array([len(sound) for sound in sounds])
    opens = np.zeros(lengths.sum() + 1, bool)
    opens[lengths.cumsum() - lengths] = True
    targets = None if y is None else np.repeat(y, lengths, axis=0)
    readings = Dataset(np.concatenate(sounds), targets, about, notes=notes)
    return cut(readings, opens[:-1], window, hop)
