"""What a back end supplies, and the part of assembling that all of them share."""

from abc import ABC, abstractmethod
from itertools import accumulate
from typing import ClassVar

from ..ops import ACCESS_SIZE, OPPOSITE, Op, Register
from ..simplify import Idioms


class Cpu(ABC):
    """Operands are ints: a `Register`, or a constant that `takes` has accepted."""

    registers: ClassVar[tuple[int, ...]]
    """Those that every instruction can use, the cheapest first."""
    spare_registers: ClassVar[tuple[int, ...]] = ()
    """Those that only some can; see `reaches_spare`."""
    stack_pointer: ClassVar[int]
    own_steps: ClassVar[str] = ""
    """The stem of the files in source/ whose steps replace the viper ones."""
    idioms: ClassVar[Idioms] = {
        "(ptr16(A)[B] ^ 32768) - 32768": "signed16(A)[B]",
        "A >> 16 & 65535": "uint(A) >> 16",
    }

    @abstractmethod
    def takes(self, name: str, constant: int) -> bool:
        """Whether the operation can have this constant as an operand."""

    def reaches_spare(self, op: Op, variable: str) -> bool:
        return False

    @abstractmethod
    def enter(self, argument: int, used: set[int], stack: int) -> bytes:
        """Save what the C calling convention demands, and move its fourth argument."""

    @abstractmethod
    def leave(self, result: int, used: set[int], stack: int) -> bytes: ...

    @abstractmethod
    def move(self, target: int, source: int) -> bytes: ...

    @abstractmethod
    def constant(self, target: int, value: int) -> bytes: ...

    @abstractmethod
    def access(self, name: str, register: int, address: int, offset: int) -> bytes: ...

    @abstractmethod
    def compute(self, name: str, target: int, *operands: int) -> bytes: ...

    @abstractmethod
    def jump(self, distance: int) -> bytes:
        """Distances count from the start of the returned code."""

    @abstractmethod
    def branch(self, name: str, left: int, right: int, distance: int) -> bytes | None:
        """None if a conditional branch cannot reach that far."""

    def assemble(self, ops: list[Op], stack: int) -> bytes:
        operands = (each for op in ops for each in op.outputs + op.inputs)
        used: set[int] = {each for each in operands if isinstance(each, Register)}
        pieces = [b"" if op.label else self._encode(op, used, stack) for op in ops]
        # Branches start short and grow until every one reaches.
        starts: list[int] = []
        while starts != (starts := [0, *accumulate(map(len, pieces))]):
            labels = {op.label: starts[index] for index, op in enumerate(ops) if op.name == "label"}
            for index, op in enumerate(ops):
                if op.label and op.name != "label":
                    pieces[index] = self._go(op, labels[op.label] - starts[index])
        return b"".join(pieces)

    def _encode(self, op: Op, used: set[int], stack: int) -> bytes:
        first, *rest = _numbers(op)
        if op.name == "enter":
            return self.enter(first, used, stack)
        if op.name == "leave":
            return self.leave(first, used, stack)
        if op.name == "mov":
            return self._copy(first, *rest)
        if op.name in ACCESS_SIZE:
            return self.access(op.name, first, *rest)
        return self.compute(op.name, first, *rest)

    def _copy(self, target: int, source: int) -> bytes:
        if not isinstance(source, Register):
            return self.constant(target, source)
        return b"" if target == source else self.move(target, source)

    def _go(self, op: Op, distance: int) -> bytes:
        if op.name == "jump":
            return self.jump(distance)
        left, right = _numbers(op)
        if near := self.branch(op.name, left, right, distance):
            return near
        size = len(self.branch(op.name, left, right, 8) or b"")
        onward = self.jump(distance - size)
        return (self.branch(OPPOSITE[op.name], left, right, size + len(onward)) or b"") + onward


def _numbers(op: Op) -> list[int]:
    return [each for each in op.outputs + op.inputs if isinstance(each, int)]


def fits(value: int, bits: int) -> bool:
    """Whether `value` is a signed number of that width."""
    return -(1 << bits - 1) <= value < 1 << bits - 1


def trailing_zeros(value: int) -> int:
    return (value & -value).bit_length() - 1
