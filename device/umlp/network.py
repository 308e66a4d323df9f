"""A network ready to run, and the calls that users make. linking.py puts one together."""

import gc
from array import array

if False:
    from collections.abc import Callable, Sequence

    from .format import Header, Shape
    from .kernels import Block, Program, Values
    from .stream import Stream

    Sample = Sequence[float]
    Run = Callable[[Program, object], int]


class Layer:
    flipped = False
    """Whether its weights are in the form that the DSP kernel reads fastest."""

    def __init__(self, shape: "Shape", blocks: "Sequence[Block]") -> None:
        self.shape = shape
        self.blocks = blocks  # runs of whole tiles, then the row records


class Network:
    inputs: int
    outputs: int
    task: int
    labels: "Sequence[str | int]"
    window = 0
    threshold = 0.0
    learned: int
    origin = 0
    streamed = False
    biased = True
    saves = 0
    """Of all networks together. Any of them may have replaced the file that a stream reads."""

    # A program holds only addresses, so these keep its buffers alive.
    header: "Header"
    layers: "Sequence[Layer]"
    stream: "Stream | None" = None
    work: "Values"
    sums: "Values"
    curves: "Sequence[Values]" = ()
    values: "list[Values]"
    """values[i] is what layer i reads, padded to whole groups."""
    result: "Values"
    activated: "Values"
    """The result after any softmax."""
    run: "Run"
    program: "Program"
    to_real: "Program"

    def classify(self, x: "Sample") -> int:
        """The index of the likeliest class."""
        result = self.run(self.program, x)
        return result if result >= 0 else retry(self.run, self.program, x, self.inputs)

    def forward(self, x: "Sample") -> "array[int]":
        """The last layer's integers, before any softmax. The next call overwrites them."""
        if self.run(self.program, x) < 0:
            retry(self.run, self.program, x, self.inputs)
        return self.result  # type: ignore[no-any-return]

    def predict(self, x: "Sample", out: "array[float] | None" = None) -> "array[float]":
        """Probabilities or real units, in `out` if given."""
        if self.run(self.program, x) < 0:
            retry(self.run, self.program, x, self.inputs)
        if out is None:
            out = array("f", bytes(4 * self.outputs))
        if self.run(self.to_real, out) < 0:
            raise ValueError("out must be an array('f') of %d" % self.outputs)
        return out

    def score(self, x: "Sample") -> float:
        """An anomaly model's mean squared error. Above `threshold` is an anomaly."""
        if self.task != 2:
            raise ValueError("only an anomaly model has a score")
        self.forward(x)
        total = self.sums[0] + float(self.sums[1]) * 65536
        return float(total / self.inputs / 4**self.header.input_fraction)

    def weights(self, layer: int) -> "list[array[float]]":
        """A layer's weights, one array a neuron, as they apply to scaled inputs."""
        from .rows import weights

        return weights(self, layer)

    def biases(self, layer: int) -> "array[float]":
        from .rows import biases

        return biases(self, layer)

    def save(self, path: str) -> None:
        """Write the model. If power fails, `load` finds either the earlier file or this one."""
        from .saving import save

        save(self, path)

    def close(self) -> None:
        """Close a streamed model's file."""
        if self.stream:
            self.stream.file.close()


def refuse_to_classify(x: "Sample") -> int:
    raise ValueError("not a classifier: use predict")


def retry(run: "Run", program: "Program", x: "Sample", count: int) -> int:
    """Run again on what the kernel would not take: as floats, or else to say what is wrong."""
    if len(x) != count:
        raise ValueError("expected %d values, got %d" % (count, len(x)))
    try:
        result = run(program, array("f", iter(x)))
    except TypeError:
        result = -1
    if result < 0:
        raise ValueError("a value is NaN or not a number")
    return result


def no_room(needed: int) -> MemoryError:
    gc.collect()
    free = gc.mem_free()  # type: ignore[attr-defined]
    pieces = " in small pieces" * (free >= needed)
    return MemoryError("needs %d bytes of heap; %d are free%s" % (needed, free, pieces))
