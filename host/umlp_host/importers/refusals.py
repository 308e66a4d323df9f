"""How every reader says what it cannot import."""

from collections.abc import Iterable

from ..errors import UmlpError


def unsupported(*what: str) -> UmlpError:
    return UmlpError(
        f"cannot import {', '.join(what)}. umlp runs dense layers, convolutions, pooling and sums, "
        "with ReLU, leaky ReLU, sigmoid, tanh or softmax, and folds in normalization, scaling, "
        "padding, Flatten and Dropout"
    )


def refuse_unknown(found: Iterable[str], known: Iterable[str]) -> None:
    """Name every foreign kind of layer at once, so that nobody removes them one by one."""
    accepted = set(known)
    if unknown := [name for name in dict.fromkeys(found) if name not in accepted]:
        raise unsupported(*unknown)
