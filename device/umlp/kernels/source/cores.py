"""Takes two steps at once, one on each core of an RP2. It is for machine code alone.

Neither core runs Python between the fork and the join. So Ctrl-C, an exception or a collection of
garbage always finds the second core asleep. It takes no lock, so a reset can stop it anywhere.
"""

from .calls import ABSENT, Step, step_after
from .intrinsics import (
    Record,
    address_of,
    call,
    fence,
    load_word,
    method,
    send_event,
    size_of,
    step,
    wait_for_event,
)
from .objects import Sequence
from .state import DONE


class Mailbox(Record):
    posted: int
    """The step that the second core is to take, or 0 once it has."""
    networks: int
    """How many use the second core. It stops when none does."""
    is_serving: int


class Both(Record):
    """Two whole `Step`s follow. Neither may fail, or write what the other reads or writes."""

    mailbox: Mailbox


@step
def both(job: Both) -> int:
    mailbox, first = job.mailbox, Step(address_of(job) + size_of(Both))
    second = step_after(first)
    # A step is posted already if this call has interrupted another network's.
    if mailbox.posted or not mailbox.is_serving:
        _take(second)
        _take(first)
        return DONE
    fence()
    mailbox.posted = address_of(second)
    send_event()
    _take(first)
    while mailbox.posted and mailbox.is_serving:
        wait_for_event()
    fence()
    if mailbox.posted:  # an interrupt's handler has stopped the second core
        mailbox.posted = 0
        _take(second)
    return DONE


@method
def serve(function: int, count: int, keywords: int, arguments: int) -> int:
    """serve(mailbox) is the second core's whole thread."""
    mailbox = Mailbox(Sequence(load_word(arguments)).items)
    mailbox.is_serving = 1
    while mailbox.networks:
        wait_for_event()
        fence()
        if mailbox.posted:
            fence()
            _take(Step(mailbox.posted))
            fence()
            mailbox.posted = 0
            send_event()
    mailbox.is_serving = 0
    send_event()
    return ABSENT


@method
def wake(function: int, count: int, keywords: int, arguments: int) -> int:
    """wake() has the second core look at its mailbox."""
    send_event()
    return ABSENT


def _take(one: Step) -> None:
    call(one.code, address_of(one) + size_of(Step))
