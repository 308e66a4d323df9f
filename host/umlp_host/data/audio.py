"""Makes samples of audio files, in the 16-bit values that a board's microphone would give.

Each file is one clip, or a recording to cut windows from. Long background makes many clips.
"""

import io
import math
import re
import struct
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from umlp.spotter_rules import BACKGROUND

from ..errors import UmlpError, listed
from ..model.description import DataFormat, Description, Task
from .dataset import LONGEST_CLIP, Array, Columns, Dataset, Options, check_classes, encode_targets
from .files import check_size, is_json, read_recording
from .groups import file_groups, with_pieces
from .labels import for_each
from .windows import cut

_SPEECH_RATE = 16_000  # more costs a board time and RAM, and adds little to a word
_WHOLE_CLIPS = 0.98  # the share that a sample has room for, so that no stray long one decides
_UNEVEN = 3  # times the median length, from which the clip that decides is named
_STEPS_A_SECOND = 20  # to which a sample's length is rounded up

FULL_SCALE = 32768

_STEREO = 2
_CANCELLED = 0.1  # of the channels' power, left in their mean; unrelated ones leave half
_MOST_CLIPPED = 0.001  # of a sound's power: enough for the stray peaks that filters leave
_MOST_CLIPPED_IF_LOSSY = 0.1  # compressing a loud sound makes it overshoot far
_LOSSY = (".mp3", ".ogg", ".opus")
_MOST_ROUNDED = 0.01  # of a sound's power, which is what noise 20 dB below it has
_FAINT_PEAK = 256 / FULL_SCALE  # rounding is measured only below this, as that takes time
_RIFF_HEADER, _CHUNK = 12, struct.Struct("<4sI")
_TAGS = (b"LIST", b"ID3", b"id3", b"TAG", b"APETAGEX")


class _Header(NamedTuple):
    path: Path
    rate: int
    channels: int
    length: int
    is_unfinished: bool = False
    """Whether a WAV file's header gives less than its true length."""


class _Recordings(NamedTuple):
    sounds: list[Array]
    """For each file, int16 with a row for each moment and a column for each channel."""
    notes: tuple[str, ...]
    """Everything that reading changed."""
    faint: list[_Header]
    """The files whose sound lies largely below the 16th bit."""


def training_sounds(
    paths: list[Path], classes: Sequence[str], task: Task | None, options: Options
) -> Dataset:
    """Read audio to train on. `classes` has each file's class or target, if there are any."""
    _check_options(options)
    headers = for_each(_header, paths)
    lowest = min(header.rate for header in headers)  # or the rate could give a class away
    rate = options.sample_rate or (lowest if options.window else min(lowest, _SPEECH_RATE))
    sounds, notes, faint = _read_sounds(headers, rate)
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
        groups, on_groups = file_groups(paths, classes, options.group)
        about = about if groups is None else about.with_format(group=(0,))
        return _windows(sounds, y, about, options.window, options.hop, notes + on_groups, groups)
    words = np.flatnonzero(~_are_background(y, about, len(paths)))
    length, on_length = _clip_length(
        [paths[at] for at in words], [sounds[at] for at in words], rate, options.clip
    )
    return _clips(paths, sounds, y, replace(about, window=length), notes + on_length, options.group)


def matching_sounds(
    paths: list[Path], classes: Sequence[str], about: Description, inputs: int, options: Options
) -> Dataset:
    """Read audio as the model's training files were read. A hop cuts clips into windows too."""
    _check_options(options)
    if not about.audio_rate:
        raise UmlpError(f"{paths[0]} is audio, and the model was not made for audio")
    if options.window not in (0, about.window):
        raise UmlpError(f"--window {options.window} does not suit a window of {about.window}")
    sounds, notes, _ = _read_sounds(for_each(_header, paths), about.audio_rate)
    if (channels := sounds[0].shape[1]) * about.window != inputs:
        wanted = inputs // about.window
        raise UmlpError(f"{paths[0]} gives {channels} channels, and the model takes {wanted}")
    y, about = _targets(classes, about)
    if about.takes_clips and not (options.window or options.hop):
        return _clips(paths, sounds, y, about, notes)
    return _windows(sounds, y, about, about.window, options.hop, notes)


