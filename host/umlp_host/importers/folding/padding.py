"""The pass that makes explicit padding part of the next window."""

from dataclasses import replace

import numpy as np

from ...ops.depthwise import Depthwise
from ...ops.pool import Pool
from ...ops.shared.filters import Filters
from ...ops.shared.sliding import Sliding
from ..steps import WINDOWED, Flow, Node, Pad
from .clamps import reach


def into_window(flow: Flow, node: Node) -> bool:
    if not (isinstance(node.step, WINDOWED) and isinstance(node.source.step, Pad)):
        return False
    step, (padded, fill) = node.step, node.source.step
    top, bottom, left, right = np.add(padded.padding, step.sliding.padding).tolist()
    sliding = step.sliding._replace(shape=padded.shape, padding=(top, bottom, left, right))
    has_own = any(step.sliding.padding)
    if isinstance(step, Pool) and step.is_max:  # whose padding never wins
        step = replace(step, sliding=sliding)
        if step.fault() or fill > reach(node.source.source).low.min():
            return False
    elif has_own and (isinstance(step, Pool) or step.fill != fill):
        return False
    elif isinstance(step, Pool):
        step = _mean_with_padding(step, sliding, fill)
    elif isinstance(step, Filters):
        step = replace(step, sliding=sliding, fill=fill)
    else:
        step = Pad(sliding, fill)
    node.step = step
    flow.bypass(node, node.source)
    return True


def _mean_with_padding(pool: Pool, sliding: Sliding, fill: float) -> Depthwise:
    """A pool leaves padding out of its mean, and a filter counts it."""
    channels = sliding.shape[2]
    return Depthwise(
        np.full((channels, *sliding.kernel), pool.gain / sliding.taps),
        np.full(channels, pool.bias),
        sliding=sliding,
        fill=fill,
        activation=pool.activation,
        limits=pool.limits,
    )
