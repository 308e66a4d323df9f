"""Reads .npy, .npz and IDX files."""

import io
import math
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError

import numpy as np

from ..errors import UmlpError
from .dataset import Array
from .files import check_size, foreign_format, open_source, read_all
from .labels import words
from .table import Column, Table

_IDX = re.compile(rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x04]")
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_LABEL_WORDS = {"y", "label", "labels", "target", "targets"}


@dataclass(frozen=True, eq=False)
class Part:
    """A part is one file's samples, with their labels if there are any."""

    path: Path
    x: Array
    y: Array | None = None

    def table(self) -> Table:
        """Return a table with a row for each sample, and the labels last."""
        blocks = [block.reshape(len(block), -1) for block in (self.x, self.y) if block is not None]
        columns = [Column.of(values) for block in blocks for values in block.T]
        return Table.of(self.path, columns, np.arange(1, len(self.x) + 1))


def is_array(start: bytes) -> bool:
    return start.startswith((b"\x93NUMPY", b"PK\x03\x04")) or bool(_IDX.match(start))


def parse_array(path: Path, source: io.BufferedReader) -> Part:
    content = read_all(path, source)
    try:
        part = Part(path, _idx(content)) if _IDX.match(content) else _numpy(path, content)
    except UmlpError:
        raise
    except (ValueError, EOFError, MemoryError, TokenError, zipfile.BadZipFile, zlib.error) as error:
        if "allow_pickle" in str(error):
            raise UmlpError(
                f"{path} holds Python objects, which are unsafe to load:"
                " save arrays of numbers, and labels as y.astype(str)"
            ) from error
        raise UmlpError(f"{path}: damaged array file ({error}): save it again") from error
    return _checked(part)


def pair(parts: list[Part], *, may_guess: bool) -> list[Part]:
    """Give each array of samples the labels that lie in a file of their own."""
    loose = [part for part in parts if part.y is None]
    labels = [part for part in loose if _LABEL_WORDS & set(words(part.path.name))]
    if not labels and may_guess and len(loose) == 2 and loose[1].x.ndim == 1:
        labels = loose[1:]
    if not labels or len(labels) == len(parts):
        return [_with_neighbour(part) if part.y is None else part for part in parts]
    samples = [part for part in loose if part not in labels]
    if len(samples) != len(labels):
        raise UmlpError(f"{len(samples)} files of samples but {len(labels)} of labels: give pairs")
    given = {x: _checked(Part(x.path, x.x, y.x)) for x, y in zip(samples, labels, strict=True)}
    return [given.get(part, part) for part in parts if part not in labels]


def has_edge_impulse_labels(y: Array | None) -> bool:
    """Tell whether rows of labels are a class from 1, a recording, and a window's start and end."""
    if y is None or y.shape[1:] != (4,) or y.dtype.kind not in "iu":
        return False
    classes, recordings, starts, ends = y.T
    has_one_class_each = len(np.unique(y[:, :2], axis=0)) == len(np.unique(recordings))
    is_one_length = np.ptp(ends - starts) == 0 and ends[0] >= starts[0]
    return bool(classes.min() >= 1 and has_one_class_each and is_one_length)


def _with_neighbour(part: Part) -> Part:
    """Return the part with any labels that lie beside it under MNIST's naming."""
    path = part.path.with_name(re.sub(r"images(\W)idx3", r"labels\1idx1", part.path.name))
    if path == part.path or not path.exists():
        return part
    with open_source(path) as source:
        return _checked(Part(part.path, part.x, parse_array(path, source).x))


def _checked(part: Part) -> Part:
    if part.x.ndim == 0 or part.x.size == 0:
        raise UmlpError(f"{part.path} holds no samples")
    if part.y is not None and part.y.shape[:1] != part.x.shape[:1]:
        raise UmlpError(f"{part.path} has {len(part.x)} samples, but labels shaped {part.y.shape}")
    return part


def _idx(content: bytes) -> Array:
    shape = np.frombuffer(content, ">u4", content[3], 4).tolist()
    values = np.frombuffer(content, _IDX_TYPES[content[2]], offset=4 + 4 * len(shape))
    if len(values) != math.prod(shape):
        raise ValueError(f"{len(values)} values for the shape {shape}")
    return values.reshape(shape)


def _numpy(path: Path, content: bytes) -> Part:
    loaded = np.load(io.BytesIO(content), allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return Part(path, loaded)
    check_size(path, sum(member.file_size for member in loaded.zip.infolist()))
    if not any(member.endswith(".npy") for member in loaded.zip.namelist()):
        raise UmlpError(foreign_format(path))
    names = {name.casefold(): name for name in loaded.files}
    if "x" not in names:
        raise UmlpError(
            f"{path} holds {', '.join(loaded.files[:8])}: save it as np.savez(file, x=x, y=y)"
        )
    y = np.asarray(loaded[names["y"]]) if "y" in names else None
    return Part(path, np.asarray(loaded[names["x"]]), y)
