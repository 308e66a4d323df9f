"""How a convolution reads its source.

A window is a few *lines*, each the bytes that it covers in one row. Windows one below another share
lines, so a kernel prepares a *strip* of lines once, and then each window takes a range of them.
"""

from .images import Geometry
from .intrinsics import Record, below, load_u8, part, store_8
from .objects import BYTE, locate
from .state import State


class Convolve(Record):
    shape: Geometry
    source: int
    target: int
    weights: int
    filters: int
    line_size: int
    line_room: int
    """Weights have an even number of places for each line."""
    fill: int
    span: int
    """The windows in a strip."""
    edge: int
    """Room for a line that has padding in it."""
    room: int
    lender: int
    """The state, if the caller's sample is the source whenever it is bytes."""
    # The work in hand.
    image: int
    row: int
    left: int
    line: int


def find_source(job: Convolve) -> None:
    job.image = job.source
    if job.lender:
        state, shape = State(job.lender), job.shape
        count = shape.height * shape.width * shape.channels
        kind, _, items = locate(state.sample, count, state.known)
        if kind == BYTE:
            job.image = items


def find_line(job: Convolve) -> int:
    """The line at `job.row` and `job.left`."""
    shape = job.shape
    job.line = job.image + (job.row * shape.width + job.left) * shape.channels
    is_within = job.left >= 0 and job.left + shape.window_width <= shape.width
    if is_within and below(job.row, shape.height):
        return job.line
    _pad_line(job)
    return job.edge


@part
def _pad_line(job: Convolve) -> None:
    shape, edge, fill = job.shape, job.edge, job.fill
    for at in range(edge, edge + job.line_size):
        store_8(at, fill)
    if below(job.row, shape.height):
        line, end = job.line, min(shape.width - job.left, shape.window_width)
        for index in range(max(-job.left, 0) * shape.channels, end * shape.channels):
            store_8(edge, load_u8(line, index), index)
