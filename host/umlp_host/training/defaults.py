"""The choices that training makes for itself, from the task and the size of the data."""

import math
from dataclasses import replace

from ..data import Dataset
from .backprop import Loss
from .descent import Plan
from .layout import output_layer
from .settings import Settings

RATE = 0.01
TAU = 1.0
STEPS = 2000
QR, QE = 0.2, 0.5


def held_out_share(data: Dataset, settings: Settings) -> float:
    if settings.validation is not None:
        return settings.validation
    if len(data) < 20:
        return 0.0  # a truth table or a handful of examples: every row is needed
    if data.description.task == "anomaly":
        return 0.2  # the threshold is read from the tail of these rows
    return min(0.2, min(max(len(data) / 10, 20), 4000) / len(data))


def plan(data: Dataset, settings: Settings) -> Plan:
    rows, inputs = data.x.shape
    batch = min(settings.batch or min(max(rows // 128, 32), 256), rows)
    epochs = settings.epochs or max(20, min(math.ceil(STEPS / math.ceil(rows / batch)), 1000))
    is_adam = settings.optimizer == "adam"
    rate = settings.rate or (RATE * min(1, (64 / inputs) ** 0.25) if is_adam else 0.01)
    decay = max(0.1 * (inputs >= 64), TAU * 100 / rows) if is_adam else 0.0
    return Plan(
        loss=_loss(data, settings),
        optimizer=settings.optimizer,
        rate=rate,
        schedule=settings.schedule,
        momentum=settings.momentum,
        weight_decay=decay if settings.weight_decay is None else settings.weight_decay,
        batch=batch,
        epochs=epochs,
        patience=settings.patience or max(10, epochs // 2),
        bias=settings.bias,
    )


def rounding_plan(plan: Plan) -> Plan:
    """The shorter, gentler descent that adapts a trained network to 4-bit weights."""
    return replace(plan, rate=plan.rate * QR, epochs=math.ceil(plan.epochs * QE))


def _loss(data: Dataset, settings: Settings) -> Loss:
    if data.description.task != "classify":
        return settings.loss or "huber"
    gives_probabilities = output_layer(data, settings)[1] in ("sigmoid", "softmax")
    return settings.loss or ("cross_entropy" if gives_probabilities else "squared_error")
