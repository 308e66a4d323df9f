"""What a board's firmware says about itself, and whether its native code really runs."""

from dataclasses import dataclass, replace

from umlp_host import footprint

from ..builder import Target
from ..compiler.cross import compile_source
from .console import Console
from .errors import LinkError

# On a 32-bit board. The pasted server's source stays in RAM beside it.
_SERVER_RAM, _PASTED_SERVER_RAM = 11_500, 14_600
_MPY_VERSION_BITS = 0x3FF  # the CPU is named above these
_ATTEMPTS = 2  # one silence could be a lost byte
_MODULE = b"@micropython.viper\ndef twice(x: int) -> int: return x + x"
# It is imported from RAM, since the flash may be full.
_TRIAL = """\
import io,sys,vfs
class V:
 def mount(*_):pass
 def stat(_,p):
  if p!="/{name}":raise OSError
  return (32768,)*10
 def open(*_):return io.BytesIO({code!r})
vfs.mount(V(),"/.t");sys.path[:]=["/.t"]
import trial;trial.twice(21)
"""


@dataclass(frozen=True)
class Facts:
    """A server's answer to the `facts` request."""

    mpy: int
    platform: str
    version: tuple[int, ...]
    machine: str
    import_path: list[str]
    folder: str
    """The current folder."""
    free_heap: int
    has_umlp: bool
    """Whether it is imported, so that `free_heap` is what it leaves."""
    has_crc32: bool
    can_inflate: bool
    is_openmv: bool = False

    @property
    def target(self) -> Target:
        return Target.reported(self.mpy, self.platform, self.machine)

    def without_native_code(self) -> "Facts":
        return replace(self, mpy=self.mpy & _MPY_VERSION_BITS)

    @property
    def heap_beside_server(self) -> int:
        """The heap that a model has while the PC talks to it."""
        return self.heap_alone - _SERVER_RAM

    @property
    def heap_alone(self) -> int:
        """The heap that a model has in a short main.py."""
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


def faults_on_native_code(console: Console, target: Target) -> bool:
    """Call a tiny native module, and see whether the REPL comes back. This resets the board.

    An ESP32-C2 loads such code, and then faults. An exception is no fault: the library then fails
    its own check, which says why.
    """
    name, code = "trial.py", _MODULE
    if target.compiles:
        name, code = "trial.mpy", compile_source(_MODULE, name, target.arch)
    console.wake()
    for _ in range(_ATTEMPTS):
        try:
            if not console.is_stopped_by(_TRIAL.format(name=name, code=code)):
                return False
            console.wake()
        except LinkError as error:
            raise LinkError(
                f"{console.device} did not come back after trying native code ({error}). If that "
                "happens again, use `umlp flash MODEL --plain`"
            ) from error
    return True
