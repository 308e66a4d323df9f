"""The kinds of operation. Each is a module here, named as in model files.

It has a class `Float` and a class `Integer`, which shared/operation.py describes.
"""

import importlib
import pkgutil
from functools import cache
from typing import NamedTuple

from ..errors import UmlpError
from .shared.operation import FloatOperation, IntegerOperation


class Kind(NamedTuple):
    floats: type[FloatOperation]
    integers: type[IntegerOperation]


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "shared"]


@cache
def kind(name: str) -> Kind:
    if name not in names():
        raise UmlpError(f"model needs a newer umlp, with the operation {name}")
    module = importlib.import_module(f"{__name__}.{name}")
    return Kind(module.Float, module.Integer)
