"""Gives a network that was trained on features the operations that make them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import UmlpError
from ..features import Mel
from ..model import graph
from ..model.description import DataFormat
from ..model.float_model import FloatModel, Floats, Scaling
from ..ops.shared.operation import FloatOperation
from ..ops.standardize import Float as Standardize
from ..quantization.calibration import Range, extent
from ..quantization.checks import checked_rows
from ..training.front import described, sound_scaling
from . import running

_HEADROOM = 2


def with_front(model: FloatModel, front: Sequence[FloatOperation]) -> FloatModel:
    """`model`, taking what `front` does. Its own input scaling replaces any that ends `front`."""
    front = [*front[:-1]] if front and isinstance(front[-1], Standardize) else [*front]
    count = len(model.low)
    if not front or front[-1].sizes.outputs != count:
        given = front[-1].sizes.outputs if front else 0
        raise UmlpError(f"the front gives {given} features, and the model takes {count}")
    inputs = front[0].sizes.inputs
    if isinstance(front[0], Mel):
        sound = sound_scaling(inputs)
        scaling, low, high = sound.stored, sound.low, sound.high
    else:  # readings keep their units, and calibration finds their range
        scaling, high = Scaling(np.zeros(inputs), np.ones(inputs)), np.full(inputs, np.inf)
        low = -high
    mean, std = model.inputs.mean, model.inputs.std
    period = _period(np.column_stack([mean, std]))
    front.append(Standardize(count, period, tuple(mean[:period]), tuple(std[:period])))
    layers = [replace(a, sources=tuple(len(front) + at for at in a.sources)) for a in model.layers]
    about = described(replace(model.description, features=(), window=0, format=DataFormat()), front)
    compared = len(front) + model.compared if about.task == "anomaly" else 0
    return FloatModel([*front, *layers], about, scaling, model.outputs, low, high, compared)


def _period(rows: Floats) -> int:
    """The fewest rows that the rest repeat, as each frame repeats the first's scaling."""
    lengths = (length for length in range(1, len(rows) + 1) if not len(rows) % length)
    return next(n for n in lengths if np.array_equal(rows[n:], rows[:-n]))


def features_of(joined: FloatModel, x: ArrayLike, layers: int) -> Floats:
    """What the last `layers` of a result of `with_front` took as their raw inputs."""
    features = joined.layers[: -layers - 1]  # without the scaling that follows them
    return graph.run(features, joined.scale(checked_rows(joined, x))).last


def front_ranges(joined: FloatModel, x: ArrayLike, model: FloatModel) -> list[Range]:
    """Of each operation before `model`. The last gives what that model can take."""
    measured = range(1, len(joined.layers) - len(model.layers))
    seen = running.tensors(joined, checked_rows(joined, x), measured).values()
    taken = extent(model.scale([model.low, model.high]))
    return [*(extent(values * _HEADROOM) for values in seen), taken]
