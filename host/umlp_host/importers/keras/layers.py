"""Records each kind of Keras layer in the graph."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...model.description import ACTIVATIONS
from ...model.float_model import Floats
from ...ops.shared import curve
from ...ops.shared.curve import Curve, X
from .. import functions, moves, windows
from ..builder import GraphBuilder, Tensor
from ..refusals import refuse_unknown, unsupported
from . import recurrent
from .file import Config, dtype_of, kind_of

_UNCHANGED = {
    *("InputLayer", "Identity", "Dropout", "AlphaDropout", "SpatialDropout1D", "SpatialDropout2D"),
    *("GaussianDropout", "GaussianNoise", "ActivityRegularization"),
    *("RandomFlip", "RandomRotation", "RandomZoom", "RandomTranslation"),
    *("RandomContrast", "RandomBrightness"),
}
_COMMON_SETTINGS = re.compile(
    r"name|trainable|dtype|autocast|batch_(input_)?shape|input_dim"
    r"|\w+_(initializer|regularizer|constraint)"
)
_FLOAT_TYPES = re.compile(r"(mixed_)?b?float(16|32|64)")
_CURVES = {
    **dict.fromkeys(("swish", "silu"), curve.swish()),
    **dict.fromkeys(("hard_swish", "hard_silu"), curve.HARD_SWISH),
    **{name: Curve(name.title(), X) for name in ("softplus", "softsign")},
    "elu": curve.elu(),
    "exponential": Curve("Exp", X),
    "gelu": curve.gelu(),
    "mish": curve.MISH,
    "selu": curve.selu(),
}
_HARD_SIGMOID_SLOPES = {f"hard_sigmoid of Keras {n}": 0.2 if n < 3 else 1 / 6 for n in (1, 2, 3)}
_MOST_RENORM_WEIGHTS = 4  # they follow the moving mean and variance, and serve training alone


class Layer(NamedTuple):
    apply: Callable[[GraphBuilder, Config, list[Floats]], None]
    settings: str
    """These settings are followed, or matter only in training. Any other must be unset."""
    has_weights: bool = False


def check(layer: Config) -> None:
    """Refuse what a layer's settings show by themselves."""
    kind, config = kind_of(layer), layer["config"]
    refuse_unknown([kind], KNOWN)
    if kind != "InputLayer" and not _FLOAT_TYPES.fullmatch(dtype_of(config)):
        raise unsupported(f"{kind} of type {dtype_of(config)}")
    if kind not in LAYERS:
        return
    known = LAYERS[kind].settings.split()
    given = (name for name in config if config[name] and not _COMMON_SETTINGS.fullmatch(name))
    if unknown := [name for name in given if name not in known]:
        raise unsupported(f"{kind} with {', '.join(unknown)}")
    if kind not in recurrent.KINDS and isinstance(activation := config.get("activation"), str):
        trial = GraphBuilder([1, 2])
        trial.value = trial.stand_in([1, 2])
        _activate(trial, activation)


def apply(graph: GraphBuilder, layer: Config, weights: list[Floats]) -> None:
    kind, config = kind_of(layer), layer["config"]
    check(layer)
    if kind not in LAYERS:
        return refuse_unknown([kind], _UNCHANGED)
    LAYERS[kind].apply(graph, config, weights)
    activation = None if kind in recurrent.KINDS else config.get("activation")
    return _activate(graph, activation or "linear")


