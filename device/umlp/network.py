"""The calls that users make on a network."""

from array import array

from .kernels.state import CLIPPED, LEARNED
from .modules import borrowing
from .records import CLASSIFY, outputs_of, reading_of

if False:
    from collections.abc import Sequence

    from .runner import Runner, Sample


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
    threshold: float
    score_unit: float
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
                from .learn.scoring import link_score

                link_score(self.runner, self)
        return self.runner.call("compare", x, totals)  # type: ignore[no-any-return]

    def reset(self) -> None:
        """Forget the state, if the model has any."""
        if self.runner.states:
            self.runner.call("reset", (), None)

    @property
    def clipped(self) -> int:
        """How many inputs of the last call lay beyond the model's range, and saturated."""
        return self.runner.state[CLIPPED]  # type: ignore[no-any-return]

    @property
    def learned(self) -> int:
        """The training steps that it has taken on boards."""
        return self.runner.model.header.learned + self.runner.state[LEARNED]  # type: ignore[no-any-return]

    @property
    def sample_rate(self) -> "float | None":
        """The readings a second that it was trained on, or None if the data did not say."""
        return reading_of(self.runner.model).get("sample_rate") or None

    @property
    def shapes(self) -> "list[tuple[int, ...]]":
        """The shape of each output. `predict` gives them flat, one after another."""
        model = self.runner.model
        own = [each[2 if each[:2] == (1, 1) else 0 : 3] for each in outputs_of(model)]
        return [tuple(shape) for shape in reading_of(model).get("output_shapes", own)]

    def weights(self, layer: int) -> "list[array[float]]":
        """A dense layer's weights, one array a neuron, as they apply to scaled inputs."""
        with borrowing:
            from .learn.rows import weights

            rows = weights(self.runner, layer)
        return rows

    def biases(self, layer: int) -> "array[float]":
        with borrowing:
            from .learn.rows import biases

            values = biases(self.runner, layer)
        return values

    def save(self, path: str) -> None:
        """Write the model. If power fails, `load` finds either the earlier file or this one."""
        with borrowing:
            from .format.write import save

            self.runner.hold(save, path, self.threshold, None)

    def close(self) -> None:
        """Close a streamed model's file."""
        if self.runner.stream:
            self.runner.stream.is_closed = True
            self.runner.stream.release()
