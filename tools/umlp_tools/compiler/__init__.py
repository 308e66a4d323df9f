"""Compiles a family of kernels to machine code or to viper. See docs/developers/compiler.md."""

from .cpus import CPUS
from .family import CompileError
from .machine import machine_module
from .viper import viper_module

__all__ = ["CPUS", "CompileError", "machine_module", "viper_module"]
