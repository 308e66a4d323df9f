"""Gets a server running on the board."""

from . import bootstrap
from .channel import Channel
from .console import Console
from .errors import LinkError
from .facts import Facts
from .files import Files

FIND_LIB = "import sys;sys.path.append('/lib')\n"  # a few builds leave it out
_SERVE = FIND_LIB + "from umlp.server import serve;serve()"
_ATTEMPTS = 3  # the REPL has no checksums of its own


class Session:
    """One run of a server, from a soft reset to Ctrl-C."""

    def __init__(self, console: Console, *, needs_library: bool = False) -> None:
        self.has_repl = True
        """False for a server that a user's main.py runs on a UART."""
        self.has_library = True
        """False for the pasted server, which only handles files."""
        self._start(console, needs_library)
        self.channel = Channel(console)
        self.facts = Facts(*self.channel.ask("facts"))
        self.files = Files(self.channel, self.facts)

    def _start(self, console: Console, needs_library: bool) -> None:
        for attempt in range(1 + _ATTEMPTS):
            self.has_repl = console.wake()
            self.has_library = needs_library or not attempt
            if not self.has_repl:
                return
            problem = console.launch(_SERVE if self.has_library else FIND_LIB + bootstrap.program())
            if problem is None:
                return
        raise LinkError(f"could not start umlp's server on {console.device}: {problem}")
