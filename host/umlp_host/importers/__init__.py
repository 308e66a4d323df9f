"""Imports models that were trained with other tools. docs/importing.md lists what is accepted."""

from .imported import Imported, import_model
from .sklearn import from_sklearn

__all__ = ["Imported", "from_sklearn", "import_model"]
