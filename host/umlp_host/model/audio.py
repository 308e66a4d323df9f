"""How an audio model takes its readings: it removes the bias from unsigned sound.

docs/developers/features.md has the rule, and kernels/source/audio.py a board's side of it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from umlp.kernels.source.audio import (
    AUDIO_BITS,
    COARSEST_AUDIO,
    FINEST_AUDIO,
    HIGHEST_SIGNED,
    HIGHEST_UNSIGNED,
    ONE,
)
from umlp.network import NOT_AUDIO_MESSAGE
from umlp.ops.audio_input import PLAIN_MAP

from ..errors import UmlpError
from ..ops import mel
from ..ops.shared import reference
from ..ops.shared.bands import frames_of
from ..ops.shared.operation import Operation
from ..ops.shared.reference import Integers
from .description import Description

_MOST_UNSIGNED = 0.01  # of training samples. With more, a sample's mean may be what matters.


class AudioInput(NamedTuple):
    """The input of a model that takes 16-bit sound from one microphone."""

    input_map: bytes
    first: Operation
    silence: int
    """The level to which unsigned sound is moved."""
    limit: int
    """Sound is unsigned if it passes this, and is never negative."""

    @classmethod
    def of(cls, about: Description, input_map: bytes, first: Operation) -> "AudioInput | None":
        if first.takes_readings:
            is_audio = input_map == PLAIN_MAP
        else:
            has_one_map = len(input_map) == reference.INPUT_MAP.itemsize
            is_16_bits = has_one_map and COARSEST_AUDIO <= _exponent(input_map) <= FINEST_AUDIO
            is_audio = is_16_bits and _is_mono_audio(about, first)
        limit = 0 if about.format.any_bias else HIGHEST_SIGNED
        return cls(input_map, first, about.format.silence, limit) if is_audio else None

    @staticmethod
    def check(rows: NDArray[Any]) -> None:
        """Refuse wider words than 16 bits, and floats from -1 to 1."""
        if rows.dtype.itemsize > 2 and rows.size:
            peak = np.abs(np.floor(np.array([rows.min(), rows.max()], float) * ONE)).max()
            if peak >= ONE << AUDIO_BITS or (peak <= ONE and (np.floor(rows * ONE) % ONE).any()):
                raise UmlpError(NOT_AUDIO_MESSAGE)

    def scaled(self, rows: NDArray[Any]) -> Integers:
        """Return rows as 16-bit values. For mel they are cut into frames, which lose their bias."""
        if not isinstance(self.first, mel.Integer):
            return reference.scale_inputs(self._centred(rows), self.input_map)
        frame, hop = self.first.settings[:2]
        frames: Any = frames_of(_whole(rows).clip(min=-HIGHEST_SIGNED), frame, hop)
        is_unsigned = self._is_unsigned(frames)
        if not is_unsigned.any() and rows.max() <= HIGHEST_SIGNED:  # the usual case needs no copy
            return np.asarray(frames)
        centred = frames - is_unsigned[..., None] * self._bias(frames)
        return np.asarray(centred.clip(-HIGHEST_SIGNED - 1, HIGHEST_SIGNED))

    def saturated(self, rows: NDArray[Any]) -> NDArray[np.bool_]:
        """Return which readings lie beyond the model's range."""
        if not self.first.takes_readings:
            return reference.saturated(self._centred(rows), self.input_map)
        is_signed = rows.min(axis=1, keepdims=True) < 0
        too_high = np.where(is_signed, HIGHEST_SIGNED, HIGHEST_UNSIGNED) + 1
        return np.asarray((rows < -HIGHEST_SIGNED - 1) | (rows >= too_high))

    def _centred(self, rows: NDArray[Any]) -> NDArray[Any]:
        is_unsigned = self._is_unsigned(rows)
        if not is_unsigned.any():
            return rows
        step = 1 << max(-_exponent(self.input_map), 0)  # a board moves the map by whole steps
        bias = self._bias(_whole(rows)) // step * step
        return np.asarray(rows.astype(np.float64) - is_unsigned[:, None] * bias)

    def _is_unsigned(self, stretches: NDArray[Any]) -> NDArray[np.bool_]:
        return _is_unsigned(stretches, self.limit)

    def _bias(self, stretches: Integers) -> Integers:
        count = stretches.shape[-1]
        means = (stretches.sum(axis=-1, keepdims=True) + count // 2) // count
        return np.asarray(means - self.silence)


def with_silence(about: Description, first: Operation, x: NDArray[Any]) -> Description:
    """Note the level at which the training sound `x` rests, and whether any bias may be removed."""
    if not (first.takes_readings or _is_mono_audio(about, first)):
        return about
    # Of the usual means, the nearest to zero: mere noise in them is no offset.
    silence = np.clip(0, *np.quantile(x.mean(axis=1, dtype=np.float64), (0.25, 0.75)))
    any_bias = first.takes_readings or _is_unsigned(x, 0).mean() <= _MOST_UNSIGNED
    return about.with_format(silence=round(silence), any_bias=bool(any_bias))


def _is_mono_audio(about: Description, first: Operation) -> bool:
    return about.kind == "audio" and about.window == first.sizes.inputs


def _is_unsigned(stretches: NDArray[Any], limit: int) -> NDArray[np.bool_]:
    return np.asarray((stretches.min(axis=-1) >= 0) & (stretches.max(axis=-1) >= limit + 1))


def _whole(rows: NDArray[Any]) -> Integers:
    whole = np.floor(rows) if rows.dtype.kind == "f" else rows
    return np.asarray(whole.astype(np.int64).clip(max=HIGHEST_UNSIGNED))


def _exponent(input_map: bytes) -> int:
    return int(np.frombuffer(input_map, reference.INPUT_MAP)["packed"][0] & 255) - 128
