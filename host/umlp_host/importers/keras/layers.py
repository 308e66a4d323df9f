"""What each Keras layer does to the chain."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...model.description import ACTIVATIONS
from ...model.float_model import Floats
from ..chain import GraphBuilder
from ..recording import Value
from ..refusals import refuse_unknown, unsupported
from . import sliding
from .config import Config, dtype_of, kind_of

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
_MOST_RENORM_WEIGHTS = 4  # they follow the moving mean and variance, and serve training alone


class Layer(NamedTuple):
    apply: Callable[[GraphBuilder, Config, list[Floats]], None]
    settings: str
    """Those that are followed, or matter only in training. Any other is refused if it is set."""
    has_weights: bool = False


def apply(chain: GraphBuilder, layer: Config, weights: list[Floats]) -> None:
    kind, config = kind_of(layer), layer["config"]
    if kind != "InputLayer" and not _FLOAT_TYPES.fullmatch(dtype_of(config)):
        raise unsupported(f"{kind} of type {dtype_of(config)}")
    if kind not in LAYERS:
        return refuse_unknown([kind], _UNCHANGED)
    for name, value in config.items():
        is_known = name in LAYERS[kind].settings.split() or _COMMON_SETTINGS.fullmatch(name)
        if value and not is_known:
            raise unsupported(f"{kind} with {name}")
    LAYERS[kind].apply(chain, config, weights)
    return _activate(chain, config.get("activation") or "linear")


def _dense(chain: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    if len(weights) != 1 + config.get("use_bias", True):
        raise unsupported(f"the quantized or LoRA layer {config['name']!r}")
    chain.dense(weights[0].T, *weights[1:])


def _relu(chain: GraphBuilder, config: Config, _: list[Floats]) -> None:
    if config.get("threshold"):
        raise unsupported("ReLU with a threshold")
    slope = config.get("negative_slope", 0)
    chain.activate("leaky_relu" if slope else "relu", slope)
    if config.get("max_value") is not None:
        chain.clip(high=_numbers(config["max_value"]))


def _leaky_relu(chain: GraphBuilder, config: Config, _: list[Floats]) -> None:
    chain.activate(
        "leaky_relu", config["negative_slope" if "negative_slope" in config else "alpha"]
    )


def _softmax(chain: GraphBuilder, config: Config, _: list[Floats]) -> None:
    if np.size(config["axis"]) != 1:
        raise unsupported("Softmax over several axes")
    chain.softmax(*np.ravel(config["axis"]))


def _normalize(chain: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    given = weights[:2] or [config["mean"], config["variance"]]
    mean, variance = (chain.along(config["axis"] or [], part) for part in given)
    std = np.maximum(np.sqrt(variance), 1e-7)  # Keras's epsilon
    chain.scale(*((std, mean) if config.get("invert") else (1 / std, -mean / std)))


def _rescale(chain: GraphBuilder, config: Config, _: list[Floats]) -> None:
    chain.scale(*(_numbers(config[key]) for key in ("scale", "offset")))


def _flatten(chain: GraphBuilder, config: Config, _: list[Floats]) -> None:
    if config.get("data_format") == "channels_first":  # Keras then puts them last
        chain.rearrange(lambda values: np.moveaxis(values, 1, -1))
    chain.reshape((1, -1))


def _reshape(chain: GraphBuilder, config: Config, _: list[Floats]) -> None:
    chain.reshape((1, *config["target_shape"]))


def _permute(chain: GraphBuilder, config: Config, _: list[Floats]) -> None:
    chain.rearrange(lambda values: values.transpose(0, *config["dims"]))


def _batch_normalize(chain: GraphBuilder, config: Config, weights: list[Floats]) -> None:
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


def _activate(chain: GraphBuilder, activation: Any) -> None:
    if isinstance(activation, dict):  # a layer or a function, given in place of a name
        if isinstance(activation["config"], dict):
            return apply(chain, activation, [])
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


def _add(chain: GraphBuilder, others: list[Value], gain: float = 1.0) -> None:
    if not others:
        raise unsupported("a sum with a constant, outside a Rescaling layer")
    for other in others:
        chain.add(other, gain)


def _average(chain: GraphBuilder, others: list[Value]) -> None:
    _add(chain, others)
    chain.scale(1 / (1 + len(others)))


def _in_1d_and_2d(kind: str, layer: Layer) -> dict[str, Layer]:
    return dict.fromkeys((f"{kind}1D", f"{kind}2D"), layer)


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
    "Softmax": Layer(_softmax, "axis"),
    "Rescaling": Layer(_rescale, "scale offset"),
    "Flatten": Layer(_flatten, "data_format"),
    "Reshape": Layer(_reshape, "target_shape"),
    "Permute": Layer(_permute, "dims"),
    **_in_1d_and_2d("Conv", Layer(sliding.convolution, _FILTERS, has_weights=True)),
    **_in_1d_and_2d("DepthwiseConv", Layer(sliding.depthwise, _FILTERS, has_weights=True)),
    **_in_1d_and_2d("SeparableConv", Layer(sliding.separable, _FILTERS, has_weights=True)),
    **_in_1d_and_2d("MaxPooling", Layer(partial(sliding.pool, is_max=True), _POOL)),
    **_in_1d_and_2d("AveragePooling", Layer(partial(sliding.pool, is_max=False), _POOL)),
    **_in_1d_and_2d(
        "GlobalMaxPooling", Layer(partial(sliding.global_pool, is_max=True), _GLOBAL_POOL)
    ),
    **_in_1d_and_2d(
        "GlobalAveragePooling", Layer(partial(sliding.global_pool, is_max=False), _GLOBAL_POOL)
    ),
    **_in_1d_and_2d("ZeroPadding", Layer(sliding.pad, "padding data_format")),
}
JOINING: dict[str, Callable[[GraphBuilder, list[Value]], None]] = {
    **dict.fromkeys(("Add", "tf.__operators__.add"), _add),
    "Subtract": partial(_add, gain=-1.0),
    "Average": _average,
}
KNOWN = {*_UNCHANGED, *LAYERS, *JOINING}
