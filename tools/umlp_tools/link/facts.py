"""What a board says about itself."""

from dataclasses import dataclass

from ..kernels import Target

# In the order of the codes in sys.implementation._mpy.
_ARCHS = "x86 x64 armv6 armv6m armv7m armv7em armv7emsp armv7emdp xtensa xtensawin rv32imc rv64imc"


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
    has_crc32: bool
    has_deflate: bool

    @property
    def target(self) -> Target:
        arch = dict(enumerate(_ARCHS.split(), 1)).get(self.mpy >> 10 & 15)
        return Target(arch, self.mpy, self.platform)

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
