"""The frames that pass between PC and board. docs/protocol.md is the specification."""

import struct

from .checksum import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Bytes = bytes | memoryview
    Reader = Callable[[int], bytes | None]
    Writer = Callable[[bytes], object]

PIECE = 80  # the board sends a credit each time it has taken this many bytes, or a line's end
CREDIT = b"\x03"

# A request's kind is its place here plus FIRST, and names the method that answers it.
REQUESTS = (
    "facts space list read create append inflate folder move remove load run bench train step save"
)
FIRST = 97
SYNC, DONE, FAILED, READY = 83, 68, 70, 82

# With no Ctrl-C, Ctrl-D or line end in a frame, Ctrl-C can stay armed and a REPL runs none of it.
_ESCAPES = [(bytes((byte,)), bytes((0xF5, byte ^ 64))) for byte in b"\xf5\x03\x04\n\r"]


def encode(kind: int, number: int, payload: "Bytes") -> bytes:
    line = bytes((kind, number)) + payload
    line += struct.pack("<I", crc32(line))
    for plain, escaped in _ESCAPES:
        line = line.replace(plain, escaped)
    return line + b"\n"


def unescape(line: bytes) -> bytes:
    line = line.rstrip(b"\r\n")
    if b"\xf5" in line:
        for plain, escaped in reversed(_ESCAPES):
            line = line.replace(escaped, plain)
    return line


def parse(frame: "Bytes") -> "tuple[int, int, Bytes]":
    """The kind, number and payload of an unescaped line. The number is -1 if it is damaged."""
    # Any data followed by its own CRC has this CRC.
    if len(frame) > 5 and crc32(frame) == 0x2144DF1C:
        return frame[0], frame[1], frame[2:-4]
    return 0, -1, b""


GREETING = encode(READY, 1, b"")  # its number is the version of the protocol


def respond(read: "Reader", write: "Writer", handler: "Any") -> None:
    """Carry out each request once and in order, until the input ends."""
    expected, replies = 0, [GREETING, GREETING]
    write(GREETING)
    while True:
        try:
            kind, number, payload = parse(_receive(read, write, handler.inbox))
        except EOFError:
            return
        except MemoryError:
            write(encode(FAILED, expected, b"MemoryError('no room for a request')"))
            continue
        if kind == SYNC:
            write(encode(SYNC, expected, payload))
            continue
        if number == expected:
            replies[number & 1] = _answer(handler, kind, number, payload)
            expected = number + 1 & 255
        # A repeat of either of the last two requests gets the same reply again.
        write(
            replies[number & 1] if number >= 0 and expected - number & 255 in (1, 2) else GREETING
        )


def _receive(read: "Reader", write: "Writer", inbox: bytearray) -> memoryview:
    """Unescape a line into `inbox` piece by piece, as a fragmented heap has no room for copies."""
    size, held = 0, b""
    while True:
        piece = b""
        while len(piece) < PIECE and not piece.endswith(b"\n"):
            more = read(PIECE - len(piece))
            if more == b"":
                raise EOFError
            piece += more or b""
        write(CREDIT)
        piece = held + piece
        held = b"\xf5" if piece[-1] == 0xF5 else b""  # the rest of its escape is in the next piece
        plain = unescape(piece[:-1] if held else piece)
        inbox[size : size + len(plain)] = plain
        size += len(plain)
        if piece[-1] == 10:
            return memoryview(inbox)[:size]


def _answer(handler: object, kind: int, number: int, payload: "Bytes") -> bytes:
    try:
        if kind < FIRST:
            raise ValueError("unknown request")
        result = getattr(handler, REQUESTS.split()[kind - FIRST])(payload)
        return encode(DONE, number, result if type(result) is bytes else repr(result).encode())
    except Exception as error:
        return encode(FAILED, number, repr(error).encode())
