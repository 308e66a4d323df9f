"""Takes a model's inputs from a pandas DataFrame or Series by name, and from text by category."""

import math
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import UmlpError, listed
from .description import MOST_CATEGORIES, Categories, Description


def column_names(x: Any) -> tuple[str, ...]:
    """Return a DataFrame's names; none for an array, or for columns that are only numbered."""
    return _texts(getattr(x, "columns", ()))


def by_name(x: Any, about: Description) -> Any:
    """Return the model's columns of `x`, in their order if both have names, with text as inputs."""
    if about.format.shape and isinstance(x, np.ndarray):
        x = _flattened(x, about.format.shape)
    is_series = hasattr(x, "iloc") and x.ndim == 1
    names = _texts(x.index) if is_series else column_names(x)
    if about.window > 1 or (names and names == about.features):
        return x
    if names and about.features:
        try:
            order = match_columns(names, about.columns, "x")
        except UmlpError as error:
            raise UmlpError(f"{error}. To take columns in their order, pass .to_numpy()") from None
        x = x.iloc[order].infer_objects() if is_series else x.iloc[:, order]
    if about.categories:
        cells = x if isinstance(x, np.ndarray) else np.asarray(x, object)
        has_text = cells.dtype.kind in "OU" or bool(names)
        if has_text and cells.shape[-1:] == (len(about.categories),):
            return encoded(cells, about.categories, about.columns)
    return x


def categories_in(x: Any) -> Categories:
    """Return the categories of a DataFrame's columns. Text that spells numbers is numbers."""
    found: list[list[str] | None] = []
    for title, column in x.items() if hasattr(x, "columns") and hasattr(x, "iloc") else ():
        try:
            column.astype(float)
            found.append(None)
        except (TypeError, ValueError):
            names = sorted({tidy(str(cell)) for cell in column.dropna().unique()})
            if len(names) > min(MOST_CATEGORIES, len(column) / 2):
                raise UmlpError(
                    f"column {title!r} holds {len(names):,} different texts, such as"
                    f" {names[0]!r}, too many for categories: drop it, or make it numbers"
                ) from None
            found.append(names)
    return found


def encoded(x: Any, categories: Categories, titles: Sequence[str]) -> NDArray[Any]:
    """Return one row or several, with each category as an input of its own."""
    cells, blocks = np.asarray(x, object), []
    for at, names in enumerate(categories):
        column = cells[..., at, None]
        if not names:
            blocks.append(column)
            continue
        spelled = {cell: tidy(str(cell)) for cell in set(column.flat)}
        if unknown := sorted(set(spelled.values()) - set(names)):
            raise UmlpError(
                f"column {titles[at] if titles else at + 1} holds {unknown[0]!r}, not one of"
                f" {', '.join(names)}: mend or remove those rows"
            )
        places = np.array([names.index(spelled[cell]) for cell in column.flat])
        blocks.append(places.reshape(column.shape) == np.arange(len(names)))
    try:
        return np.concatenate([block.astype(float) for block in blocks], axis=-1)
    except (TypeError, ValueError) as error:
        raise UmlpError(f"a column of numbers holds something else: {error}") from error


def match_columns(names: Sequence[str], wanted: Sequence[str], where: object) -> list[int]:
    """Return the place of each wanted name among `names`, in any case if some differ in that.

    Repeated names pair up in order. `where` says whose names they are, for an error.
    """
    is_exact = {*map(tidy, wanted)} <= {*map(tidy, names)}
    spell = tidy if is_exact else lambda name: tidy(name).casefold()
    places: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        places.setdefault(spell(name), []).append(at)
    found = [(places.get(spell(name)) or [-1]).pop(0) for name in wanted]
    if missing := [name for name, at in zip(wanted, found, strict=True) if at < 0]:
        raise UmlpError(
            f"{where} has no column {listed([*map(repr, missing)])}:"
            f" its columns are {listed(names)}"
        )
    for name in wanted:
        if name and places[spell(name)]:
            raise UmlpError(f"{where} has a second column {name!r}: rename one")
    return found


def tidy(name: str) -> str:
    """Return a name with one form of accents, and single spaces."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def _texts(names: Any) -> tuple[str, ...]:
    return tuple(names) if all(isinstance(name, str) for name in names) else ()


def _flattened(x: NDArray[Any], shape: Sequence[int]) -> NDArray[Any]:
    """Return images or series of the model's shape as rows, and a lone one as a row."""
    wanted, each, whole = ([n for n in sides if n != 1] for sides in (shape, x.shape[1:], x.shape))
    if each == wanted:
        return x.reshape(len(x), math.prod(shape))
    return x.ravel() if whole == wanted else x
