"""Replaces the library and a model so that a cut at any moment leaves the old pair or the new.

Everything is first copied beside its place, and then one rename commits it. The old pair stays
until the new one has passed its check. See docs/protocol.md.
"""

import itertools
import logging
import posixpath
from collections.abc import Mapping
from contextlib import suppress

from umlp_host.errors import UmlpError

from ..building import without_extras
from .errors import BoardError
from .facts import Facts
from .files import Files, Listing, digest

# `import umlp` finds this as lib/umlp.py while the folder lib/umlp is away. It is safe to repeat.
_FINISHER = """\
import os,sys
h={home!r}
m={model!r}
for a,b in [(h+".old"+n,h+".new"+n) for n in {kept!r}]+[(h+".part",m),(h+".new",h)]:
 try:os.stat(a)
 except OSError:continue
 if b==m:
  try:os.rename(m,h+".was")
  except OSError:pass
 os.rename(a,b)
del sys.modules["umlp"]
globals().update(__import__("umlp").__dict__)
"""
_SPARE_BLOCKS = 2  # a rename can need them

log = logging.getLogger("umlp")


class Installation:
    """The changes that give a board `library` and, at `model_path`, `model`. None keeps either.

    Operations other than dense come with the first model that `needs_extras`, and then stay.
    """

    def __init__(
        self,
        files: Files,
        facts: Facts,
        library: Mapping[str, bytes] | None,
        model_path: str,
        model: bytes | None,
        needs_extras: bool,
    ) -> None:
        self._files, self._model_path, self._model = files, model_path, model
        self._home = home = f"{facts.root}/lib/umlp"
        self._new, self._old = home + ".new", home + ".old"
        self._finisher, self._part, self._was = home + ".py", home + ".part", home + ".was"
        self._aside: str | None = None
        self._library = {"/" + name: content for name, content in (library or {}).items()}
        self._installed = self._listing() if library else {}
        if not needs_extras and without_extras(self._installed) == self._installed:
            self._library = without_extras(self._library)
        self._shadow = self._find_shadow(facts.folder.rstrip("/")) if library else None
        self._kept = [
            name
            for name, content in self._library.items()
            if self._installed.get(name) == digest(content)
        ]
        self.changes_library = bool(self._shadow) or not self._is_library(self._installed)
        self.sent = {
            home + name: content
            for name, content in self._library.items()
            if name not in self._kept
        } | ({model_path: model} if model else {})
        """The files that the board lacks, by the path that they will have."""
        self.is_needed = bool(self.sent) or self.changes_library

    @property
    def strays(self) -> list[str]:
        """Files in the library's folder that are not code. They would go with the old library."""
        names = (name for name, digest in self._installed.items() if digest)
        return [self._home + name for name in names if not name.endswith((".py", ".mpy", ".pyi"))]

    def stage(self) -> None:
        """Copy what is missing. The board goes on using what it had."""
        self.tidy()
        if not self.is_needed:
            return
        staged = {self._part: self._model} if self._model else {}
        library = self._staged_library() if self.changes_library else {}
        folders = _folders(self._new, self._library) if self.changes_library else []
        self._check_space(staged | library, len(folders))
        try:
            with suppress(BoardError):  # most boards have it already
                self._files.make_folder(posixpath.dirname(self._home))
            for folder in folders:
                self._files.make_folder(folder)
            self._files.write(library | staged)
            for path, contents in ((self._new, library), (self._part, staged)):
                if contents:
                    self._files.verify(path, contents)
        except BoardError:
            with suppress(BoardError):
                self._files.write({})  # closes the file, which frees its blocks
            self.tidy()
            raise

    def commit(self) -> None:
        """If the library changes, the board's next `import umlp` completes the move."""
        move = self._files.move
        if self.changes_library:
            move(self._new + "/finish", self._finisher)
            if self._installed:
                move(self._home, self._old)
            if self._shadow:
                self._aside = self._unused_name(self._shadow)
                move(self._shadow, self._aside)
                log.warning(
                    "Renamed %s to %s, since it hid %s.", self._shadow, self._aside, self._home
                )
        elif self._model:
            # While a model's file is missing, umlp.load takes the ".new".
            move(self._part, self._model_path + ".new")
            with suppress(BoardError):  # there is no earlier model
                move(self._model_path, self._was)
            move(self._model_path + ".new", self._model_path)

    def confirm(self, files: Files) -> None:
        """Call this, with the new server's `files`, once the board has imported umlp again."""
        self._files = files
        if files.listing(self._new):
            raise UmlpError(
                f"the board does not import umlp from {self._home}: remove the other copy from "
                "its firmware or ROMFS, or put /lib first in sys.path in boot.py"
            )

    def undo(self) -> None:
        """Bring back the old pair. As with `commit`, the next `import umlp` completes the move."""
        files, path = self._files, self._model_path
        had_model = bool(self._model and files.listing(self._was, len(self._model)))
        if self._model and not had_model:
            files.remove(path)
        if self.changes_library and self._installed and not self._aside:
            files.move(self._old, self._new)
            if had_model:
                files.move(self._was, self._part)
            files.move(self._home, self._old)
            return
        if had_model:
            files.move(self._was, path + ".new")
            files.move(path + ".new", path)
        if self._aside and self._shadow:
            files.move(self._aside, self._shadow)

    def tidy(self) -> None:
        # The finisher goes first: it must never run without the files that it moves.
        self._files.remove(self._finisher, self._new, self._old, self._part, self._was)

    def _listing(self) -> Listing:
        found = self._files.listing(self._home, sum(map(len, self._library.values())))
        return {path.removeprefix(self._home): entry for path, entry in found.items()}

    def _is_library(self, listing: Listing) -> bool:
        wanted: Listing = {name: digest(content) for name, content in self._library.items()}
        return listing == wanted | dict.fromkeys(_folders("", self._library))

    def _find_shadow(self, folder: str) -> str | None:
        """A copy of the library in the current folder, which `import` would prefer."""
        package = folder + "/umlp"
        found = self._files.listing(package, sum(map(len, self._library.values())))
        is_library = bool(found.keys() & {package + "/__init__.py", package + "/__init__.mpy"})
        others = {} if is_library else dict(found)
        for suffix in (".py", ".mpy"):
            others |= self._files.listing(package + suffix)
        if others:
            raise UmlpError(f"{min(others)} on the board would hide the library: rename it")
        return package if is_library else None

    def _unused_name(self, path: str) -> str:
        names = (f"{path}.old{count or ''}" for count in itertools.count())
        return next(name for name in names if not self._files.listing(name))

    def _staged_library(self) -> dict[str, bytes]:
        finisher = _FINISHER.format(home=self._home, kept=self._kept, model=self._model_path)
        fresh = {name: self._library[name] for name in self._library if name not in self._kept}
        fresh["/finish"] = finisher.encode()
        return {self._new + name: content for name, content in fresh.items()}

    def _check_space(self, contents: Mapping[str, bytes], folders: int) -> None:
        block, free = self._files.space(self._home.removesuffix("lib/umlp"))
        # littlefs spends two blocks on a folder, and about eight bytes of each block of a file.
        needed = sum(-(-len(content) // (block - 8)) for content in contents.values())
        needed += 2 * folders + _SPARE_BLOCKS
        if needed > free:
            raise UmlpError(
                f"flashing needs {needed * block:,} bytes of flash, and the board has "
                f"{free * block:,} free. Delete files from it (the old model is kept until the new "
                "one is complete), or train a smaller model with --bits 4, --hidden or --budget."
            )


def _folders(top: str, names: Mapping[str, bytes]) -> list[str]:
    """The folders that hold `names`, each before those inside it."""
    parents = {name[:at] for name in names for at, letter in enumerate(name) if letter == "/"}
    return [top + parent for parent in sorted(parents)]