def _bidirectional(graph: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    first, series, half = config["layer"], graph.value, len(weights) // 2
    turned = first["config"] | {"go_backwards": not first["config"].get("go_backwards")}
    apply(graph, first, weights[:half])
    forward, graph.value = graph.value, series
    apply(graph, config.get("backward_layer") or first | {"config": turned}, weights[half:])
    recurrent.merge(graph, forward, config["merge_mode"])


def _time_distributed(graph: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    if (kind := kind_of(config["layer"])) not in ("Dense", "Activation", "Dropout"):
        raise unsupported(f"TimeDistributed({kind})")
    apply(graph, config["layer"], weights)


def _dense(graph: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    bias = _bias(config, weights, 1)
    functions.dense(graph, weights[0].T, bias)


def _relu(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    if config.get("threshold"):
        raise unsupported("ReLU with a threshold")
    slope = config.get("negative_slope", 0)
    graph.activate("leaky_relu" if slope else "relu", slope)
    if config.get("max_value") is not None:
        graph.clip(high=_numbers(config["max_value"]))


def _leaky_relu(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    graph.activate(
        "leaky_relu", config["negative_slope" if "negative_slope" in config else "alpha"]
    )


def _softmax(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    if np.size(config["axis"]) != 1:
        raise unsupported("Softmax over several axes")
    functions.softmax(graph, *np.ravel(config["axis"]))


def _normalize(graph: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    given = weights[:2] or [config["mean"], config["variance"]]
    mean, variance = (graph.along(config["axis"] or [], part) for part in given)
    std = np.maximum(np.sqrt(variance), 1e-7)  # Keras's epsilon
    graph.scale(*((std, mean) if config.get("invert") else (1 / std, -mean / std)))


def _rescale(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    graph.scale(*(_numbers(config[key]) for key in ("scale", "offset")))


def _flatten(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    if _is_first(config):  # Keras then puts them last
        moves.move(graph, lambda values: np.moveaxis(values, 1, -1))
    graph.reshape((1, -1))


def _reshape(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    graph.reshape((1, *config["target_shape"]))


def _permute(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    moves.move(graph, lambda values: values.transpose(0, *config["dims"]))


def _batch_normalize(graph: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    learned = [name for name in ("scale", "center") if config[name]]
    names = [*learned, "mean", "variance"]
    spare = _MOST_RENORM_WEIGHTS if config.get("renorm") else 0
    if not len(names) <= len(weights) <= len(names) + spare:
        raise unsupported(f"BatchNormalization with {len(weights)} weights")
    parts = {
        name: graph.along(config["axis"], part) for name, part in zip(names, weights, strict=False)
    }
    variance = parts["variance"] + config["epsilon"]
    graph.normalize(parts["mean"], variance, parts.get("scale", 1.0), parts.get("center", 0.0))


def _activate(graph: GraphBuilder, activation: Any) -> None:
    if isinstance(activation, dict):  # a layer or a function, given in place of a name
        if isinstance(activation["config"], dict):
            return apply(graph, activation, [])
        activation = activation["config"]
    if activation in ("softmax", "log_softmax"):
        return functions.softmax(graph, log=activation == "log_softmax")
    if activation == "relu6":
        return graph.clip(0, 6)
    if activation in _CURVES:
        return graph.apply(_CURVES[activation])
    if activation in _HARD_SIGMOID_SLOPES:
        graph.scale(_HARD_SIGMOID_SLOPES[activation], 0.5)
        return graph.clip(0, 1)
    if activation not in ACTIVATIONS:
        raise unsupported(f"the activation {activation}")
    return graph.activate(activation, 0.2)  # the slope of keras.activations.leaky_relu


def _numbers(value: Any) -> Any:
    return value["config"]["value"] if isinstance(value, dict) else value


def _join(operator: str, graph: GraphBuilder, others: list[Tensor | float]) -> None:
    for other in others:
        if isinstance(other, Tensor):
            functions.combine(graph, operator, other)
        elif operator in ("Add", "Mul"):  # for which the order does not matter
            graph.arithmetic(operator, np.array(other), constant_first=False)
        else:
            raise unsupported(f"{operator} with a constant, outside a Rescaling layer")
    if not others:
        raise unsupported("arithmetic with an array, outside a Rescaling layer")


def _average(graph: GraphBuilder, others: list[Tensor | float]) -> None:
    _join("Add", graph, others)
    graph.scale(1 / (1 + len(others)))


def _is_first(config: Config) -> bool:
    return config.get("data_format") == "channels_first"


def _window(graph: GraphBuilder, config: Config, kernel: Sequence[int]) -> windows.Window:
    sizes = kernel, config.get("strides") or kernel, config.get("dilation_rate", 1)
    kernel, stride, dilation = (np.resize(each, len(graph.shape) - 2).tolist() for each in sizes)
    return windows.Window(kernel, stride, config["padding"], dilation, _is_first(config))


def _bias(config: Config, weights: list[Floats], kernels: int) -> Floats | float:
    if len(weights) != kernels + config.get("use_bias", True):
        raise unsupported(f"the quantized or LoRA layer {config['name']!r}")
    return weights[kernels] if weights[kernels:] else 0.0


def _per_channel(graph: GraphBuilder, config: Config, kernel: Floats, bias: Floats | float) -> None:
    """Record a depthwise `kernel`, which ends in the channels and then the filters for each."""
    sides = kernel.shape[:-2]
    filters = np.moveaxis(kernel.reshape(*sides, -1, 1), -2, 0)
    windows.convolve(graph, _window(graph, config, sides), filters, bias)


def _convolution(graph: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    window = _window(graph, config, weights[0].shape[:-2])
    windows.convolve(graph, window, np.moveaxis(weights[0], -1, 0), _bias(config, weights, 1))


def _depthwise(graph: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    _per_channel(graph, config, weights[0], _bias(config, weights, 1))


def _separable(graph: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    bias = _bias(config, weights, 2)
    _per_channel(graph, config, weights[0], 0.0)
    point = windows.Window(weights[1].shape[:-2], channels_first=_is_first(config))
    windows.convolve(graph, point, np.moveaxis(weights[1], -1, 0), bias)


def _pool(graph: GraphBuilder, config: Config, _: list[Floats], *, is_max: bool) -> None:
    windows.pool(graph, _window(graph, config, config["pool_size"]), is_max=is_max)


def _global_pool(graph: GraphBuilder, config: Config, _: list[Floats], *, is_max: bool) -> None:
    first, keeps = _is_first(config), bool(config.get("keepdims"))
    axes = windows.sides(graph, first)
    windows.reduce(graph, axes, is_max=is_max, keeps_axes=keeps, channels_first=first)


def _pad(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    first, pairs = _is_first(config), np.zeros((len(graph.shape), 2), int)
    pairs[windows.sides(graph, first)] = config["padding"]
    windows.pad(graph, pairs.tolist(), 0.0, channels_first=first)


def _crop(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    pairs = np.zeros((len(graph.shape), 2), int)
    pairs[windows.sides(graph, _is_first(config))] = config["cropping"]
    moves.pad(graph, (-pairs).tolist(), 0.0)


def _resize(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    """Record UpSampling, which has a factor for each side, or Resizing, which has the sizes."""
    if (how := config.get("interpolation", "nearest")) not in ("nearest", "bilinear"):
        raise unsupported(f"{how} interpolation")
    axes = windows.sides(graph, _is_first(config))
    counts = np.take(graph.shape, axes)
    sizes = counts * config["size"] if "size" in config else (config["height"], config["width"])
    positions = {}
    for axis, count, size in zip(axes, counts, sizes, strict=True):
        at = (np.arange(size, dtype=np.float32) + 0.5) * float(count / size)
        positions[axis] = np.floor(at) if how == "nearest" else at - 0.5
    windows.resize(graph, positions, channels_first=_is_first(config))


def _repeat(graph: GraphBuilder, config: Config, _: list[Floats]) -> None:
    moves.move(graph, lambda values: values[:, None].repeat(config["n"], axis=1))


def concatenate(graph: GraphBuilder, config: Config, others: list[Tensor]) -> None:
    moves.move(graph, lambda *parts: np.concatenate(parts, config["axis"]), graph.value, *others)


_UNITS = "activation use_bias lora_rank lora_alpha"  # Keras merges LoRA as it saves
_FILTERS = (
    f"{_UNITS} filters kernel_size strides padding data_format dilation_rate groups"
    " depth_multiplier"
)
_POOL, _GLOBAL_POOL = "pool_size strides padding data_format", "data_format keepdims"
LAYERS: dict[str, Layer] = {
    "Dense": Layer(_dense, f"units {_UNITS}", has_weights=True),
    "BatchNormalization": Layer(
        _batch_normalize,
        "axis epsilon center scale momentum synchronized fused "
        "virtual_batch_size renorm renorm_clipping renorm_momentum",
        has_weights=True,
    ),
    "Normalization": Layer(_normalize, "axis mean variance invert", has_weights=True),
    "Activation": Layer(lambda *_: None, "activation"),
    "ReLU": Layer(_relu, "max_value negative_slope threshold"),
    "LeakyReLU": Layer(_leaky_relu, "alpha negative_slope"),
    "ELU": Layer(lambda graph, config, _: graph.apply(curve.elu(config["alpha"])), "alpha"),
    "PReLU": Layer(lambda graph, _, weights: graph.leak(*weights), "shared_axes", has_weights=True),
    "Softmax": Layer(_softmax, "axis"),
    "Rescaling": Layer(_rescale, "scale offset"),
    "Flatten": Layer(_flatten, "data_format"),
    "Reshape": Layer(_reshape, "target_shape"),
    "Permute": Layer(_permute, "dims"),
    "RepeatVector": Layer(_repeat, "n"),
    "Resizing": Layer(_resize, "height width interpolation data_format fill_mode fill_value"),
    **{
        kind: Layer(partial(recurrent.layer, kind), recurrent.SETTINGS, has_weights=True)
        for kind in recurrent.KINDS
    },
    "Bidirectional": Layer(_bidirectional, "layer backward_layer merge_mode", has_weights=True),
    "TimeDistributed": Layer(_time_distributed, "layer", has_weights=True),
}
_WINDOWED = {
    "Conv": Layer(_convolution, _FILTERS, has_weights=True),
    "DepthwiseConv": Layer(_depthwise, _FILTERS, has_weights=True),
    "SeparableConv": Layer(_separable, _FILTERS, has_weights=True),
    "MaxPooling": Layer(partial(_pool, is_max=True), _POOL),
    "AveragePooling": Layer(partial(_pool, is_max=False), _POOL),
    "GlobalMaxPooling": Layer(partial(_global_pool, is_max=True), _GLOBAL_POOL),
    "GlobalAveragePooling": Layer(partial(_global_pool, is_max=False), _GLOBAL_POOL),
    "ZeroPadding": Layer(_pad, "padding data_format"),
    "Cropping": Layer(_crop, "cropping data_format"),
    "UpSampling": Layer(_resize, "size interpolation data_format"),
}
LAYERS |= {f"{kind}{axes}D": layer for kind, layer in _WINDOWED.items() for axes in (1, 2)}
JOINING: dict[str, Callable[[GraphBuilder, list[Tensor | float]], None]] = {
    **dict.fromkeys(("Add", "tf.__operators__.add"), partial(_join, "Add")),
    **dict.fromkeys(("Multiply", "tf.math.multiply"), partial(_join, "Mul")),
    **{kind: partial(_join, kind[:3]) for kind in ("Subtract", "Maximum", "Minimum")},
    "Average": _average,
}
KNOWN = {*_UNCHANGED, *LAYERS, *JOINING, "Concatenate"}
