"""The steps of a Window in plain Python. Each float that they read from an array is allocated."""

if False:
    from collections.abc import Sequence

    from . import Values


def store(sample: "Values", at: int, reading: "Sequence[float]", count: int) -> None:
    for index in range(count):
        sample[at + index] = reading[index]


def keep_last(sample: "Values", count: int, size: int) -> None:
    """Move the last `count` values to the front."""
    for index in range(count):
        sample[index] = sample[size - count + index]


def reaches(sample: "Values", watched: "Values", count: int, level: "Values") -> bool:
    """Whether the magnitudes at `count` watched places add up to level[0]."""
    return bool(sum(abs(sample[watched[index]]) for index in range(count)) >= level[0])
