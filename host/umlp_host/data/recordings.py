"""Reads audio files whole, for a model to listen to."""

from pathlib import Path
from typing import NamedTuple

from umlp.spotter_rules import BACKGROUND

from ..errors import listed
from ..model.description import Description
from . import folders
from .audio import is_empty, mono_sounds
from .dataset import Array, ClassesBy
from .files import Paths, expand


class Recordings(NamedTuple):
    paths: list[Path]
    sounds: list[Array]
    """Mono, in 16 bits, at the model's rate."""
    classes: list[str]
    """The word that each one holds, or `BACKGROUND`; empty if they were read without labels."""
    notes: tuple[str, ...]


def read_recordings(
    about: Description, paths: Paths, *, labelled: bool, classes_by: ClassesBy | None = None
) -> Recordings:
    """Read files for the model that `about` describes. A class that it lacks is background."""
    named, notes = expand(paths), tuple[str, ...]()
    found = [file for path in named for file in folders.recordings_in(path)]
    if labelled and (tests := folders.test_split(found, named, about.labels)):
        notes += (f"Took the test split: {len(tests):,} of {len(found):,} files.",)
        found = [*tests]
    if (empty := [*filter(is_empty, found)]) and len(empty) < len(found):
        notes += (f"Left out {len(empty):,} files that hold no sound, such as {empty[0]}.",)
        found = [file for file in found if file not in empty]
    sounds, changes = mono_sounds(found, about.audio_rate)
    classes = _classes(found, about, classes_by) if labelled else []
    if others := sorted({*classes} - {*about.labels, BACKGROUND}):
        changes += (f"Took as background what is no class of the model: {listed(others, 5)}.",)
    classes = [name if name in about.labels else BACKGROUND for name in classes]
    return Recordings(found, sounds, classes, notes + changes)


def _classes(files: list[Path], about: Description, by: ClassesBy | None) -> list[str]:
    if by:
        return folders.classes_of(files, by)
    if about.format.classes_by == "top":
        return folders.known_top_classes(files, about.labels)
    if about.format.label_from_file:
        return [folders.known_class(file, about.labels, folder_first=False) for file in files]
    return folders.classes_of(files, "folder")
