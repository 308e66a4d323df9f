"""The plain tier, for firmware with no native code. It has dense layers only.

Each step gives the same integers as its namesake in ../source, which says what it does and what
its arguments are. Buffers hold bytes, so `load` and `store` give them their types.
"""

from struct import pack_into, unpack_from

from .. import interpreter as running
from ..layouts import DONE, STATE_CLAIMS, STATE_WORDS

if False:
    from collections.abc import Iterable
    from typing import Any

    from ..layouts import Step

MOST = 0x3FFFFFFF

folder = "umlp.kernels.plain."


def shortcut_for(name: str, parts: "Any") -> "Any":
    """There is none."""
    _, _, method, _, _, _ = parts
    return method


def new_state() -> "list[Any]":
    state: list[Any] = [0] * STATE_WORDS
    state[STATE_CLAIMS] = running.allocate_lock()
    return state


def address(buffer: object) -> int:
    """Zero: nothing here needs its buffers aligned."""
    return 0


def link_steps(steps: "Iterable[Step]", owners: object) -> "tuple[Any, ...]":
    return ([(_take, step) for step in steps],)


def _take(step: "Step") -> int:
    return step[0](*step[1:]) or DONE


def load(code: str, buffer: "Any", count: int, first: int = 0) -> "tuple[int, ...]":
    """`count` items of the typecode, from byte `first` on."""
    return unpack_from("<%d%s" % (count, code), buffer, first)


def store(code: str, buffer: "Any", values: "Iterable[Any]") -> None:
    size = 2 if code in "hH" else 4
    for index, value in enumerate(values):
        pack_into("<" + code, buffer, size * index, value)


def clamp(value: int, low: int, high: int) -> int:
    return low if value < low else high if value > high else value


def byte_of(value: int, multiplier: int, offset: int) -> int:
    return clamp((value * multiplier + offset) >> 15, 0, 255)


def look_up(table: "Any", position: int) -> int:
    position = min(position, 12 * 2048 - 1)
    before, after = table[position >> 7], table[(position >> 7) + 1]
    return int(before - (((before - after) * (position & 127)) >> 7))
