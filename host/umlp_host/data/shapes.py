"""Whether samples lie in the order that a model takes."""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul

from ..errors import UmlpError


def same_order(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether one shape is the other with neighbouring dimensions merged, as 64x3 is 8x8x3."""
    cuts, other_cuts = ({1, *accumulate(shape, mul)} for shape in (first, second))
    return cuts <= other_cuts or other_cuts <= cuts


def shape_text(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


def check_order(what: str, shape: Sequence[int], taken: Sequence[int]) -> None:
    if taken and not same_order(shape, taken):
        raise UmlpError(
            f"{what} has {shape_text(shape)} values, but the model takes "
            f"{shape_text(taken)}: transpose the data, "
            "or if the model was imported, import it again with another --layout"
        )
