"""Puts a network together: its buffers, and the kernel programs that run over them."""

import gc
import struct
from array import array

from .curves import EXPONENTIAL, LOGISTIC
from .format import ANOMALY, CLASSIFY, SIGMOID, SOFTMAX, TANH, Header, Shape, labels
from .kernels import kernel
from .layer import block_sizes, steps, tune
from .network import Layer, Network, refuse_to_classify

if False:
    from collections.abc import Iterator, Sequence

    from .kernels import Step, Values
    from .stream import Stream

LARGE_MAPS = 1024  # a streamed model leaves maps of more bytes in its file
_PIXEL_MAP = b"\0\0\0\0\x88\0\x40\0\0\xff\0\0"  # encode.input_map(0, 255, 0, 32640)


def zeros(typecode: str, size: int) -> "Values":
    """An array of `size` bytes, with none to spare. Copying from bytes would leave a hole."""
    values = array(typecode, range(size // struct.calcsize(typecode)))
    struct.pack_into("%ds" % size, values, 0, b"")
    return values


def assemble(header: Header, layers: "list[Layer]", stream: "Stream | None" = None) -> Network:
    shapes = [layer.shape for layer in layers]
    net = Network()
    net.header, net.task, net.learned = header, header.task, header.learned
    net.inputs, net.outputs = shapes[0].inputs, shapes[-1].outputs
    net.labels = labels(header) or range(max(net.outputs, 1 + (net.task == CLASSIFY)))
    if net.task != CLASSIFY:
        net.classify = refuse_to_classify  # type: ignore[method-assign]
    if stream:
        net.stream, net.streamed = stream, True
    gc.collect()
    net.sums = zeros("i", 4 * (max(shape.outputs for shape in shapes) + 3 & ~3))
    net.activated = net.result = zeros("h", 2 * net.outputs)
    if shapes[-1].activation == SOFTMAX:
        net.activated = zeros("h", 2 * net.outputs)
    for layer in layers:
        tune(layer)
    use(net, layers)
    return net


def use(net: Network, layers: "list[Layer]") -> None:
    """Link the network's programs through `layers`. If that fails, the network is as it was."""
    gc.collect()
    groups = [0, 0]
    for layer in layers:
        is_wide = layer.shape.bits == 16
        groups[is_wide] = max(groups[is_wide], layer.shape.inputs + 3 >> 2)
    work = kernel.workspace(*groups)
    values: list[Values] = []
    for layer in layers:
        # Training reads a wide layer's inputs again, and so does an anomaly score the first's.
        is_kept = layer.shape.bits == 16 or (net.task == ANOMALY and not values)
        size = 2 * (layer.shape.inputs + 3 & ~3)
        values.append(zeros("h", size) if is_kept else kernel.spare(work))
    values.append(net.result)
    runner = net.stream or kernel
    forward = runner.link(work, _forward(net, work, layers, values))
    to_real = runner.link(work, _to_real(net, work, layers[-1].shape))
    if net.curves:
        net.curves = curves_of(layers)
    net.layers, net.work, net.values = tuple(layers), work, values
    net.run, net.program, net.to_real = runner.run, forward, to_real


def curves_of(layers: "Sequence[Layer]") -> "list[Values]":
    """The tables that their programs read, which must outlive this module."""
    tables = {SIGMOID: LOGISTIC, TANH: LOGISTIC, SOFTMAX: EXPONENTIAL}
    return [tables.get(layer.shape.activation) for layer in layers]


def softmax_step(net: Network, softmax: object, last: Shape) -> "Step":
    return softmax, net.result, net.activated, net.outputs, EXPONENTIAL, 11 - last.fraction


def heap_needed(file_size: int, header: Header, shapes: "list[Shape]", streamed: bool) -> int:
    """An upper estimate of the heap that a network holds on a 32-bit board."""
    total = (
        file_size + 2000 + 4 * shapes[-1].outputs + 2 * shapes[0].inputs * (header.task == ANOMALY)
    )
    total += 3 * max(shape.inputs for shape in shapes) + 4 * max(shape.outputs for shape in shapes)
    total += len(header.labels) + 32 * bytes(header.labels).count(b"\0")
    blocks = [len(maps) for maps in header[6:8] if len(maps) > LARGE_MAPS]
    for shape in shapes:
        total += 256 + 2 * shape.inputs * (shape.bits == 16)
        blocks.extend(block_sizes(shape))
    total += 56 * len(blocks)
    return int(total + streamed * (2000 + 16 * len(blocks) + max(blocks) - sum(blocks)))


def _forward(
    net: Network, work: "Values", layers: "list[Layer]", values: "list[Values]"
) -> "Iterator[Step]":
    first, maps = layers[0].shape, net.header.input_maps
    is_pixels = (maps, first.multiplier, first.offset) == (_PIXEL_MAP, 256, 0)
    yield (
        kernel.locate,
        work,
        first.inputs,
        int(is_pixels and first.bits < 16 and net.task != ANOMALY),
    )
    yield kernel.scale, work, maps, len(maps), values[0], first.inputs
    for index, layer in enumerate(layers):
        shape, outputs = layer.shape, values[index + 1]
        for count, step in enumerate(steps(layer, work, net.sums, values[index], outputs), 1):
            yield step
            if count % 6 == 0:  # or what lasts is scattered among the garbage, all over the heap
                gc.collect()
        if shape.activation in (SIGMOID, TANH):
            yield kernel.squash, outputs, shape.outputs, LOGISTIC, int(shape.activation == TANH)
    if net.task == CLASSIFY:
        yield kernel.choose, outputs, shape.outputs, 16384 * (shape.activation == SIGMOID)
    elif net.task == ANOMALY:
        yield kernel.compare, values[0], outputs, shape.outputs, net.sums


def _to_real(net: Network, work: "Values", last: Shape) -> "Iterator[Step]":
    yield kernel.locate, work, net.outputs, 0
    if last.activation == SOFTMAX:
        yield softmax_step(net, kernel.softmax, last)
    maps = net.header.output_maps
    yield kernel.unscale, work, maps, len(maps), net.activated, net.outputs
