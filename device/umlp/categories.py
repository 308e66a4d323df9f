"""Turns a row with text in it into the inputs of a model that was trained on categories."""

from array import array

from .network import reading_of

if False:
    from collections.abc import Sequence
    from typing import Any

    from .network import Network


class Encoder:
    """A number stays one input. A text becomes an input for each category: 1 for its own."""

    def __init__(self, net: "Network") -> None:
        # For each column: None for a number, or the names of its categories.
        self.categories: Any = reading_of(net.runner.model).get("categories")
        if not self.categories:
            raise ValueError("this model has no categories: give it the row itself")
        self._inputs = array("f", bytes(4 * net.inputs // (net.window or 1)))

    def encode(self, row: "Sequence[Any]") -> "array[float]":
        """The inputs for a row of the training table's features. The next call overwrites them."""
        inputs, at = self._inputs, 0
        if len(row) != len(self.categories):
            raise ValueError("expected %d values" % len(self.categories))
        for column in range(len(row)):
            names, value = self.categories[column], row[column]
            if names is None:
                inputs[at] = value
                at += 1
            elif value in names:
                for name in names:
                    inputs[at] = 1 if name == value else 0
                    at += 1
            else:
                raise ValueError("%r is not one of %s" % (value, ", ".join(names)))
        return inputs
