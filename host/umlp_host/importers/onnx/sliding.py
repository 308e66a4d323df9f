"""What ONNX's convolutions, pools and padding do to the chain. Their channels come first."""

import numpy as np

from .. import windows
from ..chain import GraphBuilder
from .graph import Node
from .operators import Operator

_PADDINGS: dict[bytes, windows.Padding] = {
    b"VALID": "valid",
    b"SAME_UPPER": "same",
    b"SAME_LOWER": "same_lower",
}


def _window(node: Node, kernel: tuple[int, ...]) -> windows.Window:
    given = node.attributes
    pairs = np.reshape(given.get("pads", [0, 0] * len(kernel)), (2, -1)).T.tolist()
    padding = _PADDINGS.get(given.get("auto_pad", b"NOTSET"), pairs)
    stride, dilation = given.get("strides", ()), given.get("dilations", ())
    return windows.Window(kernel, stride, padding, dilation, not given.get("channels_last"))


def _convolution(chain: GraphBuilder, node: Node) -> None:
    values, weights, bias = map(node.operand, range(3))
    if values is not None:
        raise node.refusal(" with computed weights")
    window, filters = _window(node, weights.shape[2:]), np.moveaxis(weights, 1, -1).astype(float)
    windows.convolve(chain, window, filters, 0.0 if bias is None else bias, node.steps[1])


def _pool(chain: GraphBuilder, node: Node) -> None:
    given = node.attributes
    windows.pool(
        chain,
        _window(node, given["kernel_shape"]),
        is_max=node.kind == "MaxPool",
        rounds_up=bool(given.get("ceil_mode")) and given.get("auto_pad") not in _PADDINGS,
        counts_padding=bool(given.get("count_include_pad")),
    )


def _global_pool(chain: GraphBuilder, node: Node) -> None:
    sides = chain.shape[1:-1] if node.attributes.get("channels_last") else chain.shape[2:]
    windows.pool(chain, _window(node, sides), is_max=node.kind == "GlobalMaxPool")


def _reduce(chain: GraphBuilder, node: Node) -> None:
    given = node.attributes  # its axes were among these before opset 18
    axes = list(given.get("axes", ()) if node.operand(1) is None else node.operand(1))
    if not axes and not given.get("noop_with_empty_axes"):
        axes = list(range(len(chain.shape)))
    is_max, keeps = node.kind == "ReduceMax", bool(given.get("keepdims", 1))
    windows.reduce(chain, axes, is_max=is_max, keeps_axes=keeps, channels_first=True)


def _pad(chain: GraphBuilder, node: Node) -> None:
    given = node.attributes  # its sizes and its value were among these before opset 11
    values, sizes, fill, axes = map(node.operand, range(4))
    if values is not None or given.get("mode", b"constant") != b"constant":
        raise node.refusal(" with anything but a constant")
    pairs = np.zeros((len(chain.shape), 2), int)
    listed = np.reshape(
        given.get("pads", given.get("paddings")) if sizes is None else sizes, (2, -1)
    ).T
    pairs[slice(None) if axes is None else axes] = listed
    fill = given.get("value", 0.0) if fill is None or not fill.size else fill.item()
    windows.pad(chain, pairs.tolist(), fill, channels_first=True)


_WINDOW = ("auto_pad", "dilations", "kernel_shape", "pads", "strides", "channels_last")
OPERATORS = {
    "Conv": Operator(_convolution, (*_WINDOW, "group")),
    "MaxPool": Operator(_pool, (*_WINDOW, "ceil_mode", "storage_order")),
    "AveragePool": Operator(_pool, (*_WINDOW, "ceil_mode", "count_include_pad")),
    **dict.fromkeys(
        ("GlobalAveragePool", "GlobalMaxPool"), Operator(_global_pool, ("channels_last",))
    ),
    **dict.fromkeys(
        ("ReduceMean", "ReduceMax"), Operator(_reduce, ("axes", "keepdims", "noop_with_empty_axes"))
    ),
    "Pad": Operator(_pad, ("mode", "pads", "paddings", "value")),
}
