"""What Keras records of a layer, in the forms that its versions have used."""

import re
from collections.abc import Iterator
from typing import Any

from ..refusals import unsupported

Config = dict[str, Any]
Nesting = tuple[tuple[Config, int], ...]
"""A layer and the models around it, outermost first, each with its number among its own kind."""

MODELS = {"Sequential", "Functional", "Model"}


def kind_of(layer: Config) -> str:
    """A user's own class may have the name of one of Keras's."""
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
    """The layers that gave the tensors in a call's arguments, or in a model's ends."""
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
    """What a layer of a Functional model is called on."""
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
        if _is_set(option) and not names_in(option):
            raise unsupported(f"the layer {name_of(layer)!r}, called with {key}")
    return names + names_in(options)


def _is_set(option: Any) -> bool:
    """A layer with several inputs has a list of masks."""
    return any(option) if isinstance(option, list) else bool(option)