def mono_sounds(paths: list[Path], rate: int) -> tuple[list[Array], tuple[str, ...]]:
    """Return each file's whole sound at that rate, and notes on what reading changed."""
    sounds, notes, _ = _read_sounds(for_each(_header, paths), rate)
    if (channels := sounds[0].shape[1]) > 1:
        raise UmlpError(f"{paths[0]} has {channels} channels: save it as mono")
    return [sound[:, 0] for sound in sounds], notes


def placed(sound: Array, length: int) -> Array:
    """Return `length` values of a mono sound, with its energy as near the middle as can be.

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
    for name in ("label", "ignore", "keep", "missing", "resize"):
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
    """Return the length of a sample, and a note if a few long clips made it long."""
    notes: tuple[str, ...] = ()
    if seconds is None:
        lengths = [len(sound) for sound in sounds]
        room, median = int(np.quantile(lengths, _WHOLE_CLIPS, method="higher")), np.median(lengths)
        seconds = math.ceil(room * _STEPS_A_SECOND / rate) / _STEPS_A_SECOND
        if room > _UNEVEN * median:
            notes = (
                f"{paths[lengths.index(room)]} makes every sample {seconds:g} s long, though half"
                f" of the clips last {median / rate:.2g} s or less: see --clip."
                f" If it is background, put it in a folder named {BACKGROUND}.",
            )
    if seconds * rate > LONGEST_CLIP:
        raise UmlpError(
            f"clips of {seconds:g} s are over the limit of {LONGEST_CLIP:,} values."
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
    group: Columns = None,
) -> Dataset:
    if (channels := sounds[0].shape[1]) > 1:
        raise UmlpError(f"{paths[0]} has {channels} channels: give --window, or save it as mono")
    check_size("the clips", len(sounds) * about.window * sounds[0].itemsize)
    if silent := [path for path, sound in zip(paths, sounds, strict=True) if not sound.any()]:
        notes += (f"{len(silent):,} of {len(paths):,} clips are all zeros, such as {silent[0]}.",)
    room = about.window - 2 * about.format.margin
    lengths, seconds = np.array([len(sound) for sound in sounds]), room / about.audio_rate
    is_cut = _are_background(y, about, len(paths)) & (lengths >= 2 * room)
    if long := np.count_nonzero(lengths[~is_cut] > room):
        longest = (lengths * ~is_cut).argmax()
        part = "first" if about.format.from_start else "loudest"
        notes += (
            f"Took the {part} {seconds:.3g} s of {long:,} longer clips,"
            f" such as {paths[longest]} ({lengths[longest] / about.audio_rate:.3g} s).",
        )
    counts = np.where(is_cut, -(-lengths // room), 1)
    if is_cut.any():
        minutes = lengths[is_cut].sum() / about.audio_rate / 60
        notes += (
            f"Cut {minutes:.3g} minutes of {BACKGROUND} into {counts[is_cut].sum():,} clips.",
        )
    clips = (
        clip
        for sound, count in zip(sounds, counts, strict=True)
        for clip in np.split(sound[:, 0], np.arange(1, count) * room)
    )
    x = np.zeros((counts.sum(), about.window), np.int16)
    for row, clip in zip(x[:, about.format.margin :], clips, strict=True):
        if len(clip):  # resampling may leave nothing of a click
            kept = clip[:room] if about.format.from_start else placed(clip, room)
            row[: len(kept)] = kept
    whole = np.flatnonzero(~is_cut)  # a radio is nobody's, so its name need not tell a group
    classes = [about.labels[at] for at in y[whole]] if y is not None and y.ndim == 1 else []
    groups, on_groups = file_groups([paths[at] for at in whole], classes, group)
    y = None if y is None else y.repeat(counts, axis=0)
    if groups is not None and y is not None and is_cut.any():
        groups = with_pieces(groups, y, is_cut.repeat(counts))
    return Dataset(x, y, about, groups, notes=notes + on_groups)


def _are_background(y: Array | None, about: Description, count: int) -> Array:
    if y is None or about.task != "classify" or BACKGROUND not in about.labels:
        return np.zeros(count, bool)
    return np.asarray(y == about.labels.index(BACKGROUND))


def _windows(
    sounds: list[Array],
    y: Array | None,
    about: Description,
    window: int,
    hop: int | None,
    notes: tuple[str, ...],
    groups: Array | None = None,
) -> Dataset:
    lengths = np.array([len(sound) for sound in sounds])
    opens = np.zeros(lengths.sum() + 1, bool)
    opens[lengths.cumsum() - lengths] = True
    y, groups = (None if each is None else each.repeat(lengths, axis=0) for each in (y, groups))
    readings = Dataset(np.concatenate(sounds), y, about, groups, notes=notes)
    return cut(readings, opens[:-1], window, hop)


def is_empty(path: Path) -> bool:
    return not _any_header(path).length


def _header(path: Path) -> _Header:
    if not (header := _any_header(path)).length:
        raise UmlpError(f"{path} holds no sound: remove it")
    return header


def _any_header(path: Path) -> _Header:
    import soundfile

    source = _source(path)
    try:
        with soundfile.SoundFile(source) as sound:
            facts = sound.samplerate, sound.channels, sound.frames
    except soundfile.LibsndfileError as error:
        raise UmlpError(_unreadable(path, error.error_string)) from error
    return _Header(path, *facts, is_unfinished=source != path and not is_json(path))


def _read_sounds(headers: list[_Header], rate: int) -> _Recordings:
    """Read files at that rate. Stereo becomes mono; more channels are a sensor's, and stay."""
    values = sum(each.length * each.channels * max(rate / each.rate, 1) for each in headers)
    check_size("the audio", int(values) * np.dtype(np.int16).itemsize)
    sounds, too_loud, faint = [], [], []
    for header in headers:
        sound = _mixed(header.path, _decoded(header.path))
        if (peak := np.abs(sound).max()) > 1:
            _check_overshoot(header.path, sound)
            too_loud.append(header)
        elif peak < _FAINT_PEAK and _loses(sound, _MOST_ROUNDED):
            faint.append(header)
        sounds.append(_as_16_bits(_resampled(sound, header.rate, rate) * FULL_SCALE))
        if sounds[-1].shape[1] != sounds[0].shape[1]:
            raise UmlpError(
                f"{header.path} has {header.channels} channels and {headers[0].path} has"
                f" {headers[0].channels}: record them alike"
            )
    stereo = [each for each in headers if each.channels == _STEREO]
    resampled = [each for each in headers if each.rate != rate]
    rates = listed([f"{each:,}" for each in sorted({header.rate for header in resampled})])
    changes = (
        ("Read past a header that understates the length", [h for h in headers if h.is_unfinished]),
        (f"Resampled from {rates} to {rate:,} Hz", resampled),
        ("Mixed stereo to mono", stereo),
        ("Clipped peaks beyond full scale", too_loud),
        ("Lost much of a very faint sound by rounding to 16 bits", faint),
    )
    notes = tuple(
        f"{change} in {len(files):,} of {len(headers):,} files, such as {files[0].path}."
        for change, files in changes
        if files
    )
    return _Recordings(sounds, notes, faint)


