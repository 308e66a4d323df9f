"""What a reader learns of a source besides its steps, and the model that they make together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import UmlpError
from ..model.description import Description, Task
from ..model.float_model import FloatModel, Scaling
from ..model.graph import has_bytes
from ..ops.add import Add
from ..ops.shared.byte_operation import ByteFloat, ByteScale
from ..ops.shared.operation import FloatOperation
from .folding import fold
from .recording import Recorder
from .refusals import unsupported
from .runtimes import Runtime
from .steps import Activate, Clamp, Flow, Image, Places, Scale

_PROBABILITY_STEP = 1 / 127  # the coarsest with which converters hold a softmax
_ROUNDING = 0.005  # how nearly an exported model's output scaling undoes that of its inputs


class Reading(NamedTuple):
    model: FloatModel
    image: Image | None
    """The shape of its inputs, if a window slides over them."""
    input_order: Places | None
    """For each of the model's inputs, its place among the source's, if windows have moved it."""
    output_order: Places | None
    """For each of the source's outputs, its place among the model's, if that differs."""
    roundings: list[float]
    """For each layer, the step that a quantized source rounds its values to, or 0."""


def _byte_step(layer: FloatOperation) -> float:
    if not (isinstance(layer, ByteFloat) and layer.limits):
        return 0.0
    return ByteScale.over(*layer.limits.envelope).step


class GraphBuilder(Recorder):
    def __init__(self, shape: Sequence[int]) -> None:
        super().__init__(shape)
        self.whole_inputs = False
        """Whether the source takes integers, as they are."""
        self.rounds = False
        """Whether it computes with few bits, so that its own results are rough."""
        self.is_quantized = False
        """Whether its layers' limits are ranges that were measured."""
        self.integer_bits: set[int] = set()
        """The widths of the integers in which it holds its values."""
        self.from_pytorch = self.is_own_export = False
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
        self.integer_bits.add(ends.bits)
        if self.activation == "softmax":
            holds_all = np.all(low <= 0) and np.all(high >= 1 - _PROBABILITY_STEP)
            # No probability is lost where a log-softmax saturates, only how tiny it is.
            holds_logs = np.all(np.exp(low) <= _PROBABILITY_STEP) and np.all(high >= 0)
            if holds_logs if self.gives_logits else holds_all:
                return
        self.is_quantized = self.is_quantized or self.has_layers
        self.clip(low, high)
        self.value.node.rounding = float(np.max(step)) if np.size(step) == 1 else 0.0

    def finish(self, task: Task | None) -> Reading:
        """`task` overrules what the source suggests."""
        if not self.has_layers:
            raise UmlpError("the model has no dense layer or convolution")
        task = task or self.task or self._evident_task()
        if self.gives_logits and task != "classify":
            raise unsupported(f"log-softmax with --task {task}")
        output_order = self._order_outputs(task)
        flow = self.flow()
        image = flow.image_of(flow.nodes[0])
        fold(flow)
        outputs = self._ending(flow, task)
        first, *nodes = flow.nodes
        if not nodes:
            raise UmlpError("the model's output depends on no layer")
        layers, tensors = [], {node: tensor for tensor, node in enumerate(flow.nodes)}
        for latest, node in enumerate(nodes):
            layer, sources = node.step, tuple(tensors[source] for source in node.sources)
            if isinstance(layer, Add):
                layer = replace(layer, shape=flow.image_of(node) or (node.size,))
            if not np.isfinite(layer.limits or 0).all():
                raise unsupported("values that are clipped on one side only, other than by ReLU")
            layers.append(replace(layer, sources=() if sources == (latest,) else sources))
        roundings = [node.rounding for node in nodes]
        if self.is_own_export and has_bytes(layers):  # whose limits are the ends of its bytes
            self.is_quantized, roundings = True, list(map(_byte_step, layers))
        order, clamp, scale = first.step
        if order is not None and not image:
            raise unsupported("a transpose of the inputs before a sum")
        low, high, gain, offset = (np.resize(part, first.size) for part in (*clamp, *scale))
        std, mean = (np.resize(part, nodes[-1].size) for part in outputs)
        inputs, about = Scaling(-offset / gain, 1 / gain), replace(self.about, task=task)
        model = FloatModel(layers, about, inputs, Scaling(mean, std), low, high)
        return Reading(model, image, order, output_order, roundings)

    def _order_outputs(self, task: Task) -> Places | None:
        """A result that is an image keeps its channels interleaved. Any other is the source's."""
        node, places = self.value
        if task != "classify" and node.image and places.ndim > 2 and not self.value.is_in_order:
            return places.ravel()[: self.width]
        self.put_in_order()
        return None

    def _ending(self, flow: Flow, task: Task) -> Scale:
        """End the network as its task needs, and give the scaling of its outputs."""
        first, last = flow.nodes[0], flow.nodes[-1]
        outputs = flow.nodes.pop().step if isinstance(last.step, Scale) else Scale()
        picks_class = task == "classify" and not self.verbatim
        if task == "anomaly" and last.size == first.size:
            # The outputs rebuild the source's inputs, and are compared with the scaled ones.
            outputs = outputs.then(first.step.scale)
            pairs = zip(outputs, Scale(), strict=True)
            can_stay = all(np.allclose(*pair, atol=_ROUNDING) for pair in pairs)
        else:
            can_stay = not picks_class and bool((outputs.gain > 0).all())
        if can_stay:
            return outputs
        flow.append(outputs)
        flow.append(Activate("linear"))
        fold(flow)
        if picks_class and flow.nodes[-1].step.activation == "linear":
            flow.append(Activate("softmax" if last.size > 1 else "sigmoid"))
            fold(flow)
            self.gives_logits = True
        return Scale()

    def _evident_task(self) -> Task:
        node = self.value.node
        while isinstance(node.step, Clamp):
            node = node.source
        last = node.step.activation if isinstance(node.step, Activate) else "linear"
        may_rebuild = node.size == self.nodes[0].size and self.width > 1
        if last == "softmax" or (last == "sigmoid" and not may_rebuild):
            return "classify"
        raise UmlpError(
            f"a {last} output could be class scores or measured values: "
            "give --task classify, --task regress or, for an autoencoder, --task anomaly"
        )
