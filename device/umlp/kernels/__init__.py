"""Kernels do the arithmetic, one step at a time. source/ is where they are written.

A board has them in one of three tiers: machine code from `umlp flash`, viper, or plain Python.
Each tier has a module for every family of kernels, and offers:

- `new_state()`: what steps share with Python, as source/state.py describes it.
- `link_steps(steps, owners)`: a program. A step is a tuple of a kernel and its arguments, which are
  ints or buffers. The program keeps those buffers alive.
- `running.run(program, on_pause)`: takes the steps in turn, and gives DONE or why one failed.
- `running.claim(state)` and `running.release(state, claimed)`: so that calls cannot overlap.
- `address(buffer)`
- `shortcut_for(name, parts)`: a whole call, with as little Python in it as the tier can.
"""

import gc
import sys

if False:
    from typing import Any

TIER = ""  # `umlp flash` puts its choice here
_NO_NATIVE_CODE = 0
_ESP8266 = 9  # which has no room for it
_BEYOND_ANY_KERNEL = 12000  # bytes
_NO_EXECUTABLE_RAM = "no executable RAM is left: load models before starting Wi-Fi"


class NativeMemoryError(MemoryError):
    """An ESP32 copies native code to internal RAM, which is no part of the heap."""


def kernel(family: str) -> "Any":
    """Return a family: a module of kernels, which is imported only when a model needs it."""
    name = folder + family
    if not sys.modules.get(name):  # an import that ran out of memory can leave a name and no module
        sys.modules.pop(name, None)
        gc.collect()  # or the code, which stays, would lie beyond garbage and cut up the heap
        try:
            __import__(name)
        except ImportError:
            raise ValueError(family + " needs umlp flash, and firmware with native code")  # noqa: B904
        except BaseException as error:
            sys.modules.pop(name, None)  # before 1.21, the half-made module would stay
            if type(error) is not MemoryError:
                raise
            bytearray(_BEYOND_ANY_KERNEL)  # this fails too if it is the heap that is short
            raise NativeMemoryError(_NO_EXECUTABLE_RAM)  # noqa: B904
    return sys.modules[name]


def shortcut(runner: "Any", name: str, method: "Any", parameter: object, default: object) -> "Any":
    """The quickest stand-in for `method`. source/calls.py describes the arguments."""
    if runner.stream or runner.pauses:
        return method
    parts = runner.state, runner.programs[name], method, parameter, default, runner.refuse_audio
    return tier.shortcut_for(name, parts)


tier: "Any" = None
folder = "umlp.kernels."
if TIER == "machine":  # its own imports come first, since nested ones take much stack
    kernel("calls")
    from . import native  # noqa: F401, I001
    from . import machine as tier
elif not TIER:  # umlp is installed as source
    _architecture = (getattr(sys.implementation, "_mpy", 0) >> 10) & 15
    # Before 1.25, a board's own viper compiler may overwrite registers that are in use.
    if _architecture not in (_NO_NATIVE_CODE, _ESP8266) and sys.implementation.version >= (1, 25):
        try:  # noqa: SIM105
            tier = kernel("viper")
        except (ValueError, SyntaxError):  # not for this machine, or no viper compiler
            pass
tier = tier or kernel(TIER or "plain")
folder, running = tier.folder, tier.running
address, link_steps, new_state = tier.address, tier.link_steps, tier.new_state
