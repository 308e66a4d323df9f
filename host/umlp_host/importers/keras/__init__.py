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
from ..refusals import Obstacles, opening, refuse_unknown, unsupported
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


def _input_shape(model: Config, first: Config) -> list[int] | None:
    built = model.get("build_config") or {}
    shape = first.get("batch_shape") or first.get("batch_input_shape") or built.get("input_shape")
    return list(shape[1:]) if shape and all(type(side) is int for side in shape[1:]) else None


class Reader:
    def __init__(self, model: Config, weights: Callable[[Nesting], list[Floats]]) -> None:
        if model["class_name"] not in MODELS:
            raise unsupported(f"the subclassed model {model['class_name']}, whose layers are code")
        leaves = list(leaves_of(model))
        self.model, self.weights, first = model, weights, leaves[0]["config"]
        self.obstacles, shape = Obstacles(), _input_shape(model, first)
        self.graph = GraphBuilder([1, *(shape or [])])
        if shape is None:
            self.obstacles.add("an input whose size is not fixed: start with keras.Input(shape)")
        if re.fullmatch(r"u?int\d+", dtype_of(first)) and kind_of(leaves[0]) == "InputLayer":
            self.graph.integer_input(np.dtype(dtype_of(first)))

    def run(self) -> GraphBuilder:
        outputs = self._model(self.model, (), None if self.obstacles.found else self.graph.value)
        self.obstacles.check()
        if self.model["class_name"] != "Sequential":
            self.graph.end_in({at: value for at, value in enumerate(outputs) if value})
        return self.graph

    def _model(self, model: Config, around: Nesting, value: Tensor | None) -> list[Tensor | None]:
        """Return a model's outputs. None stands for a tensor that an obstacle hides."""
        nestings = layers_of(model, around)
        if model["class_name"] == "Sequential":
            for nesting in nestings:
                value = self._layer(nesting, [value])
            return [value]
        inputs, outputs = (names_in(model["config"][f"{end}put_layers"]) for end in ("in", "out"))
        if len(inputs) > 1:
            self.obstacles.add(f"a model with {len(inputs)} inputs")
        if around and len(outputs) > 1:
            self.obstacles.add(f"an inner model with {len(outputs)} outputs")
        values = {inputs[0]: value}
        for nesting in nestings:
            if name_of(layer := nesting[-1][0]) not in inputs:
                sources: list[Tensor | None] = [None]
                with self.obstacles.at(kind_of(layer), name_of(layer)):
                    refuse_unknown([kind_of(layer)], {*layers.KNOWN, *MODELS})
                    sources = list(map(values.get, sources_of(layer)))
                if kind_of(layer) in {*layers.KNOWN, *MODELS}:
                    values[name_of(layer)] = self._layer(nesting, sources)
        return list(map(values.get, outputs))

    def _layer(self, nesting: Nesting, sources: list[Tensor | None]) -> Tensor | None:
        layer = nesting[-1][0]
        if kind_of(layer) in MODELS:
            return self._model(layer, nesting, sources[0])[0]
        with self.obstacles.at(kind_of(layer), layer["config"].get("name", "")):
            layers.check(layer)
            if sources == [None] and (shape := _input_shape(layer, {})):
                sources = [self.graph.stand_in([1, *shape])]
            if len(known := list(filter(None, sources))) == len(sources):
                self.graph.value, *others = known
                self._apply(nesting, others)
                return self.graph.value
        return None

    def _apply(self, nesting: Nesting, others: list[Tensor]) -> None:
        """Record a layer, which takes the tensors `others` besides the current one."""
        layer = nesting[-1][0]
        kind = kind_of(layer)
        if kind == "Concatenate":
            layers.concatenate(self.graph, layer["config"], others)
        elif kind in layers.JOINING:
            layers.JOINING[kind](self.graph, [*others, *numbers_of(layer)])
        elif others:
            raise unsupported(f"{kind} with several inputs, such as an initial state or a mask")
        else:
            has_weights = kind in layers.LAYERS and layers.LAYERS[kind].has_weights
            layers.apply(self.graph, layer, self.weights(nesting) if has_weights else [])
