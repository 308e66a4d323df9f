"""Picks the reader for a file."""

from collections.abc import Callable
from pathlib import Path

from ..errors import UmlpError
from . import keras, onnx, tflite, two_layer
from .chain import GraphBuilder


def _read_two_layer(path: Path) -> GraphBuilder:
    layers = two_layer.from_bytes(path.read_bytes())
    chain = GraphBuilder([1, layers[0].weights.shape[1]])
    for layer in layers:
        chain.dense(layer.weights, layer.bias)
        chain.activate(layer.activation, layer.slope)
    if chain.width == 1 and layers[-1].activation != "sigmoid":
        # The format's classes part at one half, where a board's part at zero.
        chain.dense([[1.0]], -0.5)
        chain.scale(offset=0.5)
    chain.task, chain.verbatim = "classify", True
    return chain


_READERS: dict[str, Callable[[Path], GraphBuilder]] = {
    ".onnx": onnx.read,
    ".tflite": tflite.read,
    ".lite": tflite.read,
    **dict.fromkeys((".h", ".hpp", ".c", ".cc", ".cpp", ".ino"), tflite.read_c_array),
    ".keras": keras.read,
    ".h5": keras.read,
    ".hdf5": keras.read,
    ".model": _read_two_layer,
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
    ".umlp": "this is a umlp model already: flash it",
}
_TELLING_BYTES = 64
_NOT_MODELS = {
    (b"version https://git-lfs",): "this is Git LFS's pointer to the model: run  git lfs pull",
    (b"<!doctype html", b"<html"): "this is a web page: download the raw file instead",
    (b"\x1f\x8b\x08",): "this is compressed with gzip: unpack it first",
}


def read(path: Path) -> GraphBuilder:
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
    try:
        return _READERS[suffix](path)
    except UmlpError:
        raise
    except Exception as error:  # the file opened, so it may only be of a form that is new to umlp
        raise UmlpError(f"umlp cannot follow this model ({error!r})") from error
