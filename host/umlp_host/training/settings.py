"""The settings of a training run: what the user asks for, and what training then chooses."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np

from umlp.format import MAX_LAYERS, MAX_WIDTH

from ..data import Dataset
from ..errors import UmlpError
from ..model.description import ACTIVATIONS, Activation, Task
from ..ops.shared.operation import FloatOperation, Weighted

Loss = Literal["cross_entropy", "squared_error", "huber"]
Optimizer = Literal["adam", "sgd"]
Schedule = Literal["cosine", "constant"]
Extremes = Literal["keep", "saturate"]
FeatureKind = Literal["raw", "spectrum", "rocket", "mel", "summary"]
Pooling = Literal["global", "local"]  # the simpler first
Transform = Literal["shifts", "left-right flips", "up-down flips"]

HIDDEN_ACTIVATIONS = tuple(name for name in ACTIVATIONS if name != "softmax")
FEATURE_CHOICES = ("auto", *get_args(FeatureKind))

_MOST_CONVOLUTIONS, _MOST_CHANNELS = 16, 512
_CHOICES = {
    "features": FEATURE_CHOICES,
    "activation": HIDDEN_ACTIVATIONS,
    "output": ACTIVATIONS,
    "loss": get_args(Loss),
    "extremes": get_args(Extremes),
    "optimizer": get_args(Optimizer),
    "schedule": get_args(Schedule),
    "pooling": get_args(Pooling),
}


@dataclass(frozen=True)
class Settings:
    """The options of docs/training.md and docs/host-api.md. None leaves a choice to training."""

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
    front: Sequence[FloatOperation] = field(default=(), hash=False)
    features: FeatureKind | Literal["auto"] = "auto"
    augment: bool | None = None
    conv: Sequence[int] | None = None
    pooling: Pooling | None = None

    # Training chooses the rest by trial.
    pooled: int | None = None
    """The most values that local pooling leaves."""
    few_photos: bool | None = None
    """Whether convolutions get the coarser, quicker layout that suits a small set of photos."""
    transforms: tuple[Transform, ...] = ()
    """What is done to the training images in each epoch."""
    loudness_gap: float | None = None
    """The decibels between classes of clips that loudness tells apart; 0 to ignore loudness."""
    overlap: bool = True
    """Whether to cut more windows between those of the data."""
    sees_level: bool = True
    """Whether a forecast of numbers goes by the newest reading, and not only by the steps to it."""
    long_tailed: tuple[int, ...] = ()
    """The outputs that are scaled by all their values, and not by the usual ones."""
    stops_early: bool = True
    listens: bool | None = None
    """Whether the network is the one for words, of words.py."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "front", self.front or ())
        for name, choices in _CHOICES.items():
            self._require(name, "one of " + ", ".join(choices), choices.__contains__)
        for name in ("batch", "epochs", "patience", "pooled"):
            self._require(name, "a whole number from 1 up", lambda n: _is_whole(n, 1))
        for name in ("rate", "spread"):
            self._require(name, "above 0", lambda value: 0 < value < math.inf)
        for name in ("momentum", "validation"):
            self._require(name, "from 0 to under 1", lambda value: 0 <= value < 1)
        self._require("seed", "a whole number from 0 up", lambda seed: _is_whole(seed, 0))
        self._require("balance", "from 0 to 1", lambda value: 0 <= value <= 1)
        self._require("weight_decay", "0 or more", lambda value: 0 <= value < math.inf)
        self._require_sizes("hidden", "sizes", MAX_LAYERS - 1, MAX_WIDTH)
        self._require_sizes("conv", "numbers of channels", _MOST_CONVOLUTIONS, _MOST_CHANNELS)
        for name in ("front", "hidden", "bits", "conv"):  # tuples can be compared and hashed
            if np.iterable(value := getattr(self, name)):
                object.__setattr__(self, name, tuple(value))
        self._require("front", "a list of operations", _are_operations)
        if self.front and self.features not in ("auto", "raw"):
            raise UmlpError("give features or front, not both: a front can begin with features")
        if self.pooling and not self.conv:
            raise UmlpError("pooling follows convolutions: give --conv too, such as 16,32")

    @property
    def fixed_front(self) -> tuple[FloatOperation, ...]:
        """The front's operations before any weights, whose results training computes only once."""
        is_chain = not any(layer.sources for layer in self.front)
        return tuple(takewhile(_has_no_weights, self.front)) if is_chain else ()

    @property
    def summarizes(self) -> bool:
        """Whether the features are statistics of a whole clip, in which no moment has a place."""
        return bool(self.front) and self.front[0].kind == "summary"

    @property
    def has_one_width(self) -> bool:
        """Whether `bits` suits any number of layers."""
        return not isinstance(self.bits, tuple) or len(self.bits) <= 1

    @property
    def leaves_decay_open(self) -> bool:
        return self.weight_decay is None and self.optimizer == "adam"

    def standardizes(self, task: Task) -> bool:
        """Tell whether targets are scaled by their deviation."""
        return self.scale and task != "classify" and self.output in (None, "linear")

    def compared(self, task: Task) -> int:
        """Return the tensor that an anomaly model reproduces: the last before any weights."""
        return len(list(takewhile(_has_no_weights, self.front))) if task == "anomaly" else 0

    def augments_clips(self, data: Dataset) -> bool:
        return self.augment is not False and data.description.takes_clips and bool(self.fixed_front)

    def output_layer(self, data: Dataset) -> tuple[int, Activation]:
        """Return the size and the activation of the last layer."""
        if compared := self.compared(data.description.task):
            return self.front[compared - 1].sizes.outputs, self.output or "linear"
        if data.description.task != "classify":
            return (data.x if data.y is None else data.y).shape[1], self.output or "linear"
        classes, activation = len(data.description.labels), self.output or "softmax"
        return 1 if classes == 2 and activation == "sigmoid" else classes, activation

    def loss_for(self, task: Task) -> Loss:
        if task != "classify":
            return self.loss or "huber"
        gives_probabilities = self.output in (None, "sigmoid", "softmax")
        return self.loss or ("cross_entropy" if gives_probabilities else "squared_error")

    def _require_sizes(self, name: str, what: str, most: int, largest: int) -> None:
        self._require(
            name,
            f"a list of up to {most} {what} from 1 to {largest:,}",
            lambda sizes: len(sizes) <= most and all(_is_whole(n, 1, largest) for n in sizes),
        )

    def _require(self, name: str, wanted: str, holds: Callable[[Any], bool]) -> None:
        value = getattr(self, name)
        with suppress(TypeError):
            if value is None or holds(value):
                return
        raise UmlpError(f"{name} must be {wanted}, not {value!r}")


def _is_whole(value: object, least: int, most: float = math.inf) -> bool:
    return isinstance(value, Integral) and least <= int(value) <= most


def _are_operations(layers: Sequence[object]) -> bool:
    return all(isinstance(layer, FloatOperation) for layer in layers)


def _has_no_weights(layer: FloatOperation) -> bool:
    return not isinstance(layer, Weighted)
