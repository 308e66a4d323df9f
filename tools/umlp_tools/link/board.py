"""A connection to a board."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from umlp_host import Model, UmlpError, footprint, load
from umlp_host.files import write_atomically

from .. import kernels
from . import known_answers, ports, stored
from .console import Console
from .facts import Facts
from .install import Installation
from .network import Network
from .rows import server_heap
from .session import Session
from .stored import Identity

log = logging.getLogger("umlp")

FilePath = str | os.PathLike[str]


@contextmanager
def connect(port: str = "auto") -> Iterator["Board"]:
    """Stop the board's main.py, and start it again on leaving.

    `port` is a device name, a pyserial URL, "auto" or "virtual".
    """
    with ports.resolved(port) as device, closing(Console(device)) as console:
        try:
            yield Board(console)
        finally:
            console.resume()


@dataclass(frozen=True)
class Flashed:
    network: Network
    sent: dict[str, int]
    """The size of each file that had to be copied, by its path on the board."""


class Board:
    """It has one model loaded at a time."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._session = Session(console)
        self._network: Network | None = None

    @property
    def facts(self) -> Facts:
        return self._session.facts

    def free_flash(self) -> int:
        block, free = self._session.files.space(self.facts.root + "/")
        return block * free

    def open(self, model_path: FilePath) -> Network:
        """The model on the board, flashed first if the board's copy is missing or different."""
        flashed = self.flash(model_path)
        if flashed.sent:
            log.warning(
                "Flashed %s first (%s bytes).", model_path, f"{sum(flashed.sent.values()):,}"
            )
        return flashed.network

    def flash(
        self, model_path: FilePath, force: bool = False, backup: FilePath | None = None
    ) -> Flashed:
        """Copy whatever of the library and the model the board lacks, then check its answers.

        A model that has learned on the board is replaced only with `force`, or after saving it to
        `backup`. Otherwise it is kept, and used if it grew from this file.
        """
        model, content = load(model_path), Path(model_path).read_bytes()
        path = f"{self.facts.root}/{stored.board_name(Path(model_path))}"
        wanted = Identity.of(len(content), content, content)
        present = stored.identify(self._session.files, path, len(content))
        if present and present.learned and present != wanted:
            if backup:
                write_atomically(Path(backup), self.fetch(path))
            elif not force:
                _check_lineage(path, present, wanted)
                model, wanted = Model.from_bytes(self.fetch(path)), present
        self._check_ram(model)
        if self._network:
            self._network.close()
        sent = self._install(path, None if present == wanted else content)
        session = self._session
        self._network = Network(session.channel, session.files, path, model, wanted.size)
        known_answers.check(self._network)
        return Flashed(self._network, sent)

    def fetch(self, path: str) -> bytes:
        """The content of a file on the board."""
        return self._session.files.fetch(path)

    def _install(self, model_path: str, model: bytes | None) -> dict[str, int]:
        # Nothing can restart a server on a UART, so its library stays as it is.
        library = kernels.library(self.facts.target) if self._session.has_repl else None
        installation = Installation(self._session.files, self.facts, library, model_path, model)
        installation.stage()
        installation.commit()
        if installation.changes_library or not self._session.has_library:
            self._session = Session(self._console, needs_library=True)
            installation.confirm(self._session.files)
        return {path: len(content) for path, content in installation.sent.items()}

    def _check_ram(self, model: Model) -> None:
        size = footprint.footprint(model)
        needed = min(size.ram, size.streamed_ram)
        needed += footprint.LOADING_RAM + server_heap(model)
        if not self._session.has_library:
            needed += footprint.LIBRARY_RAM
        if needed > self.facts.free_heap:
            raise UmlpError(
                f"the model needs {needed:,} bytes of RAM even when streamed, and the board has "
                f"{self.facts.free_heap:,} free. Use fewer inputs or narrower layers (--hidden)."
            )


def _check_lineage(path: str, present: Identity, wanted: Identity) -> None:
    learned = f"{path} has learned on the board for {present.learned:,} steps"
    choice = "`umlp flash --backup FILE` saves and replaces it, and `--force` discards it"
    if not present.grew_from(wanted):
        raise UmlpError(f"{learned}, and did not start from this file. {choice}.")
    log.warning("%s, so that copy is kept and used. %s.", learned, choice)
