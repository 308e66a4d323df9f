"""Turns a data set into scaled batches, without ever holding a scaled copy of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data import Dataset
from ..data.shaping import Shape
from ..errors import UmlpError
from ..model.float_model import Floats, Scaling, checked_tensors
from . import front
from .augmenting import NO_CLASS, shifted_images
from .scaling import InputScaling, raw_inputs, scale_in_place
from .settings import Settings

Batch = tuple[Floats, Floats, Floats]
"""Inputs, targets and the weight of each sample."""

_FULL_WEIGHT_WITHIN = 4.0  # scaled units
# Huber's loss pulls no harder on a target beyond this, which would only swamp the sum of losses.
_HUBER_HORIZON = 1000.0
_VALUES_AT_ONCE = 1 << 16  # scaled together: few calls for small rows, in cache for large ones


@dataclass
class Samples:
    x: NDArray[Any]
    targets: Floats | None
    """In scaled units; None when they are the inputs themselves."""
    sample_weights: Floats
    scaling: InputScaling
    tempered: bool
    """Whether far-out samples count less, so that their large gradients cannot drown the rest."""
    image_shape: Shape | None = None
    """Set if the samples are images to be shifted anew in each epoch."""

    @staticmethod
    def joined(parts: "list[Samples]") -> "Samples":
        targets = [part.targets for part in parts if part.targets is not None]
        return replace(
            parts[0],
            x=np.concatenate([part.x for part in parts]),
            targets=np.concatenate(targets) if targets else None,
            sample_weights=np.concatenate([part.sample_weights for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.x)

    def batches(
        self, order: NDArray[np.intp], size: int, random: np.random.Generator | None = None
    ) -> Iterator[Batch]:
        """Yield the samples of `order`, scaled. With `random`, any images are also shifted."""
        at_once = size * max(1, _VALUES_AT_ONCE // (size * self.x.shape[1]))
        for start in range(0, len(order), at_once):
            x, targets, sample_weights = self._scaled(order[start : start + at_once], random)
            for at in range(0, len(x), size):
                yield x[at : at + size], targets[at : at + size], sample_weights[at : at + size]

    def some(self, most: int) -> NDArray[np.intp]:
        """The indices of at most that many samples, evenly spread."""
        return np.arange(0, len(self), -(-len(self) // most))

    @cached_property
    def _saturates(self) -> bool:
        return bool(self.x.min() < self.scaling.low.max() or self.x.max() > self.scaling.high.min())

    def _scaled(self, rows: NDArray[np.intp], random: np.random.Generator | None) -> Batch:
        x, scaling = self.x[rows].astype(np.float32, copy=False), self.scaling
        if random and self.image_shape:
            x = shifted_images(x, self.image_shape, random)
        if self._saturates:
            x.clip(scaling.low.astype(np.float32), scaling.high.astype(np.float32), out=x)
        targets = (
            scale_in_place(x.copy(), scaling.stored) if self.targets is None else self.targets[rows]
        )
        x, sample_weights = scale_in_place(x, scaling.centred), self.sample_weights[rows]
        if scaling.step:  # every other sample, so that the network gives the same either way
            x[::2] = np.rint(x[::2] / scaling.step) * scaling.step
        if self.tempered:
            sample_weights /= (np.abs(x).max(axis=1) / _FULL_WEIGHT_WITHIN).clip(1)
        return x, targets, sample_weights


class Encoding:
    """How samples appear to a network, given the scaling of its outputs."""

    def __init__(
        self, training: Dataset, whole: Dataset, outputs: Scaling, settings: Settings
    ) -> None:
        task, y = training.description.task, training.y
        self.outputs = outputs
        self._is_huber = settings.loss in (None, "huber")
        self._standardized = settings.standardizes(task)
        self._class_weights = None
        if y is not None and task == "classify":
            counts = np.bincount(y, minlength=len(training.description.labels))
            sample_weights = counts.clip(1) ** -float(settings.balance)
            self._class_weights = (sample_weights * len(y) / (sample_weights @ counts)).astype(
                np.float32
            )
        inputs = training.x.shape[1]
        if settings.front and (taken := checked_tensors(settings.front)[0]) != inputs:
            raise UmlpError(f"the front takes {taken} inputs, and the data has {inputs}")
        if settings.scale:
            self.inputs = front.input_scaling(training, whole, settings)
        else:
            self.inputs = raw_inputs(inputs)
        if settings.front:  # which may be unable to absorb the difference afterwards
            self.inputs.centred = self.inputs.stored
        if task == "anomaly" and not settings.compared(task):
            self.outputs = self.inputs.stored
        self.fixed = front.fixed_part(settings.front)
        """The operations that samples have been through, before the layers that are trained."""
        if self.fixed:
            self.fixed, features = front.fitted(self.fixed, training.x, self.inputs)
            self._training = training.x, features

    def samples(self, data: Dataset) -> Samples:
        targets, sample_weights = self._targets(data.y), np.ones(len(data), np.float32)
        if self._class_weights is not None:
            sample_weights = np.where(
                data.y == NO_CLASS, sample_weights, self._class_weights[data.y]
            )
        elif targets is not None and self._standardized and self._is_huber:
            targets = targets.clip(-_HUBER_HORIZON, _HUBER_HORIZON)
        if not self.fixed:
            return Samples(data.x, targets, sample_weights, self.inputs, self._standardized)
        x, features = self._training
        if data.x is not x:
            features = front.computed(self.fixed, data.x, self.inputs)
        scaling = raw_inputs(features.shape[1])
        return Samples(features, targets, sample_weights, scaling, self._standardized)

    def _targets(self, y: NDArray[Any] | None) -> Floats | None:
        if y is None:
            return None
        if self._class_weights is None:
            with np.errstate(over="ignore"):
                return scale_in_place(y.copy(), self.outputs)
        # A lone output stands for the second of two classes.
        classes = np.arange(len(self._class_weights))[-len(self.outputs.mean) :]
        targets = np.asarray(np.equal.outer(y, classes), np.float32)
        targets[y == NO_CLASS] = 1 / len(self._class_weights)
        return targets
