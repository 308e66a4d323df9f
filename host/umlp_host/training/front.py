"""The operations before any weights. Training computes them once, and learns from their results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data import Dataset
from ..data.audio import FULL_SCALE
from ..errors import UmlpError
from ..features import Mel, Spectrum
from ..model import graph
from ..model.description import Description
from ..model.float_model import Floats, Scaling
from ..ops.shared.operation import FloatOperation, Weighted
from .scaling import InputScaling, fit_inputs
from .settings import Settings

_VALUES_AT_ONCE = 1 << 20


def fixed_part(front: Sequence[FloatOperation]) -> tuple[FloatOperation, ...]:
    """Those before any weights, if the front is a plain chain."""
    if any(layer.sources for layer in front):
        return ()
    return tuple(takewhile(lambda layer: not isinstance(layer, Weighted), front))


def described(about: Description, front: Sequence[FloatOperation]) -> Description:
    """A spectrum's inputs are a window and mel's are audio, whether or not the data said so."""
    if front and isinstance(front[0], Spectrum):
        if about.window not in (0, front[0].rows):
            raise UmlpError(f"the spectrum takes {front[0].rows} readings, not {about.window}")
        return replace(about, window=front[0].rows)
    if front and isinstance(front[0], Mel):
        if about.audio_rate not in (0, front[0].rate):
            raise UmlpError(f"mel takes {front[0].rate} Hz, and the audio has {about.audio_rate}")
        if about.kind != "audio":
            about = about.with_format(sample_rate=front[0].rate, clips=True)
        return replace(about, window=front[0].samples)
    return about


def input_scaling(training: Dataset, whole: Dataset, settings: Settings) -> InputScaling:
    """All of a signal's readings share a scaling, or it would bend their spectrum."""
    front, saturate = settings.front, settings.extremes == "saturate"
    if front and isinstance(front[0], Mel):
        _check_sound(whole.x)
        return sound_scaling(whole.x.shape[1])
    about = described(whole.description, front)
    training, whole = (replace(data, description=about) for data in (training, whole))
    convolved = bool(settings.conv) and not front
    return fit_inputs(training, whole, saturate=saturate, convolved=convolved)


def computed(
    fixed: Sequence[FloatOperation], x: NDArray[Any], scaled: Callable[[NDArray[Any]], Floats]
) -> tuple[tuple[FloatOperation, ...], Floats]:
    """The operations, fitted to the raw rows `x` unless they were before, and their results."""
    first, *rest = fixed
    pieces = np.array_split(x, 1 + x.size // _VALUES_AT_ONCE)
    fitted = [first.fitted(scaled(x[:: len(pieces)]))]
    values = np.concatenate([graph.run(fitted, scaled(piece)).last for piece in pieces])
    for layer in rest:
        fitted.append(layer.fitted(values))
        values = fitted[-1](values)
    return tuple(fitted), values.astype(np.float32, copy=False)


def _check_sound(x: NDArray[Any]) -> None:
    peak = max(-float(x.min()), float(x.max()))
    if not 1 < peak <= FULL_SCALE:
        raise UmlpError(
            f"mel takes 16-bit samples, from -32768 to 32767, and these reach {peak:g}: scale them"
        )


def sound_scaling(samples: int) -> InputScaling:
    """Every bit of a 16-bit sample is kept, however loud the training clips were."""
    ones = np.ones(samples)
    scaling, limit = Scaling(0 * ones, FULL_SCALE * ones), (FULL_SCALE - 1) * ones
    return InputScaling(scaling, scaling, -limit, limit, np.zeros(len(ones), bool))
