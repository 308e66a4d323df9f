"""Follows a Keras model's input through its layers, which it keeps in order of use."""

import re
from collections.abc import Callable

import numpy as np

from ...errors import UmlpError
from ...model.float_model import Floats
from ..chain import GraphBuilder
from ..recording import Value
from ..refusals import following, refuse_unknown, unsupported
from . import layers
from .config import (
    MODELS,
    Config,
    Nesting,
    dtype_of,
    kind_of,
    layers_of,
    leaves_of,
    name_of,
    names_in,
    sources_of,
)


def _input_shape(model: Config, first: Config) -> list[int]:
    built = model.get("build_config") or {}
    shape = first.get("batch_shape") or first.get("batch_input_shape") or built.get("input_shape")
    if not shape or None in shape[1:]:
        raise UmlpError("the input's size is not fixed: start the model with keras.Input(shape)")
    return list(shape[1:])


class Walk:
    def __init__(self, model: Config, weights: Callable[[Nesting], list[Floats]]) -> None:
        if model["class_name"] not in MODELS:
            raise unsupported(f"the subclassed model {model['class_name']}, whose layers are code")
        leaves = list(leaves_of(model))
        refuse_unknown(map(kind_of, leaves), layers.KNOWN)
        self.model, self.weights, first = model, weights, leaves[0]["config"]
        self.chain = GraphBuilder([1, *_input_shape(model, first)])
        if re.fullmatch(r"u?int\d+", dtype_of(first)) and kind_of(leaves[0]) == "InputLayer":
            self.chain.integer_input(np.dtype(dtype_of(first)))

    def run(self) -> GraphBuilder:
        self._model(self.model, ())
        return self.chain

    def _model(self, model: Config, around: Nesting) -> None:
        nestings = layers_of(model, around)
        if model["class_name"] == "Sequential":
            for nesting in nestings:
                self._layer(nesting, [])
            return
        inputs, outputs = (names_in(model["config"][f"{end}put_layers"]) for end in ("in", "out"))
        if len(inputs) > 1 or len(outputs) > 1:
            count, what = max((len(inputs), "inputs"), (len(outputs), "outputs"))
            raise unsupported(f"a model with {count} {what}")
        values = {inputs[0]: self.chain.value}
        for nesting in nestings:
            if name_of(layer := nesting[-1][0]) not in inputs:
                self.chain.value, *others = (values[name] for name in sources_of(layer))
                self._layer(nesting, others)
                values[name_of(layer)] = self.chain.value
        self.chain.value = values[outputs[0]]

    def _layer(self, nesting: Nesting, others: list[Value]) -> None:
        """`others` are the tensors that it takes besides the chain's own."""
        layer = nesting[-1][0]
        kind = kind_of(layer)
        if kind in MODELS:
            self._model(layer, nesting)
        elif kind in layers.JOINING:
            layers.JOINING[kind](self.chain, others)
        else:
            has_weights = kind in layers.LAYERS and layers.LAYERS[kind].has_weights
            with following(f"{kind} {layer['config'].get('name')!r}"):
                layers.apply(self.chain, layer, self.weights(nesting) if has_weights else [])
