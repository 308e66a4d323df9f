"""Decides what a flash sends, and whether the old files can stay until the new have arrived."""

import logging
from collections.abc import Collection, Iterable

from umlp_host import Model, UmlpError
from umlp_host.model.graph import has_state
from umlp_host.report.objects import is_detector

from ..builder import Library
from ..builder.parts import AUDIO, CORE, FEATURES, STATE, features_for
from .files import Files, Volume
from .firmware import Facts
from .install import InPlace, Installation, Installed, tidy
from .model_file import keep_copy

_PROGRAM = 4000  # the room that optional parts leave for a main.py, and again for editing it

log = logging.getLogger("umlp")


def parts_for(model: Model) -> set[str]:
    """Return the parts of the library that a program needs to run this model on its readings."""
    description = model.description
    uses = {
        "window": description.window or description.audio_rate,
        AUDIO: description.kind == "audio" and not model.layers[0].takes_readings,
        STATE: has_state(model.layers),
        "spotter": description.takes_clips or description.format.spotting,
        "detector": is_detector(model),
        "categories": description.categories,
    }
    kinds = {layer.kind for layer in model.layers} - {"dense"}
    return kinds | {part for part, is_used in uses.items() if is_used}


class Plan:
    """The flash of `model` to `path`, and of `library` in place of `old`, unless that is None.

    Making one clears away what a cut flash left, and changes nothing else.
    """

    def __init__(
        self,
        files: Files,
        facts: Facts,
        library: Library,
        old: Installed | None,
        path: str,
        model: bytes,
        is_there: bool,
    ) -> None:
        self._files, self._facts, self._library, self._old = files, facts, library, old
        self._lib, self._path, self._model = facts.root + "/lib", path, None if is_there else model
        tidy(files, self._lib)
        files.remove(*(old.hidden if old else ()))
        self._volume = volume = Volume.of(files, facts)
        self._new_library: dict[str, bytes] = {}

        # All of these are bytes of flash.
        folder = 0 if volume.has_lib or not old or old.path else volume.folder
        self._beside_old_model = folder + (0 if is_there else volume.room([len(model)]))
        old_model = 0 if is_there else volume.room([files.size(path) or 0])
        self._growth = self._beside_old_model - old_model
        self._old_library = old.room(volume) if old else 0
        # The script that installs a library takes a block, and then gives it back.
        self._for_library = volume.free + self._old_library - self._growth - volume.block
        self._for_saving = (
            volume.room([2 * len(model)]) - volume.block
        )  # with weights twice as wide

    def choose_parts(self, needed: Collection[str], may_change: bool) -> list[str]:
        """Take the `needed` parts, then those that the board has, then each feature that fits.

        Unless it `may_change`, a library that will do is left as it is, and no part is given up.
        Return the parts that find no room.
        """
        old, volume = self._old, self._volume
        if not old:
            if self._growth > volume.free:
                raise self._no_room(self._growth, "Delete files from it, or train a smaller model.")
            return []
        features = features_for(self._facts.target.platform)
        had = old.parts & (self._library.parts.keys() - {CORE})
        can_stay = self._growth <= volume.free
        current = next(filter(old.equals, self._forms(had)), None) if can_stay else None
        parts = self._library.completed(needed)
        will_do = bool(current) and parts <= had
        if will_do:
            parts = had
        elif self._lacking(parts) > 0:
            raise self._refusal(parts)
        else:
            kinds_first = sorted(had - FEATURES.keys()) + [part for part in FEATURES if part in had]
            parts = self._grown(parts, kinds_first, reserve=0)
        if may_change or not will_do:
            programs = 2 if self._files.size(self._facts.root + "/main.py") is None else 1
            parts = self._grown(parts, features, volume.room([_PROGRAM] * programs) - volume.block)

        left_out = [part for part in dict.fromkeys([*features, *sorted(had)]) if part not in parts]
        _report_lost([part for part in left_out if part in had], needed, may_change)
        if not (current and parts == had):
            self._new_library = self._best_form(parts)
        elif volume.free < self._beside_old_model <= volume.free + self._old_library:
            # Sending the same library again can let the old model stay until the new one is whole.
            self._new_library = current if self._growth + volume.block <= volume.free else {}
        for stray in old.strays if self._new_library else ():
            keep_copy(stray, self._files.fetch(stray))
        return left_out

    def installation(self) -> Installation:
        """Return the safest way that there is room for to install the model and the parts."""
        volume, library = self._volume, self._new_library
        if (library or self._model) and not volume.survives_power_cuts:
            log.warning("Keep the board powered: a cut during a write can damage its files.")
        changes = (self._files, self._lib, self._old, library, self._path, self._model)
        added, freed = (
            (volume.room_for(library) + volume.block, self._old_library) if library else (0, 0)
        )
        if self._beside_old_model + added <= volume.free:
            return Installation(*changes)
        in_place = InPlace(*changes)
        in_place.has_room_for_both_models = self._beside_old_model <= volume.free + freed
        return in_place

    def _grown(self, parts: set[str], candidates: Iterable[str], reserve: int) -> set[str]:
        """Add each candidate that leaves `reserve` bytes, and room for a learner to save."""
        if "train" in parts:
            reserve = max(reserve, self._for_saving)
        for part in candidates:
            if self._left(more := self._library.completed(parts | {part})) >= reserve:
                parts = more
        return parts

    def _forms(self, parts: Collection[str]) -> list[dict[str, bytes]]:
        """List the ways to store these parts, with the smallest last."""
        ways = (False, True) if self._facts.can_inflate else (False,)
        return [self._library.files(parts, deflates) for deflates in ways]

    def _best_form(self, parts: set[str]) -> dict[str, bytes]:
        """Inflating takes time and heap, so it is for boards with no room for two libraries."""
        forms = self._forms(parts)
        return forms[0] if 2 * self._volume.room_for(forms[0]) <= self._for_library else forms[-1]

    def _left(self, parts: set[str]) -> int:
        return self._for_library - self._volume.room_for(self._forms(parts)[-1])

    def _lacking(self, parts: set[str]) -> int:
        """At the last resort, a packed library goes in with no script."""
        is_renamed = self._library.is_packed and not (self._old and self._old.shadow)
        return -self._left(parts) - is_renamed * self._volume.block

    def _refusal(self, parts: set[str]) -> UmlpError:
        advice = (
            "Delete files from it, or train a smaller model with --bits 4, --hidden or --budget."
        )
        if "server" in parts and self._lacking(parts - {"server"}) <= 0:
            advice = "It fits without umlp's server, so `umlp flash` it and call it from main.py."
        elif not self._library.is_packed:
            advice += " The library takes less on MicroPython 1.23 or later."
        return self._no_room(self._volume.free + self._lacking(parts), advice)

    def _no_room(self, needed: int, advice: str) -> UmlpError:
        return UmlpError(
            f"flashing needs {needed:,} bytes of flash, and the board has {self._volume.free:,} "
            f"free. {advice}"
        )


def _report_lost(lost: list[str], needed: Collection[str], is_allowed: bool) -> None:
    if lost and not is_allowed:
        asked = " ".join(f"--with {part}" for part in ("server", "train") if part in needed)
        raise UmlpError(
            "the board has no room for this unless it gives up a part of the library "
            f"({', '.join(lost)}). `umlp flash MODEL {asked}` does that."
        )
    if lost:
        log.warning(
            "To make room, the board gives up these parts of the library: %s. "
            "A program that uses one will fail until it is put back with --with.",
            ", ".join(lost),
        )
