"""Puts guard bytes on both sides of every bytearray and array. Import it before umlp.

Appending to a buffer counts as an overrun, unless the buffer was made empty.
"""

import array as real_module
import builtins
import struct
import sys

import uctypes

_GUARD = b"\xa5" * 32
_WORD = struct.calcsize("P")
_bytearray, _array, _type = bytearray, real_module.array, type
# Each link is a buffer's room and the older links. A list would need a large gap to grow into,
# and the buffers that are kept here leave none.
_newest = None


def _guard(buffer):
    """Move the items of `buffer` between guards, by changing the object's pointer to them."""
    global _newest
    if not buffer:
        return buffer
    room = _bytearray(_GUARD + bytes(buffer) + _GUARD)
    _newest = room, _newest
    (address,) = struct.unpack("P", _array("O", [buffer]))  # id() is wrong from 2**30 up
    pointer = uctypes.bytearray_at(address + 3 * _WORD, _WORD)
    assert bytes(pointer) == struct.pack("P", uctypes.addressof(buffer)), "unknown object layout"
    pointer[:] = struct.pack("P", uctypes.addressof(room) + len(_GUARD))
    return buffer


def guarded_bytearray(*arguments):
    return _guard(_bytearray(*arguments))


class guarded_module:
    @staticmethod
    def array(typecode, items=()):
        if typecode == "O":  # a state, which holds the types that kernels know
            items = [_unswapped(item) if _type(item) is tuple else item for item in items]
        return _guard(_array(typecode, items))


def broken():
    """How many buffers have been overrun."""
    overrun, link = 0, _newest
    while link:
        room, link = link
        overrun += room[: len(_GUARD)] + room[-len(_GUARD) :] != 2 * _GUARD
    return overrun


def so_far():
    return _newest


def release(kept):
    """Let go of the buffers made since `so_far` gave `kept`. Nothing may use them again."""
    global _newest
    _newest = kept


def _unswapped(known):
    return tuple(_swap(item, _STAND_INS, _REAL) for item in known)


def _swap(thing, olds, news):
    return news[olds.index(thing)] if thing in olds else thing


_REAL, _STAND_INS = (_bytearray, _array), (guarded_bytearray, guarded_module.array)
builtins.bytearray = guarded_bytearray
sys.modules["array"] = sys.modules["uarray"] = guarded_module
# umlp tells buffers apart by their types, so the stand-ins must pass for those.
builtins.type = lambda thing: _swap(_type(thing), _REAL, _STAND_INS)
