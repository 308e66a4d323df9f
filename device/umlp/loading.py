"""Opens a model file: into RAM, in place in ROMFS, or as a stream."""

import gc
import os

from .format import Header, Shape, layer_size, read
from .kernels import kernel
from .layer import Layer, block_sizes
from .network import Network

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from io import BufferedReader

    from .kernels import Block

HEADROOM = 2048  # a model that would leave less than this is streamed instead


def load(path: str, stream: "bool | None" = None) -> Network:
    """Open a model. By default it is streamed from the file only if it does not fit in RAM."""
    recover(path)
    file = open(path, "rb")  # noqa: SIM115
    net = shapes = None
    try:
        header, shapes = read(file)
        net = _open(file, header, shapes, stream)
        return net
    except MemoryError:
        gc.collect()
        size = file.seek(0, 2)
        raise no_room(heap_needed(size, shapes, stream is not False) if shapes else size)  # noqa: B904
    finally:
        if not (net and net.streamed):
            file.close()


def recover(path: str) -> None:
    """Finish a save that lost power within FAT's rename, which deletes the old file first."""
    if not exists(path) and exists(path + ".new"):
        os.rename(path + ".new", path)


def exists(path: str) -> bool:
    try:
        return bool(os.stat(path))
    except OSError:
        return False


def heap_needed(file_size: int, shapes: "list[Shape]", streamed: bool) -> int:
    """An upper estimate of the heap that a loaded model holds on a 32-bit board."""
    total = file_size + 1536 + 2 * shapes[0].inputs * (shapes[0].bits == 16)
    total += 3 * max(shape.inputs for shape in shapes) + 4 * max(shape.outputs for shape in shapes)
    largest = 0
    for shape in shapes:
        total += 256 + 2 * shape.outputs - streamed * layer_size(shape)
        for size in block_sizes(shape):
            total += 96 if streamed else 56
            largest = max(largest, size)
    return int(total + streamed * largest)


def no_room(needed: int) -> MemoryError:
    return MemoryError("needs %d bytes of heap; %d are free" % (needed, gc.mem_free()))


def _open(
    file: "BufferedReader", header: Header, shapes: "list[Shape]", stream: "bool | None"
) -> Network:
    start = file.tell()
    file.seek(-4, 2)
    origin = header.origin or int.from_bytes(file.read(4), "little")
    file.seek(start)

    def layers(take: "Callable[[int], Block]") -> "list[Layer]":
        return [Layer(shape, [take(size) for size in block_sizes(shape)]) for shape in shapes]

    def copied(size: int) -> "Block":
        block = bytearray(size)
        file.readinto(block)
        return block

    def in_place(size: int) -> "Block":
        return mapped[file.tell() : file.seek(size, 1)]

    try:
        mapped = memoryview(file)  # type: ignore[arg-type]
    except TypeError:  # not in ROMFS
        if not stream:
            try:
                _headroom = bytearray(HEADROOM)
                return Network(header, layers(copied), None, origin)
            except MemoryError:
                if stream is False:
                    raise
                _headroom = bytearray()
    else:
        if kernel.address(mapped) & 3 == 0:
            return Network(header, layers(in_place), None, origin)
        if stream is False:
            return Network(header, layers(copied), None, origin)
    gc.collect()
    from .stream import Stream

    source = Stream(file, start, shapes)
    return Network(header, layers(source.view), source, origin)
