"""Records the ONNX operators that move values or resize images."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import moves, windows
from ..builder import GraphBuilder, Tensor
from .file import File, Node

RESHAPING = {"Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose"}
MOVING = {
    *RESHAPING,
    *("Concat", "Split", "Slice", "Gather", "Expand", "Tile", "DepthToSpace", "SpaceToDepth"),
}
"""ONNX's own evaluator runs these."""
RESIZE_ATTRIBUTES = (
    *("mode", "nearest_mode", "coordinate_transformation_mode", "axes", "scales", "antialias"),
    *("keep_aspect_ratio_policy", "cubic_coeff_a", "exclude_outside", "extrapolation_value"),
)
_ROUNDINGS: dict[str, Callable[[Any], Any]] = {
    "round_prefer_floor": lambda at: np.ceil(at - 0.5),
    "round_prefer_ceil": lambda at: np.floor(at + 0.5),
    "floor": np.floor,
    "ceil": np.ceil,
}


def move(graph: GraphBuilder, file: File, proto: Any, computed: dict[str, Tensor]) -> list[Tensor]:
    """Record a node of a kind in `MOVING`, given its computed operands, and return its results."""
    node = file.node(proto)
    names = list(dict.fromkeys(proto.input if node.kind == "Concat" else proto.input[:1]))
    if not computed.keys() <= set(names):
        raise node.refusal(" at places that the network computes")

    def evaluate(*places: Any) -> list[Any]:
        return file.evaluate(proto, dict(zip(names, places, strict=True)))

    operands = [computed[name] if name in computed else file.constants[name] for name in names]
    return moves.split(graph, evaluate, *operands)


def resize(graph: GraphBuilder, node: Node) -> None:
    given = {"coordinate_transformation_mode": "half_pixel", "nearest_mode": "round_prefer_floor"}
    is_old = len(node.operands) < 3  # before opset 11
    if is_old:
        given = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": ""}
    given |= {key: str(value, "ascii") for key, value in node.attributes.items() if _is_text(value)}
    mode = given.get("mode", "nearest").removeprefix("bi")
    if mode not in ("nearest", "linear"):
        raise node.refusal(f" with mode {mode}")
    if (policy := given.get("keep_aspect_ratio_policy", "stretch")) != "stretch":
        raise node.refusal(f" with keep_aspect_ratio_policy {policy}")
    axes = np.arange(len(graph.shape))[list(node.attributes.get("axes", ())) or slice(None)]
    counts, sizes = np.take(graph.shape, axes), node.operand(3)
    if sizes is not None and sizes.size:
        scales = sizes.astype(np.float32) / counts.astype(np.float32)
    else:
        scales = np.array(node.attributes.get("scales", node.operand(1 if is_old else 2)), "f")
        sizes = (scales * counts.astype(np.float32)).astype(int)
    if mode == "linear" and node.attributes.get("antialias") and scales.min() < 1:
        raise node.refusal(" with antialias")
    positions = {}
    for axis, count, size, scale in zip(axes.tolist(), counts, sizes, scales, strict=True):
        if scale != 1:
            at = _positions(node, given["coordinate_transformation_mode"], count, size, scale)
            rounding = _ROUNDINGS[given["nearest_mode"] or ("ceil" if scale < 1 else "floor")]
            positions[axis] = rounding(at) if mode == "nearest" else at
    windows.resize(graph, positions, channels_first=True)


def _is_text(value: Any) -> bool:
    return isinstance(value, bytes)


def _positions(node: Node, convention: str, count: int, size: int, scale: np.float32) -> Any:
    """Return where each result lies in the source. Single precision settles ties as runtimes do."""
    made, count, size = np.arange(size, dtype=np.float32), int(count), int(size)
    match convention:
        case "half_pixel" | "pytorch_half_pixel" if size > 1 or convention == "half_pixel":
            return (made + 0.5) / scale - 0.5
        case "asymmetric" | "pytorch_half_pixel":
            return made / scale
        case "half_pixel_symmetric":
            return count / 2 * (1 - size / (scale * count)) + (made + 0.5) / scale - 0.5
        case "align_corners":
            return made * (count - 1) / max(size - 1, 1)
        case "tf_half_pixel_for_nn":
            return (made + 0.5) / scale
    raise node.refusal(f" with coordinate_transformation_mode {convention}")
