"""The frames that pass between PC and board. docs/developers/protocol.md is the specification."""

import struct

from ..format.checksum import crc32

if False:
    from collections.abc import Callable, Iterator
    from typing import Any

    Bytes = bytes | bytearray | memoryview
    Reply = tuple[int, int, Bytes | list[bytes]]
    Reader = Callable[[int], bytes | None]
    Writer = Callable[[bytes], object]

PIECE = 80  # the board sends a credit each time it has taken this many bytes, or a line's end
CREDIT = b"\x03"

# By its kind, from "a" on, the method that answers a request.
_NAMES = (
    "facts space list read create append inflate folder move remove load run bench train step save"
    " grow recall profile reset"
)
REQUESTS = dict(enumerate(_NAMES.split(), 97))
SYNC, DONE, FAILED, READY = 83, 68, 70, 82


def encode(kind: int, number: int, payload: "Bytes") -> bytes:
    return b"".join(_parts(kind, number, payload))


def _parts(kind: int, number: int, payload: "Bytes | list[bytes]") -> "Iterator[bytes]":
    """A line in parts, as a fragmented heap has no room for the whole of a long one."""
    part, crc = bytes((kind, number)), 0
    for data in payload if isinstance(payload, list) else (payload,):
        for at in range(0, len(data), 128):
            if len(part) > 64:
                crc = crc32(part, crc)
                yield _escape(part)
                part = b""
            part += data[at : at + 128]
    yield _escape(part + struct.pack("<I", crc32(part, crc)))
    # Alone, since an ESP32-C3 before MicroPython 1.27 holds back a write that ends a USB packet.
    yield b"\n"


def _escape(plain: bytes) -> bytes:
    # With no Ctrl-C, Ctrl-D or line end in a frame, Ctrl-C can stay armed and a REPL runs none.
    for byte in b"\xf5\x03\x04\n\r":
        if bytes((byte,)) in plain:
            plain = plain.replace(bytes((byte,)), bytes((0xF5, byte ^ 64)))
    return plain


def unescape(line: bytes) -> bytearray:
    parts = line.rstrip(b"\r\n").split(b"\xf5")
    plain = bytearray(parts.pop(0))
    for part in parts:
        if part:
            plain += part
            plain[-len(part)] ^= 64
    return plain


def parse(frame: "Bytes") -> "tuple[int, int, Bytes]":
    """The kind, number and payload of an unescaped line. The number is -1 if it is damaged."""
    # Any data followed by its own CRC has this CRC.
    if len(frame) > 5 and crc32(frame) == 0x2144DF1C:
        return frame[0], frame[1], frame[2:-4]
    return 0, -1, b""


_GREETING = READY, 3, b""  # its number is the version of the protocol
GREETING = encode(*_GREETING)


def respond(read: "Reader", write: "Writer", handler: "Any") -> None:
    """Carry out each request once and in order, until the input ends."""
    reply: Reply = _GREETING
    expected, replies = 0, [reply, reply]
    while True:
        for part in _parts(*reply):
            write(part)
        try:
            kind, number, payload = parse(_receive(read, write, handler.inbox))
        except EOFError:
            return
        except MemoryError:
            reply = FAILED, expected, b"MemoryError()"
            continue
        reply = _GREETING
        if kind == SYNC:
            reply = SYNC, expected, payload
        elif number == expected:
            reply = replies[number & 1] = _answer(handler, kind, number, payload)
            expected = number + 1 & 255
        elif number >= 0 and expected - number & 255 < 3:  # a repeat of either of the last two
            reply = replies[number & 1]
            if type(reply[2]) is memoryview:  # of a buffer that has been used since
                reply = _answer(handler, kind, number, payload)


def _receive(read: "Reader", write: "Writer", inbox: bytearray) -> memoryview:
    """Unescape a line into `inbox`, piece by piece."""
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
        plain = unescape(piece)
        inbox[size : size + len(plain)] = plain
        size += len(plain)
        if piece[-1] == 10:
            return memoryview(inbox)[:size]


def _answer(handler: object, kind: int, number: int, payload: "Bytes") -> "Reply":
    try:
        result = getattr(handler, REQUESTS[kind])(payload)
        if type(result) not in (bytes, memoryview, list):
            result = repr(result).encode()
        return DONE, number, result
    except Exception as error:
        return FAILED, number, repr(error).encode()
