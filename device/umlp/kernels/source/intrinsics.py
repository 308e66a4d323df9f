"""What a kernel may use besides Python's own arithmetic. See docs/developers/compiler.md.

Each body is the specification, and runs under CPython with `memory` standing for RAM. Below the
primitives the bodies are in the dialect too: a CPU that lacks the instruction inlines them.
"""

import struct
import sys
from collections.abc import Callable, Iterable
from typing import Annotated, Any, ClassVar, TypeVar

WORD: int = 4
"""The bytes in a machine word: 4 on a board, and 8 in viper on a PC."""

# The kind of CPU that the code is for. Each is a constant, so an `if` on it costs nothing.
THUMB1: bool = False
"""Cortex-M0 and M0+"""
DSP: bool = False
"""Cortex-M4, M7 and M33"""
RV32: bool = False
XTENSA: bool = False
"""ESP32, S2 and S3"""
MAC16: bool = False
"""ESP32 and S3"""

memory = bytearray()
functions: dict[int, Callable[[int, int, int], int]] = {}
"""What `call` finds at each address under CPython."""

# The types of a record's fields. A field may also be an `int`, which is a word, or another record.
i32 = Annotated[int, "i"]
u16 = Annotated[int, "H"]
i16 = Annotated[int, "h"]
u8 = Annotated[int, "B"]
i8 = Annotated[int, "b"]

_Function = TypeVar("_Function", bound=Callable[..., int])
_Part = TypeVar("_Part", bound=Callable[[Any], None])


def step(function: _Function) -> _Function:
    """Marks an entry point that takes one address, under the C calling convention."""
    return function


def method(function: _Function) -> _Function:
    """Marks a function that MicroPython calls with (fun, n_args, n_kw, args). Not for viper."""
    return function


def part(function: _Part) -> _Part:
    """Marks a function of one record that viper calls, and does not inline. It returns nothing."""
    return function


def unrolled(values: int | tuple[int, ...]) -> Iterable[int]:
    """Repeats a `for` loop's body for each constant in a tuple, or in `range(values)`."""
    return range(values) if isinstance(values, int) else values


class Record:
    """A view of memory. Its bases and then its fields lie in order, aligned as in C."""

    _size: ClassVar[int] = 0
    _alignment: ClassVar[int] = 1
    _fields: ClassVar[dict[str, tuple[int, str, Any]]] = {}

    def __init__(self, address: int) -> None:
        self._address = address

    def __init_subclass__(cls) -> None:
        end, cls._fields = 0, {}
        for base in cls.__bases__:
            assert issubclass(base, Record)
            start = end + (-end % base._alignment)
            for name, (offset, code, kind) in base._fields.items():
                cls._fields[name] = start + offset, code, kind
            end = start + base._size
        for name, kind in cls.__annotations__.items():
            (code,) = getattr(kind, "__metadata__", [_word_code()])
            offset = end + (-end % struct.calcsize(code))
            cls._fields[name] = offset, code, kind
            end = offset + struct.calcsize(code)
        for name, (offset, code, kind) in cls._fields.items():
            setattr(cls, name, _field(offset, code, kind))
            cls._alignment = max(cls._alignment, struct.calcsize(code))
        cls._size = end + (-end % cls._alignment)


def size_of(record: type[Record]) -> int:
    """The distance between records in an array: as in C, it includes padding at the end."""
    return record._size


def address_of(record: Record) -> int:
    return record._address


def _field(offset: int, code: str, kind: Any) -> property:
    def load(record: Record) -> Any:
        view = vars(sys.modules[record.__module__])[kind] if isinstance(kind, str) else kind
        return view(_load(code, record._address + offset, 0))

    def store(record: Record, value: int | Record) -> None:
        number = address_of(value) if isinstance(value, Record) else value
        _store(code, record._address + offset, number, 0)

    return property(load, store)


def _word_code() -> str:
    return "i" if WORD == 4 else "q"


