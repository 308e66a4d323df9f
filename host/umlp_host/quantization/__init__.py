"""Floating-point networks to integer models and back. See docs/developers/quantization.md."""

from .inverse import dequantize
from .widths import Choice, choose, quantize

__all__ = ["Choice", "choose", "dequantize", "quantize"]
