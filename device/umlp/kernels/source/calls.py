"""The family that every network needs: taking readings in, running programs, and answering."""

from .inputs import take  # noqa: F401
from .outputs import choose, compare, deliver, softmax, unscale  # noqa: F401
from .running import address, claim, release, run, shortcut  # noqa: F401
