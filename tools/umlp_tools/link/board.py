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
from .errors import BoardError, LinkError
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
    path: str
    streamed: bool
    heap: int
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
        if sent := self._flash(model_path, must_serve=True).sent:
            log.warning("Flashed %s first (%s bytes).", model_path, f"{sum(sent.values()):,}")
        assert self._network
        return self._network

    def flash(
        self, model_path: FilePath, force: bool = False, backup: FilePath | None = None
    ) -> Flashed:
        """Copy whatever of the library and the model the board lacks, then check its answers.

        A model that has learned on the board is replaced only with `force`, or after saving it to
        `backup`. Otherwise it is kept, and used if it grew from this file.
        """
        return self._flash(model_path, force, backup)

    def fetch(self, path: str) -> bytes:
        """The content of a file on the board."""
        return self._session.files.fetch(path)

    def _flash(
        self,
        model_path: FilePath,
        force: bool = False,
        backup: FilePath | None = None,
        must_serve: bool = False,
    ) -> Flashed:
        model, content = load(model_path), Path(model_path).read_bytes()
        path = f"{self.facts.root}/{stored.board_name(Path(model_path))}"
        wanted = Identity.of(len(content), content, content)
        present = stored.identify(self._session.files, path, len(content))
        if present and present.learned and present != wanted:
            if backup:
                _back_up(Path(backup), self.fetch(path))
            elif not force:
                _check_lineage(path, present, wanted)
                model, wanted = Model.from_bytes(self.fetch(path)), present
        must_serve = must_serve or not self._session.has_repl
        _check_ram(model, self.facts, must_serve)
        if self._network:
            self._network.close()
        self._network = None
        # Nothing can restart a server on a UART, so its library stays as it is.
        library = kernels.library(self.facts.target) if self._session.has_repl else None
        installation = Installation(
            self._session.files, self.facts, library, path, None if present == wanted else content
        )
        installation.stage()
        installation.commit()
        if installation.changes_library or not self._session.has_library:
            self._restart(installation)
        try:
            streamed, heap = self._try_out(installation, path, model, wanted.size, must_serve)
        except UmlpError as error:
            if isinstance(error, LinkError) or not installation.is_needed:
                raise
            self._restart(installation)  # which frees the heap, and closes the model's file
            installation.undo()
            self._restart(installation)
            installation.tidy()
            raise UmlpError(f"{error}\nThe flash was undone.") from error
        if installation.is_needed:
            installation.tidy()
        return Flashed(
            path, streamed, heap, {name: len(c) for name, c in installation.sent.items()}
        )

    def _try_out(
        self, installation: Installation, path: str, model: Model, size: int, must_serve: bool
    ) -> tuple[bool, int]:
        """Load the model and check its answers: beside the server if there is room."""
        session = self._session
        if must_serve or _ram_needed(model, True) <= self.facts.heap_beside_server:
            try:
                if not session.has_library:
                    raise BoardError(session.problem)
                network = Network(session.channel, session.files, path, model, size)
                known_answers.check(network)
                self._network = network
                return network.streamed, network.heap
            except BoardError as error:
                if must_serve or not error.is_out_of_ram:
                    raise
        try:
            seconds = session.files.seconds_for(2 * size)
            return known_answers.check_alone(self._console, path, model, seconds)
        finally:
            self._restart(installation)

    def _restart(self, installation: Installation) -> None:
        self._session = Session(self._console, expects_library=True)
        installation.confirm(self._session.files)


def _back_up(path: Path, learned: bytes) -> None:
    if path.exists() and path.read_bytes() != learned:
        raise UmlpError(f"{path} exists, and may be an earlier backup: give --backup a new name")
    write_atomically(path, learned)


def _ram_needed(model: Model, is_served: bool) -> int:
    size = footprint.footprint(model)
    return min(size.ram, size.streamed_ram) + footprint.LOADING_RAM + is_served * server_heap(model)


def _check_ram(model: Model, facts: Facts, is_served: bool) -> None:
    needed = _ram_needed(model, is_served)
    free = facts.heap_beside_server if is_served else facts.heap_alone
    if needed <= free:
        return
    advice = "Use fewer inputs or narrower layers (--hidden)."
    if _ram_needed(model, False) <= facts.heap_alone:
        advice = "It fits without umlp's server, so `umlp flash` it and call it from main.py."
    raise UmlpError(
        f"the model needs {needed:,} bytes of RAM even when streamed, and the board has "
        f"{max(free, 0):,} free beside the library. {advice}"
    )


def _check_lineage(path: str, present: Identity, wanted: Identity) -> None:
    learned = f"{path} has learned on the board for {present.learned:,} steps"
    choice = "`umlp flash --backup FILE` saves and replaces it, and `--force` discards it"
    if not present.grew_from(wanted):
        raise UmlpError(f"{learned}, and did not start from this file. {choice}.")
    log.warning("%s, so that copy is kept and used. %s.", learned, choice)
