"""Opens a model file: into RAM, in place in ROMFS, or as a stream."""

import gc
import os

from .curves import EXPONENTIAL, LOGISTIC
from .format import SIGMOID, SOFTMAX, TANH, Header, Shape, read
from .kernels import kernel
from .layer import block_sizes
from .linking import assemble, heap_needed
from .network import Layer, Network

if False:
    from collections.abc import Callable
    from io import BufferedReader

    from .kernels import Block


def open_model(path: str, stream: "bool | None") -> "Network | int":
    """The network or, if there is no room for it, the bytes that it needs."""
    recover(path)
    file = open(path, "rb")  # noqa: SIM115
    net = shapes = None
    try:
        header, shapes = read(file)
        net = _completed(_place(file, header, shapes, stream), file)
        return net
    except MemoryError:
        size = file.seek(0, 2)
        return heap_needed(size, shapes, stream is not False) if shapes else size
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


def _completed(net: Network, file: "BufferedReader") -> Network:
    """Add what a created network does without, to save heap."""
    header = net.header
    file.seek(-4, 2)
    net.origin = header.origin or int.from_bytes(file.read(4), "little")
    net.window, net.threshold = header.window, header.threshold
    curves = {SIGMOID: LOGISTIC, TANH: LOGISTIC, SOFTMAX: EXPONENTIAL}
    net.curves = [curves.get(layer.shape.activation) for layer in net.layers]
    # MicroPython searches all of an instance's attributes before it looks for a method.
    for name in ("classify", "forward", "predict"):
        setattr(net, name, getattr(net, name))
    return net


def _place(
    file: "BufferedReader", header: Header, shapes: "list[Shape]", stream: "bool | None"
) -> Network:
    start = file.tell()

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
        if kernel.address(mapped) & 3 == 0:
            return assemble(header, layers(in_place))
        stream = stream is not False
    except TypeError:  # only a file in ROMFS can be mapped
        pass
    if not stream:
        try:
            return assemble(header, layers(copied))
        except MemoryError:
            if stream is False:
                raise
    gc.collect()
    from .stream import Stream

    source = Stream(file, start, max(max(block_sizes(shape)) for shape in shapes))
    return assemble(header, layers(source.view), source)
