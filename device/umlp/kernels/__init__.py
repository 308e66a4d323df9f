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

import sys

from ..modules import module

if False:
    from typing import Any

TIER = ""  # `umlp flash` puts its choice here
_NO_NATIVE_CODE = 0
_ESP8266 = 9  # which has no room for it
_BEYOND_ANY_KERNEL = 12000  # bytes
_NO_EXECUTABLE_RAM = "no executable RAM is left: load models before starting Wi-Fi"


class NativeMemoryError(MemoryError):
    """An ESP32 copies native code to internal RAM, which is no part of the heap."""


def _import(name: str) -> "Any":
    try:
        return module(name)
    except MemoryError:
        bytearray(_BEYOND_ANY_KERNEL)  # this fails too if it is the heap that is short
        raise NativeMemoryError(_NO_EXECUTABLE_RAM)  # noqa: B904


if TIER == "machine":  # its own imports come first, since nested ones take much stack
    module("kernels.native")
    _import("kernels.calls")
if TIER:
    _tier = module("kernels." + TIER)
else:  # umlp is installed as source
    _tier, _architecture = None, (getattr(sys.implementation, "_mpy", 0) >> 10) & 15
    # Before 1.25, a board's own viper compiler may overwrite registers that are in use.
    if _architecture not in (_NO_NATIVE_CODE, _ESP8266) and sys.implementation.version >= (1, 25):
        try:  # noqa: SIM105
            _tier = module("kernels.viper")
        except (ImportError, SyntaxError):  # not for this machine, or no viper compiler
            pass
    _tier = _tier or module("kernels.plain")

address, link_steps, new_state = _tier.address, _tier.link_steps, _tier.new_state
running = _tier.running


def kernel(family: str) -> "Any":
    """A family's steps, which are imported only when a model needs them."""
    try:
        return _import(_tier.folder + family)
    except ImportError:
        raise ValueError(family + " needs umlp flash, and firmware with native code")  # noqa: B904


def shortcut(runner: "Any", name: str, method: "Any", parameter: object, default: object) -> "Any":
    """The quickest stand-in for `method`. source/running.py describes the arguments."""
    if runner.stream or runner.pauses:
        return method
    return _tier.shortcut_for(
        name, (runner.state, runner.programs[name], method, parameter, default)
    )
