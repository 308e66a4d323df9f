"""A convolution: each filter weighs all the channels in a window that slides over an image."""

from .floats import Convolution
from .integers import IntegerConvolution

Float, Integer = Convolution, IntegerConvolution

__all__ = ["Convolution", "Float", "Integer", "IntegerConvolution"]
