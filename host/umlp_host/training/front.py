"""The operations before any weights. Training computes them once, and learns from their results."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..batches import batches
from ..data import Dataset
from ..data.audio import FULL_SCALE
from ..errors import UmlpError
from ..features import Mel, Relative, Spectrum, as_on_board
from ..model import graph
from ..model.description import Description
from ..model.float_model import Floats, Scaling
from ..ops.shared.operation import FloatOperation, Weighted
from ..quantization.calibrate import fraction_for
from .scaling import InputScaling, fit_inputs
from .settings import Settings

_VALUES_AT_ONCE = 1 << 20
# Down to 50 dB below a sample's peak, floats give a board's bands, and in a third of the time.
_HIDING_DEPTH = math.log(10 ** (50 / 20))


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
    inputs = fit_inputs(training, whole, saturate=saturate, convolved=convolved)
    if front and isinstance(front[0], Spectrum):  # so that a board rounds readings as training does
        std = 2 ** np.log2(inputs.stored.std).round()
        inputs.stored = Scaling((inputs.stored.mean / std).round() * std, std)
    return inputs


def fitted(
    fixed: Sequence[FloatOperation], x: NDArray[Any], inputs: InputScaling
) -> tuple[tuple[FloatOperation, ...], Floats]:
    """Return the operations as on a board, fitted to the raw rows `x`, and their results."""
    limits = inputs.scaled(np.array([inputs.low, inputs.high]))
    values = inputs.scaled(x[:: 1 + x.size // _VALUES_AT_ONCE])
    hides_rounding = any(isinstance(a, Relative) and a.depth <= _HIDING_DEPTH for a in fixed[1:2])
    layers: list[FloatOperation] = []
    for layer in fixed:
        # The quantizer finds the same fraction from the limits, and a like one from the values.
        has_limits = not layers and np.isfinite(limits).all()
        peak = float(np.abs(limits if has_limits else 2 * values).max())
        layers.append(layer.fitted(values))
        if not hides_rounding:
            layers[-1] = as_on_board(layers[-1], fraction_for(math.nextafter(peak, 0)))
        values = layers[-1](values) if len(layers) > 1 else computed(layers, x, inputs)
    return tuple(layers), values.astype(np.float32, copy=False)


def computed(fixed: Sequence[FloatOperation], x: NDArray[Any], inputs: InputScaling) -> Floats:
    """Return what the fitted operations make of the raw rows `x`."""
    parts = (inputs.scaled(part) for part in batches(x, values=_VALUES_AT_ONCE))
    return np.concatenate([graph.run(fixed, part).last for part in parts], dtype=np.float32)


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
