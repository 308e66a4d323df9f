"""Finds a Keras layer's settings and weights, in the forms that its versions have used."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...model.float_model import Floats
from ..refusals import unsupported

Config = dict[str, Any]
Nesting = tuple[tuple[Config, int], ...]
"""A nesting lists a layer's models and then itself, each with its number among its own kind."""

MODELS = {"Sequential", "Functional", "Model"}
_HOLDERS = {"LSTM", "GRU", "Bidirectional", "TimeDistributed"}
_WORD_START = re.compile("(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])")  # as in depthwise_conv2d


def kind_of(layer: Config) -> str:
    """Return a layer's kind. A user's own class may have the name of one of Keras's."""
    module = layer.get("module") or "keras"
    is_own = re.match(r"(tf_|tensorflow\.(python\.)?)?keras\b", module)
    if layer["class_name"] == "TFOpLambda":  # what Keras 2 makes of a + b, and the like
        return f"tf.{layer['config']['function']}"
    return str(layer["class_name"]) if is_own else f"{module}.{layer['class_name']}"


def name_of(layer: Config) -> str:
    return str(layer.get("name") or layer["config"]["name"])


def dtype_of(config: Config) -> str:
    policy = config.get("dtype") or "float32"
    return str(
        policy["config"].get("name", policy["class_name"]) if isinstance(policy, dict) else policy
    )


def layers_of(model: Config, around: Nesting) -> list[Nesting]:
    config = model["config"]
    layers = config if isinstance(config, list) else config["layers"]  # a list before Keras 2.2.3
    kinds = [layer["class_name"] for layer in layers]
    return [(*around, (layer, kinds[:at].count(kinds[at]))) for at, layer in enumerate(layers)]


def leaves_of(model: Config) -> Iterator[Config]:
    for ((layer, _),) in layers_of(model, ()):
        yield from leaves_of(layer) if layer["class_name"] in MODELS else [layer]


def names_in(tensors: Any) -> list[str]:
    """Name the layers that gave the tensors in a call's arguments, or in a model's ends."""
    match tensors:
        case {"config": {"keras_history": history}}:
            return names_in(history)
        case [str(name), int(), int(), *_]:
            return [name]
        case dict():
            return names_in(list(tensors.values()))
        case list():
            return [name for part in tensors for name in names_in(part)]
    return []


def sources_of(layer: Config) -> list[str]:
    """Name the layers that a layer of a Functional model is called on."""
    call, *others = layer["inbound_nodes"]
    if others:
        raise unsupported("a layer that is used twice")
    # Keras 3 has a dictionary; Keras 2 ends the entry of each input with one.
    if isinstance(call, dict):
        options, names = call["kwargs"], names_in(call["args"])
    else:
        entries = [call] if isinstance(call[0], str) else call
        options, names = entries[0][-1] if len(entries[0]) > 3 else {}, names_in(entries)
    for key, option in options.items():
        if _is_set(option) and not names_in(option) and key != "y":
            raise unsupported(f"the layer {name_of(layer)!r}, called with {key}")
    return names + names_in(options)


def numbers_of(layer: Config) -> list[float]:
    """Return the plain numbers that a layer is called on, as in x + 3."""
    (call,) = layer.get("inbound_nodes") or [{"args": []}]
    entry = call if isinstance(call, dict) or isinstance(call[0], str) else call[0]
    given = entry["args"] if isinstance(entry, dict) else [each.get("y") for each in entry[3:]]
    return [each for each in given if isinstance(each, int | float)]


def parsed(text: str | bytes, version: str | bytes) -> Config:
    """Read a model's description. Keras 3 changed its hard sigmoid, so that is named in full."""
    major = (version.decode() if isinstance(version, bytes) else version)[:1] or "unknown"

    def named(config: Config) -> Config:
        is_hard = config.get("activation") == "hard_sigmoid"
        return config | {"activation": f"hard_sigmoid of Keras {major}"} if is_hard else config

    model: Config = json.loads(text, object_hook=named)
    return model


def _is_set(option: Any) -> bool:
    """Say whether an option is set. A layer with several inputs has a list of masks."""
    return any(option) if isinstance(option, list) else bool(option)


def weights_in_h5(root: Any, nesting: Nesting) -> list[Floats]:
    """Return a layer's weights from a .h5 file, which groups them by top-level layer."""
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
    for scope in scopes:  # the name of its cell follows, or that of a layer which it wraps
        if scope in layers and kind_of(layers[scope]) in _HOLDERS:
            return scope
    # A layer's name may hold slashes, so the longest that fits is the one.
    tails = ["/".join(scopes[start:]) for start in range(len(scopes))]
    # TensorFlow 1 numbers the scope of a layer that is built twice.
    tails += [re.sub(r"_\d+$", "", ending) for ending in tails]
    return next((ending for ending in tails if ending in layers), None)


def weights_in_archive(group: Any, nesting: Nesting) -> list[Floats]:
    """Return a layer's weights from an archive, which names groups by class: dense, dense_1."""
    for layer, number in nesting:
        kind = _WORD_START.sub("_", layer["class_name"]).lower()
        # Keras 2.13 names the parent otherwise, and on Windows joins the two with a backslash.
        pattern = rf"(?:layers|_layer_checkpoint_dependencies)[/\\]{kind}(?:_(\d+))?"
        paths = [*group, *(f"{parent}/{child}" for parent in group for child in group[parent])]
        found = {int(hit[1] or 0): path for path in paths if (hit := re.fullmatch(pattern, path))}
        group = group[found[sorted(found)[number]]]
    return _variables(group)


def _variables(group: Any) -> list[Floats]:
    """Return a layer's own weights, and then those of its cell or of the layers that it wraps."""
    variables = group.get("vars", {})
    own = [np.array(variables[str(index)], float) for index in range(len(variables))]
    parts = [name for name in ("cell", "forward_layer", "backward_layer", "layer") if name in group]
    return own + [weights for name in parts for weights in _variables(group[name])]
