"""Folds a source's small steps into umlp's operations, without changing what they compute."""

from ..steps import Flow
from . import clamps, orders, padding, scales, tidying
from .leftovers import make_layer

# Each is tried on every node, and says whether it changed the graph. Earlier ones go first.
_PASSES = (
    tidying.merge_twins,
    scales.merge,
    scales.drop_idle,
    clamps.merge,
    orders.into_dense,
    orders.backwards,
    scales.into_input,
    clamps.into_input,
    scales.into_source,
    clamps.into_source,
    clamps.activation_into_source,
    clamps.drop_idle,
    clamps.before_scale,
    clamps.before_window,
    scales.into_reader,
    scales.merge_shared,
    scales.after_pool,
    padding.into_window,
    tidying.join_dense,
    tidying.simplest_kind,
)


def fold(flow: Flow) -> None:
    """Leave only the input and operations, but for a last Scale: that can be the outputs'."""
    while True:
        is_changed = any(sum(each(flow, node) for node in flow) for each in _PASSES)
        if not is_changed and not any(make_layer(flow, node) for node in flow):
            return
