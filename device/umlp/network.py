"""A network ready to run: its buffers, its kernel programs, and the calls that users make."""

from array import array

from .curves import table
from .format import ANOMALY, CLASSIFY, SIGMOID, SOFTMAX, Header, labels
from .kernels import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from .kernels import Program, Step, Values
    from .layer import Layer
    from .stream import Stream

    Sample = Sequence[float]

_PIXEL_MAP = b"\0\0\0\0\x88\0\x40\0\0\xff\0\0"  # encode.input_map(0, 255, 0, 32640)


def zeros(typecode: str, size: int) -> "Values":
    """An array of `size` bytes, with none to spare."""
    return array(typecode, bytes(size))


class Network:
    biased = True

    def __init__(
        self, header: Header, layers: "list[Layer]", stream: "Stream | None", origin: int
    ) -> None:
        self.header = header
        self.stream = stream
        self.streamed = stream is not None
        self.origin = origin
        self.learned = header.learned
        self.task = header.task
        self.window = header.window
        self.threshold = header.threshold
        self.inputs = layers[0].shape.inputs
        self.outputs = layers[-1].shape.outputs
        self.labels = labels(header) or range(max(self.outputs, 2 - (self.task != CLASSIFY)))
        if self.task != CLASSIFY:
            self.classify = _refuse_to_classify  # type: ignore[method-assign]
        self.work, spare = kernel.workspace(max(layer.shape.inputs for layer in layers) + 3 >> 2)
        self.sums = zeros("i", 4 * (max(layer.shape.outputs for layer in layers) + 3 & ~3))
        # values[i] is what layer i reads, padded with zeros to whole groups.
        self.values = [spare] + [
            zeros("h", 2 * (layer.shape.inputs + 3 & ~3)) for layer in layers[1:]
        ]
        self._result = zeros("h", 2 * self.outputs)
        self.values.append(self._result)
        for layer in layers:
            layer.tune(self.work)
        self.use(layers)
        self._link_outputs()

    def classify(self, x: "Sample") -> int:
        """The index of the likeliest class."""
        result: int = self._run(self._program, x)
        return result if result >= 0 else self.retry(self._run, self._program, x, self.inputs)

    def forward(self, x: "Sample") -> "array[int]":
        """The last layer's integers, before any softmax. The next call overwrites them."""
        if self._run(self._program, x) < 0:
            self.retry(self._run, self._program, x, self.inputs)
        return self._result  # type: ignore[no-any-return]

    def predict(self, x: "Sample", out: "array[float] | None" = None) -> "array[float]":
        """Probabilities or real units, in `out` if given."""
        if self._run(self._program, x) < 0:
            self.retry(self._run, self._program, x, self.inputs)
        if out is None:
            out = zeros("f", 4 * self.outputs)
        if kernel.run(self._to_real, out) < 0:
            raise ValueError("out must be an array('f') of %d" % self.outputs)
        return out

    def score(self, x: "Sample") -> float:
        """An anomaly model's mean squared error. Above `threshold` is an anomaly."""
        if self.task != ANOMALY:
            raise ValueError("only an anomaly model has a score")
        self.forward(x)
        total = self.sums[0] + self.sums[1] * 65536.0
        return float(total / self.inputs / 4.0**self.header.input_fraction)

    def weights(self, layer: int) -> "list[array[float]]":
        """A layer's weights, one array a neuron, as they apply to scaled inputs."""
        from .rows import real_rows

        return [weights for weights, _ in real_rows(self, layer)]

    def biases(self, layer: int) -> "array[float]":
        from .rows import real_rows

        return array("f", [bias for _, bias in real_rows(self, layer)])

    def save(self, path: str) -> None:
        """Write the model. If power fails, `load` finds either the earlier file or this one."""
        from .saving import save

        save(self, path)

    def close(self) -> None:
        """Close a streamed model's file."""
        if self.stream:
            self.stream.file.close()

    def use(self, layers: "list[Layer]") -> None:
        """Link the forward pass through `layers`. If that fails, the network is as it was."""
        first, last = layers[0].shape, layers[-1].shape
        work, values, maps = self.work, self.values, self.header.input_maps
        kept = first.bits == 16 or self.task == ANOMALY
        if kept:
            values = [zeros("h", 2 * (first.inputs + 3 & ~3))] + values[1:]
        pixels = not kept and (maps, first.multiplier, first.offset) == (_PIXEL_MAP, 256, 0)
        steps: list[Step] = [
            (kernel.locate, work, first.inputs, int(pixels)),
            (kernel.scale, work, maps, len(maps), values[0], first.inputs),
        ]
        for index, layer in enumerate(layers):
            steps += layer.steps(work, self.sums, values[index], values[index + 1])
        if self.task == CLASSIFY:
            half = 16384 if last.activation == SIGMOID else 0
            steps.append((kernel.choose, values[-1], last.outputs, half))
        elif self.task == ANOMALY:
            steps.append((kernel.compare, values[0], values[-1], last.outputs, self.sums))
        runner = self.stream or kernel
        self._run = runner.run
        self._program = runner.link(work, steps)
        self.layers, self.values = layers, values

    def retry(
        self, run: "Callable[[Program, object], int]", program: "Program", x: "Sample", count: int
    ) -> int:
        """Run again on what the kernel would not take: as floats, or else to say what is wrong."""
        if len(x) != count:
            raise ValueError("expected %d values, got %d" % (count, len(x)))
        try:
            result = run(program, array("f", iter(x)))
        except TypeError:
            raise ValueError("values must be numbers")  # noqa: B904
        if result < 0:
            raise ValueError("a value is NaN")
        return result

    def softmax_step(self, softmax: object) -> "Step":
        shift = 11 - self.layers[-1].shape.fraction
        return softmax, self._result, self.activated, self.outputs, table(False), shift

    def _link_outputs(self) -> None:
        work, maps = self.work, self.header.output_maps
        steps: list[Step] = [(kernel.locate, work, self.outputs, 0)]
        self.activated = self._result
        if self.layers[-1].shape.activation == SOFTMAX:
            self.activated = zeros("h", 2 * self.outputs)
            steps.append(self.softmax_step(kernel.softmax))
        steps.append((kernel.unscale, work, maps, len(maps), self.activated, self.outputs))
        self._to_real = kernel.link(work, steps)


def _refuse_to_classify(x: "Sample") -> int:
    raise ValueError("not a classifier: use predict")
