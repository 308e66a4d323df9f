"""The choices that training makes for itself, from the task and the size of the data."""

import math
from dataclasses import replace

import numpy as np

from ..data import Dataset
from .backprop import Loss
from .descent import Plan
from .layout import output_layer
from .settings import Settings

_FEWEST_STEPS, _MOST_STEPS = 2500, 20_000


def held_out_share(data: Dataset, settings: Settings) -> float:
    if settings.validation is not None:
        return settings.validation
    if data.description.task == "anomaly":
        return 0.2  # the threshold is read from the tail of these rows
    if len(data) < 20 or _is_truth_table(data):
        return 0.0  # every row is needed
    return min(0.2, min(max(len(data) / 10, 20), 4000) / len(data))


def _is_truth_table(data: Dataset) -> bool:
    """Whether it has each combination of two-valued inputs once, so that no other can come."""
    x = data.x
    if len(x) != 2 ** x.shape[1] or not ((x == x.min(axis=0)) | (x == x.max(axis=0))).all():
        return False
    return len(np.unique(x, axis=0)) == len(x)


def plans(data: Dataset, held_out: Dataset, settings: Settings) -> list[Plan]:
    """A plan for each weight decay that is worth trying, weakest first."""
    rows, inputs = data.x.shape
    batch = min(settings.batch or min(max(rows // 128, 32), 256), rows)
    steps_each = math.ceil(rows / batch)
    epochs = settings.epochs or _epochs(steps_each, inputs)
    is_adam = settings.optimizer == "adam"
    rate = settings.rate or (_adam_rate(inputs, epochs * steps_each) if is_adam else 0.01)
    plan = Plan(
        loss=_loss(data, settings),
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
    if settings.weight_decay is not None or not is_adam:
        return [plan]
    return [replace(plan, weight_decay=decay) for decay in _weight_decays(data, held_out)]


def _adam_rate(inputs: int, steps: int) -> float:
    """Adam's first steps move all weights at once, and a short run has no time to warm up."""
    return min(0.01, 0.14 / math.sqrt(inputs), steps / inputs / 8)


def _epochs(steps_each: int, inputs: int) -> int:
    """Twenty; more for few samples, and fewer for very many."""
    fewest = _FEWEST_STEPS * min(1, 1024 / inputs)  # very wide samples are fitted sooner
    steps = min(max(20 * steps_each, fewest), _MOST_STEPS)
    return min(max(math.ceil(steps / steps_each), 3), 1000)


def _weight_decays(data: Dataset, held_out: Dataset) -> list[float]:
    """Few noisy rows need a hundred times the decay of few exact ones, and only a trial tells."""
    rows, inputs = data.x.shape
    if not len(held_out):
        return [0.01]
    if rows <= 5000:
        return sorted({min(strength / rows, 5.0) for strength in (10, 100, 400, 1500)})
    return [0.15 if inputs >= 64 else 100 / rows]


def rounding_plan(plan: Plan) -> Plan:
    """The shorter, gentler descent that adapts a trained network to 4-bit weights."""
    return replace(plan, rate=plan.rate / 4, epochs=math.ceil(plan.epochs / 2))


def _loss(data: Dataset, settings: Settings) -> Loss:
    if data.description.task != "classify":
        return settings.loss or "huber"
    gives_probabilities = output_layer(data, settings)[1] in ("sigmoid", "softmax")
    return settings.loss or ("cross_entropy" if gives_probabilities else "squared_error")
