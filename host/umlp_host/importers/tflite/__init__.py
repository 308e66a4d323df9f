"""Reads TensorFlow Lite (LiteRT) files: float, hybrid and integer."""

import math
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...errors import UmlpError
from .. import functions
from ..builder import GraphBuilder, Runtime, Tensor
from ..refusals import Obstacles, refuse_unknown, unsupported
from . import recurrent, variables
from .file import File, Node, model_in_c
from .moves import MOVING, move
from .operators import ARITHMETIC, JOINING, OPERATORS, activate_fused

_KNOWN = {*OPERATORS, *ARITHMETIC, recurrent.KIND, "SHAPE", *variables.KINDS}


def read(path: Path) -> GraphBuilder:
    return Reader(File(path.read_bytes())).run()


def read_c_array(path: Path) -> GraphBuilder:
    return Reader(File(model_in_c(path.read_bytes()))).run()


class Reader:
    def __init__(self, file: File) -> None:
        self.file, self.obstacles = file, Obstacles()
        source, *others = inputs = file.graph.InputsAsNumpy().tolist()
        if others:
            self.obstacles.add(f"a model with {len(inputs)} inputs")
        if not file.has_fixed_size(source):
            self.obstacles.add("an input whose size is not fixed: leave only the batch size free")
        self.graph = GraphBuilder(file.shape(source))
        self.values: dict[int, Tensor] = {}
        if file.is_whole(source):
            self.graph.integer_input(file.dtype(source))
        self._reach(source)
        self._stand_in(others)

    def run(self) -> GraphBuilder:
        state = variables.Variables(self.file, self.graph, self.values)
        for node in self.file.nodes:
            with self.obstacles.at(node.kind, self.file.name(node.result)):
                if node.kind == "WHILE":
                    raise unsupported("WHILE, a loop (import an LSTM or a GRU from its Keras file)")
                refuse_unknown([node.kind], _KNOWN)
                if not state.visit(node):
                    self._visit(node)
                continue
            self._stand_in(node.results)
        self.obstacles.check()
        self.file.check_one_graph()
        state.check_assigned()
        outputs = self.file.graph.OutputsAsNumpy().tolist()
        self.graph.end_in({at: self.values.get(at) or self.file.values(at) for at in outputs})
        self.graph.runtime = Runtime("LiteRT", "ai-edge-litert", self.file.runner)
        return self.graph

    def _visit(self, node: Node) -> None:
        fed = [index for index in node.inputs if not self.file.is_constant(index)]
        if node.kind == "SHAPE":
            array = self.values[fed[0]].places if fed else self.file.array(node.inputs[0])
            self.file.computed[node.result] = np.array(array.shape, int)
        elif not fed:
            self._constant(node)
        elif node.kind in MOVING:
            self._move(node, fed)
        else:
            self.graph.value = self.values[fed[0]]
            self._step(node, fed)
            self._reach(node.result)

    def _stand_in(self, results: list[int]) -> None:
        """Go on past an obstacle, with the real values that the file says it gives."""
        for index in results:
            with suppress(UmlpError):
                if not self.file.is_whole(index):
                    self.values[index] = self.graph.stand_in(self.file.shape(index))

    def _constant(self, node: Node) -> None:
        """Work out a shape, or what an unrolled recurrent layer makes of its first state."""
        file = self.file
        if node.kind == "DEQUANTIZE":
            file.converted[node.result] = node.inputs[0]
            return
        if node.kind not in ARITHMETIC or file.fused_activation(node) != "NONE":
            raise unsupported(f"{node.kind} of a constant")
        operands = (file.array(at) if file.is_whole(at) else file.values(at) for at in node.inputs)
        results = ARITHMETIC[node.kind](node.options, *operands)
        parts = results if isinstance(results, list) else [np.asarray(results)]
        for index, part in zip(node.results, parts, strict=True):
            dtype, is_whole = file.dtype(index), file.is_whole(index)
            stored = part.astype(dtype) if is_whole else file.params(index).quantize(part, dtype)
            file.computed[index] = np.asarray(stored)

    def _move(self, node: Node, fed: list[int]) -> None:
        results = move(self.graph, node, self.file, {index: self.values[index] for index in fed})
        for index, self.graph.value in zip(node.results, results, strict=True):
            activate_fused(self.graph, node, self.file)
            self._reach(index)

    def _step(self, node: Node, fed: list[int]) -> None:
        file, (source, *others) = self.file, fed
        if node.kind == recurrent.KIND:
            recurrent.lstm(self.graph, node, file)
            return
        if others and node.kind not in JOINING:
            raise unsupported(f"{node.kind} of two computed tensors")
        if node.kind not in OPERATORS:
            raise unsupported(node.kind)
        if file.is_whole(source) and node.kind != "CAST":
            raise unsupported(f"{node.kind} on integers")
        if others:
            functions.combine(self.graph, JOINING[node.kind], self.values[others[0]])
        else:
            OPERATORS[node.kind](self.graph, node, file)
        activate_fused(self.graph, node, file)

    def _reach(self, index: int) -> None:
        file, graph = self.file, self.graph
        # The file has 1 for each size that the converter left free.
        if math.prod(file.shape(index)) == math.prod(graph.shape):
            graph.reshape(file.shape(index))
        if file.is_quantized(index):
            graph.quantized(file.params(index), file.dtype(index))
        elif file.dtype(index) == np.float16:
            graph.rounds = True
        self.values[index] = graph.value
