"""The losses, and their gradients by backpropagation."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..errors import UmlpError
from ..network import Dense, Floats

Loss = Literal["cross_entropy", "squared_error", "huber"]

HUBER_KNEE = 1.0
"""The error beyond which Huber's loss grows in a straight line instead of as a square."""


class Gradient(NamedTuple):
    weights: Floats
    bias: Floats


def loss_and_gradients(
    layers: Sequence[Dense], x: Floats, targets: Floats, loss: Loss, emphasis: Floats | None = None
) -> tuple[float, list[Gradient]]:
    """The mean loss of a batch, and its gradient for each layer.

    `x` and `targets` have one row a sample, in scaled units; a class is a one-hot row. `emphasis`
    multiplies each sample's loss.
    """
    values = _inputs_of_layers(layers, x)
    losses, error = _losses_and_errors(layers[-1], values[-1], targets, loss)
    shares = np.full(len(x), 1 / len(x), error.dtype) if emphasis is None else emphasis / len(x)
    error *= shares[:, None]
    gradients = []
    for index in reversed(range(len(layers))):
        gradients.append(Gradient(error.T @ values[index], error.sum(axis=0)))
        if index:
            error = _before_activation(
                layers[index - 1], values[index], error @ layers[index].weights
            )
    return float(losses @ shares), gradients[::-1]


def sample_losses(layers: Sequence[Dense], x: Floats, targets: Floats, loss: Loss) -> Floats:
    """Each sample's loss, summed over its outputs."""
    return _losses_and_errors(layers[-1], _inputs_of_layers(layers, x)[-1], targets, loss)[0]


def _inputs_of_layers(layers: Sequence[Dense], x: Floats) -> list[Floats]:
    values = [x]
    for layer in layers[:-1]:
        values.append(layer(values[-1]))
    return values


def _losses_and_errors(
    last: Dense, x: Floats, targets: Floats, loss: Loss
) -> tuple[Floats, Floats]:
    """Each sample's loss, and its gradient with respect to the last layer's sums."""
    z = x @ last.weights.T + last.bias
    outputs = last.activate(z)
    miss = outputs - targets
    if loss != "cross_entropy":
        pull = miss.clip(-HUBER_KNEE, HUBER_KNEE) if loss == "huber" else miss
        return (pull * (miss - 0.5 * pull)).sum(axis=1), _before_activation(last, outputs, pull)
    # Taken from the sums, since the logarithm of a saturated output is infinite.
    if last.activation == "sigmoid":
        return (np.logaddexp(0, z) - targets * z).sum(axis=1), miss
    if last.activation == "softmax":
        rows, top = np.arange(len(z)), z.argmax(axis=1)
        log_total = z[rows, top] - np.log(outputs[rows, top])
        return log_total - (targets * z).sum(axis=1), miss
    raise UmlpError(
        f"cross-entropy needs a sigmoid or softmax output, not {last.activation}: use squared_error"
    )


def _before_activation(layer: Dense, outputs: Floats, error: Floats) -> Floats:
    """Carry a gradient from a layer's outputs back to its sums."""
    match layer.activation:
        case "relu":
            error = error * (outputs > 0)
        case "leaky_relu":
            error = np.where(outputs > 0, error, error * layer.slope)
        case "sigmoid":
            error = error * outputs * (1 - outputs)
        case "tanh":
            error = error * (1 - outputs * outputs)
        case "softmax":
            error = outputs * (error - (error * outputs).sum(axis=1, keepdims=True))
    return error
