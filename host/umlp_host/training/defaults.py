"""The choices that training makes for itself, from the task and the size of the data."""

import math
from dataclasses import replace

import numpy as np

from ..data import Dataset
from ..data.splitting import has_named_groups
from . import convolutions
from .backprop import Loss
from .descent import Hyperparameters
from .front import fixed_part
from .layout import output_layer
from .settings import Settings

_FEWEST_STEPS, _MOST_STEPS = 2500, 20_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 1000
_HELD_OUT = 0.2
_SGD_RATE = 0.01
_FEWEST_TO_SPLIT = 20  # samples
_LINEAR_HASTE = 4  # a linear model has one minimum, and reaches it in fewer and longer steps

_CONVOLVED_RATE = 0.006
_CONVOLVED_EPOCHS, _FEWEST_CONVOLVED_STEPS = 20, 1000
_MOST_CONVOLVED_WORK = 6e11  # about a minute


def held_out_share(data: Dataset, settings: Settings) -> float:
    if settings.validation is not None:
        return settings.validation
    if data.y is None or has_named_groups(data):
        return _HELD_OUT  # for the threshold, or because the user asked
    needs_every_row = len(data) < _FEWEST_TO_SPLIT or _is_truth_table(data)
    return 0.0 if needs_every_row else _HELD_OUT


def _is_truth_table(data: Dataset) -> bool:
    """Whether it has each combination of two-valued inputs once, so that no other can come."""
    x = data.x
    if len(x) != 2 ** x.shape[1] or not ((x == x.min(axis=0)) | (x == x.max(axis=0))).all():
        return False
    return len(np.unique(x, axis=0)) == len(x)


def plan(data: Dataset, settings: Settings) -> Hyperparameters:
    """How to train on `data`, with a default for whatever the settings leave open."""
    batch, epochs, rate = (_convolved_pace if settings.conv else _dense_pace)(data, settings)
    return Hyperparameters(
        loss=loss(data, settings),
        optimizer=settings.optimizer,
        rate=rate,
        schedule=settings.schedule,
        momentum=settings.momentum,
        weight_decay=settings.weight_decay or 0.0,
        batch=batch,
        epochs=epochs,
        patience=settings.patience or max(10, epochs // 2),
        bias=settings.bias,
    )


def _dense_pace(data: Dataset, settings: Settings) -> tuple[int, int, float]:
    """The batch, the epochs and the rate."""
    rows, inputs = data.x.shape
    if fixed := fixed_part(settings.front):
        inputs = fixed[-1].sizes.outputs
    batch = min(settings.batch or min(max(rows // 128, 32), 256), rows)
    steps_each = math.ceil(rows / batch)
    epochs = settings.epochs or _epochs(steps_each, inputs)
    is_adam = settings.optimizer == "adam"
    rate = settings.rate or (_adam_rate(inputs, epochs * steps_each) if is_adam else _SGD_RATE)
    is_linear = settings.hidden == ()
    if is_linear and is_adam and not (settings.epochs or settings.rate):
        epochs, rate = max(epochs // _LINEAR_HASTE, _FEWEST_EPOCHS), rate * _LINEAR_HASTE
    return batch, epochs, rate


def _convolved_pace(data: Dataset, settings: Settings) -> tuple[int, int, float]:
    """Larger batches would be no quicker, as their tensors would not stay in the cache."""
    rows = len(data)
    batch = min(settings.batch or (64 if rows > 20_000 else 32), rows)
    wanted = max(_CONVOLVED_EPOCHS, _FEWEST_CONVOLVED_STEPS // math.ceil(rows / batch))
    affordable = round(_MOST_CONVOLVED_WORK / (rows * convolutions.work(data, settings)))
    epochs = settings.epochs or max(min(wanted, affordable), _FEWEST_EPOCHS)
    usual_rate = _CONVOLVED_RATE if settings.optimizer == "adam" else _SGD_RATE
    return batch, epochs, settings.rate or usual_rate


def _adam_rate(inputs: int, steps: int) -> float:
    """Adam's first steps move all weights at once, and a short run has no time to warm up."""
    return min(0.01, 0.14 / math.sqrt(inputs), steps / inputs / 8)


def _epochs(steps_each: int, inputs: int) -> int:
    """Twenty; more for few samples, and fewer for very many."""
    fewest = _FEWEST_STEPS * min(1, 1024 / inputs)  # very wide samples are fitted sooner
    steps = min(max(20 * steps_each, fewest), _MOST_STEPS)
    return min(max(math.ceil(steps / steps_each), _FEWEST_EPOCHS), _MOST_EPOCHS)


def rounding_plan(plan: Hyperparameters) -> Hyperparameters:
    """The shorter, gentler descent that adapts a trained network to 4-bit weights."""
    return replace(plan, rate=plan.rate / 4, epochs=math.ceil(plan.epochs / 2))


def loss(data: Dataset, settings: Settings) -> Loss:
    if data.description.task != "classify":
        return settings.loss or "huber"
    gives_probabilities = output_layer(data, settings)[1] in ("sigmoid", "softmax")
    return settings.loss or ("cross_entropy" if gives_probabilities else "squared_error")
