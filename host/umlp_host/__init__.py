"""Train, quantize and check umlp models with numpy."""

from .errors import UmlpError
from .model import Model, load
from .network import Dense, FloatModel
from .quantization import dequantize, quantize

__all__ = ["Dense", "FloatModel", "Model", "UmlpError", "dequantize", "load", "quantize"]
