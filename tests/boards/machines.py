"""Which emulated boards there are, and where their firmware lies."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).parents[2]


class Stack(NamedTuple):
    """MicroPython raises RuntimeError `margin` bytes from a stack's end, if it looks there."""

    size: int
    margin: int
    thread_margin: int = 1024


# From each port's main.c, mpthreadport.c and linker scripts, in MicroPython 1.25.
_RP2040 = Stack(8192, 256, 768)
_RP2350 = Stack(12288, 256, 768)
_NRF52840 = Stack(8192, 400)
_STM32 = _ESP32 = Stack(16384, 1024)
_ESP8266 = Stack(8192 + 1024, 1024)  # its port gives only the limit


class Machine(NamedTuple):
    qemu: str
    ram: int
    """The address that port/Makefile calls RAM_BASE."""
    stack: Stack
    """The smallest main stack among the boards that this one stands for."""


_M0 = Machine(
    "qemu-system-arm -M microbit"
    " -global nrf51-soc.flash-size=1048576 -global nrf51-soc.sram-size=4194304",
    0x20000000,
    _RP2040,
)
_M4 = Machine("qemu-system-arm -M mps2-an386", 0x20000000, _NRF52840)
_M7 = Machine("qemu-system-arm -M mps2-an500", 0x20000000, _STM32)
_RV32 = Machine("qemu-system-riscv32 -M virt -bios none", 0x80100000, _RP2350)

MACHINES = {
    "m0": _M0,
    "m3": Machine("qemu-system-arm -M mps2-an385", 0x20000000, _STM32),
    "m4": _M4,
    "m7": _M7,
    "m33": Machine("qemu-system-arm -M mps2-an505", 0x38000000, _RP2350),
    "rv32": _RV32,
    "rv32noasm": _RV32._replace(stack=_ESP32),
    "lx106": Machine("qemu-system-xtensa -M lx60 -cpu lx106", 0x60100000, _ESP8266),
    "xtensawin": Machine("qemu-system-xtensa -M lx60 -cpu de212", 0x60100000, _ESP32),
    "m0plain": _M0,
    "m4packed": _M4._replace(stack=_STM32),
    "m7packed": _M7,
}
PACKED = ("m4packed", "m7packed")  # those with 30-bit floats
TRACED = ("m0", "m4")  # those with a model of their cycles
XTENSA_ROM = 0x60000000  # where its firmware starts

# Offsets in RAM and sizes, as in port/main.c.
SETTINGS = 0x10000
ROMFS, ROMFS_BYTES = 0x100000, 0x100000
FLASH, FLASH_BYTES = 0x200000, 0x200000
MIN_HEAP, DEFAULT_HEAP, MAX_HEAP = 8192, 192 * 1024, 0xEF000
MAX_STACK = 44 * 1024


class Unavailable(Exception):
    """Something that a test needs is not on this machine. The message says how to get it."""


def built(name):
    """The path of a file that `make boards` makes."""
    path = Path(os.environ.get("UMLP_BOARDS") or CHECKOUT / "build" / "boards", name)
    if not path.exists():
        raise Unavailable(f"{path} is not built: run `make boards`")
    return path


@cache
def symbol(elf, name):
    """The address and size of a function in firmware."""
    symbols = subprocess.check_output(["arm-none-eabi-nm", "--print-size", elf], text=True)
    address, size = re.search(rf"^(\w+) (\w+) . {name}$", symbols, re.MULTILINE).groups()
    return int(address, 16), int(size, 16)
