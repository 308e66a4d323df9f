"""Training dense networks with numpy."""

from .backprop import Gradient, Loss, loss_and_gradients
from .settings import Settings
from .trainer import Run, fit, train

__all__ = ["Gradient", "Loss", "Run", "Settings", "fit", "loss_and_gradients", "train"]
