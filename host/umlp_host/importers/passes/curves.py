"""Finds the steps that are functions of one value, so that one table can do the work of many."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...ops.shared.channels import is_uniform
from ...ops.shared.curve import Curve, X
from ..ir import PER_VALUE, Activate, Apply, Clamp, Graph, Leak, Node, Scale


def merge(graph: Graph, node: Node) -> bool:
    """Take the step before into a curve."""
    if not (isinstance(node.step, Apply) and (first := curve_of(node.source.step))):
        return False
    node.step = Apply(node.step.curve.of(first))
    graph.bypass(node, node.source)
    return True


def as_curves(node: Node) -> Iterator[tuple[Node, Curve]]:
    """Yield the node as a function of itself, then of its source, and so on as far as it is one."""
    curve = X
    yield node, curve
    while earlier := curve_of(node.step):
        node, curve = node.source, curve.of(earlier)
        yield node, curve


def curve_of(step: Any) -> Curve | None:
    """Return what a step does, if it does the same to every value."""
    if isinstance(step, PER_VALUE) and not is_uniform(*step):
        return None
    match step:
        case Apply(curve):
            return curve
        case Scale(gain, offset):
            return X * float(gain[0]) + float(offset[0])
        case Clamp(low, high):
            return X.clip(low[0], high[0])
        case Leak(slope) | Activate("leaky_relu", slope):
            return X.clip(low=0) + X.clip(high=0) * float(np.max(slope))
        case Activate("relu" | "sigmoid" | "tanh" as name):
            return Curve(name.title(), X)
    return None
