"""Writes a model, such as one that a board has tuned, for other tools."""

import hashlib
import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UmlpError
from ..extras import require
from ..files import holds_data, write_atomically
from ..model import graph
from ..model.float_model import Dense, FloatModel, Floats, Scaling
from ..model.integer_model import Model
from ..ops.shared.byte_operation import UNIT_SCALE
from ..ops.shared.operation import FloatOperation, OnnxNode
from ..quantization.build import rescaled
from ..quantization.inverse import dequantize, with_saturation
from . import probes, two_layer
from .onnx import METADATA_KEY
from .onnx.operators import ACTIVATIONS
from .verify import deviation

_OPERATORS = {name: operator for operator, name in ACTIVATIONS.items()} | {"softmax": "Softmax"}
_PRODUCER = "umlp"
_DIGEST_KEY = "umlp_digest"
_MOST_LOST = 0.03  # RMS, of the output range: as for an import
_OPSET, _IR_VERSION = 13, 7  # old enough for any runtime in use


def export(model: Model | FloatModel, path: str | os.PathLike[str]) -> None:
    """Write .onnx or .model, in floating point. Either takes raw readings.

    The only file that this replaces is an earlier ONNX export.
    """
    path = Path(path)
    if (first := model.layers[0].kind) in ("mel", "summary", "spectrum", "rocket"):
        raise UmlpError(
            f"{first} features cannot be exported: train again with --features raw, or if you"
            " imported this model, use its source"
        )
    match path.suffix.lower():
        case ".onnx":
            content = _onnx(_as_floats(model) if isinstance(model, Model) else model)
        case ".model":
            content = _two_layer(dequantize(model) if isinstance(model, Model) else model)
            if isinstance(model, Model):
                _check_needs_no_saturation(model)
        case _:
            raise UmlpError(f"{path}: the name must end in .onnx or .model")
    stored = path.read_bytes() if holds_data(path) else content
    if stored != content and not (path.suffix.lower() == ".onnx" and _is_onnx_export(stored)):
        raise UmlpError(
            f"{path} exists and is not known to be umlp's own export: "
            "give another name, or remove the file first"
        )
    write_atomically(path, content)


def _as_floats(model: Model) -> FloatModel:
    floats = with_saturation(model)
    if not graph.is_read_as_bytes(floats.layers, 0):
        return floats
    # Inputs end at whole bytes, and an import finds the same bytes again by those ends.
    whole = np.rint(floats.scale([floats.low, floats.high]) / UNIT_SCALE.step) * UNIT_SCALE.step
    low, high = floats.inputs.mean + whole * floats.inputs.std
    return replace(floats, low=low, high=high)


def _is_onnx_export(stored: bytes) -> bool:
    """Recognize an unedited export. Editors keep metadata, so that holds a digest of the rest."""
    onnx = require("onnx", "onnx", "exporting ONNX")
    protobuf = require("google.protobuf.message", "onnx", "exporting ONNX")
    try:
        present = onnx.load_from_string(stored)
    except protobuf.DecodeError:
        return False
    metadata = {entry.key: entry.value for entry in present.metadata_props}
    if present.producer_name != _PRODUCER or METADATA_KEY not in metadata:
        return False
    return _DIGEST_KEY not in metadata or bool(metadata[_DIGEST_KEY] == _digest(present.graph))


def _digest(nodes: Any) -> str:
    return hashlib.sha256(nodes.SerializeToString()).hexdigest()


def _onnx(model: FloatModel) -> bytes:
    onnx = require("onnx", "onnx", "exporting ONNX")
    helper, nodes, constants = onnx.helper, list[Any](), list[Any]()

    def node(operator: str, *operands: str | Floats, **attributes: Any) -> str:
        name = f"{operator.lower()}_{len(nodes)}"
        inputs = [each if isinstance(each, str) else constant(each) for each in operands]
        nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def constant(values: Floats) -> str:
        name = f"constant_{len(constants)}"
        stored = values.astype(np.int64 if values.dtype.kind == "i" else np.float32)
        constants.append(onnx.numpy_helper.from_array(stored, name))
        return name

    def rows(name: str, count: int) -> Any:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", count])

    results, counts = _add_nodes(model, node), graph.output_counts(model.layers)
    names = [f"output_{at + 1}" for at in range(len(counts))] if len(counts) > 1 else ["output"]
    for name, result in zip(names, results, strict=True):
        if len(counts) > 1:  # another node may read it
            node("Identity", result)
        nodes[-1].output[0] = name
    ends = [rows("input", len(model.low))], list(map(rows, names, counts))
    exported = helper.make_model(
        helper.make_graph(nodes, "umlp", *ends, constants),
        producer_name=_PRODUCER,
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
    )
    fields = asdict(model.description)
    del fields["format"]
    if graph.has_state(model.layers):
        fields["has_state"] = True
    about = json.dumps(fields | {"reading": model.description.format.to_json()})
    helper.set_model_props(exported, {METADATA_KEY: about, _DIGEST_KEY: _digest(exported.graph)})
    return bytes(exported.SerializeToString())


