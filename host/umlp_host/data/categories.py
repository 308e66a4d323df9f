"""Columns of text as inputs: one for each category, which is 1 in its rows and else 0."""

from collections.abc import Sequence

import numpy as np

from ..model.description import Categories
from .column import Column
from .dataset import Array, check_width
from .labels import natural_order
from .sources import check_size
from .table import Table


def categories_of(column: Column) -> list[str]:
    return sorted(set(column.names()[0]), key=natural_order)


def places_in(column: Column, categories: Sequence[str]) -> Array:
    """Each row's index among the categories, or -1."""
    index, (names, codes) = {name: at for at, name in enumerate(categories)}, column.names()
    return np.array([index.get(name, -1) for name in names])[codes]


def inputs_of(table: Table, features: Sequence[int], categories: Categories) -> Array:
    """The model's inputs for each row."""
    if not any(categories):
        return table.numbers(features)
    width = sum(len(names) if names else 1 for names in categories)
    check_width(width)
    check_size("the rows, with an input for each category", 4 * width * len(table))
    blocks = [
        places_in(table.columns[at], names)[:, None] == np.arange(len(names))
        if names
        else table.numbers([at])
        for at, names in zip(features, categories, strict=True)
    ]
    return np.hstack(blocks, dtype=np.float32)
