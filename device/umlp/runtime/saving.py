"""Writes a network to a file so that a power cut leaves the earlier model or the new one."""

import os
import struct

from ..files.recovery import UNFINISHED, absolute, exists, recover
from ..files.writing import write
from ..kernels.state import LEARNED
from ..model.layout import CHECKSUM_SIZE
from ..model.queries import changed
from ..model.records import Header
from ..ops import layer_of
from .bringing import found_statistics, with_statistics

if False:
    from typing import BinaryIO

    from ..model.records import Block, Model
    from .runner import Runner
    from .stream import Stream


def save(runner: "Runner", path: str, threshold: float) -> None:
    runner.hold(_save, path, threshold, {})


def _save(runner: "Runner", path: str, threshold: float, moved: "dict[int, int]") -> None:
    """`moved` gathers where each streamed block lies in the new file."""
    # If the statistics went with their file, this may be the last copy of all the rest.
    model = runner.model if found_statistics(runner) else with_statistics(runner.model, b"")
    recover(path)
    try:
        with open(path + UNFINISHED, "wb") as file:
            checksum = _write(runner, file, _with_history(runner, model, threshold), moved)
    except BaseException:
        if exists(path + UNFINISHED):
            os.remove(path + UNFINISHED)
        raise
    stream = runner.stream
    if stream and stream.file:
        stream.close()  # its file may be the one that is about to go
        try:
            os.rename(path + UNFINISHED, path)
        finally:
            _follow(stream, path, checksum, moved)
    else:
        os.rename(path + UNFINISHED, path)


def _with_history(runner: "Runner", model: "Model", threshold: float) -> "Model":
    old = model.header
    # The origin tells a PC that this file is a board's own work, and what it grew from.
    origin = old.origin or model.checksum
    learned = min(old.learned + runner.state[LEARNED], 0xFFFFFFFF)
    return changed(model, Header(old.task, old.compared, old.window, threshold, origin, learned))


def _write(runner: "Runner", file: "BinaryIO", model: "Model", moved: "dict[int, int]") -> int:
    def stored(piece: "Block", operation: "int | None", index: int) -> "Block":
        if runner.stream and type(piece) is range:
            moved[runner.stream.blocks.index(piece)] = file.tell()
            return runner.stream.fetch(piece)
        if operation is None:
            return piece
        return layer_of(model, operation).converted(piece, index, False)  # type: ignore[no-any-return]

    return write(file, model, stored)


def _follow(stream: "Stream", path: str, checksum: int, moved: "dict[int, int]") -> None:
    """Open the stream's own file again. If that is now the saved one, its blocks have moved."""
    if not exists(stream.path):  # it was renamed while open
        stream.path = absolute(path)
    stream.reopen()
    stream.file.seek(-CHECKSUM_SIZE, 2)
    if stream.file.read(CHECKSUM_SIZE) == struct.pack("<I", checksum):
        for number, position in moved.items():
            stream.positions[number] = position
