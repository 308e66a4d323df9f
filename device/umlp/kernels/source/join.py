"""Lays several outputs end to end."""

from .copies import Copy, copy_bytes
from .intrinsics import step


@step
def copy(job: Copy) -> int:
    return copy_bytes(job)
