"""Runs a network's programs, for one caller at a time."""

from array import array

from .kernels import new_state, running
from .kernels.layouts import AGAIN, NOT_AUDIO
from .kernels.state import ANSWER, BAD_ANSWER, BAD_SAMPLE, DONE, SAMPLE

if False:
    from collections.abc import Callable, Sequence
    from typing import Any

    from .records import Model
    from .stream import Stream

    Sample = Sequence[float]

NOT_AUDIO_MESSAGE = (
    "audio must be 16-bit: scale floats by 32767, and shift 32-bit words or give bits=32"
)


class Runner:
    model: "Model"
    memory: bytearray
    """Its arena's."""
    states: "dict[int, bytearray]" = {}  # noqa: RUF012
    """The state of each operation that has any."""
    stream: "Stream | None" = None
    on_pause: "Callable[[int], object]" = bool  # which does nothing
    fault: "str | None" = None
    """Why it can no longer be used."""
    is_biased = True
    pauses = False
    """Whether a call takes so long that Python should run between its operations."""
    bad_answer: str
    """What to say when the array for an answer is of the wrong type or length."""
    spare: "array[float] | None" = None
    """Room for a sample as floats, where converting one must not allocate."""

    def __init__(self, inputs: int, stream: "Stream | None" = None) -> None:
        self.inputs, self.state, self.running = inputs, new_state(), running
        if stream:
            self.stream, self.on_pause = stream, stream.on_pause
        # What each method runs. A list changes only in place, since a shortcut may hold it too.
        self.programs: dict[str, list[Any]] = {}

    def call(self, name: str, sample: "Sample", answer: "Any") -> "Any":
        result = self.hold(Runner.run, self.programs[name], sample, answer)
        if result == BAD_ANSWER:
            raise ValueError(self.bad_answer)
        return result

    def hold(
        self, job: "Callable[..., Any]", first: object, second: object, third: object
    ) -> "Any":
        """Do job(self, first, second, third) while no callback or thread can use the network.

        There are always three arguments, since `*arguments` would allocate.
        """
        # Ctrl-C strikes only at a branch, so none stands before the `try` or in the `finally`.
        claimed = self.running.claim(self.state)
        try:
            if not claimed:
                raise RuntimeError("busy: another call is using this network")
            if self.fault:
                raise ValueError(self.fault)
            result = job(self, first, second, third)
        finally:
            self.running.release(self.state, claimed)
        return result

    def run(
        self, programs: "Sequence[Any]", sample: "Any", answer: object, may_convert: bool = True
    ) -> "Any":
        """For whoever holds the runner. Gives the answer that the steps leave, or BAD_ANSWER."""
        state, status = self.state, DONE
        state[SAMPLE], state[ANSWER] = sample, answer
        for program in programs:
            status = AGAIN
            while status == AGAIN:
                status = self.running.run(program, self.on_pause)
            if status != DONE:
                break
        result = state[ANSWER] if status == DONE else status
        state[SAMPLE] = state[ANSWER] = None
        if status == NOT_AUDIO:
            raise ValueError(NOT_AUDIO_MESSAGE)
        if status != BAD_SAMPLE:
            return result
        if not may_convert:
            raise ValueError("a value is NaN or not a number")
        return self.run(programs, as_floats(sample, self.inputs, self.spare), answer, False)


def as_floats(values: "Sample", count: int, into: "array[float] | None" = None) -> "array[float]":
    """What a kernel would not take, in a form that it does; or else the reason."""
    if len(values) != count:
        raise ValueError("expected %d values, got %d" % (count, len(values)))
    floats, index = into or array("f", bytes(4 * count)), 0
    try:
        for value in values:
            floats[index] = value
            index += 1
    except TypeError:
        raise ValueError("a value is NaN or not a number")  # noqa: B904
    return floats
