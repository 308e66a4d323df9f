"""The error that a user can put right."""

from collections.abc import Sequence


class UmlpError(ValueError):
    """Its message names the cause and the fix; the command line prints it with no traceback."""


def listed(names: Sequence[str], most: int = 12) -> str:
    """Return names for a message, shortened when there are many."""
    return ", ".join(names if len(names) <= most else [*names[: most - 2], "...", names[-1]])
