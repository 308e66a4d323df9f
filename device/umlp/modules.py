"""The one place where umlp imports its own code on need, and drops it again.

The code that reads, checks, links and saves a model is larger than many models, and idle once a
network runs. So it is borrowed for one call. MicroPython frees its code, but never its names.
"""

import gc
import sys

from .locks import allocate_lock, get_ident
from .memory import CODE_HEAP, no_room

if False:
    from typing import Any

_KERNELS = "umlp.kernels."  # these stay, since programs point into their code


class _OneAtATime:
    """MicroPython would show a second importer a module that is half made, or half dropped."""

    _lock = allocate_lock()
    _owner: "int | None" = None

    def __enter__(self) -> None:
        if self._owner == get_ident():
            raise RuntimeError("umlp is busy loading or saving: a callback cannot do so too")
        self._lock.acquire()
        self._owner = get_ident()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._owner = None
        self._lock.release()


importing = _OneAtATime()


def module(name: str) -> "Any":
    """Import `umlp.<name>`."""
    name = "umlp." + name
    if name not in sys.modules:
        gc.collect()  # or its code would lie beyond garbage, and cut up the heap
        __import__(name)
    return sys.modules[name]


def borrow(name: str, function: str, *arguments: object, **options: object) -> "Any":
    """Call a function of `umlp.<name>`, then drop each module that was imported just for it.

    The caller is `importing`.
    """
    before = list(sys.modules)
    try:
        result = getattr(module(name), function)(*arguments, **options)
    except MemoryError as error:
        if not str(error).startswith("needs"):
            raise no_room(CODE_HEAP)  # noqa: B904
        raise
    finally:
        for name in sorted(sys.modules, reverse=True):  # each module before its package
            if name.startswith("umlp.") and name not in before and not name.startswith(_KERNELS):
                package, child = name.rsplit(".", 1)
                del sys.modules[name]
                # Setting it first, since a failed import has not.
                setattr(sys.modules[package], child, None)
                delattr(sys.modules[package], child)
    return result
