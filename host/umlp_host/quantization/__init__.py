"""Floating-point networks to integer models and back. docs/quantization.md explains the choices."""

from .inverse import dequantize
from .precision import Choice, choose, quantize

__all__ = ["Choice", "choose", "dequantize", "quantize"]
