"""Puts a network together: its buffers, and the kernel programs that run over them."""

from array import array

from .curves import EXPONENTIAL, LOGISTIC
from .format import ANOMALY, CLASSIFY, SIGMOID, SOFTMAX, TANH, Header, Shape, labels, layer_size
from .kernels import kernel
from .layer import block_sizes, steps, tune
from .network import Layer, Network, refuse_to_classify

if False:
    from .kernels import Step, Values
    from .stream import Stream

_PIXEL_MAP = b"\0\0\0\0\x88\0\x40\0\0\xff\0\0"  # encode.input_map(0, 255, 0, 32640)


def zeros(typecode: str, size: int) -> "Values":
    """An array of `size` bytes, with none to spare."""
    return array(typecode, bytes(size))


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
    net.work, spare = kernel.workspace(max(shape.inputs for shape in shapes) + 3 >> 2)
    net.sums = zeros("i", 4 * (max(shape.outputs for shape in shapes) + 3 & ~3))
    net.activated = net.result = zeros("h", 2 * net.outputs)
    net.values = [spare] + [_padded(shape) for shape in shapes[1:]] + [net.result]
    for layer in layers:
        tune(layer, net.work)
    use(net, layers)

    program: list[Step] = [(kernel.locate, net.work, net.outputs, 0)]
    if shapes[-1].activation == SOFTMAX:
        net.activated = zeros("h", 2 * net.outputs)
        program.append(softmax_step(net, kernel.softmax))
    maps = header.output_maps
    program.append((kernel.unscale, net.work, maps, len(maps), net.activated, net.outputs))
    net.to_real = kernel.link(net.work, program)
    return net


def use(net: Network, layers: "list[Layer]") -> None:
    """Link the forward pass through `layers`. If that fails, the network is as it was."""
    first, last = layers[0].shape, layers[-1].shape
    work, values, maps = net.work, net.values, net.header.input_maps
    is_kept = first.bits == 16 or net.task == ANOMALY
    if is_kept:
        values = [_padded(first)] + values[1:]
    is_pixels = not is_kept and (maps, first.multiplier, first.offset) == (_PIXEL_MAP, 256, 0)
    program: list[Step] = [
        (kernel.locate, work, first.inputs, int(is_pixels)),
        (kernel.scale, work, maps, len(maps), values[0], first.inputs),
    ]
    for index, layer in enumerate(layers):
        shape, outputs = layer.shape, values[index + 1]
        program.extend(steps(layer, work, net.sums, values[index], outputs))
        if shape.activation in (SIGMOID, TANH):
            is_tanh = int(shape.activation == TANH)
            program.append((kernel.squash, outputs, shape.outputs, LOGISTIC, is_tanh))
    if net.task == CLASSIFY:
        program.append((kernel.choose, outputs, last.outputs, 16384 * (last.activation == SIGMOID)))
    elif net.task == ANOMALY:
        program.append((kernel.compare, values[0], outputs, last.outputs, net.sums))
    runner = net.stream or kernel
    net.program, net.run = runner.link(work, program), runner.run
    net.layers, net.values = tuple(layers), values


def softmax_step(net: Network, softmax: object) -> "Step":
    shift = 11 - net.layers[-1].shape.fraction
    return softmax, net.result, net.activated, net.outputs, EXPONENTIAL, shift


def heap_needed(file_size: int, shapes: "list[Shape]", streamed: bool) -> int:
    """An upper estimate of the heap that a network holds on a 32-bit board."""
    total = file_size + 2300 + 2 * shapes[0].inputs * (shapes[0].bits == 16)
    total += 3 * max(shape.inputs for shape in shapes) + 4 * max(shape.outputs for shape in shapes)
    largest = 0
    for shape in shapes:
        total += 256 + 2 * shape.outputs - streamed * layer_size(shape)
        for size in block_sizes(shape):
            total += 96 if streamed else 56
            largest = max(largest, size)
    return int(total + streamed * (largest + 2500))


def _padded(shape: Shape) -> "Values":
    return zeros("h", 2 * (shape.inputs + 3 & ~3))
