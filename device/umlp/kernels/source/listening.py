"""Hands a live signal's features to a window's sample, each time that they make a whole clip."""

from .audio import HIGHEST_UNSIGNED, is_too_small
from .intrinsics import Record, size_of, step, store_16
from .mel import Listener, Tally, clear, move_features, saturated, tally_at
from .objects import SHORT, array_items
from .state import BAD_ANSWER, DONE, NOT_AUDIO, State


class Check(Record):
    state: State
    listener: Listener


@step
def check_sample(job: Check) -> int:
    """Refuse a sample that has been resized, before any reading is taken and lost."""
    return DONE if _sample(job) else BAD_ANSWER


class Publish(Check):
    features: int
    hop: int
    """Readings from one clip's end to the next one's."""
    kept: int
    """If clips overlap, what `written` is as the next one carries on."""
    pause: int
    level: int
    tallies_size: int
    """The bytes of the ring. A tally begins with each clip, and the ring spans just one clip."""


@step
def publish(job: Publish) -> int:
    """Fill the window's sample, which is the state's answer, and answer whether it is new."""
    state, listener = job.state, job.listener
    if listener.untallied == 0:
        _next_tally(job)
    if listener.remaining:
        state.answer = state.known.false
        return DONE
    sample = _sample(job)
    if sample == 0:
        return BAD_ANSWER
    beyond = high = bits = 0
    for offset in range(0, job.tallies_size, size_of(Tally)):
        tally = tally_at(listener, offset)
        beyond, high, bits = beyond + tally.beyond, high + tally.high, bits | tally.bits
    move_features(sample, job.features, listener.count + 2)  # with the signature
    store_16(sample, min(saturated(beyond, high, bits), HIGHEST_UNSIGNED), listener.count + 2)
    if job.hop >= listener.samples:
        listener.remaining, listener.filled, listener.written = listener.samples, 0, 0
        listener.waiting, listener.level, listener.unsigned = job.pause, job.level, 0
        _next_tally(job)
    else:
        move_features(job.features, job.features + 2 * (listener.count - job.kept), job.kept)
        listener.remaining, listener.written = job.hop, job.kept
    state.answer = state.known.true
    return NOT_AUDIO if is_too_small(listener.peak, bits) else DONE


def _next_tally(job: Publish) -> None:
    listener = job.listener
    offset = listener.tally + size_of(Tally)
    listener.tally, listener.untallied = 0 if offset == job.tallies_size else offset, job.hop
    clear(tally_at(listener, listener.tally))


def _sample(job: Check) -> int:
    return array_items(job.state.answer, SHORT, 2, job.listener.sample_size, job.state.known)
