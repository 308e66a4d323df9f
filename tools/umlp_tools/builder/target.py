"""What a board reports about itself, and the kernel that follows from it."""

import re
from dataclasses import dataclass

# The .mpy format that mpy-cross writes: MicroPython 1.23 onwards. Bytecode needs only the 6.
MPY_VERSION = (6, 3)

# In the order of their numbers in py/persistentcode.h, from 1.
_ARCHS = (
    *("x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp"),
    *("xtensa", "xtensawin", "rv32imc", "rv64imc"),
)
_MACHINE_KERNELS = {
    "armv6m": "thumb1",
    "armv7m": "thumb2",
    "armv7em": "thumb2",  # a Cortex-M3 reports this too, and would fault on DSP instructions
    "armv7emsp": "dsp",
    "armv7emdp": "dsp",
    "rv32imc": "rv32",
    "xtensawin": "xtensa",
}
_PC_PLATFORMS = ("linux", "darwin", "freebsd")
# `sys.implementation._machine` is "BOARD with CHIP". These are the S3, and the first ESP32 under
# each name that MicroPython's boards give it. An S2 reports the same architecture, and would fault
# on their code. So a name that mentions an S2 anywhere is in doubt.
_WITH_MAC16 = re.compile(
    r"(?!.*S2).* with ESP32(-?S3[-\w]*|-PICO[-\w]*|-D2WD|-UNICORE)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Target:
    arch: str | None
    """As mpy-cross names it; None for firmware that runs no native code."""
    mpy: int
    """`sys.implementation._mpy`, or 0 for firmware that imports only source."""
    platform: str
    has_mac16: bool = False

    @classmethod
    def reported(cls, mpy: int, platform: str, machine: str = "") -> "Target":
        """From `sys.implementation._mpy`, `sys.platform` and `sys.implementation._machine`."""
        arch = dict(enumerate(_ARCHS, 1)).get(mpy >> 10 & 15)
        return cls(
            arch, mpy, platform, arch == "xtensawin" and bool(_WITH_MAC16.fullmatch(machine))
        )

    @property
    def kernel(self) -> str:
        if not self._runs_native_code:
            return "plain"
        # On a PC, threads need the real locks that the viper tier has.
        if not self.compiles or self.platform in _PC_PLATFORMS:
            return "viper"
        return "mac16" if self.has_mac16 else _MACHINE_KERNELS.get(self.arch or "", "viper")

    @property
    def word(self) -> int:
        """The bytes in an address."""
        return 8 if self.arch in ("x64", "rv64imc") else 4

    @property
    def compiles(self) -> bool:
        """Whether mpy-cross can write files for this firmware."""
        is_current = self._version == MPY_VERSION
        return self._version[0] == MPY_VERSION[0] and (is_current or not self._runs_native_code)

    @property
    def mounts_packs(self) -> bool:
        """Whether the library can be one file.

        Before 1.23, `os.sync()` takes every mount for FAT and crashes. An ESP8266 has no
        `__file__`, and no heap to spare.
        """
        return self.compiles and self._version >= MPY_VERSION and self.arch != "xtensa"

    @property
    def note(self) -> str:
        if self._version < MPY_VERSION:
            return (
                "This firmware gets the plain Python kernel, which is slow. "
                "MicroPython 1.23 or later gets the fast ones."
            )
        if not self.compiles:
            return (
                "mpy-cross cannot compile for this firmware, so it gets umlp as source, "
                "which is slower and needs more RAM. A newer umlp may know it."
            )
        return ""

    @property
    def _version(self) -> tuple[int, int]:
        return self.mpy & 255, self.mpy >> 8 & 3

    @property
    def _runs_native_code(self) -> bool:
        # An ESP8266 has about 500 bytes for it, and older firmware miscompiles viper.
        return self.arch not in (None, "xtensa") and self._version >= MPY_VERSION
