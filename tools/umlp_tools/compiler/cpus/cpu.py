"""What a back end supplies."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from ..arithmetic import Arithmetic
from ..ops import WORD, Op, Shift
from ..tree import Apply, Expression, Item

_FUNCTION_CODE = 12  # where a function's object points to its code: `bytecode` in py/objfun.h


class Frame(NamedTuple):
    """What a function must save and reserve."""

    written: frozenset[int]
    """The registers that it changes."""
    stack: int
    """The bytes that its evicted variables take."""
    calls: bool


class Cpu(ABC):
    """A back end. An encoder's operands are `Register`s, or constants that the CPU `takes`."""

    registers: tuple[int, ...]
    """The registers that every instruction can use, the cheapest first."""
    spare_registers: tuple[int, ...] = ()
    """The registers that only some instructions can use; see `reaches_spare`."""
    stack_pointer: int
    zero_register: int | None = None
    arguments: tuple[int, ...]
    """Where a function finds its arguments. It leaves its result in the first."""
    call_arguments: tuple[int, ...]
    """Where a caller puts a function's arguments."""
    lost_in_calls: tuple[int, ...]
    has_registers_to_spare = False
    """Whether constants should stay in registers through a whole nest of loops."""
    alignment = 2
    """What the address of a function's first instruction must be a multiple of."""
    jump_reach = 1 << 17
    fence: bytes
    send_event = wait_for_event = b""

    native = frozenset({"call", "fence", "send_event", "wait_for_event"})
    """The intrinsics and built-in functions that are not inlined."""
    accumulates: frozenset[str] = frozenset()
    """Which of mla, mls, smlawb and smmla it has."""
    with_scratch: frozenset[str] = frozenset()
    """The operations that overwrite a second register, which is their second output."""
    index_shifts: tuple[int, ...] = ()
    """By how much a load or store can shift a register that it adds to the address."""
    shifts_in_place = False
    """Whether a shift by a register first copies the value to the result's register."""
    joins_steps = False
    """Whether stepping loads or stores in a row become one, if their registers ascend."""
    late_results: frozenset[str] = frozenset()
    """The operations whose last output the next instruction would have to wait for.

    Scheduling changes registers, so a CPU that lists any must be free in its use of them.
    """

    # What instructions can take.

    @abstractmethod
    def takes(self, name: str, constant: int) -> bool:
        """Whether the operation can have this constant as an operand after its first."""

    @abstractmethod
    def reaches(self, item: Item, offset: int) -> bool:
        """Whether a load or store can have this constant offset."""

    @abstractmethod
    def extracts(self, first: int, bits: int, in_loop: bool) -> bool:
        """Whether `extract` is better for these bits than a shift and a mask."""

    def expand(self, name: str, operands: tuple[Expression, ...]) -> Expression | None:
        """Return other operations to use in place of this one, if the CPU lacks it."""
        if name == "multiply_q16":
            value, factor = operands
            return Apply("multiply_high", (value, Arithmetic(32).apply("shl", factor, 16)))
        return None

    def shifts(self, name: str, shift: Shift) -> bool:
        """Whether the operation can shift its last register on the way in."""
        return False

    def steps(self, item: Item, stride: int) -> bool:
        """Whether a load or store can then add this to its address."""
        return False

    def reaches_spare(self, op: Op) -> bool:
        return False

    def needs_move(self, op: Op) -> bool:
        """Whether it takes an extra instruction unless its result replaces an operand."""
        return False

    # Encoders.

    @abstractmethod
    def enter(self, frame: Frame) -> bytes:
        """Save what the C calling convention demands."""

    @abstractmethod
    def leave(self, frame: Frame) -> bytes: ...

    @abstractmethod
    def call(self, address: int) -> bytes: ...

    def own_address(self, target: int) -> bytes:
        """As the first thing in a viper function, get the address that calls it."""
        return self.access("load", WORD, target, self.arguments[0], _FUNCTION_CODE)

    @abstractmethod
    def move(self, target: int, source: int) -> bytes: ...

    @abstractmethod
    def constant(self, target: int, value: int) -> bytes: ...

    @abstractmethod
    def access(
        self, name: str, item: Item, register: int, address: int, offset: int, shift: int = 0
    ) -> bytes:
        """Encode a load or a store."""

    @abstractmethod
    def compute(self, name: str, target: int, *operands: int) -> bytes: ...

    @abstractmethod
    def jump(self, distance: int) -> bytes:
        """Encode a jump. Its distance counts from the start of the returned code."""

    @abstractmethod
    def branch(self, name: str, operands: list[int], distance: int) -> bytes | None:
        """Encode a conditional branch, or return None if none reaches that far."""

    def extract(self, target: int, value: int, first: int, bits: int) -> bytes:
        """Encode `extract` as two shifts, for a CPU with no instruction of its own."""
        if first + bits == 32:
            return self.compute("shr", target, value, first)
        code = self.compute("shl", target, value, 32 - first - bits)
        return code + self.compute("shr", target, target, 32 - bits)

    def access_and_step(
        self, name: str, item: Item, register: int, address: int, stride: int
    ) -> bytes:
        raise NotImplementedError("needed only where `steps` says so")

    def compute_shifted(self, name: str, shift: Shift, target: int, left: int, right: int) -> bytes:
        raise NotImplementedError("needed only where `shifts` says so")

    def refine(self, ops: list[Op]) -> list[Op]:
        """Make the last improvements, once all but the branches have their code."""
        return ops

    def with_alignment(self, ops: list[Op], pieces: list[bytes]) -> list[bytes]:
        """Adjust each operation's final code to its address, without changing any distance."""
        return pieces


def fits(value: int, bits: int) -> bool:
    """Whether `value` is a signed number of that width."""
    return -(1 << (bits - 1)) <= value < (1 << (bits - 1))


def trailing_zeros(value: int) -> int:
    return (value & -value).bit_length() - 1


def round_up(size: int, multiple: int) -> int:
    return size + (-size % multiple)
