"""The losses, and their gradients by backpropagation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..errors import UmlpError
from ..model import graph
from ..ops.pool import Pool
from ..ops.shared.operation import FloatOperation, Floats, Gradient, Weighted
from .settings import Loss

HUBER_KNEE = 1.0
"""The error beyond which Huber's loss grows in a straight line instead of as a square."""

_NO_GRADIENT = Gradient(np.empty(0, np.float32), np.empty(0, np.float32))
_Read = tuple[list[Floats], dict[str, Floats]]


class _Wires(NamedTuple):
    """What a layer reads, and which of its gradients are needed."""

    sources: tuple[int, ...]
    has_weights: bool
    passes_back: bool


def loss_and_gradients(
    layers: Sequence[FloatOperation],
    x: Floats,
    targets: Floats,
    loss: Loss,
    sample_weights: Floats | None = None,
) -> tuple[float, list[Gradient]]:
    """Return a batch's mean loss, and each layer's gradient, which is empty if it has no weights.

    `x` and `targets` have one row a sample, in scaled units; a class is a one-hot row.
    `sample_weights` multiplies each sample's loss.
    """
    return Backpropagation(layers, loss).gradients(layers, x, targets, sample_weights)


class Backpropagation:
    """Computes losses and gradients for any layers that are wired as `layers` are.

    If tensor `compared` is not the input, its values take the place of the targets.
    """

    def __init__(self, layers: Sequence[FloatOperation], loss: Loss, compared: int = 0) -> None:
        self._loss, self._compared = loss, compared
        self._wires: list[_Wires] = []
        is_learned = [False]  # whether any weight has a say in each tensor
        for layer, sources in zip(layers, graph.wiring(layers), strict=True):
            wires = _Wires(
                sources, isinstance(layer, Weighted), any(is_learned[i] for i in sources)
            )
            self._wires.append(wires)
            is_learned.append(wires.has_weights or wires.passes_back)
        if is_learned[compared]:
            raise UmlpError("training cannot reproduce a tensor that it changes itself")
        self._pooled = [at for at in range(compared, len(layers) - 1) if _is_pooled(layers, at)]

    def gradients(
        self, layers: Sequence[Any], x: Floats, targets: Floats, sample_weights: Floats | None
    ) -> tuple[float, list[Gradient]]:
        layers = self._with_late_relu(layers)
        tensors, read, losses, error = self._forward(layers, x, targets)
        count, last = len(x), len(layers) - 1
        if sample_weights is None:
            sample_weights = np.ones(count, error.dtype)
        shares = sample_weights / count
        error *= shares[:, None]
        gradients = [_NO_GRADIENT] * len(layers)
        errors: dict[int, Floats] = {}  # by tensor, summed over its readers
        for index in range(last, -1, -1):
            layer, (sources, has_weights, passes_back) = layers[index], self._wires[index]
            if index < last:
                if index + 1 not in errors:
                    continue
                error = _before_activation(layer, tensors[index + 1], errors[index + 1])
            values, kept = read[index]
            if has_weights:
                gradients[index] = layer.gradient(error, *values, **kept)
            if passes_back:
                for at, part in enumerate(layer.backward(error, *values, **kept)):
                    source = sources[at]
                    errors[source] = errors[source] + part if source in errors else part
        return float(losses @ shares), gradients

    def losses(self, layers: Sequence[FloatOperation], x: Floats, targets: Floats) -> Floats:
        """Return each sample's loss, summed over its outputs."""
        _, _, losses, _ = self._forward(self._with_late_relu(layers), x, targets)
        return losses

    def _with_late_relu(self, layers: Sequence[Any]) -> list[Any]:
        """Move each ReLU after its max pool, where it gives the same from fewer values."""
        moved = list(layers)
        for at in self._pooled:
            moved[at] = replace(moved[at], activation="linear")
            moved[at + 1] = replace(moved[at + 1], activation="relu")
        return moved

    def _forward(
        self, layers: Sequence[FloatOperation], x: Floats, targets: Floats
    ) -> tuple[list[Floats], list[_Read], Floats, Floats]:
        """Return every tensor, what each layer read and kept, the losses and the errors."""
        tensors, read = [x], []
        for index, layer in enumerate(layers):
            values = [tensors[source] for source in self._wires[index].sources]
            z, kept = layer.forward_keeping(*values)
            read.append((values, kept))
            tensors.append(layer.activate(z))
        wanted = tensors[self._compared] if self._compared else targets
        return tensors, read, *_losses_and_errors(layers[-1], z, tensors[-1], wanted, self._loss)


def _is_pooled(layers: Sequence[FloatOperation], at: int) -> bool:
    """Tell whether layer `at` ends in a plain ReLU, which only a max pool after it reads."""
    layer, pool = layers[at], layers[at + 1]
    is_plain_max = isinstance(pool, Pool) and (pool.is_max, pool.gain, pool.bias) == (True, 1, 0)
    is_plain_relu = layer.activation == "relu" and layer.limits is None
    return is_plain_relu and is_plain_max and graph.readers(layers, at + 1) == [at + 1]


def _losses_and_errors(
    last: FloatOperation, z: Floats, outputs: Floats, targets: Floats, loss: Loss
) -> tuple[Floats, Floats]:
    """Return each sample's loss, and its gradient with respect to the last layer's sums, `z`."""
    miss = outputs - targets
    if loss != "cross_entropy":
        slope = miss.clip(-HUBER_KNEE, HUBER_KNEE) if loss == "huber" else miss
        return (slope * (miss - 0.5 * slope)).sum(axis=1), _before_activation(last, outputs, slope)
    # Taken from the sums, since the logarithm of a saturated output is infinite.
    if last.activation == "sigmoid":
        return (np.logaddexp(0, z) - targets * z).sum(axis=1), miss
    if last.activation == "softmax":
        top = z.argmax(axis=1) + np.arange(0, z.size, z.shape[1])  # flat indices are faster
        log_total = z.take(top) - np.log(outputs.take(top))
        return log_total - (targets * z).sum(axis=1), miss
    raise UmlpError(
        f"cross-entropy needs a sigmoid or softmax output, not {last.activation}: use squared_error"
    )


def _before_activation(layer: FloatOperation, outputs: Floats, error: Floats) -> Floats:
    """Carry a gradient from a layer's outputs back to its sums."""
    match layer.activation:
        case "relu":
            error = error * (outputs > 0).astype(error.dtype)  # faster than mixing the types
        case "leaky_relu":
            error = np.where(outputs > 0, error, error * layer.slope)
        case "sigmoid":
            error = error * outputs * (1 - outputs)
        case "tanh":
            error = error * (1 - outputs * outputs)
        case "softmax":
            error = outputs * (error - (error * outputs).sum(axis=1, keepdims=True))
    return error
