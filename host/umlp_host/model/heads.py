"""A model in two parts: frozen layers that end in bytes, and a head that takes those bytes."""

from dataclasses import replace

from numpy.typing import ArrayLike

from ..ops.shared.byte_operation import AS_IT_IS, Bytes, bytes_of
from .description import Description
from .integer_model import Model


def values_for_head(frozen: Model, x: ArrayLike) -> Bytes:
    """Return what the frozen layers make of raw rows."""
    return bytes_of(frozen.forward(x), AS_IT_IS)


def joined(frozen: Model, head: Model, about: Description) -> Model:
    """Return both as one model. The head is a chain, whose input maps leave bytes as they are."""
    return replace(
        head,
        layers=[*frozen.layers, *head.layers],
        description=about,
        input_fraction=frozen.input_fraction,
        input_maps=frozen.input_maps,
    )
