"""Follows a TFLite file's input through its operators, which it keeps in order of use."""

import math

import numpy as np

from ..chain import Chain
from ..refusals import refuse_unknown, unsupported
from ..runtimes import LiteRT
from . import operators, shapes
from .file import File, Node

_KNOWN = {*operators.OPERATORS, *shapes.ARITHMETIC, "SHAPE"}


class Walk:
    def __init__(self, file: File) -> None:
        refuse_unknown((node.kind for node in file.nodes), _KNOWN)
        self.file, source = file, file.only_input()
        self.chain = Chain(file.shape(source))
        self.shapes: dict[int, tuple[int, ...]] = {}
        self.newest: set[int] = set()
        """The tensors that hold the values at the end of the chain, in one shape or another."""
        if file.is_whole(source):
            self.chain.integer_input(file.dtype(source))
        self._reach(source)

    def run(self) -> Chain:
        for node in self.file.nodes:
            fed = [index for index in node.inputs if not self.file.is_constant(index)]
            if node.kind == "SHAPE":
                shape = self.shapes[fed[0]] if fed else self.file.array(node.inputs[0]).shape
                self.file.computed[node.result] = np.array(shape, int)
            elif not fed:
                self._constant(node)
            elif len(fed) == 1 and fed[0] in self.newest:
                self.chain.reshape(self.shapes[fed[0]])
                self._step(node, fed[0])
                self._reach(node.result)
            else:
                raise unsupported(f"{node.kind}, where the graph branches")
        outputs = self.newest.intersection(self.file.graph.OutputsAsNumpy().tolist())
        if not outputs:
            raise unsupported("a graph that goes on past its outputs")
        self.chain.reshape(self.shapes[min(outputs)])
        self.chain.runtime = LiteRT(self.file.stored, min(outputs))
        return self.chain

    def _constant(self, node: Node) -> None:
        file, first = self.file, node.inputs[0]
        dtype = file.dtype(node.result)
        is_plain = not any(map(file.is_quantized, (*node.inputs, node.result)))
        if node.kind in shapes.ARITHMETIC and is_plain and file.fused_activation(node) == "NONE":
            result = shapes.ARITHMETIC[node.kind](node.options, *map(file.array, node.inputs))
            file.computed[node.result] = np.asarray(result).astype(dtype)
        elif node.kind == "DEQUANTIZE":
            file.converted[node.result] = first
        else:
            raise unsupported(f"{node.kind} of a constant")

    def _step(self, node: Node, source: int) -> None:
        file = self.file
        if node.kind in shapes.MOVING and source == node.inputs[0]:
            move, operands = shapes.MOVING[node.kind], list(map(file.array, node.inputs[1:]))
            self.chain.rearrange(lambda values: move(node.options, values, *operands), node.kind)
            return
        if node.kind not in operators.OPERATORS:
            raise unsupported(node.kind)
        if file.is_whole(source) and node.kind != "CAST":
            raise unsupported(f"{node.kind} on integers")
        operators.apply(self.chain, node, file)
        self.newest = set()

    def _reach(self, index: int) -> None:
        file, chain = self.file, self.chain
        # The file has 1 for each size that the converter left free.
        if math.prod(file.shape(index)) == math.prod(chain.shape):
            chain.reshape(file.shape(index))
        self.newest.add(index)
        self.shapes[index] = chain.shape
        if file.is_quantized(index):
            steps, zero_points = file.quantization(index)
            if len(steps) > 1:
                raise unsupported("values between layers with a step for each channel")
            chain.quantized(steps.item(), zero_points.item(), file.dtype(index))
        elif file.dtype(index) == np.float16:
            chain.rounds = True