def _as_16_bits(values: Array) -> Array:
    return np.asarray(np.rint(values).clip(-FULL_SCALE, FULL_SCALE - 1), np.int16)


def _loses(sound: Array, share: float) -> bool:
    """Tell whether 16 bits would change more than that share of any channel's power."""
    exact = sound.astype(float) * FULL_SCALE
    return bool(((_as_16_bits(exact) - exact).var(axis=0) > share * exact.var(axis=0)).any())


def _check_overshoot(path: Path, sound: Array) -> None:
    """Stop at a float file whose full scale is not 1, as nothing in it says what it is."""
    if _loses(sound, _MOST_CLIPPED_IF_LOSSY if path.suffix.lower() in _LOSSY else _MOST_CLIPPED):
        raise UmlpError(
            f"{path} has values up to {np.abs(sound).max():g}, and full scale is 1: divide every"
            " file by the same number, such as 32768 for 16-bit readings, or save them as integers"
        )


def _source(path: Path) -> Path | io.BytesIO:
    """Return what libsndfile should read: the file, or else a sound WAV file made from it."""
    import soundfile

    if is_json(path):
        recording, wav = read_recording(path), io.BytesIO()
        if not recording.is_audio:
            raise UmlpError(f"{path} is not audio, as the other files are: remove it")
        soundfile.write(
            wav, recording.values / FULL_SCALE, round(recording.rate), "FLOAT", format="WAV"
        )
        return io.BytesIO(wav.getvalue())
    return _with_true_length(path) or path


