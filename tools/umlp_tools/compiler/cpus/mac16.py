"""The ESP32 and S3, which add MAC16 and zero-overhead loops to Xtensa. The S2 has neither.

MAC16 multiplies halves of its own registers, m0 to m3, into a 40-bit accumulator. That wraps, so
only its low word is set and read. ESP-IDF saves these and the loop registers at each interrupt
(`_xt_context_save`), but a call may change them, so no loop here contains one.
"""

from collections import Counter

from ..ops import Op, Register
from .xtensa import Xtensa, with_registers

_LOOP, _NOP = 0x76, bytes.fromhex("3df0")
_LONGEST_LOOP = 256  # bytes
_WIDE = 3  # bytes in `loop`, and at most in any instruction
_LONGEST_BRANCH = 2 * _WIDE  # one that skips a jump
_RSR, _WSR, _ACCUMULATOR = 0x03, 0x13, 1  # that is, its low word
_MAC16, _LDINC, _MULA_LDINC = 0x4, 0x80, 0x08
_LOW, _HIGH = 0, 3  # both low halves, and both high ones


class Mac16(Xtensa):
    native = Xtensa.native | {"dot_i16"}
    late_results = Xtensa.late_results | {"dot_i16"}

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        if name == "dot_i16":  # which `refine` completes
            return with_registers(_WSR, _ACCUMULATOR, 0, operands[-2])
        return super().compute(name, target, *operands)

    def branch(self, name: str, operands: list[int], distance: int) -> bytes | None:
        if name == "loop":
            return bytes([_LOOP, 0x80 | operands[0], (distance - 4) & 255])
        return super().branch(name, operands, distance)

    def refine(self, ops: list[Op]) -> list[Op]:
        """Make a zero-overhead loop of each dot product, and each inner loop that counts down."""
        wanted = Counter(op.goes_to for op in ops)  # how many branches go to each label
        starts: dict[str, int] = {}
        result: list[Op] = []
        for index, op in enumerate(ops):
            if op.name == "label":
                starts[op.label] = len(result)
            if op.name == "dot_i16":
                result += _dot_product(op, f"loop{index}")
            elif (
                op.goes_to in starts
                and wanted[op.label] == 1
                and (body := self._counted(result[starts[op.label] + 1 :], op, wanted))
            ):
                counter = op.inputs[:1]
                result[starts[op.label] :] = _loop(counter, body, f"loop{index}")
                # `loop` counts in a register of its own, and later code may rely on this being 0.
                result.append(Op("mov", counter, (0,), code=self.constant(int(counter[0]), 0)))
            else:
                result.append(op)
        return result

    def with_alignment(self, ops: list[Op], pieces: list[bytes]) -> list[bytes]:
        """A loop's first instruction must lie in one word. If not, its padding goes before it."""
        pieces, at = list(pieces), 0
        for index, op in enumerate(ops):
            if op.name == "loop" and (at + _WIDE) % 4 + _WIDE > 4:
                end = [each.name for each in ops].index("padding", index)
                pieces[index], pieces[end] = _NOP + pieces[index], b""
            at += len(pieces[index])
        return pieces

    def _counted(self, body: list[Op], back: Op, wanted: Counter[str]) -> list[Op] | None:
        """Return the body for a zero-overhead loop, if `back` ends a loop that can be one.

        `back` must be `counter != 0`, and each round must take 1 from the counter once. That step
        is dropped if nothing needs it.
        """
        counter, limit = back.inputs if back.name == "ne" else (None, None)
        if limit != 0 or isinstance(limit, Register):
            return None
        steps = [at for at, op in enumerate(body) if counter in op.outputs]
        if len(steps) != 1 or body[steps[0]][:3] != ("add", (counter,), (counter, -1)):
            return None
        rest = body[: steps[0]] + body[steps[0] + 1 :]
        if any(op.label for op in body[steps[0] :]) or not _is_plain(body, wanted):
            return None
        is_read = any(isinstance(x, Register) and x == counter for op in rest for x in op.inputs)
        # A branch to the end would leave the loop, so a last label keeps the step after it.
        return body if is_read or not rest or rest[-1].label else rest


def _is_plain(body: list[Op], wanted: Counter[str]) -> bool:
    """Say whether it is short and calls nothing, and its only branches are forward and its own."""
    arrivals: Counter[str] = Counter()
    for op in body:
        if op.name in ("call", "leave", "loop"):
            return False
        if op.goes_to:
            arrivals[op.label] += 1
        elif op.label and arrivals.pop(op.label, 0) != wanted[op.label]:
            return False
    size = sum(_LONGEST_BRANCH if op.goes_to else len(op.code) for op in body)
    return not arrivals and size <= _LONGEST_LOOP


def _loop(count: tuple[int | str, ...], body: list[Op], end: str) -> list[Op]:
    # The padding lies on one side or the other, so aligning a loop moves nothing else.
    return [Op("loop", (), count, end), *body, Op("label", label=end), Op("padding", code=_NOP)]


def _dot_product(op: Op, end: str) -> list[Op]:
    """m0 and m1 take turns with the left words, and m2 and m3 with the right ones.

    Each product also loads a word, which is not needed for two cycles or more.
    """
    left, right, result = map(int, op.outputs)
    first = [_load(0, left), _load(2, right), _load(1, left)]
    products = [
        _product(_LOW, 0, 2, loaded=3, address=right),
        _product(_HIGH, 0, 2, loaded=0, address=left),
        _product(_LOW, 1, 3, loaded=2, address=right),
        _product(_HIGH, 1, 3, loaded=1, address=left),
    ]
    return [
        op._replace(code=op.code + b"".join(first)),
        *_loop(op.inputs[-1:], [Op("products", code=b"".join(products))], end),
        Op("total", code=with_registers(_RSR, _ACCUMULATOR, 0, result)),
    ]


def _load(loaded: int, address: int) -> bytes:
    """ldinc, which first adds 4 to the address."""
    return bytes([_MAC16, loaded << 4 | address, _LDINC])


def _product(halves: int, x: int, y: int, loaded: int, address: int) -> bytes:
    """mula.dd.*.ldinc"""
    return bytes([(y - 2) << 6 | _MAC16, x << 6 | loaded << 4 | address, _MULA_LDINC | halves])
