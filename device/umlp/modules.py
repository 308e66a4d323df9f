"""The one place where umlp imports its own code on need, and drops it again.

The code that reads, checks, links and saves a model is larger than many models, and idle once a
network runs. So it is borrowed for one call. MicroPython frees its code, but never its names.
"""

import gc
import sys

from .memory import no_room

if False:
    from typing import Any

try:
    import _thread

    _lock = _thread.allocate_lock()
    _acquire, _release, _thread_number = _lock.acquire, _lock.release, _thread.get_ident
except ImportError:  # there is one thread, so all of these need only return 0
    _acquire = _release = _thread_number = int  # type: ignore[assignment]

_KERNELS = "umlp.kernels."  # these stay, since programs point into their code


class _OneAtATime:
    """MicroPython would show a second importer a module that is half made, or half dropped."""

    owner: "int | None" = None

    def __enter__(self) -> None:
        if self.owner == _thread_number():
            raise RuntimeError("busy: already loading or saving")
        _acquire()
        self.owner = _thread_number()

    def __exit__(self, kind: object, error: "Any", traceback: object) -> None:
        self.owner = None
        _release()
        if kind is MemoryError:  # only now is the borrowed code gone, and its room free again
            raise no_room(error)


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
        borrowed = module(name)
        result = getattr(borrowed, function)(*arguments, **options)
        if "umlp." + name not in before:
            # Or a stray word that looks like a pointer to one function could keep all of it alive.
            getattr(borrowed, "__dict__", {}).clear()
    finally:
        for name in sorted(sys.modules, reverse=True):  # each module before its package
            # An import that runs out of memory can leave its name there with no module.
            stays = name in before or (name.startswith(_KERNELS) and sys.modules.get(name))
            if name.startswith("umlp.") and not stays:
                package, child = name.rsplit(".", 1)
                sys.modules.pop(name, None)
                if hasattr(sys.modules[package], child):
                    delattr(sys.modules[package], child)
    return result
