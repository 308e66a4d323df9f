"""The library that a board has now, whoever put it there."""

import itertools
from collections.abc import Mapping

from umlp_host import UmlpError

from ..builder.library import PACKED, PARTS_NOTE, Library
from ..builder.packing import DIGITS
from ..builder.parts import starts
from .facts import Facts
from .files import Files, Listing, digest
from .volume import Volume

_LARGEST = 150_000  # of a library, for how long a listing may take
_CODE = (".py", ".mpy", ".pyi", ".pack", PARTS_NOTE)
_LONGEST_NOTE = 256
_IN_FIRST_RELEASE = ("server", "window", "saving", "streaming", "train", "rows", "creating")


class Installed:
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
        """Those that the board's programs may be using."""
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
        """Only `umlp flash` leaves parts out, and it notes those that it sends."""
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


def folders_of(files: Mapping[str, bytes]) -> list[str]:
    """The folders that hold these files, each before those inside it."""
    return sorted({path[:at] for path in files for at, each in enumerate(path) if each == "/"})


def unused_name(files: Files, path: str) -> str:
    names = (f"{path}.old{count or ''}" for count in itertools.count())
    return next(name for name in names if not files.listing(name, _LARGEST))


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
