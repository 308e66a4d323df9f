"""Passes that get rid of a Reorder. Only a dense layer and the input have any order one likes."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...model.float_model import Dense, Limits
from ..steps import Activate, Clamp, Flow, Input, Node, Places, Reorder, Scale


def into_dense(flow: Flow, node: Node) -> bool:
    if not (isinstance(node.step, Dense) and isinstance(node.source.step, Reorder)):
        return False
    columns = np.argsort(node.source.step.order)
    node.step = replace(node.step, weights=node.step.weights[:, columns])
    flow.bypass(node, node.source)
    return True


def backwards(flow: Flow, node: Node) -> bool:
    if not (isinstance(node.step, Reorder) and flow.reads_alone(node)):
        return False
    source, order = node.source, node.step.order
    step = source.step
    if isinstance(step, Dense):
        source.step = with_rows(step, order)
    elif isinstance(step, Input):
        earlier = np.arange(node.size) if step.order is None else step.order
        source.step = Input(earlier[order], _moved(step.clamp, order), _moved(step.scale, order))
    elif isinstance(step, Scale | Clamp | Activate):
        source.step = step if isinstance(step, Activate) else _moved(step, order)
        flow.insert(node.step, before=source)
    else:
        return False
    flow.replace(node, source)
    return True


def with_rows(layer: Dense, order: Places) -> Dense:
    """The layer, giving its values in that order."""
    return replace(
        layer,
        weights=layer.weights[order],
        bias=layer.bias[order],
        weight_scales=None if layer.weight_scales is None else layer.weight_scales[order],
        limits=layer.limits and _moved(layer.limits, order),
    )


def _moved(step: Scale | Clamp | Limits, order: Places) -> Any:
    return type(step)(*(part if part.size == 1 else part[order] for part in step))
