"""For RV32, which has registers to spare."""

MOST_LARGE_WORDS = 4
