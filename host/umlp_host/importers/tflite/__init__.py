"""TensorFlow Lite (LiteRT) files: float, hybrid and integer."""

from pathlib import Path

from ..chain import GraphBuilder
from . import c_array
from .file import File
from .walk import Walk


def read(path: Path) -> GraphBuilder:
    return Walk(File(path.read_bytes())).run()


def read_c_array(path: Path) -> GraphBuilder:
    return Walk(File(c_array.model_in(path.read_bytes()))).run()
