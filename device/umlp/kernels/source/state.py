"""The call state: what steps share with the Python that runs them."""

from .intrinsics import Record

# What a step returns. A negative status ends the call, and a positive one is a pause.
DONE = 0
BAD_SAMPLE = -1
BAD_ANSWER = -2
BAD_BLOCK = -3
NEEDS_FLOATS = -4
NOT_AUDIO = -5
AGAIN = -6  # this ends only the program, which is then run again


class Known(Record):
    """A tuple of this firmware's own objects, by which a step tells what it was given."""

    type: int
    length: int
    bytes_type: int
    bytearray_type: int
    array_type: int
    memoryview_type: int
    list_type: int
    tuple_type: int
    single_type: int
    """`float` if its objects have single precision, and otherwise None."""
    double_type: int
    double_offset: int
    """Where such an object keeps its value."""
    none: int
    false: int
    true: int
    refilled_bits: int
    """3 if a 30-bit float's two missing bits are copies of the next two, as from 1.26; else 0."""


class State(Record):
    """One network's call in progress. Every field is an object."""

    sample: int
    answer: int
    """Where the answer goes, or the answer itself. In training, the right answer."""
    clipped: int
    learned: int
    known: Known
    has_two_cores: int
    claims: int


SAMPLE_FIELD = 0
