"""Takes a model's inputs from a pandas DataFrame or Series by name."""

from typing import Any

from .description import Description
from .errors import UmlpError


def column_names(x: Any) -> tuple[str, ...]:
    """A DataFrame's names; none for an array, or for columns that are only numbered."""
    return _texts(getattr(x, "columns", ()))


def by_name(x: Any, about: Description) -> Any:
    """`x` with just the model's features, in their order, if both have names."""
    is_series = hasattr(x, "iloc") and x.ndim == 1
    names = _texts(x.index) if is_series else column_names(x)
    if not names or not about.features or about.window > 1 or names == about.features:
        return x
    spell = _tidy if {*map(_tidy, about.features)} <= {*map(_tidy, names)} else _folded
    places: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        places.setdefault(spell(name), []).append(at)
    for feature in about.features:
        if len(found := places.get(spell(feature), [])) != 1:
            raise UmlpError(
                f"the model needs one column named {feature!r}, and there are {len(found)}:"
                " rename the columns, or pass .to_numpy() to use them in the order they are in"
            )
    order = [places[spell(feature)][0] for feature in about.features]
    return x.iloc[order].infer_objects() if is_series else x.iloc[:, order]


def _texts(names: Any) -> tuple[str, ...]:
    return tuple(names) if all(isinstance(name, str) for name in names) else ()


def _tidy(name: str) -> str:
    return " ".join(name.split())


def _folded(name: str) -> str:
    return _tidy(name).casefold()
