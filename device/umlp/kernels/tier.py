"""Picks the tier when umlp is installed as source. `umlp flash` puts its own choice here."""

import sys

from ..modules import module

if False:
    from typing import Any

_NO_NATIVE_CODE = 0
_ESP8266 = 9  # which has no room for it


def _fastest() -> "Any":
    architecture = (getattr(sys.implementation, "_mpy", 0) >> 10) & 15
    # Before 1.25, a board's own viper compiler may overwrite registers that are in use.
    if architecture not in (_NO_NATIVE_CODE, _ESP8266) and sys.implementation.version >= (1, 25):
        try:
            return module("kernels.viper")
        except (ImportError, SyntaxError):  # not for this machine, or no viper compiler
            pass
    return module("kernels.plain")


_tier = _fastest()
folder, shortcut_for, running = _tier.folder, _tier.shortcut_for, _tier.running
address, link_steps, new_state = _tier.address, _tier.link_steps, _tier.new_state
