"""Gives a network that was trained on features the operations that make them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data.audio import FULL_SCALE
from ..errors import UmlpError
from ..features import Cepstrum, Mel, Relative, Standardize
from ..model import graph
from ..model.audio import AudioInput
from ..model.description import DataFormat
from ..model.float_model import FloatModel, Floats, Scaling, checked_rows
from ..ops.gather import Gather
from ..ops.shared.operation import FloatOperation
from ..quantization.calibrate import Range, extent
from ..report import metrics
from ..training.preprocess import described, sound_scaling
from .verify import tensors

_HEADROOM = 2
_DEEPEST, _LOWEST_FLOOR = 30, 1e-12  # that 16-bit logarithms hold
_MOST_DIFFERENCE = 0.25  # RMS, of the deviation of the source's features
_MOST_OWN_DIFFERENCE = 0.5  # RMS, of one feature's deviation from clip to clip
_LEAST_VARIED = 0.001  # of all the features' deviation; those of padding vary less
_MOST_OUTSIDE, _LEAST_SPAN = 0.02, 0.15  # shares of the features, and of the source's range
_MOST_DEVIATIONS = 4
_MOST_IN_ONE_CLASS = 0.8
_ADVICE = (
    "features.mel gives natural logarithms of magnitudes, and features.librosa_mel decibels of "
    "power: take the one that the network was trained on, and match its settings"
)

Front = list[FloatOperation]


def raw_rows(front: Sequence[FloatOperation], x: ArrayLike) -> ArrayLike:
    """Return `x` for `front`. Audio must have 16 bits, and gets any padding that librosa adds."""
    clips = np.asarray(x)
    if not (front and isinstance(mel := front[0], Mel)) or clips.dtype.kind not in "iuf":
        return x
    AudioInput.check(clips)
    is_unpadded = clips.shape[1:] == (mel.samples - 2 * mel.margin,)
    return np.pad(clips, [(0, 0), (mel.margin, mel.margin)]) if is_unpadded else clips


def is_from_start(front: Front, x: ArrayLike) -> bool:
    """Tell whether clips are padded at the end, which is librosa's way unless `x` shows another."""
    if not (isinstance(mel := front[0], Mel) and mel.gains):
        return False
    clips, edge = np.atleast_2d(x), mel.margin + mel.hop
    before, after = (np.sum(~ends.any(axis=1)) for ends in (clips[:, :edge], clips[:, -edge:]))
    return bool(before <= after / 2)


def fitted(
    front: Sequence[FloatOperation],
    model: FloatModel,
    x: ArrayLike,
    peak: float | None,
    interleaves: bool,
) -> tuple[Front, Floats]:
    """Return the operations that go before `model`, and what it must add to their results.

    A board never holds a whole clip to divide by its peak. But a clip's loudest band stays within
    a few decibels of one multiple of its peak, so bands are taken relative to that band instead.
    """
    front = [*front[:-1]] if front and isinstance(front[-1], Standardize) else [*front]
    if interleaves and front and isinstance(front[-1], Gather):
        front.pop()  # which puts the frames last, as the source had them and the model does not
    count, given = len(model.low), front[-1].sizes.outputs if front else 0
    if given != count:
        raise UmlpError(f"the front gives {given} features, and the model takes {count}")
    if peak is None:
        return front, np.zeros(count)
    mel, *rest = front
    if not (isinstance(mel, Mel) and all(isinstance(each, Cepstrum) for each in rest)):
        raise UmlpError("peak needs a front from features.mel, with depth=None")
    clips = checked_rows(with_front(model, front), x).astype(float)
    peaks = np.abs(clips).max(axis=1, keepdims=True)
    if not (0 < peak < np.inf and peaks.any()):
        raise UmlpError("peak must be above 0, and some clip must hold sound")
    heard = peaks[:, 0] > 0
    loudest = float(np.median(mel(clips[heard] * peak / peaks[heard]).max(axis=1)))
    bands = mel.sizes.outputs
    relative = Relative(bands, min(loudest - math.log(mel.floor), _DEEPEST))
    # The floor applies after the gain, which the quietest clip makes this large.
    mel = replace(mel, floor=max(mel.floor / FULL_SCALE, _LOWEST_FLOOR))
    return [mel, relative, *rest], graph.run(rest, np.full(bands, loudest)).last


