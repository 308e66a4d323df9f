"""Reads audio files as the 16-bit values that a board's microphone would give."""

import io
import re
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import UmlpError
from .dataset import Array
from .edge_impulse import is_json, read_recording
from .labels import listed, refuse
from .sources import check_size

FULL_SCALE = 32768
HIGHEST_RATE = 1_000_000  # samples a second

_STEREO = 2
_CANCELLED = 0.1  # of the channels' power, left in their mean; unrelated ones leave half
_MOST_CLIPPED = 0.001  # of a sound's power: enough for the stray peaks that filters leave
_MOST_CLIPPED_IF_LOSSY = 0.1  # compressing a loud sound makes it overshoot far
_LOSSY = (".mp3", ".ogg", ".opus")
_MOST_ROUNDED = 0.01  # of a sound's power, which is what noise 20 dB below it has
_FAINT_PEAK = 256 / FULL_SCALE  # rounding is measured only below this, as that takes time
_RIFF_HEADER, _CHUNK = 12, struct.Struct("<4sI")
_TAGS = (b"LIST", b"ID3", b"id3", b"TAG", b"APETAGEX")


class Header(NamedTuple):
    path: Path
    rate: int
    channels: int
    length: int
    is_unfinished: bool = False
    """Whether a WAV file's header gives less than its true length."""


class Recordings(NamedTuple):
    sounds: list[Array]
    """For each file, int16 with a row for each moment and a column for each channel."""
    notes: tuple[str, ...]
    """Everything that reading changed."""
    faint: list[Header]
    """The files whose sound lies largely below the 16th bit."""


def headers_of(paths: list[Path]) -> list[Header]:
    import soundfile

    headers, faults = [], []
    for path in paths:
        try:
            source = _source(path)
            with soundfile.SoundFile(source) as sound:
                facts = sound.samplerate, sound.channels, sound.frames
            headers.append(Header(path, *facts, is_unfinished=source != path and not is_json(path)))
        except UmlpError as error:
            faults.append(str(error))
        except soundfile.LibsndfileError as error:
            faults.append(_unreadable(path, error.error_string))
    faults += [f"{each.path} holds no sound: remove it" for each in headers if not each.length]
    refuse(faults)
    return headers


def read_sounds(headers: list[Header], rate: int) -> Recordings:
    """At `rate` samples a second. Stereo becomes mono; more channels are a sensor's, and stay."""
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
        sounds.append(as_16_bits(_resampled(sound, header.rate, rate) * FULL_SCALE))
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
    return Recordings(sounds, notes, faint)


def as_16_bits(values: Array) -> Array:
    return np.asarray(np.rint(values).clip(-FULL_SCALE, FULL_SCALE - 1), np.int16)


def _loses(sound: Array, share: float) -> bool:
    """Whether 16 bits would change more than that share of any channel's power."""
    exact = sound.astype(float) * FULL_SCALE
    return bool(((as_16_bits(exact) - exact).var(axis=0) > share * exact.var(axis=0)).any())


def _check_overshoot(path: Path, sound: Array) -> None:
    """A float file need not have full scale at 1, and nothing in it says what it has instead."""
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
    """With full scale at 1."""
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
