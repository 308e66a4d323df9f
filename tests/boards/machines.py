"""Which emulated boards there are, and where their firmware lies."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).parents[2]


class Machine(NamedTuple):
    qemu: str
    ram: int
    """The address that port/Makefile calls RAM_BASE."""


_M0 = Machine(
    "qemu-system-arm -M microbit"
    " -global nrf51-soc.flash-size=1048576 -global nrf51-soc.sram-size=4194304",
    0x20000000,
)
_M4 = Machine("qemu-system-arm -M mps2-an386", 0x20000000)
_M7 = Machine("qemu-system-arm -M mps2-an500", 0x20000000)
_RV32 = Machine("qemu-system-riscv32 -M virt -bios none", 0x80100000)

MACHINES = {
    "m0": _M0,
    "m3": Machine("qemu-system-arm -M mps2-an385", 0x20000000),
    "m4": _M4,
    "m7": _M7,
    "m33": Machine("qemu-system-arm -M mps2-an505", 0x38000000),
    "rv32": _RV32,
    "rv32noasm": _RV32,
    "lx106": Machine("qemu-system-xtensa -M lx60 -cpu lx106", 0x60100000),
    "xtensawin": Machine("qemu-system-xtensa -M lx60 -cpu de212", 0x60100000),
    "m0plain": _M0,
    "m4packed": _M4,
    "m7packed": _M7,
}
PACKED = ("m4packed", "m7packed")  # those with 30-bit floats
TRACED = ("m0", "m4")  # those with a model of their cycles

# Offsets in RAM and sizes, as in port/main.c.
SETTINGS = 0x10000
ROMFS, ROMFS_BYTES = 0x100000, 0x100000
FLASH, FLASH_BYTES = 0x200000, 0x200000
MIN_HEAP, DEFAULT_HEAP, MAX_HEAP = 8192, 192 * 1024, 0xEF000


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
    """The address and size of a function in ARM firmware."""
    symbols = subprocess.check_output(["arm-none-eabi-nm", "--print-size", elf], text=True)
    address, size = re.search(rf"^(\w+) (\w+) . {name}$", symbols, re.MULTILINE).groups()
    return int(address, 16), int(size, 16)
