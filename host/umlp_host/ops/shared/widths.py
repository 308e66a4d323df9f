"""The widths that a weight may have. All that differs between them is in this one record."""

from typing import NamedTuple


class Width(NamedTuple):
    bits: int
    top: int
    """A row's highest weight is scaled to at most this,"""
    bottom: int
    """and its lowest to at least this."""
    is_wide: bool = False
    """Wide weights multiply 16-bit values. Narrow ones multiply bytes."""
    needs_training: bool = False
    """Whether rounding does so much harm that training should run on rounded weights."""

    @property
    def limit(self) -> int:
        """The bits hold -limit to limit - 1."""
        return 1 << (self.bits - 1)


TINY = Width(4, 7, -8, needs_training=True)  # -8 is one level in sixteen, too many to waste
NARROW = Width(8, 127, -127)
WIDE = Width(16, 16383, -16383, is_wide=True)  # with room to grow on a board

WIDTHS = {width.bits: width for width in (TINY, NARROW, WIDE)}
