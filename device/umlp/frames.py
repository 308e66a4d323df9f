"""The frames that pass between PC and board. docs/protocol.md is the specification."""

import struct

from .checksum import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Reader = Callable[[int], bytes | None]
    Writer = Callable[[bytes], object]

PIECE = 80  # the board sends a credit each time it has taken this many bytes, or a line's end
CREDIT = b"\x03"

# A request's kind is its place here plus FIRST, and names the method that answers it.
REQUESTS = "facts space list read create append folder move remove load run bench train step save"
FIRST = 97
SYNC, DONE, FAILED, READY = 83, 68, 70, 82

# With no Ctrl-C, Ctrl-D or line end in a frame, Ctrl-C can stay armed and a REPL runs none of it.
_ESCAPES = (
    (b"\xf5", b"\xf5E"),
    (b"\x03", b"\xf5C"),
    (b"\x04", b"\xf5D"),
    (b"\n", b"\xf5J"),
    (b"\r", b"\xf5M"),
)


def encode(kind: int, number: int, payload: bytes) -> bytes:
    line = bytes((kind, number)) + payload
    line += struct.pack("<I", crc32(line))
    for plain, escaped in _ESCAPES:
        line = line.replace(plain, escaped)
    return line + b"\n"


def decode(line: bytes) -> "tuple[int, int, bytes] | None":
    """A line's kind, number and payload, or None if it is damaged."""
    line = line.rstrip(b"\r\n")
    for plain, escaped in reversed(_ESCAPES):
        line = line.replace(escaped, plain)
    # Any data followed by its own CRC has this CRC.
    if len(line) > 5 and crc32(line) == 0x2144DF1C:
        return line[0], line[1], line[2:-4]
    return None


GREETING = encode(READY, 1, b"")  # its number is the version of the protocol


def respond(read: "Reader", write: "Writer", handler: object) -> None:
    """Carry out each request once and in order, until the input ends."""
    expected, replies = 0, [GREETING, GREETING]
    write(GREETING)
    while True:
        try:
            kind, number, payload = decode(_receive(read, write)) or (0, -1, b"")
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
        write(replies[number & 1] if kind and expected - number & 255 in (1, 2) else GREETING)


def _receive(read: "Reader", write: "Writer") -> bytes:
    pieces, room = [], PIECE
    while True:
        piece = read(room)
        if piece == b"":
            raise EOFError
        if piece:
            pieces.append(piece)
            room -= len(piece)
            if piece[-1] == 10:
                write(CREDIT)
                return b"".join(pieces)
            if not room:
                write(CREDIT)
                room = PIECE


def _answer(handler: object, kind: int, number: int, payload: bytes) -> bytes:
    try:
        if kind < FIRST:
            raise ValueError("unknown request")
        result = getattr(handler, REQUESTS.split()[kind - FIRST])(payload)
        return encode(DONE, number, result if type(result) is bytes else repr(result).encode())
    except Exception as error:
        return encode(FAILED, number, repr(error).encode())
