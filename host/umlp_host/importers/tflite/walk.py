"""Follows a TFLite file's input through its operators, which it keeps in order of use."""

import math

import numpy as np

from ..chain import GraphBuilder
from ..recording import Value
from ..refusals import following, refuse_unknown, unsupported
from ..runtimes import LiteRT
from . import operators, shapes
from .file import File, Node

_KNOWN = {*operators.OPERATORS, *shapes.ARITHMETIC, "SHAPE"}


class Walk:
    def __init__(self, file: File) -> None:
        refuse_unknown((node.kind for node in file.nodes), _KNOWN)
        self.file, source = file, file.only_input()
        self.chain = GraphBuilder(file.shape(source))
        self.values: dict[int, Value] = {}
        if file.is_whole(source):
            self.chain.integer_input(file.dtype(source))
        self._reach(source)

    def run(self) -> GraphBuilder:
        for node in self.file.nodes:
            fed = [index for index in node.inputs if not self.file.is_constant(index)]
            if node.kind == "SHAPE":
                array = self.values[fed[0]].places if fed else self.file.array(node.inputs[0])
                self.file.computed[node.result] = np.array(array.shape, int)
            elif not fed:
                self._constant(node)
            else:
                self.chain.value = self.values[fed[0]]
                with following(node.kind):
                    self._step(node, fed)
                self._reach(node.result)
        outputs = self.file.graph.OutputsAsNumpy().tolist()
        if not self.values.keys() >= set(outputs):
            raise unsupported("an output that does not depend on the input")
        result = self.chain.last_of({index: self.values[index] for index in outputs})
        self.chain.runtime = LiteRT(self.file.stored, result)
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

    def _step(self, node: Node, fed: list[int]) -> None:
        file, (source, *others) = self.file, fed
        if others and node.kind not in operators.JOINING:
            raise unsupported(f"{node.kind} of two computed tensors")
        if node.kind in shapes.MOVING and source == node.inputs[0]:
            move, operands = shapes.MOVING[node.kind], list(map(file.array, node.inputs[1:]))
            self.chain.rearrange(lambda values: move(node.options, values, *operands), node.kind)
            return
        if node.kind not in operators.OPERATORS:
            raise unsupported(node.kind)
        if file.is_whole(source) and node.kind != "CAST":
            raise unsupported(f"{node.kind} on integers")
        if others:
            self.chain.add(self.values[others[0]], operators.JOINING[node.kind])
        else:
            operators.OPERATORS[node.kind](self.chain, node, file)
        operators.activate_fused(self.chain, node, file)

    def _reach(self, index: int) -> None:
        file, chain = self.file, self.chain
        # The file has 1 for each size that the converter left free.
        if math.prod(file.shape(index)) == math.prod(chain.shape):
            chain.reshape(file.shape(index))
        if file.is_quantized(index):
            steps, zero_points = file.quantization(index)
            if len(steps) > 1:
                raise unsupported("values between layers with a step for each channel")
            chain.quantized(steps.item(), zero_points.item(), file.dtype(index))
        elif file.dtype(index) == np.float16:
            chain.rounds = True
        self.values[index] = chain.value
