"""Replaces the library and a model so that a cut at any moment leaves the old pair or the new.

Everything is first copied beside its place, and then one rename commits it. The old pair stays
until the new one has passed its check. See docs/developers/protocol.md.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from umlp_host.errors import UmlpError

from .errors import BoardError
from .files import Files
from .installed import Installed, folders_of, unused_name

# As lib/umlp.py, `import umlp` prefers this to lib/umlp.mpy, though not to the folder lib/umlp.
# It is safe to repeat.
_FINISHER = """\
import os,sys
h={home!r}
m={model!r}
def has(p):
 try:return os.stat(p)
 except OSError:pass
if has(h+".new"):
 if has(h+".mpy"):os.rename(h+".mpy",h+".old")
 if has(h+".part"):
  if has(m):os.rename(m,h+".was")
  os.rename(h+".part",m)
 os.rename(h+".new",{library!r})
os.remove(h+".py")
del sys.modules["umlp"]
globals().update(__import__("umlp").__dict__)
"""
# After lib/umlp. The finisher goes first: it must never run without the files that it moves.
_LEFTOVERS = (".py", ".next", ".new", ".old", ".part", ".was")

log = logging.getLogger("umlp")


def tidy(files: Files, lib: str) -> None:
    """Remove what a flash keeps beside the library while it works."""
    files.remove(*(f"{lib}/umlp{ending}" for ending in _LEFTOVERS))


class Installation:
    """The changes that give a board `library` and, at `model_path`, `model`. None keeps either.

    `library` holds one file or one folder, by paths in `lib`, and takes the place of `old`.
    """

    def __init__(
        self,
        files: Files,
        lib: str,
        old: Installed | None,
        library: Mapping[str, bytes] | None,
        model_path: str,
        model: bytes | None,
    ) -> None:
        self._files, self._model_path, self._model = files, model_path, model
        self._lib, self._library = lib, library or {}
        self._home = home = f"{lib}/umlp"
        self._new, self._old, self._next = home + ".new", home + ".old", home + ".next"
        self._part, self._was = home + ".part", home + ".was"
        self._old_path, self._shadow = (old.path, old.shadow) if old else (None, None)
        self._name = min(self._library, default="").partition("/")[0]
        self._aside: str | None = None
        self.changes_library = bool(library)
        self.sent = {f"{lib}/{path}": code for path, code in self._library.items()}
        """The files that the board lacks, by the path that they will have."""
        if model:
            self.sent[model_path] = model

    def stage(self) -> None:
        """Copy what is missing. The board goes on using what it had."""
        if self._model:
            self._copy(self._part, {self._part: self._model})
        if self.changes_library:
            staged = {
                self._new + path.removeprefix(self._name): code
                for path, code in self._library.items()
            }
            self._copy(self._new, staged)
            self._stage_finisher(f"{self._lib}/{self._name}")

    def commit(self) -> None:
        """If the library changes, the board's next `import umlp` completes the move."""
        if self.changes_library:
            self._start_finisher(self._old_path)
            if self._shadow:
                self._aside = unused_name(self._files, self._shadow)
                self._files.move(self._shadow, self._aside)
                log.warning(
                    "Renamed %s to %s, since it hid %s.", self._shadow, self._aside, self._home
                )
        elif self._model:
            self._swap_model()

    def confirm(self, files: Files) -> None:
        """Call this, with the new server's `files`, once the board has imported umlp again."""
        self._files = files
        if files.listing(self._new):
            raise UmlpError(
                f"the board does not import umlp from {self._lib}: remove the other copy from "
                "its firmware or ROMFS, or put /lib first in sys.path in boot.py"
            )

    def undo(self) -> str:
        """Bring back the old pair, and say so. The next `import umlp` completes the move."""
        files, path = self._files, self._model_path
        had_model = bool(self._model and files.listing(self._was, len(self._model)))
        if self._model and not had_model:
            files.remove(path)
        if self.changes_library and self._old_path and not self._aside:
            self._stage_finisher(self._old_path)
            files.move(self._old, self._new)
            if had_model:
                files.move(self._was, self._part)
            self._start_finisher(f"{self._lib}/{self._name}")
        else:
            if had_model:
                files.move(self._was, path + ".new")
                files.move(path + ".new", path)
            if self._aside and self._shadow:
                files.move(self._aside, self._shadow)
        return "The flash was undone."

    def tidy(self) -> None:
        tidy(self._files, self._lib)

    def _swap_model(self) -> None:
        # While a model's file is missing, umlp.load takes the ".new".
        move, path = self._files.move, self._model_path
        move(self._part, path + ".new")
        with suppress(BoardError):  # there is no earlier model
            move(path, self._was)
        move(path + ".new", path)

    def _stage_finisher(self, library: str) -> None:
        script = _FINISHER.format(home=self._home, model=self._model_path, library=library)
        self._copy(self._next, {self._next: script.encode()})

    def _start_finisher(self, present: str | None) -> None:
        self._files.move(self._next, self._home + ".py")
        if present == self._home:
            self._files.move(self._home, self._old)

    def _copy(self, top: str, contents: Mapping[str, bytes]) -> None:
        """Write the file or the folder `top`, and have the board read it back."""
        with self._tidying_after_failure():
            with suppress(BoardError):  # most boards have it already
                self._files.make_folder(self._lib)
            for folder in folders_of(contents):
                if folder.startswith(top):
                    self._files.make_folder(folder)
            self._files.write(contents)
            self._files.verify(top, contents)

    @contextmanager
    def _tidying_after_failure(self) -> Iterator[None]:
        try:
            yield
        except BoardError:
            with suppress(BoardError):
                self._files.write({})  # closes the file, which frees its blocks
            self.tidy()
            raise
