"""Heavy libraries, which are installed only by those who need them."""

import importlib
from typing import Any

from .errors import UmlpError


def require(module: str, extra: str, purpose: str) -> Any:
    """Import `module`, or say how to install the extra of pyproject.toml that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UmlpError(
            f'{purpose} needs {module}: run  pip install ".[{extra}]"  in the umlp folder ({error})'
        ) from error
