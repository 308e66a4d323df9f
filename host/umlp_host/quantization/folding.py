"""The same layer for inputs in other units."""

from typing import TypeVar

from ..network import Scaling
from ..operation import Foldable

_Layer = TypeVar("_Layer", bound=Foldable)


def rescaled(layer: _Layer, before: Scaling, after: Scaling) -> _Layer:
    """`layer`, made for inputs scaled as `before`, for inputs scaled as `after`."""
    return layer.times_inputs(after.std / before.std, (after.mean - before.mean) / before.std)
