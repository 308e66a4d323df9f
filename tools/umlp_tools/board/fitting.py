"""Chooses the parts of the library that a board gets, by the flash that it has."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from umlp_host import Model, UmlpError

from ..builder import Library
from ..builder.parts import CORE, FEATURES
from .installed import Installed, folders_of
from .volume import Volume


@dataclass(frozen=True)
class Fit:
    files: dict[str, bytes]
    """The library, by path in lib."""
    is_there: bool
    left_out: list[str]
    """The features that find no room, and any kind that the board had."""
    lost: list[str]
    """Those of them that the board had."""


def parts_for(model: Model) -> set[str]:
    """What a program needs to run this model on its readings."""
    description = model.description
    uses = {
        "window": description.window or description.audio_rate,
        "spotter": description.takes_clips,
        "categories": description.categories,
    }
    kinds = {layer.kind for layer in model.layers} - {"dense"}
    return kinds | {part for part, is_used in uses.items() if is_used}


def library_room(files: Mapping[str, bytes], volume: Volume) -> int:
    return volume.room(map(len, files.values())) + volume.folder * len(folders_of(files))


@dataclass(frozen=True)
class Fitting:
    library: Library
    installed: Installed
    volume: Volume
    can_deflate: bool
    spoken_for: int
    """The room that all else in this flash adds, such as a larger model. It may be negative."""
    reserve: int
    """The room that optional parts leave for the user's program."""
    for_saving: int
    """The room that they leave for saving the model, on a board that is to learn."""

    def fit(self, needed: Collection[str], may_grow: bool) -> Fit:
        """The `needed` parts, then those that the board has, then each other feature that fits.

        Unless it `may_grow`, a library that will do is left as it is.
        """
        had = self.installed.parts & (self.library.parts.keys() - {CORE})
        can_stay = self.spoken_for <= self.volume.free
        current = next(filter(self.installed.equals, self._forms(had)), None) if can_stay else None
        parts = self.library.completed(needed)
        will_do = bool(current) and parts <= had
        if will_do:
            parts = had
        elif self._left(parts) < 0:
            raise self._refusal(parts)
        else:
            kinds_first = sorted(had - FEATURES.keys()) + [part for part in FEATURES if part in had]
            parts = self._grown(parts, kinds_first, reserve=0)
        if may_grow or not will_do:
            parts = self._grown(parts, FEATURES, self.reserve)
        left_out = [part for part in dict.fromkeys([*FEATURES, *sorted(had)]) if part not in parts]
        files = current if current and parts == had else self._best_form(parts)
        return Fit(files, files is current, left_out, [part for part in left_out if part in had])

    def _grown(self, parts: set[str], candidates: Iterable[str], reserve: int) -> set[str]:
        if "train" in parts:
            reserve = max(reserve, self.for_saving)
        for part in candidates:
            if self._left(more := self.library.completed(parts | {part})) >= reserve:
                parts = more
        return parts

    def _forms(self, parts: Collection[str]) -> list[dict[str, bytes]]:
        """The smallest comes last."""
        ways = (False, True) if self.can_deflate else (False,)
        return [self.library.files(parts, deflates) for deflates in ways]

    def _best_form(self, parts: set[str]) -> dict[str, bytes]:
        """Inflating takes time and heap, so it is for boards with no room for two libraries."""
        forms = self._forms(parts)
        return forms[0] if 2 * library_room(forms[0], self.volume) <= self._room else forms[-1]

    @property
    def _room(self) -> int:
        """For the library, once the old one has gone. Installing needs a block for its script."""
        volume = self.volume
        return volume.free + self.installed.room(volume) - self.spoken_for - volume.block

    def _left(self, parts: set[str]) -> int:
        return self._room - library_room(self._forms(parts)[-1], self.volume)

    def _refusal(self, parts: set[str]) -> UmlpError:
        advice = (
            "Delete files from it, or train a smaller model with --bits 4, --hidden or --budget."
        )
        if "server" in parts and self._left(parts - {"server"}) >= 0:
            advice = "It fits without umlp's server, so `umlp flash` it and call it from main.py."
        elif not self.library.is_packed:
            advice += " The library takes less on MicroPython 1.23 or later."
        return no_room(self.volume.free - self._left(parts), self.volume, advice)


def no_room(needed: int, volume: Volume, advice: str) -> UmlpError:
    return UmlpError(
        f"flashing needs {needed:,} bytes of flash, and the board has {volume.free:,} free. "
        + advice
    )