def _add_nodes(model: FloatModel, node: OnnxNode) -> list[str]:
    """Add the nodes that take raw readings to real units, and return each output's name."""
    tensors: list[str] = []

    def saturated(values: str, low: Floats, high: Floats) -> str:
        return node("Min", node("Max", values, low), high)

    def add_layer(_: int, layer: FloatOperation, sources: list[str]) -> str:
        values = layer.to_onnx(node, *sources)
        if layer.limits and layer.activation == "softmax":
            values = saturated(values, *layer.limits)
        if layer.activation != "linear":
            slope = {"alpha": float(layer.slope)} if layer.activation == "leaky_relu" else {}
            values = node(_OPERATORS[layer.activation], values, **slope)
        if layer.limits and layer.activation != "softmax":
            values = saturated(values, *layer.limits)
        tensors.append(values)
        return values

    readings = saturated("input", model.low, model.high)
    scaled = node("Div", node("Sub", readings, model.inputs.mean), model.inputs.std)
    tensors.append(scaled)
    graph.run(model.layers[: max(graph.outputs(model.layers))], scaled, add_layer)
    results = [tensors[tensor] for tensor in graph.outputs(model.layers)]
    if _is_identity(model.outputs):
        return results
    lines = graph.each_output(model.layers, np.array([model.outputs.std, model.outputs.mean]))
    return [
        node("Add", node("Mul", result, std), mean)
        for result, (std, mean) in zip(results, lines, strict=True)
    ]


def _two_layer(model: FloatModel) -> bytes:
    *hidden, last = model.dense_chain()
    layers = [*hidden, _one_probability(last)]
    if misfit := _misfit(layers, model):
        raise UmlpError(f"a .model file cannot hold {misfit}: export to .onnx instead")
    raw = Scaling(np.zeros_like(model.low), np.ones_like(model.low))
    return two_layer.to_bytes([rescaled(layers[0], model.inputs, raw), layers[1]])


def _check_needs_no_saturation(model: Model) -> None:
    saturating = with_saturation(model)
    x = np.concatenate([probes.scattered(saturating), probes.corners(saturating)])
    lost = deviation(saturating, saturating.predict(x), dequantize(model).predict(x))
    if lost > _MOST_LOST:
        raise UmlpError(
            "a .model file cannot hold this model's saturation, and without it the outputs "
            f"move by {lost:.1%} of their range: export to .onnx instead"
        )


def _one_probability(last: Dense) -> Dense:
    """Softmax over two classes is the sigmoid of their difference."""
    if last.activation != "softmax" or len(last.bias) != 2:
        return last
    weights, bias = np.diff(last.weights, axis=0), np.diff(last.bias)
    return replace(last, weights=weights, bias=bias, activation="sigmoid")


def _misfit(layers: list[Dense], model: FloatModel) -> str:
    if len(layers) != 2:
        return f"{len(layers) - 1} hidden layers, only one"
    for layer in layers:
        if layer.activation not in two_layer.ACTIVATIONS:
            return f"a {layer.activation} layer"
        if layer.activation == "leaky_relu" and abs(layer.slope - two_layer.SLOPE) > 2**-16:
            return f"a leaky ReLU slope other than {two_layer.SLOPE}"
        if layer.limits:
            return "a layer that saturates"
    is_lone_class = model.description.task == "classify" and len(layers[1].bias) == 1
    if is_lone_class and layers[1].activation != "sigmoid":
        return f"classes that part where a {layers[1].activation} output passes zero"
    return "" if _is_identity(model.outputs) else "scaled outputs"


def _is_identity(scaling: Scaling) -> bool:
    return bool((scaling.std == 1).all() and not scaling.mean.any())
