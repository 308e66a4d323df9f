"""A classifier's statistics stay in its file until something needs them."""

import struct

from ..model.layout import CHECKSUM_SIZE
from ..model.queries import changed
from ..model.records import Sections

if False:
    from .runner import Runner


def bring_statistics(runner: "Runner") -> None:
    """For whoever holds the runner. From now on its model has them in RAM."""
    span = runner.model.sections.statistics
    if type(span) is not range:
        return
    statistics = bytearray(len(span))
    try:
        with open(runner.path, "rb") as file:
            file.seek(span.start)
            file.readinto(statistics)
            file.seek(-CHECKSUM_SIZE, 2)
            is_same = file.read() == struct.pack("<I", runner.model.checksum)
    except OSError:
        is_same = False
    if not is_same:
        raise ValueError("the model's file has changed: load it again")
    sections = runner.model.sections
    runner.model = changed(runner.model, sections=Sections(*(sections[:-1] + (statistics,))))
