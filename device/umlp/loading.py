"""Opens a model file: into RAM, in place in ROMFS, or as a stream."""

import gc
import os
import sys

from . import borrow, give_back
from .format import Header, Shape
from .kernels import kernel
from .layer import BLOCK, block_sizes
from .linking import LARGE_MAPS, assemble, curves_of, heap_needed
from .network import Layer, Network

if False:
    from collections.abc import Callable
    from io import BufferedReader

    from .kernels import Block
    from .stream import Stream


def open_model(path: str, stream: "bool | None") -> "Network | int":
    """The network or, if there is no room for it, the bytes that it needs."""
    recover(path)
    with open(path, "rb") as file:
        needed = size = file.seek(0, 2)
        try:
            header, shapes = _read(file)
            needed = heap_needed(size, header, shapes, stream is not False)
            start = file.tell()
            net = _in_memory(file, header, shapes, stream)
            if not net:
                source, header = _streamed(path, start, header, shapes)
                net = assemble(header, _layers(shapes, source.block, len(source.buffer)), source)
            _complete(net, file)
            return net
        except MemoryError:
            return needed + needed // 32


def recover(path: str) -> None:
    """Finish a save that lost power within FAT's rename, which deletes the old file first."""
    if not exists(path) and exists(path + ".new"):
        with open(path + ".new", "rb") as file:  # a first save may have been cut any time before
            is_whole = int.from_bytes(file.read(12)[8:], "little") == file.seek(0, 2) > 0
        if is_whole:
            os.rename(path + ".new", path)


def exists(path: str) -> bool:
    try:
        return bool(os.stat(path))
    except OSError:
        return False


def _read(file: "BufferedReader") -> "tuple[Header, list[Shape]]":
    imported = list(sys.modules)
    header, shapes = borrow("reading").read(file)
    give_back(imported)
    return header, shapes


def _layers(
    shapes: "list[Shape]", take: "Callable[[int], Block]", limit: int = BLOCK
) -> "list[Layer]":
    gc.collect()
    return [Layer(shape, [take(size) for size in block_sizes(shape, limit)]) for shape in shapes]


def _in_memory(
    file: "BufferedReader", header: Header, shapes: "list[Shape]", stream: "bool | None"
) -> "Network | None":
    """None if the model is to be streamed."""

    def copied(size: int) -> "Block":
        block = bytearray(size)
        file.readinto(block)
        return block

    def in_place(size: int) -> "Block":
        return mapped[file.tell() : file.seek(size, 1)]

    try:
        mapped = memoryview(file)  # type: ignore[arg-type]
    except TypeError:  # only a file in ROMFS can be mapped
        pass
    else:
        if kernel.address(mapped) & 3 == 0:
            return assemble(header, _layers(shapes, in_place))
        stream = stream is not False
    try:
        return None if stream else assemble(header, _layers(shapes, copied))
    except MemoryError:
        if stream is False:
            raise
    return None


def _streamed(
    path: str, start: int, header: Header, shapes: "list[Shape]"
) -> "tuple[Stream, Header]":
    """The stream, and the header with any large maps left in the file too."""
    gc.collect()
    from .stream import Stream

    gc.collect()
    maps = list(header[6:8])
    largest = max(max(block_sizes(shape)) for shape in shapes)
    source = Stream(path, start, max(largest, *map(len, maps)))
    at = 44 + 20 * len(shapes)
    for index, size in enumerate(map(len, header[6:8])):
        if size > LARGE_MAPS:
            maps[index] = source.section(size, at)
        at += size
    return source, Header(*(header[:6] + tuple(maps) + header[8:]))


def _complete(net: Network, file: "BufferedReader") -> None:
    """Add what a created network does without, to save heap."""
    header = net.header
    file.seek(-4, 2)
    net.origin = header.origin or int.from_bytes(file.read(4), "little")
    net.window, net.threshold = header.window, header.threshold
    net.curves = curves_of(net.layers)
    # MicroPython searches all of an instance's attributes before it looks for a method.
    for name in ("classify", "forward", "predict"):
        setattr(net, name, getattr(net, name))
