"""Imports models that were trained with other tools. docs/importing.md lists what is accepted."""

from .imported import Imported, import_model
from .sklearn import from_sklearn
from .wake_word import import_wake_word

__all__ = ["Imported", "from_sklearn", "import_model", "import_wake_word"]
