"""Lends umlp the code that it needs for one job, and takes it out of the heap again.

The code that reads, checks, links and saves a model is larger than many models, and idle once a
network runs. So it is imported within `with borrowing:`, and dropped at the end of that block.
MicroPython frees a dropped module's code, but never its names.
"""

import gc
import os
import sys

if False:
    from typing import Any

try:
    import _thread

    _lock = _thread.allocate_lock()
    _acquire, _release, _thread_number = _lock.acquire, _lock.release, _thread.get_ident
except ImportError:  # there is one thread, so all of these need only return 0
    _acquire = _release = _thread_number = int  # type: ignore[assignment]

# The heap that borrowed code needs while it runs, the first time: to load, and to create or train.
CODE_HEAP = 18000
MOST_CODE_HEAP = 26000

# The packages and modules that may be dropped. No other holds on to a function of theirs.
_BORROWED = ("format", "learn", "ops", "runtime", "window_setup")
_STACK_IN_CALLS = 8  # the deepest job takes less stack than this many Python calls


class _Borrowing:
    """A lock as well: MicroPython would show a second importer a module that is half made."""

    owner: "int | None" = None
    kept: "list[str] | None" = None
    """The modules that stay. If Ctrl-C cuts a clean-up short, the next one goes by this list."""

    def __enter__(self) -> None:
        if self.owner == _thread_number():
            raise RuntimeError("busy: already loading or saving")
        # MicroPython checks the stack at Python calls only. An import or a filesystem could
        # overrun it unnoticed, and an RP2's thread has its stack in the heap.
        try:
            _descend(_STACK_IN_CALLS)
        except RuntimeError:
            raise RuntimeError("too little stack: use _thread.stack_size(8192), or fewer calls")  # noqa: B904
        _acquire()  # Ctrl-C strikes only at a branch, so none follows
        self.owner = _thread_number()
        self.kept = (list(sys.modules), self.kept)[self.kept is not None]

    def __exit__(self, kind: object, error: "Any", traceback: object) -> None:
        try:
            self.drop("umlp")
            self.kept = None
        finally:
            self.owner = None
            _release()
        if kind is MemoryError:  # only now is the borrowed code gone, and its room free again
            raise _no_room(error)

    def keep(self) -> None:
        """Let every module that has been imported so far stay."""
        self.kept = list(sys.modules)

    def drop(self, prefix: str) -> None:
        """Drop the borrowed modules whose names start so. Their functions no longer work."""
        dropped, kept = [], self.kept or ()
        for name in sorted(sys.modules, reverse=True):  # each module before its package
            if name not in kept and name.startswith(prefix) and _is_borrowed(name):
                package, child = name.rsplit(".", 1)
                if hasattr(sys.modules.get(package), child):
                    delattr(sys.modules[package], child)
                dropped.append(sys.modules.pop(name))
        # Only now, so that Ctrl-C leaves no emptied module in use. Emptying them stops a stray word
        # that looks like a pointer to one function from keeping all the code alive.
        for each in dropped:
            getattr(each, "__dict__", {}).clear()


borrowing = _Borrowing()


def module(name: str) -> "Any":
    """Import `umlp.<name>`, for a name that is computed. The caller is `borrowing`."""
    name = "umlp." + name
    if not sys.modules.get(name):  # an import that ran out of memory can leave a name and no module
        sys.modules.pop(name, None)
        try:
            __import__(name)
        except BaseException:
            sys.modules.pop(name, None)  # before 1.21, the half-made module would stay
            raise
    return sys.modules[name]


def absolute(path: str) -> str:
    """A path that names the same file after `os.chdir`."""
    return path if path.startswith("/") else os.getcwd().rstrip("/") + "/" + path


def _is_borrowed(name: str) -> bool:
    return name.startswith("umlp.") and name.split(".")[1] in _BORROWED


def _descend(calls: int) -> None:
    if calls:
        _descend(calls - 1)


def _no_room(error: MemoryError) -> MemoryError:
    """The error for users. Code that knows how many bytes it needs raises that number."""
    needed = error.args[0] if error.args and type(error.args[0]) is int else MOST_CODE_HEAP
    gc.collect()
    free = gc.mem_free()  # type: ignore[attr-defined]
    pieces = " in small pieces" if free >= needed else ""
    return MemoryError("needs %d bytes of heap; %d are free%s" % (needed, free, pieces))


_package: "Any" = sys.modules["umlp"]
if type(_package.__path__) is str:  # on a board, where it is relative if umlp lies beside main.py
    _package.__path__ = absolute(_package.__path__)
