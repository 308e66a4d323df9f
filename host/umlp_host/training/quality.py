"""The few figures that sum up a trained model."""

import numpy as np

from .. import metrics
from ..data import Dataset
from ..model import Model
from ..network import FloatModel


def quality(model: FloatModel | Model, data: Dataset) -> dict[str, float]:
    """Figures by name, the same for a float model and an integer one."""
    if data.y is None:
        return {"median score": float(np.median(model.score(data.x)))}
    if data.description.task == "regress":
        predicted = model.predict(data.x)
        return {"RMSE": metrics.rmse(data.y, predicted), "R2": metrics.r2(data.y, predicted)}
    classes = model.classify(data.x)
    return {
        "accuracy": metrics.accuracy(data.y, classes),
        "balanced accuracy": metrics.balanced_accuracy(data.y, classes),
    }


def merit(figures: dict[str, float]) -> float:
    """Higher is better. No rare class and no output in small units can be neglected to raise it."""
    if "median score" in figures:
        return -figures["median score"]
    return figures["R2" if "R2" in figures else "balanced accuracy"]


def is_guessing(figures: dict[str, float], data: Dataset) -> bool:
    """Whether one answer for every sample would do about as well."""
    if data.y is None:
        return False
    chance = 1 / len(np.unique(data.y)) if data.description.task == "classify" else 0
    return merit(figures) < min(chance + 0.02, 1)
