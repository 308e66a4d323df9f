"""Reads Keras 2 and 3 models, as .h5 or .keras, without Keras."""

import io
import json
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import UmlpError
from ...extras import require
from ...model.float_model import Floats
from ..builder import GraphBuilder, Tensor
from ..refusals import following, opening, refuse_unknown, unsupported
from . import layers
from .file import (
    MODELS,
    Config,
    Nesting,
    dtype_of,
    kind_of,
    layers_of,
    leaves_of,
    name_of,
    names_in,
    numbers_of,
    parsed,
    sources_of,
    weights_in_archive,
    weights_in_h5,
)


def read(path: Path) -> GraphBuilder:
    h5py = require("h5py", "keras", "importing Keras")
    is_archive = not h5py.is_hdf5(path)  # Keras 2 also gave HDF5 files the name .keras
    with opening("a Keras"):
        model, stored = _unpacked(path) if is_archive else ({}, path)
        file = h5py.File(stored)
    with file:
        if is_archive:
            return Reader(model, partial(weights_in_archive, file)).run()
        if "model_config" not in file.attrs:
            raise UmlpError("it holds weights alone: save it with model.save(), not save_weights()")
        model = parsed(file.attrs["model_config"], file.attrs.get("keras_version", ""))
        return Reader(model, partial(weights_in_h5, file["model_weights"])).run()


def _unpacked(path: Path) -> tuple[Config, Any]:
    """Return a .keras archive's description of the model, and its HDF5 file of weights."""
    with zipfile.ZipFile(path) as archive:
        if not {"config.json", "model.weights.h5"} <= set(archive.namelist()):
            raise UmlpError(
                "this archive lacks config.json or model.weights.h5: unpack it if it holds the "
                'model, or save the model again with model.save("model.keras")'
            )
        about = (
            json.loads(archive.read("metadata.json"))
            if "metadata.json" in archive.namelist()
            else {}
        )
        model = parsed(archive.read("config.json"), about.get("keras_version", ""))
        return model, io.BytesIO(archive.read("model.weights.h5"))


def _input_shape(model: Config, first: Config) -> list[int]:
    built = model.get("build_config") or {}
    shape = first.get("batch_shape") or first.get("batch_input_shape") or built.get("input_shape")
    if not shape or None in shape[1:]:
        raise UmlpError("the input's size is not fixed: start the model with keras.Input(shape)")
    return list(shape[1:])


class Reader:
    def __init__(self, model: Config, weights: Callable[[Nesting], list[Floats]]) -> None:
        if model["class_name"] not in MODELS:
            raise unsupported(f"the subclassed model {model['class_name']}, whose layers are code")
        leaves = list(leaves_of(model))
        refuse_unknown(map(kind_of, leaves), layers.KNOWN)
        self.model, self.weights, first = model, weights, leaves[0]["config"]
        self.graph = GraphBuilder([1, *_input_shape(model, first)])
        if re.fullmatch(r"u?int\d+", dtype_of(first)) and kind_of(leaves[0]) == "InputLayer":
            self.graph.integer_input(np.dtype(dtype_of(first)))

    def run(self) -> GraphBuilder:
        self._model(self.model, ())
        return self.graph

    def _model(self, model: Config, around: Nesting) -> None:
        nestings = layers_of(model, around)
        if model["class_name"] == "Sequential":
            for nesting in nestings:
                self._layer(nesting, [])
            return
        inputs, outputs = (names_in(model["config"][f"{end}put_layers"]) for end in ("in", "out"))
        if len(inputs) > 1:
            raise unsupported(f"a model with {len(inputs)} inputs")
        if around and len(outputs) > 1:
            raise unsupported(f"an inner model with {len(outputs)} outputs")
        values = {inputs[0]: self.graph.value}
        for nesting in nestings:
            if name_of(layer := nesting[-1][0]) not in inputs:
                self.graph.value, *others = (values[name] for name in sources_of(layer))
                self._layer(nesting, others)
                values[name_of(layer)] = self.graph.value
        self.graph.value = values[outputs[0]]
        if not around:
            self.graph.end_in({at: values[name] for at, name in enumerate(outputs)})

    def _layer(self, nesting: Nesting, others: list[Tensor]) -> None:
        """Record a layer, which takes the tensors `others` besides the current one."""
        layer = nesting[-1][0]
        kind = kind_of(layer)
        if kind in MODELS:
            self._model(layer, nesting)
        elif kind == "Concatenate":
            layers.concatenate(self.graph, layer["config"], others)
        elif kind in layers.JOINING:
            layers.JOINING[kind](self.graph, [*others, *numbers_of(layer)])
        elif others:
            raise unsupported(f"{kind} with several inputs, such as an initial state or a mask")
        else:
            has_weights = kind in layers.LAYERS and layers.LAYERS[kind].has_weights
            with following(f"{kind} {layer['config'].get('name')!r}"):
                layers.apply(self.graph, layer, self.weights(nesting) if has_weights else [])
