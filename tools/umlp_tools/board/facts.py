"""What a board says about itself."""

from dataclasses import dataclass, replace

from umlp_host import footprint

from ..builder import Target

# On a 32-bit board. The pasted server's source stays in RAM beside it.
_SERVER_RAM, _PASTED_SERVER_RAM = 11_500, 13_000
_MPY_VERSION_BITS = 0x3FF  # the CPU is named above these


@dataclass(frozen=True)
class Facts:
    mpy: int
    platform: str
    version: tuple[int, ...]
    machine: str
    import_path: list[str]
    folder: str
    """The current one."""
    free_heap: int
    has_umlp: bool
    """Whether it is imported, so that `free_heap` is what it leaves."""
    has_crc32: bool
    can_inflate: bool
    is_openmv: bool = False

    @property
    def target(self) -> Target:
        return Target.reported(self.mpy, self.platform)

    def without_native_code(self) -> "Facts":
        return replace(self, mpy=self.mpy & _MPY_VERSION_BITS)

    @property
    def heap_beside_server(self) -> int:
        """What a model has while the PC talks to it."""
        return self.heap_alone - _SERVER_RAM

    @property
    def heap_alone(self) -> int:
        """What a model has in a short main.py."""
        if self.has_umlp:
            return self.free_heap + _SERVER_RAM
        return self.free_heap + _PASTED_SERVER_RAM - footprint.LIBRARY_RAM

    @property
    def root(self) -> str:
        """Where main.py and lib are: "" for the top, or "/flash" on a pyboard."""
        roots = [
            entry.removesuffix("/lib")
            for entry in self.import_path
            if entry.endswith("/lib") and entry != "/rom/lib"
        ]
        current = self.folder.rstrip("/")
        return current if current in roots or not roots else roots[0]

    def __str__(self) -> str:
        version = ".".join(map(str, self.version))
        return f"{self.machine or self.platform}, MicroPython {version}"
