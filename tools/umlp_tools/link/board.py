"""A connection to a board."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from umlp_host import Model, UmlpError, footprint

from .. import building
from . import known_answers, ports, replacing
from .console import Console
from .errors import BoardError, LinkError
from .facts import Facts
from .install import Installation
from .network import Network
from .rows import server_heap
from .session import Session
from .stored import Stored, board_name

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

        A model that the board has changed is replaced only with `force`, or after saving it to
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
        wanted = Stored.read(Path(model_path))
        path = f"{self.facts.root}/{board_name(Path(model_path))}"
        chosen, is_there = replacing.settle(
            self._session.files, path, wanted, force, Path(backup) if backup else None
        )
        must_serve = must_serve or not self._session.has_repl
        _check_kernels(chosen.model, self.facts)
        _check_ram(chosen.model, self.facts, must_serve)
        if self._network:
            self._network.close()
        self._network = None
        # Nothing can restart a server on a UART, so its library stays as it is.
        library = building.library(self.facts.target) if self._session.has_repl else None
        content = None if is_there else chosen.content
        needs_extras = any(layer.kind != "dense" for layer in chosen.model.layers)
        installation = Installation(
            self._session.files, self.facts, library, path, content, needs_extras
        )
        for stray in installation.strays:
            replacing.keep_copy(stray, self.fetch(stray))
        installation.stage()
        installation.commit()
        if installation.changes_library or not self._session.has_library:
            self._restart(installation)
        try:
            streamed, heap = self._try_out(installation, path, chosen, must_serve)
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
        if chosen is wanted:
            replacing.note_flashed(wanted)
        return Flashed(
            path, streamed, heap, {name: len(c) for name, c in installation.sent.items()}
        )

    def _try_out(
        self, installation: Installation, path: str, stored: Stored, must_serve: bool
    ) -> tuple[bool, int]:
        """Load the model and check its answers: beside the server if there is room."""
        session, model = self._session, stored.model
        if must_serve or _ram_needed(model, True) <= self.facts.heap_beside_server:
            try:
                if not session.has_library:
                    raise BoardError(session.problem)
                network = Network(session.channel, session.files, path, stored)
                known_answers.check(network)
                self._network = network
                return network.streamed, network.heap
            except BoardError as error:
                if must_serve or not error.is_out_of_ram:
                    raise
        try:
            seconds = session.files.seconds_for(2 * len(stored.content))
            return known_answers.check_alone(self._console, path, model, seconds)
        finally:
            self._restart(installation)

    def _restart(self, installation: Installation) -> None:
        self._session = Session(self._console, expects_library=True)
        installation.confirm(self._session.files)


def _check_kernels(model: Model, facts: Facts) -> None:
    if facts.target.kernel == "plain" and (kind := model.layers[0].kind) in ("mel", "spectrum"):
        raise UmlpError(
            f"this board's firmware runs no native code, which {kind} features need: install "
            "MicroPython 1.23 or later with native code, or train again with --features raw"
        )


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
