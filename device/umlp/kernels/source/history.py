"""Puts a source's new values after its earlier ones, and keeps the latest."""

from .copies import Copy, copy_bytes
from .intrinsics import step


@step
def copy(job: Copy) -> int:
    return copy_bytes(job)