def _load(code: str, address: int, index: int) -> int:
    return int(struct.unpack_from("<" + code, memory, address + index * struct.calcsize(code))[0])


def _store(code: str, address: int, value: int, index: int) -> None:
    size = struct.calcsize(code)
    struct.pack_into("<" + code.upper(), memory, address + index * size, value % (1 << (8 * size)))


# Primitives. An address must be a multiple of its item's size, and `index` counts items.
# A store keeps the low bits of its value.


def load_u8(address: int, index: int = 0) -> int:
    return _load("B", address, index)


def load_i8(address: int, index: int = 0) -> int:
    return _load("b", address, index)


def load_u16(address: int, index: int = 0) -> int:
    return _load("H", address, index)


def load_i16(address: int, index: int = 0) -> int:
    return _load("h", address, index)


def load_i32(address: int, index: int = 0) -> int:
    return _load("i", address, index)


def load_word(address: int, index: int = 0) -> int:
    return _load(_word_code(), address, index)


def store_8(address: int, value: int, index: int = 0) -> None:
    _store("b", address, value, index)


def store_16(address: int, value: int, index: int = 0) -> None:
    _store("h", address, value, index)


def store_32(address: int, value: int, index: int = 0) -> None:
    _store("i", address, value, index)


def store_word(address: int, value: int, index: int = 0) -> None:
    _store(_word_code(), address, value, index)


def below(a: int, b: int) -> bool:
    """Whether a < b, when both words are read as unsigned."""
    return a % (1 << (8 * WORD)) < b % (1 << (8 * WORD))


def shift_right_unsigned(x: int, count: int) -> int:
    """The low 32 bits of x, shifted with zeros coming in. `count` is 0 to 31."""
    return (x & 0xFFFFFFFF) >> count


def low_i16(x: int) -> int:
    """The low 16 bits of x, as a signed number."""
    return ((x & 0xFFFF) ^ 0x8000) - 0x8000


