"""Training networks with numpy. docs/developers/training.md explains the choices."""

from .backprop import loss_and_gradients
from .budget import best, trials
from .run import Run
from .settings import Settings
from .trainer import fit, train
from .trial import Trial

__all__ = ["Run", "Settings", "Trial", "best", "fit", "loss_and_gradients", "train", "trials"]
