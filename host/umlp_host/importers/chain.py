"""What a reader learns of a source besides its layers, and the model that they make together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..description import Description, Task
from ..errors import UmlpError
from ..network import FloatModel, Scaling
from .layers import Layers, one_sample
from .refusals import unsupported
from .runtimes import Runtime

_PROBABILITY_STEP = 1 / 127  # the coarsest with which converters hold a softmax
_ROUNDING = 0.005  # how nearly an exported model's output scaling undoes that of its inputs


class Chain(Layers):
    def __init__(self, shape: Sequence[int]) -> None:
        super().__init__(shape)
        self.input_shape = self.shape
        self.whole_inputs = False
        """Whether the source takes integers, as they are."""
        self.rounds = False
        """Whether it computes with few bits, so that its own results are rough."""
        self.is_quantized = False
        """Whether its layers' limits are ranges that were measured."""
        self.from_pytorch = False
        self.runtime: Runtime | None = None
        self.task: Task | None = None
        self.about = Description("regress")
        """Whatever the source says besides its task."""
        self.verbatim = False
        """Whether the outputs are known not to be logits."""

    def name_classes(self, names: Sequence[Any]) -> None:
        labels = tuple(name.decode() if isinstance(name, bytes) else str(name) for name in names)
        self.about = replace(self.about, labels=labels)

    def integer_input(self, dtype: np.dtype[Any]) -> None:
        self.whole_inputs = True
        if dtype.itemsize <= 2:  # a wider type says nothing of the values in it
            self.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)

    def quantized(self, step: ArrayLike, zero_point: ArrayLike, dtype: np.dtype[Any]) -> None:
        """The source holds the values reached so far as these integers."""
        if dtype.kind not in "iu":
            raise unsupported(f"values quantized to {dtype.name}")
        ends, zero_point = np.iinfo(dtype), np.asarray(zero_point, float)
        low, high = (ends.min - zero_point) * step, (ends.max - zero_point) * step
        self.rounds = True
        if self.layers and self.layers[-1].activation == "softmax" and self._is_settled:
            holds_all = np.all(low <= 0) and np.all(high >= 1 - _PROBABILITY_STEP)
            # No probability is lost where a log-softmax saturates, only how tiny it is.
            holds_logs = np.all(np.exp(low) <= _PROBABILITY_STEP) and np.all(high >= 0)
            if holds_logs if self.gives_logits else holds_all:
                return
        self.is_quantized = self.is_quantized or bool(self.layers)
        self.clip(low, high)

    def finish(self, task: Task | None) -> FloatModel:
        """The model, for the source's own inputs. `task` overrules what the source suggests."""
        if not self.layers:
            raise UmlpError("the model has no dense layer")
        task = task or self.task or self._evident_task()
        if self.gives_logits and task != "classify":
            raise unsupported(f"log-softmax with --task {task}")
        count = self.layers[0].weights.shape[1]
        gain, offset = (part[:count] for part in self._leading)
        inputs = Scaling(-offset / gain, 1 / gain)
        if task == "anomaly" and self.width == count:
            # The outputs rebuild the source's inputs, and are compared with the scaled ones.
            self.reshape((-1, count))
            self.scale(gain, offset)
            if not np.allclose(self._pending, self._identity(), atol=_ROUNDING):
                self._settle()
        elif task == "classify" and not self.verbatim:
            self._settle()
            if self._ends_linear:
                self.activate("softmax" if self.width > 1 else "sigmoid")
                self.gives_logits = True
        elif (self._pending[0] <= 0).any():
            self._settle()
        if not all(np.isfinite(layer.limits or 0).all() for layer in self.layers):
            raise unsupported("values that are clipped on one side only, other than by ReLU")
        gain, offset = (one_sample(part, self.width) for part in self._pending)
        low, high = (one_sample(part, count) for part in (self._low, self._high))
        about = replace(self.about, task=task)
        return FloatModel(self.layers, about, inputs, Scaling(offset, gain), low, high)

    def _evident_task(self) -> Task:
        last = self.layers[-1].activation if self._is_settled else "linear"
        may_rebuild = self.width == self.layers[0].weights.shape[1] > 1
        if last == "softmax" or (last == "sigmoid" and not may_rebuild):
            return "classify"
        raise UmlpError(
            f"a {last} output could be class scores or measured values: "
            "give --task classify, --task regress or, for an autoencoder, --task anomaly"
        )