def low_i32(x: int) -> int:
    """The low 32 bits of x, as a signed number. It wraps on a PC as a board does for free."""
    return ((x & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000


def call(address: int, a: int, b: int = 0, c: int = 0) -> int:
    """Call a C function or a step. Arguments that are left out are not passed. Not for viper."""
    return functions[address](a, b, c)


def fence() -> None:
    """Finish every earlier load and store before any later one. Not for viper."""


def send_event() -> None:
    """Finish every earlier store, and wake an RP2's other core. Not for viper."""


def wait_for_event() -> None:
    """Sleep until an event, or not at all if one has come since the last wait. Not for viper."""


# Arithmetic. Arguments are signed 32-bit numbers unless it says otherwise.


def high_u16(x: int) -> int:
    """Bits 16 to 31 of any word, as an unsigned number."""
    return shift_right_unsigned(x, 16)


def high_i16(x: int) -> int:
    """Bits 16 to 31 of any word, as a signed number."""
    return low_i32(x) >> 16


def multiply_high(a: int, b: int) -> int:
    """(a * b) >> 32, with no overflow."""
    a_high, a_low = a >> 16, a & 0xFFFF
    b_high, b_low = b >> 16, b & 0xFFFF
    first = a_high * b_low + high_u16(a_low * b_low)
    second = a_low * b_high + (first & 0xFFFF)
    return a_high * b_high + (first >> 16) + (second >> 16)


def multiply_q16(a: int, b: int) -> int:
    """(a * b) >> 16, with no overflow. `b` is -32768 to 32767."""
    return (a >> 16) * b + (((a & 0xFFFF) * b) >> 16)


def saturate_signed(x: int, bits: int) -> int:
    """The nearest signed number of that many bits. `bits` is a constant, 1 to 31."""
    half = 1 << (bits - 1)
    if low_i16(x) != x if bits == 16 else (x + half) >> bits:
        x = -half if x < 0 else half - 1
    return x


def saturate_unsigned(x: int, bits: int) -> int:
    """The nearest unsigned number of that many bits. `bits` is a constant, 1 to 31."""
    if x >> bits:
        x = shift_right_unsigned(~x >> (8 * WORD - 1), 32 - bits)  # zeros if x < 0, or else ones
    return x


def leading_zeros(x: int) -> int:
    """How many of the low 32 bits lie above the highest one: 32 if x is 0."""
    count = 32
    rest = shift_right_unsigned(x, 0)
    for width in unrolled((16, 8, 4, 2, 1)):
        upper = shift_right_unsigned(rest, width)
        if upper:
            rest = upper
            count -= width
    return count - rest


def dot_i16(left: int, right: int, total: int, fours: int) -> int:
    """`total` plus the products of two arrays of 4 * `fours` signed halves. `fours` is at least 1.

    Both addresses are multiples of 4. It may read 8 bytes beyond each array.
    """
    for index in range(4 * fours):
        total += load_i16(left, index) * load_i16(right, index)
    return low_i32(total)


# Words as two 16-bit halves, named after the Cortex-M4's instructions. Only the low 32 bits of an
# argument count, and results wrap to signed 32-bit numbers.


def low_halves(high: int, low: int) -> int:
    """The low half of `high`, above the low half of `low`."""
    return low_i32((high << 16) | (low & 0xFFFF))


def top_halves(high: int, low: int) -> int:
    """The top half of `high`, above the top half of `low`."""
    return low_i32((high & -0x10000) | high_u16(low))


def smlabb(a: int, b: int, total: int) -> int:
    """`total` plus the product of the low halves."""
    return low_i32(total + low_i16(a) * low_i16(b))


def smlatb(a: int, b: int, total: int) -> int:
    """`total` plus a's top half times b's low half."""
    return low_i32(total + high_i16(a) * low_i16(b))


def smlad(a: int, b: int, total: int) -> int:
    """`total` plus the product of the low halves and the product of the top halves."""
    return low_i32(total + low_i16(a) * low_i16(b) + high_i16(a) * high_i16(b))


def smlald(low: int, high: int, a: int, b: int) -> tuple[int, int]:
    """As `smlad`, with a 64-bit total in two words."""
    low, high = _add_long(low, high, low_i16(a) * low_i16(b))
    return _add_long(low, high, high_i16(a) * high_i16(b))


def uxtb16(x: int, rotation: int = 0) -> int:
    """Bytes 0 and 2 as unsigned halves, or bytes 1 and 3. `rotation` is the constant 0 or 8."""
    return (x >> rotation) & 0xFF00FF


def sxtb16(x: int, rotation: int = 0) -> int:
    """As `uxtb16`, with signed bytes and halves."""
    return low_halves(low_i32(x << (8 - rotation)) >> 24, low_i32(x << (24 - rotation)) >> 24)


def ssub16(a: int, b: int) -> int:
    """Each half of a less that half of b, wrapping."""
    return low_halves(high_i16(a) - high_i16(b), a - b)


def qadd16(a: int, b: int) -> int:
    """Each half of a plus that half of b, saturating."""
    high = saturate_signed(high_i16(a) + high_i16(b), 16)
    return low_halves(high, saturate_signed(low_i16(a) + low_i16(b), 16))


def uqsub8(a: int, b: int) -> int:
    """Each byte of a less that byte of b, or 0 if that is negative."""
    result = 0
    for shift in unrolled((0, 8, 16, 24)):
        result |= max(((a >> shift) & 255) - ((b >> shift) & 255), 0) << shift
    return low_i32(result)


def rev16(x: int) -> int:
    """The two bytes of each half change places."""
    return low_i32(((x & 0xFF00FF) << 8) | ((x >> 8) & 0xFF00FF))


def _add_long(low: int, high: int, term: int) -> tuple[int, int]:
    carry = 1 if below(low_i32(low + term), low_i32(low)) else 0
    return low_i32(low + term), low_i32(high + (term >> 31) + carry)
