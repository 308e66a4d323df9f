"""The programs that a source was made for, which do not share umlp's reading of it."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..model.float_model import Floats

Run = Callable[[Floats], Floats]
"""From the source's input to its output, both as real numbers."""


class Integers(NamedTuple):
    """An integer q stands for (q - zero_point) * step."""

    step: Floats | float
    zero_point: Floats | float

    def real(self, values: NDArray[Any]) -> Floats:
        return np.asarray((values.astype(float) - self.zero_point) * self.step)


_PLAIN = Integers(1.0, 0.0)
_ONLY_FATAL = 4


class Runtime(Protocol):
    name: ClassVar[str]
    package: ClassVar[str]

    def start(self) -> Run:
        """Raises ImportError if it is not installed."""


@dataclass
class OnnxRuntime:
    name: ClassVar[str] = "ONNX Runtime"
    package: ClassVar[str] = "onnxruntime"

    model: Any
    input: str
    dtype: np.dtype[Any]
    output: str
    integers: Integers | None
    """How the output is held, if it is quantized."""

    def start(self) -> Run:
        runtime = importlib.import_module("onnxruntime")
        if all(value.name != self.output for value in self.model.graph.output):
            self.model.graph.output.add(name=self.output)  # the scores behind an ArgMax
        options = runtime.SessionOptions()
        # Its fused integer kernels overflow on some CPUs.
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level, options.intra_op_num_threads = _ONLY_FATAL, 1
        session = runtime.InferenceSession(
            self.model.SerializeToString(), options, ["CPUExecutionProvider"]
        )

        def run(values: Floats) -> Floats:
            (result,) = session.run([self.output], {self.input: _stored(values, self.dtype)})
            if isinstance(result, list):  # ZipMap's dictionaries
                result = _in_class_order(self.model, result)
            return (self.integers or _PLAIN).real(np.asarray(result))

        return run


@dataclass
class LiteRT:
    name: ClassVar[str] = "LiteRT"
    package: ClassVar[str] = "ai-edge-litert"

    stored: bytes
    output: int

    def start(self) -> Run:
        runtime = importlib.import_module("ai_edge_litert.interpreter")
        kernels = runtime.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        interpreter = runtime.Interpreter(
            model_content=self.stored, experimental_op_resolver_type=kernels
        )
        interpreter.allocate_tensors()
        (source,) = interpreter.get_input_details()
        result = next(d for d in interpreter.get_output_details() if d["index"] == self.output)
        taken, given = _held_as(source), _held_as(result)

        def run(values: Floats) -> Floats:
            stored = _stored(values / taken.step + taken.zero_point, np.dtype(source["dtype"]))
            interpreter.set_tensor(source["index"], stored)
            interpreter.invoke()
            return given.real(interpreter.get_tensor(self.output))

        return run


def _held_as(details: dict[str, Any]) -> Integers:
    step, zero_point = details["quantization"]
    is_quantized = step and np.dtype(details["dtype"]).kind != "f"
    return Integers(step, zero_point) if is_quantized else _PLAIN


def _stored(values: Floats, dtype: np.dtype[Any]) -> NDArray[Any]:
    if dtype.kind in "iu":
        values = np.rint(values).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)


def _in_class_order(model: Any, results: Sequence[dict[Any, float]]) -> list[list[float]]:
    (names,) = next(node.attribute for node in model.graph.node if node.op_type == "ZipMap")
    classes = [name.decode() for name in names.strings] or names.ints
    return [[result[name] for name in classes] for result in results]
