"""The form of a layer that can be trained: 16-bit weights that share one power-of-two scale."""

import gc
from struct import pack_into

from .format import Shape, layer_size, records_size, tiling
from .layer import BLOCK, block_sizes
from .linking import use
from .network import Layer
from .rows import HALF_WIDENED, input_fraction, integer_rows

if False:
    from collections.abc import Iterable, Iterator, Sequence

    from .network import Network

# z = sum(weights * v) / 2**power + bias, where this multiplier takes 2 of the power.
_ROW_MULTIPLIER = 16384
_MOST_POWER = 26
_LIMIT = 0x3FFFFFFF


def wide_shape(shape: Shape, inputs_fraction: int, most_power: int = _MOST_POWER) -> Shape:
    # Weights reach 16 in a row of few inputs, and 4 in a row of many; less if inputs are large.
    fraction = 11 + (shape.inputs > 16) + (shape.inputs > 256) + max(0, 10 - inputs_fraction)
    shifts = min(max(fraction + inputs_fraction - shape.fraction, 2), most_power) - 2
    if shifts < 0:
        raise ValueError("a layer's weights are too large to train")
    scaling = (max(shifts - 8, 0), min(shifts, 8), shape.leak, 0, 0)
    return Shape(*(shape[:2] + (16,) + shape[3:5] + scaling))


def weight_fraction(shape: Shape, inputs_fraction: int) -> int:
    return int(_power(shape) + shape.fraction - inputs_fraction)


def build(shape: Shape, rows: "Iterable[tuple[Iterable[int], int]]") -> Layer:
    """A trainable layer from each row's integer weights and bias."""
    blocks, records = [], bytearray(records_size(shape))
    sizes, row_size = block_sizes(shape), tiling(shape)[2]
    block, start = bytearray(), 0
    for row, (weights, bias) in enumerate(rows):
        if start == len(block):
            gc.collect()  # or the blocks would lie apart, with garbage between them
            block, start = bytearray(next(sizes)), 0
            blocks.append(block)
        at, start = start, start + row_size
        for weight in weights:
            block[at] = weight & 255
            block[at + 1] = weight >> 8 & 255
            at += 2
        pack_into("<i", records, 4 * row, max(-_LIMIT, min(bias, _LIMIT)))
        pack_into("<H", records, 4 * shape.outputs + 2 * row, _ROW_MULTIPLIER)
    return Layer(shape, tuple(blocks + [records]))


def make_trainable(net: "Network", first: int, needed: int) -> None:
    """Widen the layers from `first` on, leaving room for each one's largest weight to double."""
    indices = range(first, len(net.layers))
    shapes = [_shape_for(net, index) for index in indices]
    spare = sum(map(_spare_bytes, net.layers[first:]))
    gc.collect()
    free = gc.mem_free()  # type: ignore[attr-defined]
    if spare and free < needed:
        raise MemoryError
    # With no room for both, narrow weights are freed as they are read. The file still has them.
    is_tight = spare > 0 and free < needed + spare
    if is_tight:
        net.run, net.program = _refuse, None  # its addresses would keep the weights alive
    layers = list(net.layers[:first])
    for index, shape in zip(indices, shapes):
        layer = net.layers[index]
        if shape:
            layer = build(shape, _rescaled(net, index, shape, is_tight and _spare_bytes(layer) > 0))
        layers.append(layer)
    use(net, layers)


def heap_needed(layers: "Sequence[Layer]", batch: int) -> int:
    """An upper estimate of the free heap that a Trainer of these needs on a 32-bit board."""
    shapes = [layer.shape for layer in layers]
    weights = sum(layer_size(Shape(*(shape[:2] + (16,) + shape[3:]))) for shape in shapes)
    sample = sum(2 * (shape.inputs + shape.outputs) + 192 for shape in shapes)
    held = weights + (batch > 1) * (min(weights, batch * sample) + 2048)
    at_work = max(4 * shape.inputs + max(block_sizes(shape)) for shape in shapes)
    held += 4 * shapes[-1].outputs
    freed = sum(map(_spare_bytes, layers))
    return int(held + held // 32 + sample + at_work + 2048 + 512 * len(shapes) - freed)


def _spare_bytes(layer: Layer) -> int:
    """The heap that its narrow weights give back while it is widened. The last come too late."""
    if type(layer.blocks[0]) is not bytearray or layer.shape.bits == 16:
        return 0
    return max(sum(map(len, layer.blocks)) - 3 * BLOCK, 0)


def _refuse(program: object, x: object) -> int:
    raise ValueError(HALF_WIDENED)


def _shape_for(net: "Network", index: int) -> "Shape | None":
    """None if the layer is trainable as it is."""
    layer = net.layers[index]
    most_power, is_uniform = _MOST_POWER, type(layer.blocks[0]) is bytearray
    for weights, gain, old_power, _ in integer_rows(net, index):
        is_uniform = is_uniform and gain == _ROW_MULTIPLIER
        peak = max(max(weights), -min(weights)) * gain
        if peak:
            most_power = min(most_power, old_power + 14 - _bits(peak))
    shape = wide_shape(layer.shape, input_fraction(net, index), most_power)
    return None if is_uniform and tuple(shape) == tuple(layer.shape) else shape


def _rescaled(
    net: "Network", index: int, shape: Shape, consume: bool
) -> "Iterator[tuple[Iterable[int], int]]":
    old_shift = net.layers[index].shape.shift
    for weights, gain, old_power, bias in integer_rows(net, index, consume):
        yield _times(weights, gain, old_power - _power(shape)), bias << shape.shift >> old_shift


def _times(weights: "Sequence[int]", gain: int, shift: int) -> "Iterator[int]":
    """Each weight * gain / 2**shift, without the cost of long integers."""
    excess = max(_bits(gain) - 15, 0)
    gain, shift = gain >> excess, shift - excess
    if shift < 0:
        gain, shift = gain << -shift, 0
    half = 1 << shift >> 1
    return (weight * gain + half >> shift for weight in weights)


def _power(shape: Shape) -> int:
    return int(shape.sum_shift + shape.shift + 2)


def _bits(number: int) -> int:
    return len(bin(abs(number))) - 2
