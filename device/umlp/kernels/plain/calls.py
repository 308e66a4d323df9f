"""../source/calls.py in plain Python."""

from .inputs import is_sequence, take  # noqa: F401
from .outputs import choose, compare, deliver, softmax, unscale  # noqa: F401
