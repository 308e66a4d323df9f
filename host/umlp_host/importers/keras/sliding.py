"""What Keras's convolutions, pools and padding do to the chain."""

from collections.abc import Sequence

import numpy as np

from ...model.float_model import Floats
from .. import windows
from ..chain import GraphBuilder
from ..refusals import unsupported
from .config import Config


def _is_first(config: Config) -> bool:
    return config.get("data_format") == "channels_first"


def _window(chain: GraphBuilder, config: Config, kernel: Sequence[int]) -> windows.Window:
    sizes = kernel, config.get("strides") or kernel, config.get("dilation_rate", 1)
    kernel, stride, dilation = (np.resize(each, len(chain.shape) - 2).tolist() for each in sizes)
    return windows.Window(kernel, stride, config["padding"], dilation, _is_first(config))


def _bias(config: Config, weights: list[Floats], kernels: int) -> Floats | float:
    if len(weights) != kernels + config.get("use_bias", True):
        raise unsupported(f"the quantized or LoRA layer {config['name']!r}")
    return weights[kernels] if weights[kernels:] else 0.0


def _per_channel(chain: GraphBuilder, config: Config, kernel: Floats, bias: Floats | float) -> None:
    """`kernel` ends in the channels, and then the filters for each."""
    sides = kernel.shape[:-2]
    filters = np.moveaxis(kernel.reshape(*sides, -1, 1), -2, 0)
    windows.convolve(chain, _window(chain, config, sides), filters, bias)


def convolution(chain: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    window = _window(chain, config, weights[0].shape[:-2])
    windows.convolve(chain, window, np.moveaxis(weights[0], -1, 0), _bias(config, weights, 1))


def depthwise(chain: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    _per_channel(chain, config, weights[0], _bias(config, weights, 1))


def separable(chain: GraphBuilder, config: Config, weights: list[Floats]) -> None:
    bias = _bias(config, weights, 2)
    _per_channel(chain, config, weights[0], 0.0)
    point = windows.Window(weights[1].shape[:-2], channels_first=_is_first(config))
    windows.convolve(chain, point, np.moveaxis(weights[1], -1, 0), bias)


def pool(chain: GraphBuilder, config: Config, _: list[Floats], *, is_max: bool) -> None:
    windows.pool(chain, _window(chain, config, config["pool_size"]), is_max=is_max)


def global_pool(chain: GraphBuilder, config: Config, _: list[Floats], *, is_max: bool) -> None:
    first, keeps = _is_first(config), bool(config.get("keepdims"))
    axes = windows.sides(chain, first)
    windows.reduce(chain, axes, is_max=is_max, keeps_axes=keeps, channels_first=first)


def pad(chain: GraphBuilder, config: Config, _: list[Floats]) -> None:
    first, pairs = _is_first(config), np.zeros((len(chain.shape), 2), int)
    pairs[windows.sides(chain, first)] = config["padding"]
    windows.pad(chain, pairs.tolist(), 0.0, channels_first=first)
