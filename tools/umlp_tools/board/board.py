"""A connection to a board."""

import logging
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from umlp_host import UmlpError, footprint

from .. import builder
from ..builder.parts import FEATURES, starts
from . import known_answers, model_file
from .console import Console, open_console
from .errors import BoardError, LinkError
from .files import Volume
from .firmware import Facts, faults_on_native_code
from .install import Installation, Installed
from .model_file import Stored, board_name
from .network import Network, server_heap
from .plan import Plan, parts_for
from .session import Session

_BENEFIT_OF_DOUBT = 4000  # bytes. Estimates are upper ones, and a trial on the board decides.
_LARGE_ARENA = 16_000

log = logging.getLogger("umlp")

FilePath = str | os.PathLike[str]


@contextmanager
def connect(port: str = "auto") -> Iterator["Board"]:
    """Stop the board's main.py, and start it again on leaving.

    `port` is a device name, a pyserial URL, "auto" or "virtual".
    """
    with open_console(port) as console:
        try:
            yield Board(console)
        finally:
            console.resume()


@dataclass(frozen=True)
class Flashed:
    """What a flash did."""

    path: str
    streamed: bool
    heap: int
    sent: dict[str, int]
    """The size of each file that had to be copied, by its path on the board."""
    left_out: tuple[str, ...] = ()
    """The parts of the library that the board has no room for."""

    @property
    def about_left_out(self) -> str:
        lines = (f"  {part:<12}{FEATURES.get(part, 'other models')}\n" for part in self.left_out)
        return (
            f"The board has no room for these parts of the library:\n{''.join(lines)}"
            "`umlp flash MODEL --with PART` puts one before the others."
        )


class _Ram(NamedTuple):
    """The heap in which a model loads: at least, beside the server, and there without streaming."""

    alone: int
    served: int
    unstreamed: int
    arena: int

    @classmethod
    def of(cls, stored: Stored) -> "_Ram":
        size, server = footprint.footprint_of_file(stored.content), server_heap(stored.model)
        alone = min(size.ram, size.streamed_ram) + footprint.LOADING_RAM - _BENEFIT_OF_DOUBT
        return cls(
            alone, alone + server, size.ram + footprint.LOADING_RAM + server, size.working_ram
        )


