"""Reads a file with the reader for its format, and lowers the graph to a float model."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import UmlpError
from ..model.description import Task
from ..model.float_model import FloatModel, Scaling
from ..model.graph import has_bytes
from ..ops.shared.operation import FloatOperation
from ..ops.shared.scale import Scale as ByteScale
from ..ops.softmax import Softmax
from . import keras, onnx, tflite, two_layer
from .builder import GraphBuilder
from .ir import Activate, Clamp, Graph, Image, Indices, Scale
from .outputs import arrange_outputs, has_heads
from .passes import fold
from .refusals import following, unsupported

_READERS: dict[str, Callable[[Path], GraphBuilder]] = {
    ".onnx": onnx.read,
    ".tflite": tflite.read,
    ".lite": tflite.read,
    **dict.fromkeys((".h", ".hpp", ".c", ".cc", ".cpp", ".ino"), tflite.read_c_array),
    ".keras": keras.read,
    ".h5": keras.read,
    ".hdf5": keras.read,
    ".model": two_layer.read,
}
_NO_PICKLES = "is a pickle, which could run any code, so umlp does not open it. "
_ADVICE = {
    **dict.fromkeys(
        (".pt", ".pth", ".pt2", ".ckpt"),
        f"a PyTorch file {_NO_PICKLES}Export it to ONNX, and import that:\n"
        '    torch.onnx.export(model.eval(), (example_input,), "model.onnx")',
    ),
    **dict.fromkeys(
        (".pkl", ".pickle", ".joblib", ".sav"),
        f"this {_NO_PICKLES}Convert a scikit-learn model in Python:\n"
        '    umlp_host.quantize(umlp_host.from_sklearn(mlp, scaler), x).save("model.umlp")',
    ),
    ".json": "in Python, give a microWakeWord manifest to umlp_host.import_wake_word",
    ".umlp": "this is a umlp model already: flash it",
}
_TELLING_BYTES = 64
_NOT_MODELS = {
    (b"version https://git-lfs",): "this is Git LFS's pointer to the model: run  git lfs pull",
    (b"<!doctype html", b"<html"): "this is a web page: download the raw file instead",
    (b"\x1f\x8b\x08",): "this is compressed with gzip: unpack it first",
}
_ROUNDING = 0.005  # how nearly an exported model's output scaling undoes that of its inputs


class Source(NamedTuple):
    """A source is another tool's model, as umlp has read it."""

    graph: GraphBuilder
    model: FloatModel
    """The model takes the file's own values, unscaled."""
    image: Image | None
    """The inputs have this shape, if a window slides over them."""
    input_order: Indices | None
    """Each of the model's inputs has this place among the file's, if windows have moved it."""
    output_order: Indices | None
    """Each of the file's outputs has this place among the model's, if that differs."""
    roundings: list[float]
    """A quantized source rounds each layer's values to this step, unless it is 0."""


def read_source(path: str | os.PathLike[str], task: Task | None) -> Source:
    try:
        with np.errstate(all="ignore"):  # weights that are not finite are refused later
            return lower(_read(Path(path)), task)
    except UmlpError as error:
        raise UmlpError(f"{path}: {error}") from error


def _read(path: Path) -> GraphBuilder:
    suffix = path.suffix.lower()
    if path.is_dir():
        raise UmlpError('this is a folder: save a Keras model with model.save("model.keras")')
    if suffix not in _READERS:
        raise UmlpError(_ADVICE.get(suffix, f"expected a name ending in {', '.join(_READERS)}"))
    with path.open("rb") as file:
        start = file.read(_TELLING_BYTES).lstrip().lower()
    for signs, advice in _NOT_MODELS.items():
        if start.startswith(signs):
            raise UmlpError(advice)
    with following("this model"):
        return _READERS[suffix](path)


