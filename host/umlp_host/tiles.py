"""A layer's weights and row records, to and from their bytes in a model file."""

import numpy as np

from umlp.format import Shape, records_size, tiling

from .reference import IntegerLayer


def pack(layer: IntegerLayer) -> bytes:
    shape = layer.shape
    tiles, rows, _ = tiling(shape)
    padded = np.pad(layer.weights, ((0, tiles * rows - shape.outputs), (0, -shape.inputs % 4)))
    if shape.bits == 16:
        stored = padded.astype("<i2").tobytes()
    else:
        unsigned = (padded + (1 << shape.bits - 1)).astype(np.uint8)
        tiled = unsigned.reshape(tiles, 4, -1, 4).swapaxes(1, 2)
        stored = (tiled if shape.bits == 8 else tiled[:, :, ::2] | tiled[:, :, 1::2] << 4).tobytes()
    records = layer.biases.astype("<i4").tobytes() + layer.multipliers.astype("<u2").tobytes()
    return stored + records.ljust(records_size(shape), b"\0")


def unpack(shape: Shape, stored: bytes) -> IntegerLayer:
    tiles, rows, tile_size = tiling(shape)
    if shape.bits == 16:
        padded = np.frombuffer(stored, "<i2", tiles * tile_size // 2).astype(np.int64)
    else:
        tiled = np.frombuffer(stored, np.uint8, tiles * tile_size).astype(np.int64)
        if shape.bits == 4:
            pairs = tiled.reshape(-1, 4)
            tiled = np.stack([pairs & 15, pairs >> 4], axis=1)
        padded = tiled.reshape(tiles, -1, 4, 4).swapaxes(1, 2) - (1 << shape.bits - 1)
    weights = padded.reshape(tiles * rows, -1)[: shape.outputs, : shape.inputs]
    at = tiles * tile_size
    biases = np.frombuffer(stored, "<i4", shape.outputs, at)
    multipliers = np.frombuffer(stored, "<u2", shape.outputs, at + biases.nbytes)
    return IntegerLayer(shape, weights, multipliers.astype(np.int64), biases.astype(np.int64))