class Board:
    """A connected board, which has one model loaded at a time."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._session = Session(console)
        self._network: Network | None = None
        self._is_plain = False

    @property
    def facts(self) -> Facts:
        facts = self._session.facts
        return facts.without_native_code() if self._is_plain else facts

    def try_native_code(self) -> None:
        """Run a little native code. If the board faults, `facts` then says that it runs none."""
        if self.facts.target.kernel == "plain" or not self._session.has_repl:
            return
        self._close_network()
        self._is_plain = faults_on_native_code(self._console, self.facts.target)
        self._session = Session(self._console, expects_library=self._session.has_library)
        if self._is_plain:
            log.warning("This firmware faults on native code, so it gets the plain Python kernel.")

    def free_flash(self) -> int:
        return self.volume().free

    def volume(self) -> Volume:
        return Volume.of(self._session.files, self.facts)

    def open(self, model_path: FilePath, parts: Collection[str] = ()) -> Network:
        """Load the model on the board, flashing first if it or one of `parts` is missing."""
        flashed = self._flash(model_path, parts=parts, must_serve=True)
        if size := sum(flashed.sent.values()):
            log.warning("Flashed %s first (%s bytes).", model_path, f"{size:,}")
            if flashed.left_out:
                log.warning("%s", flashed.about_left_out)
        assert self._network
        return self._network

    def flash(
        self,
        model_path: FilePath,
        force: bool = False,
        backup: FilePath | None = None,
        parts: Collection[str] = (),
        plain: bool = False,
    ) -> Flashed:
        """Copy whatever of the library and the model the board lacks, then check its answers.

        A model that the board has changed is replaced only with `force`, or after saving it to
        `backup`. Otherwise it is kept, and used if it grew from this file. Where not all of
        the library fits, the `parts` that are named come before the others. With `plain`, the
        board gets no native code.
        """
        self._is_plain |= plain
        return self._flash(model_path, force, backup, parts)

    def fetch(self, path: str) -> bytes:
        """Return the content of a file on the board."""
        return self._session.files.fetch(path)

    def _flash(
        self,
        model_path: FilePath,
        force: bool = False,
        backup: FilePath | None = None,
        parts: Collection[str] = (),
        must_serve: bool = False,
    ) -> Flashed:
        if unknown := set(parts) - starts().keys():
            raise UmlpError(f"the library has no part {min(unknown)}: it has {', '.join(starts())}")
        wanted = Stored.read(Path(model_path))
        path = f"{self.facts.root}/{board_name(Path(model_path))}"
        chosen, is_there = model_file.settle(
            self._session.files, path, wanted, force, Path(backup) if backup else None
        )
        # Nothing can restart a server on a UART, so its library stays as it is.
        old = Installed(self._session.files, self.facts) if self._session.has_repl else None
        library = self._library_to_replace(old, keeps_plain=must_serve)
        must_serve = must_serve or not old

        ram = _Ram.of(chosen)
        uses = {"server": must_serve, "streaming": ram.unstreamed > self.facts.heap_beside_server}
        needed = {*parts_for(chosen.model), *parts, *(part for part in uses if uses[part])}
        _check_kernels(needed, library)
        _check_ram(ram, self.facts, must_serve)
        # The last model may have left the heap with no gap for a large arena.
        needs_fresh_heap = ram.arena > _LARGE_ARENA and self._network and old
        self._close_network()

        plan = Plan(self._session.files, self.facts, library, old, path, chosen.content, is_there)
        left_out = plan.choose_parts(needed, may_change=not must_serve)
        installation = plan.installation()
        installation.stage()
        installation.commit()
        has_server = "server" not in left_out
        lacks_server = has_server and not self._session.has_library
        if installation.changes_library or lacks_server or needs_fresh_heap:
            self._restart(installation)
        may_serve = has_server and ram.served <= self.facts.heap_beside_server
        try:
            streamed, heap = self._try_out(installation, path, chosen, must_serve, may_serve)
        except UmlpError as error:
            if isinstance(error, LinkError) or not installation.sent:
                raise
            self._restart(installation)  # which frees the heap, and closes the model's file
            outcome = installation.undo()
            self._restart(installation)
            installation.tidy()
            raise UmlpError(f"{error}\n{outcome}") from error
        if installation.sent:
            installation.tidy()
        if chosen is wanted:
            model_file.note_flashed(wanted)
        sizes = {name: len(content) for name, content in installation.sent.items()}
        return Flashed(path, streamed, heap, sizes, tuple(left_out))

    def _library_to_replace(self, old: Installed | None, keeps_plain: bool) -> builder.Library:
        """Choose the library. Native code is tried first, unless a flash has left it there."""
        if old and not old.is_from(builder.library(self.facts.target)):
            plain = self.facts.without_native_code().target
            if keeps_plain and old.parts and old.is_from(builder.library(plain)):
                self._is_plain = True
            self.try_native_code()
        return builder.library(self.facts.target)

    def _close_network(self) -> None:
        if self._network:
            self._network.close()
        self._network = None

    def _try_out(
        self,
        installation: Installation,
        path: str,
        stored: Stored,
        must_serve: bool,
        may_serve: bool,
    ) -> tuple[bool, int]:
        """Load the model and check its answers: beside the server if there is room."""
        session, model = self._session, stored.model
        if must_serve or may_serve:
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


def _check_kernels(parts: set[str], library: builder.Library) -> None:
    if lacking := ", ".join(sorted(parts - library.parts.keys())):
        raise UmlpError(
            f"this board's firmware runs no native code, so it has no kernel for {lacking}: "
            "install MicroPython 1.23 or later with native code, or train a model of dense "
            "layers alone, with --features raw"
        )


def _check_ram(ram: _Ram, facts: Facts, is_served: bool) -> None:
    needed = ram.served if is_served else ram.alone
    free = facts.heap_beside_server if is_served else facts.heap_alone
    if needed <= free:
        return
    advice = "Use fewer inputs or narrower layers (--hidden)."
    if ram.alone <= facts.heap_alone:
        advice = "It fits without umlp's server, so `umlp flash` it and call it from main.py."
    raise UmlpError(
        f"the model needs {needed:,} bytes of RAM even when streamed, and the board has "
        f"{max(free, 0):,} free beside the library. {advice}"
    )
