"""What the compiler offers on ARM: all but `sxth` need a DSP core.

A word holds two signed halves, `lo` and `hi`.
"""

from collections.abc import Callable

def inner_loop(step: str) -> Callable[[object], object]:
    """Makes a step that is `step` with this body in place of its `while entry != end` loop.

    The parameters only name the step's variables that the body shares.
    """

def sxth(value: int) -> int:
    """value.lo"""

def masked(value: int, shift: int, mask: int) -> int:
    """value >> shift & mask"""

def uxtb16(value: int, shift: int) -> int:
    """value >> shift & 0x00FF00FF"""

def smladx(a: int, b: int, addend: int) -> int:
    """a.lo * b.hi + a.hi * b.lo + addend"""

def smlald(low: int, high: int, a: int, b: int) -> tuple[int, int]:
    """Adds a.lo * b.lo + a.hi * b.hi to a 64-bit number, in place."""

def smlabb(a: int, b: int, addend: int) -> int:
    """a.lo * b.lo + addend"""

def smlatb(a: int, b: int, addend: int) -> int:
    """a.hi * b.lo + addend"""

def top_halves(a: int, b: int) -> int:
    """The word of b.hi below a.hi."""

def ssub16(a: int, b: int) -> int:
    """Subtracts each half."""

def qadd16(a: int, b: int) -> int:
    """Adds each half, saturating."""
