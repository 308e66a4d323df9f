"""Training dense networks with numpy. docs/training.md explains the choices."""

from .backprop import loss_and_gradients
from .budget import Trial, best, trials
from .settings import Settings
from .trainer import Run, fit, train

__all__ = ["Run", "Settings", "Trial", "best", "fit", "loss_and_gradients", "train", "trials"]
