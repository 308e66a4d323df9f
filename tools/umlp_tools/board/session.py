"""Gets a server running on the board."""

import re
from functools import cache

from umlp_host import UmlpError

from ..builder.shrinking import shrunk
from ..builder.sources import DEVICE
from .channel import Channel
from .console import Console
from .errors import LinkError
from .files import Files
from .firmware import Facts

_CIRCUITPYTHON = "circuitpython"
_SERVE = f"""\
n=sys.implementation.name;assert n!={_CIRCUITPYTHON!r},n
from umlp.server import serve;serve()"""
# A server returns only if the PC has died. A soft reset of the raw REPL would skip main.py.
_RESTART = "\nimport machine;machine.reset()"
_PASTED = ("format/checksum.py", "remote/frames.py", "remote/storage.py")
ATTEMPTS = 3  # the REPL has no checksums of its own


class Session:
    """One run of a server, from a soft reset to Ctrl-C."""

    def __init__(self, console: Console, *, expects_library: bool = False) -> None:
        self.has_repl = True
        """Whether there is a REPL. A server that a user's main.py runs on a UART has none."""
        self.has_library = True
        """Whether this is the library's server. The pasted one handles only files."""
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
            server = _SERVE if self.has_library else pasted_server()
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
                "it needs 37 kB of free heap. Import less in boot.py, or use a board with more RAM"
            )
        raise LinkError(f"could not start umlp's server on {console.device}: {problem}")


@cache
def pasted_server() -> str:
    """Return the program that lets a board with no umlp receive files."""
    source = "".join((DEVICE / path).read_text("utf-8") for path in _PASTED)
    # The import finishes any flash that was cut, before its files can be taken for leftovers.
    source += "try: import umlp\nexcept Exception: pass\nStorage().on_console()"
    joined = re.sub(r"(?m)^from \..*", "", source)
    [code] = shrunk({"pasted.py": joined}, is_compiled=False).values()
    # The text stays in the heap, so spaces beside signs go too. No string in it has any.
    code = re.sub(r"(?<=[^\w\s]) |\b (?=[^\w\s])", "", code.replace("    ", " "))
    # Compiling takes more heap than running does, so it is done in halves.
    halves = re.split(r"(?m)^(?=class )", code.replace("\n\n", "\n"))
    texts, total = "".join(f'r"""{half}""",' for half in halves), sum("".join(halves).encode())
    # The raw REPL has no checksum, and damaged code must not run.
    return f"_={texts}\nassert sum(sum(t.encode())for t in _)=={total}\nfor _ in _:exec(_)"
