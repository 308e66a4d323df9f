"""What a user may choose about training."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np

from umlp.format import MAX_LAYERS, MAX_WIDTH

from ..errors import UmlpError
from ..model.description import ACTIVATIONS, Activation, Task
from ..ops.shared.operation import FloatOperation, Weighted
from .backprop import Loss
from .optimizers import Optimizer, Schedule

Extremes = Literal["keep", "saturate"]
FeatureKind = Literal["raw", "spectrum", "mel"]
Pooling = Literal["global", "local"]  # the simpler first

_MOST_CONVOLUTIONS, _MOST_CHANNELS = 16, 512

HIDDEN_ACTIVATIONS = tuple(name for name in ACTIVATIONS if name != "softmax")
FEATURE_CHOICES = ("auto", *get_args(FeatureKind))


@dataclass(frozen=True)
class Settings:
    """docs/training.md describes each. None leaves the choice to be made from the data."""

    hidden: Sequence[int] | None = None
    activation: Activation | None = None
    output: Activation | None = None
    bias: bool = True
    spread: float | None = None
    bits: int | Sequence[int] | None = None
    scale: bool = True
    loss: Loss | None = None
    balance: float = 0.0
    extremes: Extremes | None = None
    optimizer: Optimizer = "adam"
    rate: float | None = None
    schedule: Schedule = "cosine"
    momentum: float = 0.9
    weight_decay: float | None = None
    batch: int | None = None
    epochs: int | None = None
    validation: float | None = None
    patience: int | None = None
    seed: int = 0
    progress: bool | Callable[[str], None] = False
    """True draws a bar. A function is given a line of text after each epoch."""
    front: Sequence[FloatOperation] = field(default=(), hash=False)
    features: FeatureKind | Literal["auto"] = "auto"
    augment: bool | None = None
    """None augments audio clips, and nothing else."""
    loudness_gap: float | None = None
    """The decibels between classes of clips that loudness tells apart; 0 to ignore loudness."""
    conv: Sequence[int] | None = None
    pooling: Pooling | None = None
    pooled: int | None = None

    def __post_init__(self) -> None:
        if self.front is None or np.iterable(self.front):
            object.__setattr__(self, "front", tuple(self.front or ()))
        self._choice("features", FEATURE_CHOICES)
        if self.front and self.features not in ("auto", "raw"):
            raise UmlpError("give features or front, not both: a front can begin with features")
        self._choice("activation", HIDDEN_ACTIVATIONS)
        self._choice("output", ACTIVATIONS)
        self._choice("loss", get_args(Loss))
        self._choice("extremes", get_args(Extremes))
        self._choice("optimizer", get_args(Optimizer))
        self._choice("schedule", get_args(Schedule))
        for name in ("batch", "epochs", "patience", "pooled"):
            self._require(name, "a whole number from 1 up", lambda n: _whole(n, 1))
        for name in ("rate", "spread"):
            self._require(name, "above 0", lambda value: 0 < value < math.inf)
        for name in ("momentum", "validation"):
            self._require(name, "from 0 to under 1", lambda value: 0 <= value < 1)
        self._require("seed", "a whole number from 0 up", lambda seed: _whole(seed, 0))
        self._require(
            "front",
            "a list of operations",
            lambda ops: all(isinstance(o, FloatOperation) for o in ops),
        )
        self._require("balance", "from 0 to 1", lambda value: 0 <= value <= 1)
        self._require("weight_decay", "0 or more", lambda value: 0 <= value < math.inf)
        self._require(
            "hidden",
            f"a list of up to {MAX_LAYERS - 1} sizes from 1 to {MAX_WIDTH:,}",
            lambda sizes: len(sizes) < MAX_LAYERS and all(_whole(n, 1, MAX_WIDTH) for n in sizes),
        )
        self._require(
            "conv",
            f"a list of up to {_MOST_CONVOLUTIONS} numbers of channels, from 1 to {_MOST_CHANNELS}",
            lambda sizes: (
                len(sizes) <= _MOST_CONVOLUTIONS
                and all(_whole(n, 1, _MOST_CHANNELS) for n in sizes)
            ),
        )
        self._choice("pooling", get_args(Pooling))
        for name in ("hidden", "bits", "conv"):  # as tuples, which can be compared and hashed
            if np.iterable(value := getattr(self, name)):
                object.__setattr__(self, name, tuple(value))
        if self.pooling and not self.conv:
            raise UmlpError("pooling follows convolutions: give --conv too, such as 16,32")

    def standardizes(self, task: Task) -> bool:
        """Whether targets are scaled by their deviation."""
        return self.scale and task != "classify" and self.output in (None, "linear")

    def compared(self, task: Task) -> int:
        """The tensor that an anomaly model reproduces: the last before any with weights."""
        fixed = takewhile(lambda layer: not isinstance(layer, Weighted), self.front)
        return len(list(fixed)) if task == "anomaly" else 0

    def _choice(self, name: str, choices: Sequence[str]) -> None:
        self._require(name, "one of " + ", ".join(choices), lambda value: value in choices)

    def _require(self, name: str, wanted: str, holds: Callable[[Any], bool]) -> None:
        value = getattr(self, name)
        with suppress(TypeError):
            if value is None or holds(value):
                return
        raise UmlpError(f"{name} must be {wanted}, not {value!r}")


def _whole(value: object, least: int, most: float = math.inf) -> bool:
    return isinstance(value, Integral) and least <= int(value) <= most
