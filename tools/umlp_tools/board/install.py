"""Replaces the library and a model so that a cut at any moment leaves the old pair or the new.

Everything is first copied beside its place, and then one rename commits it. The old pair stays
until the new one has passed its check. See docs/developers/protocol.md.
"""

import itertools
import logging
from collections.abc import Mapping
from contextlib import suppress

from umlp_host import UmlpError

from ..builder.library import PACKED, PARTS_NOTE, Library
from ..builder.packing import DIGITS
from ..builder.parts import starts
from .errors import BoardError
from .files import Files, Listing, Volume, digest, folders_of
from .firmware import Facts
from .model_file import keep_copy

_LARGEST = 150_000  # of a library, for how long a listing may take
_CODE = (".py", ".mpy", ".pyi", ".pack", PARTS_NOTE)
_LONGEST_NOTE = 256
_IN_FIRST_RELEASE = ("server", "window", "saving", "streaming", "train", "rows", "creating")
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


class Installed:
    """The library that a board has now, whoever put it there."""

    def __init__(self, files: Files, facts: Facts) -> None:
        self.lib = facts.root + "/lib"
        self.listing: Listing = files.listing(f"{self.lib}/umlp", _LARGEST)
        """What it is made of: the folder lib/umlp, or else the file lib/umlp.mpy."""
        packed = files.listing(f"{self.lib}/{PACKED}", _LARGEST)
        self.hidden = list(packed) if self.listing else []
        """A packed library that `import` never reaches, since it prefers the folder."""
        self.listing = self.listing or packed
        self.path = min(self.listing, default=None)
        self.parts = self._parts(files, packed)
        """The parts that the board's programs may be using."""
        self.shadow = _shadow(files, facts.folder.rstrip("/"))
        """A copy of the library in the current folder, which `import` would prefer."""

    @property
    def strays(self) -> list[str]:
        """Files in the library's folder that are not code. They would go with the old library."""
        return [path for path, entry in self.listing.items() if entry and not path.endswith(_CODE)]

    def equals(self, library: Mapping[str, bytes]) -> bool:
        wanted: Listing = {f"{self.lib}/{path}": digest(code) for path, code in library.items()}
        wanted |= {f"{self.lib}/{folder}": None for folder in folders_of(library)}
        return self.listing == wanted and not self.shadow

    def is_from(self, library: Library) -> bool:
        """Whether it is some of this library's parts, as `umlp flash` sent them."""
        parts = self.parts & library.parts.keys()
        return any(self.equals(library.files(parts, deflates)) for deflates in (False, True))

    def room(self, volume: Volume) -> int:
        sizes = [entry[0] for entry in self.listing.values() if entry]
        return volume.room(sizes) + volume.folder * (len(self.listing) - len(sizes))

    def _parts(self, files: Files, packed: Listing) -> set[str]:
        """Find its parts. Only `umlp flash` leaves any out, and it notes those that it sends."""
        names = {path.removeprefix(f"{self.lib}/umlp/") for path in self.listing}
        is_importable = bool(names & {"__init__.py", "__init__.mpy"})
        if is_importable and f"{self.lib}/{PARTS_NOTE}" not in self.listing:
            has_operations = names & {"common.pack", "ops"}  # from mip, or as source
            return set(starts() if has_operations else _IN_FIRST_RELEASE)
        # A folder that mip never finished may hide a packed library.
        return set(self._note(files, self.listing | packed).decode(errors="replace").split())

    def _note(self, files: Files, listing: Listing) -> bytes:
        if entry := listing.get(path := f"{self.lib}/{PARTS_NOTE}"):
            return files.read(path, 0, min(entry[0], _LONGEST_NOTE))
        entry = listing.get(path := f"{self.lib}/{PACKED}")
        index_at = files.read(path, max(entry[0] - DIGITS, 0), DIGITS) if entry else b""
        if not index_at.isdigit():
            return b""
        return files.read(path, int(index_at), _LONGEST_NOTE).partition(b"\n")[0]


def _shadow(files: Files, folder: str) -> str | None:
    package = folder + "/umlp"
    found = files.listing(package, _LARGEST)
    is_library = bool(found.keys() & {package + "/__init__.py", package + "/__init__.mpy"})
    others = {} if is_library else dict(found)
    for suffix in (".py", ".mpy"):
        others |= files.listing(package + suffix, _LARGEST)
    if others:
        raise UmlpError(f"{min(others)} on the board would hide the library: rename it")
    return package if is_library else None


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
            if self._needs_finisher:
                self._stage_finisher(f"{self._lib}/{self._name}")

    @property
    def _needs_finisher(self) -> bool:
        """One rename will do for a library of one file that replaces none, with no new model."""
        return bool(self._name != PACKED or self._old_path or self._shadow or self._model)

    def commit(self) -> None:
        """If the library changes, the board's next `import umlp` completes the move."""
        files = self._files
        if self.changes_library and not self._needs_finisher:
            files.move(self._new, f"{self._lib}/{PACKED}")
        elif self.changes_library:
            self._start_finisher(self._old_path)
            if self._shadow:
                names = (f"{self._shadow}.old{count or ''}" for count in itertools.count())
                self._aside = next(name for name in names if not files.listing(name, _LARGEST))
                files.move(self._shadow, self._aside)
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
        try:
            with suppress(BoardError):  # most boards have it already
                self._files.make_folder(self._lib)
            for folder in folders_of(contents):
                if folder.startswith(top):
                    self._files.make_folder(folder)
            self._files.write(contents)
            self._files.verify(top, contents)
        except BoardError:
            with suppress(BoardError):
                self._files.write({})  # closes the file, which frees its blocks
            self.tidy()
            raise


class InPlace(Installation):
    """An installation on a board that cannot hold the old files and the new together.

    The old library goes first, since the next flash can always send another. Then the model is
    replaced, and then the library arrives.
    """

    has_room_for_both_models = True
    """Once the old library has gone. If not, the old model goes first, after a copy is kept."""
    _earlier: bytes | None = None
    _replaces_model = False

    def stage(self) -> None:
        files, path = self._files, self._model_path
        if self._model and files.listing(path, len(self._model)):
            self._earlier = files.fetch(path)
        if self._earlier or self._old_path:
            log.warning(
                "The board has no room for the old and new files side by side, so the old ones go "
                "first. If this is interrupted, run the command again: until then main.py may fail."
            )
        if self.changes_library and self._old_path:
            files.move(self._old_path, self._old)  # so that no half of it can be imported
            self._old_path = None
            self.tidy()
        if self._earlier and not self.has_room_for_both_models:
            keep_copy(path, self._earlier, "There is no room to keep")
            files.remove(path)
        if self._model:
            self._put_model(self._model)
            self._model, self._replaces_model = None, True
        super().stage()

    def undo(self) -> str:
        """The old library is gone, but the new one reads every earlier model."""
        if self._replaces_model:
            if self._earlier:
                keep_copy(self._model_path, self._earlier, "The flash failed after replacing")
            self._files.remove(self._model_path)
        if self._earlier:
            with suppress(BoardError):  # the new library has taken its room
                self._put_model(self._earlier)
                return "The earlier model was put back."
        return "The board has this version's library, and no new model."

    def _put_model(self, content: bytes) -> None:
        self._copy(self._part, {self._part: content})
        self._swap_model()
        self.tidy()
