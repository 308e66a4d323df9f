"""Finds a layer's weights in a Keras file."""

import re
from typing import Any

import numpy as np

from ...model.float_model import Floats
from .config import Config, Nesting, kind_of, leaves_of

_WORD_START = re.compile("(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])")  # as in depthwise_conv2d


def in_h5(root: Any, nesting: Nesting) -> list[Floats]:
    """Grouped by top-level layer; a nested model's weights have their own layer in their names."""
    top, layer = nesting[0][0], nesting[-1][0]
    group = root[top["config"]["name"]]
    # A long list is divided into weight_names0, weight_names1 and so on.
    lists = sorted((key for key in group.attrs if "weight_names" in key), key=lambda k: (len(k), k))
    names = [name for key in lists for name in group.attrs[key]]
    names = [name.decode() if isinstance(name, bytes) else name for name in names]
    if len(nesting) > 1:
        leaves = {leaf["config"]["name"]: leaf for leaf in leaves_of(top)}
        names = [name for name in names if _owner(name, leaves) == layer["config"]["name"]]
    return [np.array(group[name], float) for name in names]


def _owner(weight: str, layers: dict[str, Config]) -> str | None:
    """Name the layer that a weight such as "block/conv1/bn/gamma:0" belongs to."""
    *scopes, _ = weight.split("/")
    if not scopes:  # Keras 2 names Normalization's weights so
        return next((name for name in layers if kind_of(layers[name]) == "Normalization"), None)
    # A layer's name may hold slashes, so the longest that fits is the one.
    endings = ["/".join(scopes[start:]) for start in range(len(scopes))]
    # TensorFlow 1 numbers the scope of a layer that is built twice.
    endings += [re.sub(r"_\d+$", "", ending) for ending in endings]
    return next((ending for ending in endings if ending in layers), None)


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
