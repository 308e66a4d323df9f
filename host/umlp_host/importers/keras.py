"""Keras 2 and 3 models, as .h5 or .keras, read without Keras."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..description import ACTIVATIONS
from ..errors import UmlpError
from ..extras import require
from ..network import Floats
from .chain import Chain
from .refusals import refuse_unknown, unsupported

Config = dict[str, Any]
Nesting = tuple[tuple[Config, int], ...]
"""A layer and the models around it, outermost first, each with its number among its own kind."""

_MODELS = {"Sequential", "Functional", "Model"}
_UNCHANGED = {
    *("InputLayer", "Identity", "Dropout", "AlphaDropout", "SpatialDropout1D", "SpatialDropout2D"),
    *("GaussianDropout", "GaussianNoise", "ActivityRegularization"),
}
_WEIGHTED = {"Dense", "BatchNormalization", "Normalization"}
_KNOWN = {
    *(*_UNCHANGED, *_WEIGHTED),
    *("Activation", "ReLU", "LeakyReLU", "Softmax", "Rescaling", "Flatten", "Reshape"),
}
# The settings that are followed, or matter only in training. Any other is refused if it is set.
_SETTINGS = {
    "Activation": "activation",
    "BatchNormalization": "axis epsilon center scale momentum synchronized fused "
    "virtual_batch_size renorm renorm_clipping renorm_momentum",
    "Dense": "units activation use_bias lora_rank lora_alpha",  # Keras merges LoRA as it saves
    "Flatten": "data_format",
    "LeakyReLU": "alpha negative_slope",
    "Normalization": "axis mean variance invert",
    "ReLU": "max_value negative_slope threshold",
    "Rescaling": "scale offset",
    "Reshape": "target_shape",
    "Softmax": "axis",
}
_COMMON_SETTINGS = re.compile(
    r"name|trainable|dtype|autocast|batch_(input_)?shape|input_dim"
    r"|\w+_(initializer|regularizer|constraint)"
)
_FLOAT_TYPES = re.compile(r"(mixed_)?b?float(16|32|64)")
_MOST_RENORM_WEIGHTS = 4  # they follow the moving mean and variance, and serve training alone


def read(path: Path) -> Chain:
    h5py = require("h5py", "keras", "importing Keras")
    if not h5py.is_hdf5(path):  # Keras 2 also gave HDF5 files the name .keras
        with zipfile.ZipFile(path) as archive:
            model = json.loads(archive.read("config.json"))
            stored = io.BytesIO(archive.read("model.weights.h5"))
        with h5py.File(stored) as file:
            return _chain(model, lambda nesting: _archived_weights(file, nesting))
    with h5py.File(path) as file:
        if "model_config" not in file.attrs:
            raise UmlpError("it holds weights alone: save it with model.save(), not save_weights()")
        model = json.loads(file.attrs["model_config"])
        return _chain(model, lambda nesting: _h5_weights(file["model_weights"], nesting))


def _chain(model: Config, weights: Callable[[Nesting], list[Floats]]) -> Chain:
    if model["class_name"] not in _MODELS:
        raise unsupported(f"the subclassed model {model['class_name']}, whose layers are code")
    nestings = list(_layers(model, ()))
    refuse_unknown((_kind(nesting[-1][0]) for nesting in nestings), _KNOWN)
    chain = Chain([1, *_input_shape(model, nestings[0][-1][0]["config"])])
    dtype = _dtype(nestings[0][-1][0]["config"])
    if re.fullmatch(r"u?int\d+", dtype) and nestings[0][-1][0]["class_name"] == "InputLayer":
        chain.integer_input(np.dtype(dtype))
    for nesting in nestings:
        for part, _ in nesting:
            _check_call(part)
        layer = nesting[-1][0]
        _apply(chain, layer, weights(nesting) if layer["class_name"] in _WEIGHTED else [])
    return chain


def _kind(layer: Config) -> str:
    """A user's own class may have the name of one of Keras's."""
    module = layer.get("module") or "keras"
    is_own = re.match(r"(tf_|tensorflow\.(python\.)?)?keras\b", module)
    return str(layer["class_name"]) if is_own else f"{module}.{layer['class_name']}"


def _dtype(config: Config) -> str:
    policy = config.get("dtype") or "float32"
    return str(
        policy["config"].get("name", policy["class_name"]) if isinstance(policy, dict) else policy
    )


def _check_call(layer: Config) -> None:
    """A Functional model records the arguments that each layer is called with."""
    for node in layer.get("inbound_nodes", ()):
        # Keras 3 has a dictionary; Keras 2 ends the entry of each input with one.
        calls = [node["kwargs"]] if isinstance(node, dict) else [entry[-1] for entry in node]
        for call in calls:
            if isinstance(call, dict) and (given := [key for key in call if call[key]]):
                raise unsupported(f"the layer {layer['config']['name']!r}, called with {given[0]}")


def _check_settings(kind: str, config: Config) -> None:
    if kind != "InputLayer" and not _FLOAT_TYPES.fullmatch(_dtype(config)):
        raise unsupported(f"{kind} of type {_dtype(config)}")
    if kind in _SETTINGS:
        for name, value in config.items():
            if (
                value
                and name not in _SETTINGS[kind].split()
                and not _COMMON_SETTINGS.fullmatch(name)
            ):
                raise unsupported(f"{kind} with {name}")


def _layers(model: Config, around: Nesting) -> Iterator[Nesting]:
    config = model["config"]
    layers = config if isinstance(config, list) else config["layers"]  # a list before Keras 2.2.3
    kinds = [layer["class_name"] for layer in layers]
    for index, layer in enumerate(layers):
        nesting = (*around, (layer, kinds[:index].count(kinds[index])))
        yield from _layers(layer, nesting) if kinds[index] in _MODELS else [nesting]
    # No accepted layer joins branches, so only these can make a graph other than a chain.
    if set(kinds) <= _KNOWN | _MODELS and model["class_name"] != "Sequential":
        if any(len(layer["inbound_nodes"]) > 1 for layer in layers):
            raise unsupported("a layer that is used twice")
        outputs = config["output_layers"]
        if len(outputs) > 1 and not (isinstance(outputs, list) and isinstance(outputs[0], str)):
            raise unsupported(f"a model with {len(outputs)} outputs")


def _input_shape(model: Config, first: Config) -> list[int]:
    built = model.get("build_config") or {}
    shape = first.get("batch_shape") or first.get("batch_input_shape") or built.get("input_shape")
    if not shape or None in shape[1:]:
        raise UmlpError("the input's size is not fixed: start the model with keras.Input(shape)")
    return list(shape[1:])


def _apply(chain: Chain, layer: Config, weights: list[Floats]) -> None:
    kind, config = _kind(layer), layer["config"]
    _check_settings(kind, config)
    match kind:
        case "Dense":
            if len(weights) != 1 + config.get("use_bias", True):
                raise unsupported(f"the quantized or LoRA layer {config['name']!r}")
            chain.dense(weights[0].T, *weights[1:])
            _activate(chain, config["activation"])
        case "Activation":
            _activate(chain, config["activation"])
        case "ReLU":
            if config.get("threshold"):
                raise unsupported("ReLU with a threshold")
            slope = config.get("negative_slope", 0)
            chain.activate("leaky_relu" if slope else "relu", slope)
            if config.get("max_value") is not None:
                chain.clip(high=config["max_value"])
        case "LeakyReLU":
            chain.activate("leaky_relu", config.get("negative_slope", config.get("alpha")))
        case "Softmax":
            if np.size(config["axis"]) != 1:
                raise unsupported("Softmax over several axes")
            chain.softmax(*np.ravel(config["axis"]))
        case "BatchNormalization":
            _batch_normalize(chain, config, weights)
        case "Normalization":
            given = weights[:2] or [config["mean"], config["variance"]]
            mean, variance = (chain.along(config["axis"] or [], part) for part in given)
            std = np.maximum(np.sqrt(variance), 1e-7)  # Keras's epsilon
            chain.scale(*((std, mean) if config.get("invert") else (1 / std, -mean / std)))
        case "Rescaling":
            chain.scale(*(_numbers(config[key]) for key in ("scale", "offset")))
        case "Flatten":
            if config.get("data_format") == "channels_first" and 1 < chain.shape[1] < chain.width:
                raise unsupported("Flatten with channels_first, which reorders values")
            chain.reshape((1, -1))
        case "Reshape":
            chain.reshape((1, *config["target_shape"]))
        case _:
            refuse_unknown([kind], _UNCHANGED)


def _batch_normalize(chain: Chain, config: Config, weights: list[Floats]) -> None:
    learned = [name for name in ("scale", "center") if config[name]]
    names = [*learned, "mean", "variance"]
    spare = _MOST_RENORM_WEIGHTS if config.get("renorm") else 0
    if not len(names) <= len(weights) <= len(names) + spare:
        raise unsupported(f"BatchNormalization with {len(weights)} weights")
    parts = {
        name: chain.along(config["axis"], part) for name, part in zip(names, weights, strict=False)
    }
    variance = parts["variance"] + config["epsilon"]
    chain.normalize(parts["mean"], variance, parts.get("scale", 1.0), parts.get("center", 0.0))


def _activate(chain: Chain, activation: Any) -> None:
    if isinstance(activation, dict):  # a layer or a function, given in place of a name
        if isinstance(activation["config"], dict):
            return _apply(chain, activation, [])
        activation = activation["config"]
    if activation in ("softmax", "log_softmax"):
        return chain.softmax(log=activation == "log_softmax")
    if activation == "relu6":
        return chain.clip(0, 6)
    if activation not in ACTIVATIONS:
        raise unsupported(f"the activation {activation}")
    return chain.activate(activation, 0.2)  # the slope of keras.activations.leaky_relu


def _numbers(value: Any) -> Any:
    return value["config"]["value"] if isinstance(value, dict) else value


def _h5_weights(root: Any, nesting: Nesting) -> list[Floats]:
    """Grouped by top-level layer; a nested model's weights have their own layer in their names."""
    group = root[nesting[0][0]["config"]["name"]]
    names = [
        name.decode() if isinstance(name, bytes) else name for name in group.attrs["weight_names"]
    ]
    if len(nesting) > 1:
        names = [name for name in names if nesting[-1][0]["config"]["name"] in name.split("/")]
    return [np.array(group[name], float) for name in names]


def _archived_weights(group: Any, nesting: Nesting) -> list[Floats]:
    """Grouped by class, as dense, dense_1 and so on, whatever the layers' names."""
    for layer, number in nesting:
        kind = re.sub("(?<=.)(?=[A-Z])", "_", layer["class_name"]).lower()
        # Keras 2.13 names the parent otherwise, and on Windows joins the two with a backslash.
        pattern = rf"(?:layers|_layer_checkpoint_dependencies)[/\\]{kind}(?:_(\d+))?"
        paths = [*group, *(f"{parent}/{child}" for parent in group for child in group[parent])]
        found = {int(hit[1] or 0): path for path in paths if (hit := re.fullmatch(pattern, path))}
        group = group[found[sorted(found)[number]]]
    variables = group.get("vars", {})
    return [np.array(variables[str(index)], float) for index in range(len(variables))]
