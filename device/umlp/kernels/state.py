"""What steps share with the Python that runs them. source/state.py is the kernels' side of it."""

if False:
    from typing import Any

    Step = tuple[Any, ...]

# The items of a state.
SAMPLE = 0
ANSWER = 1
CLIPPED = 2
LEARNED = 3
CLAIMS = 6

# What a program returns.
DONE = 0
BAD_SAMPLE = -1
BAD_ANSWER = -2

ABSENT = -1  # a shortcut's parameter or default, where it has none
