"""Makes the errors in which every reader says what it cannot import."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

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


def opening(kind: str) -> AbstractContextManager[None]:
    """Only a file that its own format's library cannot open is called damaged."""
    return _failing_as(f"damaged, or not {kind} model")


def following(part: str) -> AbstractContextManager[None]:
    """Name the operator or layer that has a form which its reader does not know."""
    return _failing_as(f"cannot import {part} in the form that it has here")


@contextmanager
def _failing_as(message: str) -> Iterator[None]:
    try:
        yield
    except UmlpError:
        raise
    except Exception as error:  # the formats' libraries raise many kinds, and document none
        raise UmlpError(f"{message}: {error}") from error
