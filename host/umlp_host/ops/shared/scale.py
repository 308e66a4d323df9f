"""What a tensor's integers stand for."""

from typing import NamedTuple

BYTE_FRACTION = 15
"""A file keeps no units for bytes, and gives a tensor of them these fraction bits."""


class Requantization(NamedTuple):
    """The multiplier and offset that turn a tensor's 16-bit values into bytes."""

    multiplier: int = 0
    offset: int = 0


class Scale(NamedTuple):
    """An integer stands for `origin + integer * step`. It is a byte, or a signed 16-bit value."""

    origin: float
    step: float
    bits: int = 8

    @classmethod
    def fixed(cls, fraction: int) -> "Scale":
        """Make the scale of 16-bit fixed point."""
        return cls(0.0, 2.0**-fraction, 16)

    @classmethod
    def over(cls, low: float, high: float) -> "Scale":
        """Make the scale of bytes for a range, with zero on a step so that padding is exact."""
        step = (high - low) / 255 or 2.0**-16
        return cls(round(low / step) * step if low < 0 < high else low, step)

    @property
    def ends(self) -> tuple[int, int]:
        """The lowest and highest integer."""
        return (0, 255) if self.bits == 8 else (-32767, 32767)

    @property
    def as_values(self) -> "Scale":
        """The scale of the tensor as 16-bit values, where a byte is 128 times itself."""
        return Scale(self.origin, self.step / 128, 16) if self.bits == 8 else self

    def as_bytes(self, requantization: Requantization) -> "Scale":
        """Return the scale of the bytes that a reader makes of the tensor."""
        if self.bits == 8:
            return self
        step = self.step * 32768 / max(requantization.multiplier, 1)
        return Scale(self.origin - (requantization.offset >> 15) * step, step)

    def integer(self, value: float) -> int:
        """Return the integer that is nearest to a real value."""
        lowest, highest = self.ends
        return round(min(max((value - self.origin) / self.step, lowest), highest))
