"""Kernels do the arithmetic, one step at a time. source/ is where they are written.

A board has them in one of three tiers: machine code from `umlp flash`, viper, or plain Python.
Each tier has a module for every family of steps, and offers:

- `new_state()`: what steps share with Python, as state.py describes it.
- `link_steps(steps, owners)`: a program. A step is a tuple of a kernel and its arguments, which are
  ints or buffers. The program keeps those buffers alive.
- `running.run(program, on_pause)`: takes the steps in turn, and gives DONE or why one failed.
- `running.claim(state)` and `running.release(state, claimed)`: so that calls cannot overlap.
- `address(buffer)`
- `shortcut_for(name, parts)`: a whole call, with as little Python in it as the tier can.
"""

from ..modules import module
from .tier import address, folder, link_steps, new_state, running, shortcut_for

if False:
    from typing import Any

    __all__ = ["address", "kernel", "link_steps", "new_state", "running", "shortcut"]


def kernel(family: str) -> "Any":
    """A family's steps, which are imported only when a model needs them."""
    try:
        return module(folder + family)
    except ImportError:
        raise ValueError(family + " needs umlp flash, and firmware with native code")  # noqa: B904


def shortcut(runner: "Any", name: str, method: "Any", parameter: object, default: object) -> "Any":
    """The quickest stand-in for `method`. source/running.py describes the arguments."""
    if runner.stream or runner.pauses:
        return method
    return shortcut_for(name, (runner.state, runner.programs[name], method, parameter, default))
