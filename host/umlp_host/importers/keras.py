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
from .chain import Chain, refuse_unknown, unsupported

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
    refuse_unknown((nesting[-1][0]["class_name"] for nesting in nestings), _KNOWN)
    chain = Chain([1, *_input_shape(model, nestings[0][-1][0]["config"])])
    for nesting in nestings:
        layer = nesting[-1][0]
        _apply(chain, layer, weights(nesting) if layer["class_name"] in _WEIGHTED else [])
    return chain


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
    kind, config = layer["class_name"], layer["config"]
    match kind:
        case "Dense":
            if len(weights) != 1 + config.get("use_bias", True):
                raise unsupported(f"the Dense layer {config['name']!r}, which Keras has quantized")
            chain.dense(weights[0].T, *weights[1:])
            _activate(chain, config["activation"])
        case "Activation":
            _activate(chain, config["activation"])
        case "ReLU":
            if config.get("max_value") is not None or config.get("threshold"):
                raise unsupported("ReLU with a max_value or a threshold")
            slope = config.get("negative_slope", 0)
            chain.activate("leaky_relu" if slope else "relu", slope)
        case "LeakyReLU":
            chain.activate("leaky_relu", config.get("negative_slope", config.get("alpha")))
        case "Softmax":
            chain.softmax(*np.ravel(config["axis"]))
        case "BatchNormalization":
            *learned, mean, variance = (chain.along(config["axis"], part) for part in weights)
            gamma = learned[0] if config["scale"] else 1.0
            beta = learned[-1] if config["center"] else 0.0
            chain.normalize(mean, variance + config["epsilon"], gamma, beta)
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


def _activate(chain: Chain, activation: Any) -> None:
    if isinstance(activation, dict):  # a layer or a function, given in place of a name
        if isinstance(activation["config"], dict):
            return _apply(chain, activation, [])
        activation = activation["config"]
    if activation in ("softmax", "log_softmax"):
        return chain.softmax()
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
