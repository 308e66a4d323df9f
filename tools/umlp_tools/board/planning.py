"""Decides what a flash sends, and whether the old files can stay until the new have arrived."""

import logging
from collections.abc import Collection
from typing import NamedTuple

from umlp_host import UmlpError

from ..builder import Library
from . import replacing
from .facts import Facts
from .files import Files
from .fitting import Fitting, library_room, no_room
from .in_place import InPlace
from .install import Installation, tidy
from .installed import Installed
from .volume import Volume

_PROGRAM = 4000  # the room that optional parts leave for a main.py, and again for editing it

log = logging.getLogger("umlp")


class Wanted(NamedTuple):
    library: Library | None
    """None leaves the board's as it is."""
    parts: Collection[str]
    """Those that the library must have."""
    chooses_parts: bool
    """Whether the user asked to flash. If not, no part is taken off the board to make room."""
    model_path: str
    model: bytes
    is_there: bool
    """Whether the board has that model already."""


class Plan(NamedTuple):
    installation: Installation
    left_out: list[str]
    volume: Volume


def plan(files: Files, facts: Facts, old: Installed | None, wanted: Wanted) -> Plan:
    """Clears away what a cut flash left, and changes nothing else."""
    lib, library = facts.root + "/lib", wanted.library
    tidy(files, lib)
    files.remove(*(old.hidden if old else ()))
    volume = Volume.of(files, facts)
    model = None if wanted.is_there else wanted.model
    new_model = volume.room([len(model)]) if model else 0
    old_model = volume.room([files.size(wanted.model_path) or 0]) if model else 0
    has_lib = volume.has_lib or not old or old.path
    folder = 0 if has_lib else volume.folder
    growth = folder + new_model - old_model
    beside_old_model = folder + new_model

    sent: dict[str, bytes] = {}
    left_out: list[str] = []
    freed = 0
    if library and old:
        reserves = _reserves(files, facts, volume, len(wanted.model))
        fitting = Fitting(library, old, volume, facts.can_inflate, growth, *reserves)
        fit = fitting.fit(wanted.parts, may_grow=wanted.chooses_parts)
        if fit.lost and not wanted.chooses_parts:
            raise UmlpError(
                "the board has no room for this unless it gives up a part of the library "
                f"({', '.join(fit.lost)}). `umlp flash MODEL --with server` does that."
            )
        if fit.lost:
            log.warning(
                "To make room, the board gives up these parts of the library: %s. "
                "A program that uses one will fail until it is put back with --with.",
                ", ".join(fit.lost),
            )
        left_out = fit.left_out
        # Sending the same library again can let the old model stay until the new one is whole.
        lends_room = volume.free < beside_old_model <= volume.free + old.room(volume)
        if not fit.is_there or (lends_room and growth + volume.block <= volume.free):
            sent, freed = fit.files, old.room(volume)
            for stray in old.strays:
                replacing.keep_copy(stray, files.fetch(stray))
    elif growth > volume.free:
        raise no_room(growth, volume, "Delete files from it, or train a smaller model.")

    changes = (files, lib, old, sent, wanted.model_path, model)
    new_library = (library_room(sent, volume) + volume.block) if sent else 0
    if beside_old_model + new_library <= volume.free:
        return Plan(Installation(*changes), left_out, volume)
    in_place = InPlace(*changes)
    in_place.has_room_for_both_models = beside_old_model <= volume.free + freed
    return Plan(in_place, left_out, volume)


def _reserves(files: Files, facts: Facts, volume: Volume, model_size: int) -> tuple[int, int]:
    """The room to leave for a program, and for saving the model with weights twice as wide."""
    programs = 2 if files.size(facts.root + "/main.py") is None else 1
    freed = volume.block  # by the script that installs
    return volume.room([_PROGRAM] * programs) - freed, volume.room([2 * model_size]) - freed
