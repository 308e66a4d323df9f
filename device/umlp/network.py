"""The calls that users make on a network."""

from array import array

from .kernels.state import CLIPPED, LEARNED
from .model.records import CLASSIFY
from .modules import borrow, importing
from .runtime.runner import Runner

if False:
    from collections.abc import Sequence
    from typing import Any

    from .runtime.runner import Sample


class Network:
    """assembling.py makes one. With machine code it hides `classify`, `forward`, `predict` and
    `compare` behind shortcuts, which call these methods only for anything unusual.
    """

    runner: Runner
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
            self._ask("learn.scoring", "link_score", self)
        return self.runner.call("compare", x, totals)  # type: ignore[no-any-return]

    @property
    def clipped(self) -> int:
        """How many inputs of the last call lay beyond the model's range, and saturated."""
        return self.runner.state[CLIPPED]  # type: ignore[no-any-return]

    @property
    def learned(self) -> int:
        """The training steps that it has taken on boards."""
        return self.runner.model.header.learned + self.runner.state[LEARNED]  # type: ignore[no-any-return]

    def weights(self, layer: int) -> "list[array[float]]":
        """A dense layer's weights, one array a neuron, as they apply to scaled inputs."""
        return self._ask("learn.rows", "weights", layer)  # type: ignore[no-any-return]

    def biases(self, layer: int) -> "array[float]":
        return self._ask("learn.rows", "biases", layer)  # type: ignore[no-any-return]

    def save(self, path: str) -> None:
        """Write the model. If power fails, `load` finds either the earlier file or this one."""
        self._ask("runtime.saving", "save", path, self.threshold)

    def close(self) -> None:
        """Close a streamed model's file."""
        if self.runner.stream:
            self.runner.stream.close()

    def _ask(self, module: str, function: str, *arguments: object) -> "Any":
        with importing:
            result = borrow(module, function, self.runner, *arguments)
        return result
