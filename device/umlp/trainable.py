"""The form of a layer that can be trained: 16-bit weights that share one power-of-two scale."""

from struct import pack_into

from .format import Shape, tiling
from .layer import Layer, block_sizes
from .rows import input_fraction, integer_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from .network import Network

_ROW_MULTIPLIER = 16384  # a quarter, so weights have two more fraction bits than the shifts remove
_LIMIT = 0x3FFFFFFF


def wide_shape(shape: Shape, inputs_fraction: int, most_power: int = 26) -> Shape:
    """`shape` in trainable form, where z = sum(weights * v) / 2**power(shape) + bias."""
    # Weights reach 16 in a row of few inputs, and 4 in a row of many; less if inputs are large.
    fraction = 11 + (shape.inputs > 16) + (shape.inputs > 256) + max(0, 10 - inputs_fraction)
    shifts = min(max(fraction + inputs_fraction - shape.fraction, 2), most_power, 26) - 2
    if shifts < 0:
        raise ValueError("a layer's weights are too large to train")
    scaling = (max(shifts - 8, 0), min(shifts, 8), shape.leak, 0, 0)
    return Shape(*(shape[:2] + (16,) + shape[3:5] + scaling))


def power(shape: Shape) -> int:
    return int(shape.sum_shift + shape.shift + 2)


def build(shape: Shape, rows: "Iterable[tuple[Iterable[int], int]]") -> Layer:
    """A trainable layer from each row's integer weights and bias."""
    layer = Layer(shape, [bytearray(size) for size in block_sizes(shape)])
    size = tiling(shape)[2]
    in_block = len(layer.blocks[0]) // size
    for row, (weights, bias) in enumerate(rows):
        block, at = layer.blocks[row // in_block], row % in_block * size
        for weight in weights:
            block[at] = weight & 255
            block[at + 1] = weight >> 8 & 255
            at += 2
        pack_into(
            "<ii", layer.blocks[-1], 8 * row, _ROW_MULTIPLIER, max(-_LIMIT, min(bias, _LIMIT))
        )
    return layer


def widen(net: "Network", index: int) -> Layer:
    """Layer `index` in trainable form, with room for its largest weight to double."""
    layer = net.layers[index]
    most_power, is_uniform = 26, True
    for weights, gain, old_power, _ in integer_rows(net, index):
        is_uniform = is_uniform and gain == _ROW_MULTIPLIER
        peak = max(max(weights), -min(weights)) * gain
        if peak:
            most_power = min(most_power, old_power + 14 - _bits(peak))
    shape = wide_shape(layer.shape, input_fraction(net, index), most_power)
    if shape == layer.shape and is_uniform and type(layer.blocks[0]) is bytearray:
        return layer
    return build(shape, _rescaled(net, index, shape))


def _rescaled(net: "Network", index: int, shape: Shape) -> "Iterator[tuple[Iterable[int], int]]":
    old_shift = net.layers[index].shape.shift
    for weights, gain, old_power, bias in integer_rows(net, index):
        yield _times(weights, gain, old_power - power(shape)), bias << shape.shift >> old_shift


def _times(weights: "Sequence[int]", gain: int, shift: int) -> "Iterator[int]":
    """Each weight * gain / 2**shift, without the cost of long integers."""
    excess = max(_bits(gain) - 15, 0)
    gain, shift = gain >> excess, shift - excess
    if shift < 0:
        gain, shift = gain << -shift, 0
    half = 1 << shift >> 1
    return (weight * gain + half >> shift for weight in weights)


def _bits(number: int) -> int:
    return len(bin(abs(number))) - 2
