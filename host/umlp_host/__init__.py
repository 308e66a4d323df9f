"""Train, quantize and check umlp models with numpy."""

import importlib
from typing import TYPE_CHECKING

from .errors import UmlpError as UmlpError

# Imported on use, so that no command waits for the parts that only another needs.
_HOMES = {
    "Dense": "model.float_model",
    "FloatModel": "model.float_model",
    "Model": "model.integer_model",
    "dequantize": "quantization",
    "export": "importers.export",
    "find_objects": "report.objects",
    "from_sklearn": "importers",
    "import_model": "importers",
    "import_wake_word": "importers",
    "load": "model.integer_model",
    "quantize": "quantization",
    "train": "training",
    "transfer": "training.transfer",
}
_DOCUMENTED_MODULES = ("data", "footprint", "quantization", "training")

if TYPE_CHECKING:
    from .importers import from_sklearn as from_sklearn
    from .importers import import_model as import_model
    from .importers import import_wake_word as import_wake_word
    from .importers.export import export as export
    from .model.float_model import Dense as Dense
    from .model.float_model import FloatModel as FloatModel
    from .model.integer_model import Model as Model
    from .model.integer_model import load as load
    from .quantization import dequantize as dequantize
    from .quantization import quantize as quantize
    from .report.objects import find_objects as find_objects
    from .training import train as train
    from .training.transfer import transfer as transfer
else:
    __all__ = ["UmlpError", *_HOMES]

    def __getattr__(name: str) -> object:
        if name in _DOCUMENTED_MODULES:
            return importlib.import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
