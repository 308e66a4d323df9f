"""Finds out whether native code runs on a board. An ESP32-C2 accepts it, and then faults."""

from ..builder import Target
from ..compiler.cross import compile_source
from .console import Console
from .errors import LinkError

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


def faults_on_native_code(console: Console, target: Target) -> bool:
    """Call a tiny native module, and see whether the REPL comes back. This resets the board.

    An exception is no fault: the library then fails its own check, which says why.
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
