"""Hands a live signal's features to a window's sample, each time that they make a whole clip."""

from .intrinsics import Record, step
from .mel import Listener, move_features
from .objects import SHORT, array_items
from .state import BAD_ANSWER, DONE, State


class Check(Record):
    state: State
    listener: Listener


@step
def check_sample(job: Check) -> int:
    """Before any reading is taken, so that none is lost to a sample that has been resized."""
    return DONE if _sample(job.state, job.listener) else BAD_ANSWER


class Publish(Record):
    state: State
    listener: Listener
    features: int
    hop: int
    """Readings from one clip's end to the next one's."""
    kept: int
    """If clips overlap, what `written` is as the next one carries on."""
    pause: int
    level: int


@step
def publish(job: Publish) -> int:
    """The state's answer is the window's sample, and then whether that is new."""
    state, listener = job.state, job.listener
    if listener.remaining:
        state.answer = state.known.false
        return DONE
    sample = _sample(state, listener)
    if sample == 0:
        return BAD_ANSWER
    move_features(sample, job.features, listener.signed_count)
    if job.hop >= listener.samples:
        listener.remaining, listener.filled, listener.written = listener.samples, 0, 0
        listener.waiting, listener.level = job.pause, job.level
    else:
        move_features(job.features, job.features + 2 * (listener.count - job.kept), job.kept)
        listener.remaining, listener.written = job.hop, job.kept
    listener.clipped = 0
    state.answer = state.known.true
    return DONE


def _sample(state: State, listener: Listener) -> int:
    return array_items(state.answer, SHORT, 2, listener.signed_count, state.known)
