"""The calls that users make on a network, and the Runner that runs their programs."""

from array import array

from .kernels.layouts import (
    AGAIN,
    BAD_ANSWER,
    BAD_SAMPLE,
    DONE,
    NOT_AUDIO,
    STATE_ANSWER,
    STATE_CLIPPED,
    STATE_LEARNED,
    STATE_SAMPLE,
)
from .modules import borrowing
from .records import CLASSIFY

if False:
    from collections.abc import Callable, Sequence
    from typing import Any

    from .records import Model
    from .runtime.link import Arena
    from .stream import Stream

    Sample = Sequence[float]

NOT_AUDIO_MESSAGE = (
    "audio must be 16-bit: scale floats by 32767, and shift 32-bit words or give bits=32"
)


class Network:
    """A model that is ready to run. runtime/load.py makes one.

    With native code, it hides `classify`, `forward`, `predict` and `compare` behind shortcuts,
    which call these methods only for anything unusual.
    """

    runner: "Runner"
    inputs: int
    outputs: int
    task: int
    labels: "Sequence[str | int]"
    window: int
    streamed: bool
    cores = 1
    threshold: float
    score_unit: float
    leave: "Callable[[], None]"
    """With two cores, what gives the second back. cores.py sets it."""
    result: "array[int]"
    """What `forward` returns."""

    def classify(self, x: "Sample") -> int:
        """The index of the likeliest class."""
        if self.task != CLASSIFY:
            raise ValueError("not a classifier: use predict")
        return self.runner.call("classify", x, None)  # type: ignore[no-any-return]

    def forward(self, x: "Sample") -> "array[int]":
        """The last layer's integers, before any softmax. The next `forward` overwrites them."""
        if len(self.result) != self.outputs:  # the caller has resized it
            self.result[:] = array("h", bytes(2 * self.outputs))
        return self.runner.call("forward", x, self.result)  # type: ignore[no-any-return]

    def predict(self, x: "Sample", out: "array[float] | None" = None) -> "array[float]":
        """Probabilities or real units, in `out` if given."""
        if out is None:
            return self.predict(x, array("f", bytes(4 * self.outputs)))
        return self.runner.call("predict", x, out)  # type: ignore[no-any-return]

    def score(self, x: "Sample") -> float:
        """How unlike what it was taught `x` is. Above `threshold` is an anomaly, or unknown."""
        low, high = self.compare(x, array("i", (0, 0)))
        return (low + 65536.0 * high) * self.score_unit

    def compare(self, x: "Sample", totals: "array[int]") -> "array[int]":
        """What `score` is made from: the squared error as totals[0] + 65536 * totals[1]."""
        if not self.runner.programs.get("compare"):  # a classifier's is linked on first use
            with borrowing:
                from . import kernels, ops  # noqa: F401
                from .learn.score import link_score

                self.runner.hold(link_score, self, None, None)
        return self.runner.call("compare", x, totals)  # type: ignore[no-any-return]

    def reset(self) -> None:
        """Forget the state, if the model has any."""
        if self.runner.states:
            self.runner.call("reset", (), None)

    @property
    def clipped(self) -> int:
        """How many inputs of the last call lay beyond the model's range, and saturated."""
        return self.runner.state[STATE_CLIPPED]  # type: ignore[no-any-return]

    @property
    def learned(self) -> int:
        """The training steps that it has taken on boards."""
        return self.runner.model.header.learned + self.runner.state[STATE_LEARNED]  # type: ignore[no-any-return]

    @property
    def sample_rate(self) -> "float | None":
        """The readings a second that it was trained on, or None if the data did not say."""
        return reading_of(self.runner.model).get("sample_rate") or None

    @property
    def shapes(self) -> "list[tuple[int, ...]]":
        """The shape of each output. `predict` gives them flat, one after another."""
        model, last = self.runner.model, self.runner.model.operations[-1]
        tensors = [model.tensors[at] for at in (last.sources if last.kind == "join" else [-1])]
        own = [each[2:3] if each[:2] == (1, 1) else each[:3] for each in tensors]
        return [tuple(shape) for shape in reading_of(model).get("output_shapes", own)]

    def weights(self, layer: int) -> "list[array[float]]":
        """A dense layer's weights, one array a neuron, as they apply to scaled inputs."""
        with borrowing:
            from . import kernels, ops  # noqa: F401
            from .learn.weights import real_weights

            rows: list[array[float]] = self.runner.hold(real_weights, layer, None, None)
        return rows

    def biases(self, layer: int) -> "array[float]":
        with borrowing:
            from . import kernels, ops  # noqa: F401
            from .learn.weights import real_biases

            values: array[float] = self.runner.hold(real_biases, layer, None, None)
        return values

    def save(self, path: str) -> None:
        """Write the model. If power fails, `load` finds either the earlier file or this one."""
        with borrowing:
            borrowing.reserve(len(self.runner.memory))  # a large network's blocks need large gaps
            from . import kernels, ops  # noqa: F401
            from .format.write import save

            self.runner.hold(save, path, self.threshold, None)

    def close(self) -> None:
        """Close a streamed model's file."""
        if self.runner.stream:
            self.runner.stream.is_closed = True
            self.runner.stream.release()


