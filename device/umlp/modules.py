"""Lends umlp the code that it needs for one job, and takes it out of the heap again.

The code that reads, checks, links and saves a model is larger than many models, and idle once a
network runs. So it is imported within `with borrowing:`, and dropped at the end of that block.
MicroPython frees a dropped module's code, but never its names.

Each nested import takes much stack, so a job imports a module before those that need it.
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
set_threshold: "Any" = getattr(gc, "threshold", int)  # a SAMD has none

# The heap that borrowed code needs while it runs, the first time: to load, and to create or train.
CODE_HEAP = 30000
MOST_CODE_HEAP = 35000
_UNKNOWN_NEED = 41000  # what a job asks for if it fails before it knows its model's size

# The packages and modules that may be dropped. No other holds on to a function of theirs.
_BORROWED = "format learn ops records runtime window_setup"
_LINKING = "umlp.kernels umlp.kernels.machine umlp.kernels.native"  # machine code runs without them
_TIERS = (
    "umlp.kernels umlp.kernels.interpreter umlp.kernels.layouts umlp.kernels.native"
    " umlp.kernels.plain umlp.kernels.viper"
)
_WORDS_TO_DROP = 192  # of heap, which `drop` needs even when a job has used up the rest
_STACK_IN_CALLS = 8  # the deepest job takes less stack than this many Python calls
_SHORT_STACK = "too little stack: use _thread.stack_size(8192), or fewer calls"
_ROOMY = 64000  # with less heap to spare, room is short
_SHARE_FOR_GARBAGE = 64


class _Borrowing:
    """The `with` that lends code. It locks, or a second importer could see a half-made module."""

    def __init__(self) -> None:
        self.owner: int | None = None
        self.kept: list[str] = []
        self.free = self.threshold = 0
        self.spare: list[int] = []

    def __enter__(self) -> None:
        if self.owner == _thread_number():
            raise RuntimeError("busy: already loading or saving")
        # MicroPython checks the stack at Python calls only. An import or a filesystem could
        # overrun it unnoticed, and an RP2's thread has its stack in the heap.
        try:
            _descend(_STACK_IN_CALLS)
        except RuntimeError:
            raise RuntimeError(_SHORT_STACK)  # noqa: B904
        gc.collect()
        try:
            owner, spare = _thread_number(), [0] * _WORDS_TO_DROP
        except MemoryError:
            raise _out_of_heap(_UNKNOWN_NEED)  # noqa: B904
        _acquire()  # nothing below allocates, or branches, which is where Ctrl-C strikes
        self.owner, self.spare, self.threshold = owner, spare, set_threshold()
        self.free = gc.mem_free()  # type: ignore[attr-defined]
        self.reserve(0)

    def __exit__(self, kind: object, error: "Any", traceback: object) -> None:
        try:
            self.spare.clear()
            self.drop("umlp.")
        except KeyboardInterrupt:
            self.drop("umlp.")  # what is left may use modules that the job has emptied
            raise
        finally:
            set_threshold(self.threshold)
            self.owner = None
            _release()
        if kind is RuntimeError and "recursion" in str(error):
            raise RuntimeError(_SHORT_STACK)
        if kind is MemoryError:  # only now is the borrowed code gone, and its room free again
            # Code that knows how many bytes it needs raises that number.
            needed = error.args[0] if error.args and type(error.args[0]) is int else _UNKNOWN_NEED
            raise _out_of_heap(needed)

    def reserve(self, size: int) -> None:
        """If a job of this size makes room short, collect garbage before it can cut up the heap."""
        is_short = self.free - size < _ROOMY  # an `if` would be a branch within `__enter__`
        set_threshold(is_short * self.free // _SHARE_FOR_GARBAGE + (not is_short) * self.threshold)

    def keep(self) -> None:
        """Let every module that has been imported so far stay."""
        self.kept = list(sys.modules)

    def drop(self, prefix: str) -> None:
        """Drop the borrowed modules whose names start so. Their functions no longer work."""
        dropped, borrowed = [], _BORROWED.split() if _is_on_a_board else []
        if "umlp.kernels.machine" in sys.modules:
            borrowed += _LINKING.split()
        # Before 1.21, a module whose import has failed would stay, half made.
        if not hasattr(sys.modules.get("umlp.kernels"), "new_state"):  # its last name
            borrowed += _TIERS.split()
        for child in ["network", "stream"]:  # from a tuple, `hasattr` would need heap for the names
            if not hasattr(_package, child):
                sys.modules.pop("umlp." + child, None)
        for name in sorted(sys.modules, reverse=True):  # each module before its package
            if name in self.kept or not name.startswith(prefix):
                continue
            if name in borrowed or name.split(".")[1] in borrowed:
                package, child = name.rsplit(".", 1)
                if hasattr(sys.modules.get(package), child):
                    delattr(sys.modules[package], child)
                dropped.append(sys.modules.pop(name, None))  # a failed import may leave a bare name
        # Only now, so that Ctrl-C leaves no emptied module in use. Emptying them stops a stray word
        # that looks like a pointer to one function from keeping all the code alive.
        for each in dropped:
            getattr(each, "__dict__", {}).clear()


borrowing = _Borrowing()


def absolute(path: str) -> str:
    """A path that names the same file after `os.chdir`."""
    return path if path.startswith("/") else os.getcwd().rstrip("/") + "/" + path


def _out_of_heap(needed: int) -> MemoryError:
    gc.collect()
    free = gc.mem_free()  # type: ignore[attr-defined]
    pieces = " in small pieces" if free >= needed else ""
    return MemoryError("needs %d bytes of heap; %d are free%s" % (needed, free, pieces))


def _descend(calls: int) -> None:
    if calls:
        _descend(calls - 1)


_package: "Any" = sys.modules["umlp"]
_is_on_a_board = type(_package.__path__) is str  # the host imports these modules too
if _is_on_a_board:  # the package's path is relative if it lies beside main.py
    _package.__path__ = absolute(_package.__path__)
