"""Training networks with numpy. Start at pipeline.py; docs/developers/training.md explains."""

from .backprop import loss_and_gradients
from .budget import best, trials
from .pipeline import fit, train
from .result import Run, Trial
from .settings import Settings

__all__ = ["Run", "Settings", "Trial", "best", "fit", "loss_and_gradients", "train", "trials"]
