"""Writes packs. device/umlp/packs/mounting.py describes them, and reads them."""

import zlib
from collections.abc import Mapping
from functools import cache

DIGITS = 8
_WINDOW_BITS = 11  # the board needs a buffer of this size while it imports


def pack(modules: Mapping[str, bytes], deflates: bool, head: bytes = b"", note: str = "") -> bytes:
    """`head` comes first, and `note` is the index's first line. A board passes over both."""
    content, index = bytearray(head), [note]
    starts: dict[bytes, int] = {}  # equal modules are stored once
    for path, module in modules.items():
        stored = _deflated(module) if deflates else module
        if stored not in starts:
            starts[stored] = len(content)
            content += stored
        index.append(f"/{path} {starts[stored]} {len(stored)} {deflates:d}")
    return bytes(content) + "\n".join([*index, f"{len(content):0{DIGITS}}"]).encode()


@cache
def _deflated(module: bytes) -> bytes:
    return zlib.compress(module, 9, _WINDOW_BITS)
