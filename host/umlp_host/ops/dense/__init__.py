"""A dense layer: each unit weighs every value of its source."""

from .floats import Dense
from .integers import IntegerLayer, Shape, layer_size, pack, unpack

Float, Integer = Dense, IntegerLayer

__all__ = ["Dense", "Float", "Integer", "IntegerLayer", "Shape", "layer_size", "pack", "unpack"]
