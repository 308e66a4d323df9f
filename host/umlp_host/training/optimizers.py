"""Rules that turn gradients into steps. Each works in place on one flat vector."""

import math
from typing import Literal

import numpy as np

from ..model.float_model import Floats

Optimizer = Literal["adam", "sgd"]
Schedule = Literal["cosine", "constant"]

_WARM_UP = 0.05  # of the run
# Keeps the averages of a dead unit from fading into denormals, which are very slow on some CPUs.
_FLOOR = 1e-15


class Sgd:
    def __init__(self, size: int, momentum: float) -> None:
        self._momentum = momentum
        self._velocity = np.zeros(size, np.float32)

    def step(self, parameters: Floats, gradient: Floats, rate: float) -> None:
        self._velocity *= self._momentum
        self._velocity += gradient + _FLOOR
        parameters -= rate * self._velocity


class Adam:
    _MEMORY = 0.999

    def __init__(self, size: int, momentum: float) -> None:
        self._momentum = momentum
        self._steps = 0
        # Decaying sums rather than averages: the factors go into two scalars in `step`.
        self._sum = np.zeros(size, np.float32)
        self._squares = np.zeros(size, np.float32)

    def step(self, parameters: Floats, gradient: Floats, rate: float) -> None:
        """Overwrites `gradient`."""
        self._steps += 1
        to_mean = (1 - self._momentum) / (1 - self._momentum**self._steps)
        to_rms = math.sqrt((1 - self._MEMORY) / (1 - self._MEMORY**self._steps))
        gradient += _FLOOR
        self._sum *= self._momentum
        self._sum += gradient
        self._squares *= self._MEMORY
        self._squares += np.square(gradient, out=gradient)
        step = np.sqrt(self._squares, out=gradient)
        step += 1e-8 / to_rms
        np.divide(self._sum, step, out=step)
        step *= rate * to_mean / to_rms
        parameters -= step


OPTIMIZERS: dict[Optimizer, type[Sgd] | type[Adam]] = {"adam": Adam, "sgd": Sgd}


def share_of_rate(schedule: Schedule, done: float) -> float:
    """What the rate is multiplied by when the share `done` of the run is over."""
    if schedule == "constant":
        return 1.0
    return min(done / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * done))