def lower(builder: GraphBuilder, task: Task | None) -> Source:
    """Fold a reader's steps into umlp's operations. `task` overrules what the source suggests."""
    if not builder.has_layers:
        raise UmlpError("the model has no dense layer or convolution")
    task = task or builder.task or _evident_task(builder)
    if builder.gives_logits and task != "classify":
        raise unsupported(f"log-softmax with --task {task}")
    output_order, shapes = arrange_outputs(builder, task)
    graph = builder.build()
    image = graph.image_of(graph.nodes[0])
    fold(graph)
    outputs = _ending(builder, graph, task)
    first, *nodes = graph.nodes
    if not nodes:
        raise UmlpError("the model's output depends on no layer")
    layers, tensors = [], {node: tensor for tensor, node in enumerate(graph.nodes)}
    for latest, node in enumerate(nodes):
        layer, sources = node.step, tuple(tensors[source] for source in node.sources)
        if node.keeps_shape:
            layer = replace(layer, shape=graph.image_of(node) or (node.size,))
        if not np.isfinite(layer.limits or 0).all():
            raise unsupported("values that are clipped on one side only, other than by ReLU")
        layers.append(replace(layer, sources=() if sources == (latest,) else sources))
    roundings = [node.rounding for node in nodes]
    if builder.is_own_export and has_bytes(layers):  # whose limits are the ends of its bytes
        builder.is_quantized, roundings = True, list(map(_byte_step, layers))
    order, clamp, scale = first.step
    low, high, gain, offset = (np.resize(part, first.size) for part in (*clamp, *scale))
    std, mean = (np.resize(part, nodes[-1].size) for part in outputs)
    inputs, about = Scaling(-offset / gain, 1 / gain), replace(builder.about, task=task)
    is_flat = len(shapes) == len(shapes[0]) == len(layers[-1].sizes.output_shape) == 1
    if task == "regress" and not (is_flat or builder.is_own_export):
        about = about.with_format(output_shapes=shapes)
    model = FloatModel(layers, about, inputs, Scaling(mean, std), low, high)
    return Source(builder, model, image, order, output_order, roundings)


def _ending(builder: GraphBuilder, graph: Graph, task: Task) -> Scale:
    """End the network as its task needs, and give the scaling of its outputs."""
    first, last = graph.nodes[0], graph.nodes[-1]
    outputs = graph.nodes.pop().step if isinstance(last.step, Scale) else Scale()
    picks_class = task == "classify" and not builder.verbatim and not isinstance(last.step, Softmax)
    if task == "anomaly" and last.size == first.size:
        # The outputs rebuild the source's inputs, and are compared with the scaled ones.
        outputs = outputs.then(first.step.scale)
        pairs = zip(outputs, Scale(), strict=True)
        can_stay = all(np.allclose(*pair, atol=_ROUNDING) for pair in pairs)
    else:
        can_stay = not picks_class and bool((outputs.gain > 0).all())
    if can_stay:
        return outputs
    graph.append(outputs)
    graph.append(Activate("linear"))
    fold(graph)
    if picks_class and graph.nodes[-1].step.activation == "linear":
        graph.append(Activate("softmax" if last.size > 1 else "sigmoid"))
        fold(graph)
        builder.gives_logits = True
    return Scale()


def _evident_task(builder: GraphBuilder) -> Task:
    if has_heads(builder):
        return "regress"
    node = builder.value.node
    while isinstance(node.step, Clamp):
        node = node.source
    if isinstance(node.step, Softmax):  # at each place, so there is no one class
        return "regress"
    last = node.step.activation if isinstance(node.step, Activate) else "linear"
    may_rebuild = node.size == builder.nodes[0].size and builder.width > 1
    if last == "softmax" or (last == "sigmoid" and not may_rebuild):
        is_map = last == "sigmoid" and node.image and node.image[:2] != (1, 1)
        return "regress" if is_map else "classify"
    raise UmlpError(
        f"a {last} output could be class scores or measured values: "
        "give --task classify, --task regress or, for an autoencoder, --task anomaly"
    )


def _byte_step(layer: FloatOperation) -> float:
    if not (layer.computes_bytes and layer.limits):
        return 0.0
    return ByteScale.over(*layer.limits.envelope).step
