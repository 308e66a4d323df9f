"""Train, quantize and check umlp models with numpy."""

from .errors import UmlpError
from .exporting import export
from .importers import from_sklearn, import_model
from .model import Model, load
from .network import Dense, FloatModel
from .quantization import dequantize, quantize
from .training import train

__all__ = [
    "Dense",
    "FloatModel",
    "Model",
    "UmlpError",
    "dequantize",
    "export",
    "from_sklearn",
    "import_model",
    "load",
    "quantize",
    "train",
]
