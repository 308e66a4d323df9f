"""Rows of numbers as they cross the link: each in the smallest type that holds it exactly."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umlp_host import Model, UmlpError
from umlp_host.ops.shared.byte_operation import ByteInteger

_WHOLE = {b"B": "u1", b"b": "i1", b"h": "<i2"}
_FOR_FLOATS = _WHOLE | {b"f": "<f4"}
_FOR_INTEGERS = _WHOLE | {b"i": "<i4", b"q": "<i8"}
_WHOLE_NUMBERS = {
    "B": "pixels must be whole numbers from 0 to 255",
    "h": "audio must be whole numbers from -32768 to 32767",
}
_LARGE_IMAGE = 1024  # values
_VALUES_AT_ONCE = 1 << 16
_REQUEST_BYTES = 1024
_REPLY_BYTES = 512
_SMALL_OBJECTS = 4000  # with the gaps between them


def only_type(model: Model) -> str:
    """Audio and large images have one type code, since a board has no room for a row of each."""
    if model.description.kind == "audio":
        return "h"
    if model.inputs <= _LARGE_IMAGE or not isinstance(model.layers[0], ByteInteger):
        return ""
    low, high = model.input_range
    return "B" if np.abs([low, high - 255]).max() < 1 else ""


def packed(rows: NDArray[Any], only: str = "") -> Iterator[bytes]:
    """Each row of integers or of float32 as its `array` type code, then its values."""
    types = _FOR_FLOATS if rows.dtype.kind == "f" else _FOR_INTEGERS
    types = {only.encode(): _WHOLE[only.encode()]} if only else types
    for block in np.array_split(rows, 1 + rows.size // _VALUES_AT_ONCE):
        lines = [b""] * len(block)
        left = np.arange(len(block))
        for code, dtype in types.items():
            with np.errstate(invalid="ignore"):
                cast = block[left].astype(dtype)
            exact = (cast == block[left]).all(axis=1)
            for index, row in zip(left[exact], cast[exact], strict=True):
                lines[index] = code + row.tobytes()
            left = left[~exact]
        if len(left) and only:
            raise UmlpError(_WHOLE_NUMBERS[only])
        if len(left):
            raise UmlpError("an input is too large for a 64-bit integer: pass floats")
        yield from lines


def batched(lines: Iterable[bytes], most: int) -> Iterator[list[bytes]]:
    """Up to `most` lines at a time, and few enough to ask little of the board's RAM."""
    batch: list[bytes] = []
    size = 0
    for line in lines:
        if batch and (len(batch) == most or size + len(line) > _REQUEST_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += len(line)
    if batch:
        yield batch


def longest_request(model: Model) -> int:
    """In bytes: a full request, or one row of its largest type with its targets."""
    targets = model.outputs if model.description.task == "regress" else 1
    row = model.inputs * np.dtype(only_type(model) or "f").itemsize
    return max(_REQUEST_BYTES, row + 4 * targets) + 16


def longest_reply(model: Model) -> int:
    """In bytes: a full reply, or every method's result for one row."""
    return max(_REPLY_BYTES, 6 * model.outputs + 6)


def server_heap(model: Model) -> int:
    """What the server holds: two frames, a row of each common type, and the real outputs."""
    frames = longest_request(model) + longest_reply(model)
    row_bytes = {"": 1 + 2 + 4, "h": 2, "B": 0}[only_type(model)]
    return frames + row_bytes * model.inputs + 4 * model.outputs + _SMALL_OBJECTS