def _with_true_length(path: Path) -> io.BytesIO | None:
    """Return a mended copy of a WAV file whose sound goes on beyond what its header says.

    A board writes the header first, and often never returns to it.
    """
    length = path.stat().st_size
    with path.open("rb") as file:
        if not re.match(rb"(?s)RIFF....WAVE", file.read(_RIFF_HEADER)):
            return None
        name = b""
        while name != b"data":
            if len(chunk := file.read(_CHUNK.size)) < _CHUNK.size:
                return None
            (name, size), start = _CHUNK.unpack(chunk), file.tell()
            file.seek(size + size % 2, io.SEEK_CUR)
        check_size(path, length)
        rest = file.read()
    # Sound may be followed by padding, a tag, or another chunk.
    if len(rest) < _CHUNK.size or not rest.strip(b"\0") or rest.startswith(_TAGS):
        return None
    name, size = _CHUNK.unpack_from(rest)
    if re.fullmatch(rb"[ -~]{4}", name) and size < len(rest):
        return None
    content = bytearray(path.read_bytes())
    _CHUNK.pack_into(content, 0, b"RIFF", length - _CHUNK.size)
    _CHUNK.pack_into(content, start - _CHUNK.size, b"data", length - start)
    return io.BytesIO(content)


def _decoded(path: Path) -> Array:
    """Return a file's sound, with full scale at 1."""
    import soundfile

    try:
        sound, _ = soundfile.read(_source(path), dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise UmlpError(_unreadable(path, error.error_string)) from error
    if not (sound.size and np.isfinite(sound).all()):
        raise UmlpError(f"{path} is damaged: it holds no sound, or values that are not numbers")
    return np.asarray(sound)


def _mixed(path: Path, sound: Array) -> Array:
    if sound.shape[1] != _STEREO:
        return sound
    # A lone microphone leaves the other channel at zero, which must not halve its level.
    has_sound = sound.any(axis=0)
    if has_sound.any():
        sound = sound[:, has_sound]
    mono: Array = sound.mean(axis=1, keepdims=True)
    if mono.var(dtype=float) < _CANCELLED * sound.var(axis=0, dtype=float).mean():
        raise UmlpError(f"the two channels of {path} cancel each other: save one of them as mono")
    return mono


def _resampled(sound: Array, rate: int, wanted: int) -> Array:
    if rate == wanted:
        return sound
    import soxr

    return np.asarray(soxr.resample(sound, rate, wanted))


def _unreadable(path: Path, why: str) -> str:
    return f"{path}: not readable audio ({why.rstrip('.')}): save it as WAV, or remove it"
