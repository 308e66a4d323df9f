"""Finds a layer's weights in a Keras file."""

import re
from typing import Any

import numpy as np

from ...model.float_model import Floats
from .config import Nesting

_WORD_START = re.compile("(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])")  # as in depthwise_conv2d


def in_h5(root: Any, nesting: Nesting) -> list[Floats]:
    """Grouped by top-level layer; a nested model's weights have their own layer in their names."""
    group = root[nesting[0][0]["config"]["name"]]
    names = [
        name.decode() if isinstance(name, bytes) else name for name in group.attrs["weight_names"]
    ]
    if len(nesting) > 1:
        names = [name for name in names if nesting[-1][0]["config"]["name"] in name.split("/")]
    return [np.array(group[name], float) for name in names]


def in_archive(group: Any, nesting: Nesting) -> list[Floats]:
    """Grouped by class, as dense, dense_1 and so on, whatever the layers' names."""
    for layer, number in nesting:
        kind = _WORD_START.sub("_", layer["class_name"]).lower()
        # Keras 2.13 names the parent otherwise, and on Windows joins the two with a backslash.
        pattern = rf"(?:layers|_layer_checkpoint_dependencies)[/\\]{kind}(?:_(\d+))?"
        paths = [*group, *(f"{parent}/{child}" for parent in group for child in group[parent])]
        found = {int(hit[1] or 0): path for path in paths if (hit := re.fullmatch(pattern, path))}
        group = group[found[sorted(found)[number]]]
    variables = group.get("vars", {})
    return [np.array(variables[str(index)], float) for index in range(len(variables))]
