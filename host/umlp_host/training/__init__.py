"""Training dense networks with numpy."""

from .backprop import Gradient, Loss, loss_and_gradients

__all__ = ["Gradient", "Loss", "loss_and_gradients"]
