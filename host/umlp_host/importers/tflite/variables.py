"""Reads variables that hold a tensor's latest values, as those of a streaming network do.

Each value has an age: the variable's are -size to -1, and those that a call adds count from 0.
The operators that move values are run on the ages too, which shows what the variable keeps.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import UmlpError
from ...ops.history import History
from ...ops.shared.operation import flat_shape
from ..builder import GraphBuilder, Tensor
from ..ir import Indices
from ..refusals import unsupported
from .file import File, Node
from .moves import MOVING

KINDS = ("CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE")
_KEEPING_AGES = {*MOVING, "QUANTIZE", "DEQUANTIZE"} - {"CONCATENATION", "PACK"}


@dataclass
class Variable:
    name: str
    initial: NDArray[Any]
    """This is its first value, as it is stored."""
    fill: float = 0.0
    added: int = 0
    """A call adds so many values, once an operator has joined them to it."""
    is_assigned: bool = False

    def refusal(self) -> UmlpError:
        return unsupported(f"the variable {self.name!r}, which is not a window on earlier values")


class Aged(NamedTuple):
    variable: Variable
    ages: Indices


class Variables:
    def __init__(self, file: File, graph: GraphBuilder, values: dict[int, Tensor]) -> None:
        self.file, self.graph, self.values = file, graph, values
        self.by_name: dict[str, Variable] = {}
        self.handles: dict[int, Variable] = {}
        self.aged: dict[int, Aged] = {}

    def visit(self, node: Node) -> bool:
        """Follow a node, and say whether that is all there is to do."""
        if node.kind in KINDS:
            self._access(node)
            return True
        fed = [index for index in node.inputs if not self.file.is_constant(index)]
        unjoined = [index for index in fed if index in self.aged and index not in self.values]
        if node.kind == "CONCATENATION" and len(fed) == 2 and node.inputs[:-1] == unjoined:
            self._join(node)
            return True
        if len(fed) == 1 and fed[0] in self.aged and node.kind in _KEEPING_AGES:
            self._move(node, *fed)
        elif unjoined:
            raise self.aged[unjoined[0]].variable.refusal()
        return bool(unjoined)

    def check_assigned(self) -> None:
        for variable in self.by_name.values():
            if variable.added and not variable.is_assigned:
                raise variable.refusal()

    def _access(self, node: Node) -> None:
        if node.kind == "CALL_ONCE":
            self._initialize(node.options.InitSubgraphIndex())
        elif node.kind == "VAR_HANDLE":
            if (name := _name_of(node)) not in self.by_name:
                raise unsupported(f"the variable {name!r}, which has no initial value")
            self.handles[node.result] = self.by_name[name]
        elif node.kind == "READ_VARIABLE":
            self._read(self.handles[node.inputs[0]], node.result)
        else:
            variable, given = self.handles[node.inputs[0]], self.aged.get(node.inputs[1])
            latest = np.arange(-variable.initial.size, 0) + variable.added
            is_own = given and given.variable is variable and not variable.is_assigned
            if not (is_own and given and np.array_equal(given.ages.ravel(), latest)):
                raise variable.refusal()
            variable.is_assigned = True

    def _initialize(self, subgraph: int) -> None:
        file, names = copy(self.file), {}
        file.open_subgraph(subgraph)
        for node in file.nodes:
            if node.kind == "VAR_HANDLE":
                names[node.result] = _name_of(node)
            elif node.kind == "ASSIGN_VARIABLE":
                name = names[node.inputs[0]]
                self.by_name[name] = Variable(name, file.array(node.inputs[1]))
            else:
                raise unsupported(f"{node.kind} for a variable's initial value")

    def _read(self, variable: Variable, result: int) -> None:
        initial = self.file.params(result).dequantize(variable.initial)
        if variable.is_assigned:
            raise variable.refusal()
        if np.ptp(initial):
            raise unsupported(f"the variable {variable.name!r}, whose initial values differ")
        variable.fill = float(initial.flat[0])
        self.aged[result] = Aged(variable, np.arange(-initial.size, 0).reshape(initial.shape))

    def _move(self, node: Node, source: int) -> None:
        variable, ages = self.aged[source]
        operands = (ages if index == source else self.file.array(index) for index in node.inputs)
        moved = MOVING[node.kind](node.options, *operands) if node.kind in MOVING else ages
        parts = moved if isinstance(moved, list) else [moved]
        for index, part in zip(node.results, parts, strict=True):
            self.aged[index] = Aged(variable, part)

    def _join(self, node: Node) -> None:
        """Record the join of a variable's latest values and new ones."""
        (variable, old), graph = self.aged[node.inputs[0]], self.graph
        graph.value = self.values[node.inputs[1]]
        added = graph.value.places.size
        ages = MOVING[node.kind](node.options, old, np.arange(added).reshape(graph.shape))
        is_window = np.array_equal(ages.ravel(), np.arange(-old.size, added))
        if variable.added or not is_window or self.file.fused_activation(node) != "NONE":
            raise variable.refusal()
        variable.added = added
        graph.layer(History(added, flat_shape(ages.size), variable.fill), 1, ages.shape)
        self.aged[node.result], self.values[node.result] = Aged(variable, ages), graph.value


def _name_of(handle: Node) -> str:
    return str((handle.options.SharedName() or b"").decode(errors="replace"))