class Runner:
    """Runs a network's programs, for one caller at a time."""

    model: "Model"
    memory: bytearray
    """The arena's buffer."""
    states: "dict[int, tuple[bytearray, bytes]]"
    """What each operation keeps between calls. `state`, in contrast, is one call's own."""
    stream: "Stream | None" = None
    on_pause: "Callable[[int], object]" = bool  # which does nothing
    batch: "Any" = None
    """A Trainer's batch, which may hold updates that the weights have yet to get."""
    is_biased = True
    pauses = False
    """Whether a call takes so long that Python should run between its operations."""
    bad_answer: str
    """What to say when the array for an answer is of the wrong type or length."""
    spare: "array[float] | None" = None
    """Room for a sample as floats, where converting one must not allocate."""

    def __init__(self, inputs: int, stream: "Stream | None" = None, state: "Any" = None) -> None:
        from .kernels import new_state, running

        self.inputs, self.state, self.running = inputs, state or new_state(), running
        if stream:
            self.stream, self.on_pause = stream, stream.on_pause
        # What each method runs. A list changes only in place, since a shortcut may hold it too.
        self.programs: dict[str, list[Any]] = {}

    def link_to(self, arena: "Arena", methods: "dict[str, list[Any]]") -> None:
        """Run these programs of the arena's model from now on."""
        self.programs.update(methods)
        self.model, self.memory = arena.model, arena.memory
        self.states, self.pauses = arena.states, arena.pauses

    def call(self, name: str, sample: "Sample", answer: "Any") -> "Any":
        """Run the programs of the method `name`. `answer` is the array to fill, if it has one."""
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
            result = job(self, first, second, third)
        finally:
            self.running.release(self.state, claimed)
        return result

    def run(
        self, programs: "Sequence[Any]", sample: "Any", answer: object, may_convert: bool = True
    ) -> "Any":
        """Run programs within `hold`. Return the answer that their steps leave, or BAD_ANSWER."""
        state, status = self.state, DONE
        state[STATE_SAMPLE], state[STATE_ANSWER] = sample, answer
        for program in programs:
            status = AGAIN
            while status == AGAIN:
                status = self.running.run(program, self.on_pause)
            if status != DONE:
                break
        result = state[STATE_ANSWER] if status == DONE else status
        state[STATE_SAMPLE] = state[STATE_ANSWER] = None
        if status == NOT_AUDIO:
            self.refuse_audio()
        if status != BAD_SAMPLE:
            return result
        if not may_convert:
            raise ValueError("a value is NaN or not a number")
        return self.run(programs, as_floats(sample, self.inputs, self.spare), answer, False)

    @staticmethod
    def refuse_audio() -> None:
        raise ValueError(NOT_AUDIO_MESSAGE)


def reading_of(model: "Model") -> "dict[str, Any]":
    """What the host noted about the training data, such as its sample rate."""
    import json

    try:
        return dict(json.loads(bytes(model.sections.notes) or b"{}").get("reading", {}))
    except (AttributeError, TypeError, ValueError):
        raise ValueError("damaged model: notes")  # noqa: B904


def as_floats(values: "Sample", count: int, into: "array[float] | None" = None) -> "array[float]":
    """Convert values that a kernel would not take to floats, or raise what is wrong with them."""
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
