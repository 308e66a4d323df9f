"""How the viper and plain tiers run a program: Python calls each step in turn."""

from .layouts import DONE, STATE_CLAIMS

if False:
    from typing import Any

# The lock. Even with no threads, a callback can interrupt a call.
try:
    from _thread import allocate_lock as allocate_lock
except ImportError:

    class allocate_lock:  # type: ignore[no-redef]
        def __init__(self) -> None:
            self._is_free = True

        def acquire(self, wait: int = 1) -> bool:
            was_free, self._is_free = self._is_free, False
            return was_free

        def release(self) -> None:
            self._is_free = True


# By whether the claim succeeded. An `if` would give Ctrl-C a chance to skip the release.
_RELEASES = {True: type(allocate_lock()).release, False: id}


def run(program: "Any", on_pause: "Any") -> int:
    for step, arguments in program[0]:
        status: int = step(arguments)
        if status < DONE:
            return status
        if status > DONE:
            on_pause(status)
    return DONE


def claim(state: "Any") -> bool:
    return state[STATE_CLAIMS].acquire(0)  # type: ignore[no-any-return]


def release(state: "Any", claimed: bool) -> None:
    _RELEASES[claimed](state[STATE_CLAIMS])
