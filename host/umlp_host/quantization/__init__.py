"""Floating-point networks to integer models and back. See docs/developers/quantization.md."""

from .inverse import dequantize
from .precision import Choice, choose, quantize

__all__ = ["Choice", "choose", "dequantize", "quantize"]
