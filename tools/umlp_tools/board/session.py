"""Gets a server running on the board."""

from umlp_host import UmlpError

from ..builder.sources import DEVICE
from . import bootstrap
from .channel import Channel
from .console import Console
from .errors import LinkError
from .facts import Facts
from .files import Files

_CIRCUITPYTHON = "circuitpython"
_SERVE = f"""\
n=sys.implementation.name;assert n!={_CIRCUITPYTHON!r},n
from umlp.server import serve;serve()"""
# A server returns only if the PC has died. A soft reset of the raw REPL would skip main.py.
_RESTART = "\nimport machine;machine.reset()"
ATTEMPTS = 3  # the REPL has no checksums of its own


class Session:
    """One run of a server, from a soft reset to Ctrl-C."""

    def __init__(self, console: Console, *, expects_library: bool = False) -> None:
        self.has_repl = True
        """False for a server that a user's main.py runs on a UART."""
        self.has_library = True
        """False for the pasted server, which only handles files."""
        self.problem = ""
        """Why the library's server did not start."""
        self._start(console, ATTEMPTS if expects_library else 1)
        self.channel = Channel(console)
        self.facts = Facts(*self.channel.ask("facts"))
        console.needs_hard_reset = self.facts.is_openmv
        self.files = Files(self.channel, self.facts)

    def _start(self, console: Console, library_attempts: int) -> None:
        for attempt in range(library_attempts + ATTEMPTS):
            self.has_repl = console.wake()
            self.has_library = attempt < library_attempts or not self.has_repl
            if not self.has_repl:
                return
            server = _SERVE if self.has_library else bootstrap.program()
            problem = console.launch(server + _RESTART)
            if problem is None:
                return
            if problem.endswith(_CIRCUITPYTHON):
                raise UmlpError(
                    f"{console.device} runs CircuitPython, and umlp's commands need MicroPython. "
                    "Models of dense layers do run there, slowly: copy the model and the folder "
                    f"{DEVICE} to the CIRCUITPY drive, and call umlp.load in code.py."
                )
            if self.has_library:
                self.problem = problem
        if problem and problem.startswith("MemoryError"):
            problem = (
                "it needs 32 kB of free heap. Import less in boot.py, or use a board with more RAM"
            )
        raise LinkError(f"could not start umlp's server on {console.device}: {problem}")
