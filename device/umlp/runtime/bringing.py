"""A classifier's statistics stay in its file until something needs them."""

import struct

from ..model.layout import CHECKSUM_SIZE
from ..model.queries import changed
from ..model.records import Sections

if False:
    from ..model.records import Model
    from .runner import Runner


def bring_statistics(runner: "Runner") -> None:
    """For whoever holds the runner. From now on its model has them in RAM."""
    if not found_statistics(runner):
        raise ValueError("the model's file has changed: load it again")


def found_statistics(runner: "Runner") -> bool:
    """Brings them, unless the file has gone or is another by now."""
    span = runner.model.sections.statistics
    if type(span) is not range:
        return True
    statistics = bytearray(len(span))
    try:
        with open(runner.path, "rb") as file:
            file.seek(span.start)
            file.readinto(statistics)
            file.seek(-CHECKSUM_SIZE, 2)
            is_same = file.read() == struct.pack("<I", runner.model.checksum)
    except OSError:
        return False
    if is_same:
        runner.model = with_statistics(runner.model, statistics)
    return is_same


def with_statistics(model: "Model", statistics: "bytes | bytearray") -> "Model":
    return changed(model, sections=Sections(*(model.sections[:-1] + (statistics,))))