def check_same(features: Floats, theirs: ArrayLike, order: NDArray[np.intp]) -> None:
    """Refuse features that differ from the source's own, which come in the source's `order`."""
    theirs = np.asarray(theirs, float)
    if theirs.size != features.size or not np.isfinite(theirs).all():
        raise UmlpError(f"source_features must hold {len(order)} finite numbers for each clip")
    theirs = theirs.reshape(features.shape)[:, order]
    difference = metrics.rmse(theirs, features)
    if difference > _MOST_DIFFERENCE * theirs.std():
        raise UmlpError(
            f"these features differ from the source's own by {difference:.3g} (RMS), where those "
            f"have a deviation of {theirs.std():.3g}. {_ADVICE}"
        )
    # The first cepstral coefficient is so large that it hides any difference in the others.
    deviations, differences = theirs.std(axis=0), np.sqrt(np.mean((theirs - features) ** 2, axis=0))
    varies = deviations > _LEAST_VARIED * theirs.std()
    if varies.any():
        ratio = np.median(differences[varies] / deviations[varies])
        if ratio > _MOST_OWN_DIFFERENCE:
            raise UmlpError(
                f"most of these features differ from the source's own by {ratio:.0%} or more of "
                f"what they vary from clip to clip. {_ADVICE}"
            )


def check_plausible(features: Floats, model: FloatModel, is_quantized: bool) -> None:
    """Refuse features unless the source's range, scaling and answers all suit them."""
    (least, most), low, high = extent(features), model.low.min(), model.high.max()
    outside = np.mean((features < model.low) | (features > model.high))
    scaled = (features - model.inputs.mean) / model.inputs.std
    is_narrow = most - least < _LEAST_SPAN * (high - low) < np.inf
    if outside > _MOST_OUTSIDE or is_narrow:
        doubt = f"they run from {least:.3g} to {most:.3g}, and its from {low:.3g} to {high:.3g}"
    elif np.ptp(model.inputs.std) and (far := np.abs(scaled).min(axis=0).max()) > _MOST_DEVIATIONS:
        doubt = f"one lies {far:.0f} or more of its deviations from its mean in every clip"
    elif is_quantized:  # whose range was measured on its own features
        return
    elif model.description.task != "classify":
        doubt = "it holds nothing by which to tell"
    elif np.bincount(model.classify(features)).max() > _MOST_IN_ONE_CLASS * len(features):
        doubt = "it gives nearly all the clips one class"
    else:
        return
    raise UmlpError(
        f"these features may not be those that the source was trained on: {doubt}. {_ADVICE}. "
        "To show that they are, give source_features: what its own code makes of the same clips"
    )


def with_front(model: FloatModel, front: Front, offsets: Floats | float = 0.0) -> FloatModel:
    """Return `model` behind `front`, to whose results it adds `offsets`."""
    front, count = [*front], len(model.low)
    inputs = front[0].sizes.inputs
    how = DataFormat()
    if isinstance(front[0], Mel):
        sound, how = sound_scaling(inputs), DataFormat(margin=front[0].margin)
        scaling, low, high = sound.stored, sound.low, sound.high
    else:  # readings keep their units, and calibration finds their range
        scaling, high = Scaling(np.zeros(inputs), np.ones(inputs)), np.full(inputs, np.inf)
        low = -high
    mean, std = model.inputs.mean - offsets, model.inputs.std
    period = _period(np.column_stack([mean, std]))
    front.append(Standardize(count, period, tuple(mean[:period]), tuple(std[:period])))
    layers = [replace(a, sources=tuple(len(front) + at for at in a.sources)) for a in model.layers]
    about = described(replace(model.description, features=(), window=0, format=how), front)
    compared = len(front) + model.compared if about.task == "anomaly" else 0
    return FloatModel([*front, *layers], about, scaling, model.outputs, low, high, compared)


def _period(rows: Floats) -> int:
    """Return the fewest rows that the rest repeat, as each frame repeats the first's scaling."""
    lengths = (length for length in range(1, len(rows) + 1) if not len(rows) % length)
    return next(n for n in lengths if np.array_equal(rows[n:], rows[:-n]))


def features_of(front: Front, model: FloatModel, x: ArrayLike) -> Floats:
    """Return what `front` makes of the raw rows `x`."""
    joined = with_front(model, front)
    return graph.run(front, joined.scale(checked_rows(joined, x))).last


def front_ranges(joined: FloatModel, x: ArrayLike, model: FloatModel) -> list[Range]:
    """Return the range of each operation before `model`. The last is what that model takes."""
    measured = range(1, len(joined.layers) - len(model.layers))
    seen = tensors(joined, checked_rows(joined, x), measured).values()
    taken = extent(model.scale([model.low, model.high]))
    return [*(extent(values * _HEADROOM) for values in seen), taken]
