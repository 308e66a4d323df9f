"""The model file: its layout in `struct` formats, its limits, and how it is opened.

docs/developers/format.md is the specification.
"""

import os
import struct

if False:
    from typing import BinaryIO

MAGIC = b"UMLP"
VERSION = 3

MAX_OPERATIONS = 1024
MAX_LAYERS = 32  # of a dense network that umlp makes
MAX_WIDTH = 16384  # of a dense layer, and of the output of a classifier or an anomaly model
MAX_OUTPUTS = 0x100000  # of any other
MAX_SIDE = 65535  # of a tensor
MAX_ARENA = 0x1000000

PREAMBLE = "<4sHHI"  # magic, version, operations, file size
PREAMBLE_SIZE = 12
HEADER = "<BBHfII"  # a Header
SECTION_COUNT = "<I"  # then as many lengths
TENSOR = "<3HhiiIi"  # a Tensor, then its Place
OPERATION = "<12sIBBH2H"  # kind, record length, activation, sources, size of settings, two sources
OPERATION_SIZE = 24  # further sources follow, in pairs
CHECKSUM_SIZE = 4

INPUT_MAP = "<iIHh"  # base, (gain << 8) | (exponent + 128), span, first
OUTPUT_MAP = "<iii"  # base, gain, exponent
MAP_SIZE = 12
LARGE_MAPS = 1024  # a streamed model leaves maps of more bytes in its file

UNFINISHED = ".new"  # ends the name of a file that is being saved


def open_model(path: str) -> "BinaryIO":
    try:
        return open(path, "rb")
    except OSError:
        recover(path)
    return open(path, "rb")


def recover(path: str) -> None:
    """Finish a save that lost power within FAT's rename, which deletes the old file first."""
    if exists(path) or not exists(path + UNFINISHED):
        return
    with open(path + UNFINISHED, "rb") as file:
        start = file.read(PREAMBLE_SIZE)
        size = file.seek(0, 2)
    # A first save may have been cut at any time before the rename.
    if len(start) == PREAMBLE_SIZE and struct.unpack(PREAMBLE, start)[-1] == size:
        os.rename(path + UNFINISHED, path)


def exists(path: str) -> bool:
    try:
        return bool(os.stat(path))
    except OSError:
        return False


def require(holds: object, what: str) -> None:
    """Refuse a file that breaks one of the format's rules."""
    if not holds:
        raise ValueError("damaged model: " + what)
