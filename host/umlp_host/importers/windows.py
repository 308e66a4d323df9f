"""Records convolutions, pooling and padding, over images or series, with channels first or last."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..model.float_model import Floats
from ..ops.convolution import Convolution
from ..ops.depthwise import Depthwise
from ..ops.pool import Pool
from ..ops.resize import ALIGNMENTS, Resize
from ..ops.resize import positions as aligned
from ..ops.shared.sliding import Sliding
from . import moves
from .builder import GraphBuilder, Tensor, counting, row_scales
from .ir import Move, Pad
from .refusals import unsupported

Pairs = Sequence[Sequence[int]]
"""Padding has a pair for each axis: before and after."""
Padding = Literal["valid", "same", "same_lower", "causal"] | Pairs

_SAME_PLACE = 1e-3  # of a pixel


class Window(NamedTuple):
    """A window's sequences have an entry for each axis that it slides along, or are empty."""

    kernel: Sequence[int]
    stride: Sequence[int] = ()
    padding: Padding = "valid"
    dilation: Sequence[int] = ()
    channels_first: bool = False


def convolve(
    graph: GraphBuilder,
    window: Window,
    weights: Floats,
    bias: ArrayLike = 0.0,
    scales: ArrayLike = (),
) -> None:
    """Record a convolution, with `weights` shaped (filters, *kernel, channels of a group)."""
    sliding, count, each = _sliding(graph, window), len(weights), weights.shape[-1]
    channels, (down, across) = sliding.shape[2], _both(window.dilation)
    if channels % each or count % (channels // each):
        raise unsupported(f"{count} filters of {each} channels, on an image with {channels}")
    spread = np.zeros((count, *sliding.kernel, each))
    spread[:, ::down, ::across] = weights.reshape(count, *_both(window.kernel), each)
    biases, steps = np.zeros(count) + np.ravel(bias), row_scales(scales, count)
    layer: Any
    if each == 1:
        layer = Depthwise(spread[..., 0], biases, weight_scales=steps, sliding=sliding)
    else:  # a filter has zeros for the channels of other groups
        groups = channels // each
        own = np.equal.outer(np.arange(count) // (count // groups), np.arange(channels) // each)
        whole = np.tile(spread, groups) * own[:, None, None]
        layer = Convolution(whole, biases, weight_scales=steps, sliding=sliding)
    _slide(graph, layer, count, window.channels_first)


def pool(
    graph: GraphBuilder,
    window: Window,
    *,
    is_max: bool,
    rounds_up: bool = False,
    counts_padding: bool = False,
) -> None:
    """Record a pool. With `rounds_up` a last window may overhang, and that part never counts."""
    if _both(window.dilation) != (1, 1):
        raise unsupported("dilated pooling")
    sliding = _sliding(graph, window)
    below, beside = _overhang(sliding) if rounds_up else (0, 0)
    if counts_padding and any(sliding.padding):
        zeros = Sliding(sliding.shape, (1, 1), padding=sliding.padding)
        _slide(graph, Pad(zeros, 0.0), sliding.shape[2], window.channels_first)
        sliding = _sliding(graph, window._replace(padding="valid"))
    top, bottom, left, right = sliding.padding
    sliding = sliding._replace(padding=(top, bottom + below, left, right + beside))
    _slide(graph, Pool(sliding, is_max), sliding.shape[2], window.channels_first)


def reduce(
    graph: GraphBuilder,
    axes: Sequence[int],
    *,
    is_max: bool,
    keeps_axes: bool,
    channels_first: bool,
) -> None:
    """Record the mean or the highest along whole axes. `channels_first` is the format's habit."""
    reduced = {int(axis) % len(graph.shape) for axis in axes}
    if long := {axis for axis in reduced if graph.shape[axis] > 1}:
        first = _has_channels_first(graph, long, channels_first)
        if first is None:
            raise unsupported("a mean or a maximum along anything but height, width or time")
        kernel = [graph.shape[axis] if axis in long else 1 for axis in sides(graph, first)]
        pool(graph, Window(kernel, channels_first=first), is_max=is_max)
    if not keeps_axes:
        graph.reshape([size for axis, size in enumerate(graph.shape) if axis not in reduced])


def pad(graph: GraphBuilder, pairs: Pairs, fill: float, *, channels_first: bool) -> None:
    """Record padding, with a pair for every axis. `channels_first` is the format's habit."""
    padded = {axis for axis, pair in enumerate(pairs) if any(pair)}
    first = _has_channels_first(graph, padded, channels_first)
    if first is None or np.min(pairs) < 0 or not padded:
        moves.pad(graph, pairs, fill)
    else:  # the window that follows may take it in
        along = [pairs[axis] for axis in sides(graph, first)]
        sliding = _sliding(graph, Window([1] * len(along), padding=along, channels_first=first))
        _slide(graph, Pad(sliding, float(fill)), sliding.shape[2], first)


def resize(graph: GraphBuilder, positions: Mapping[int, Floats], *, channels_first: bool) -> None:
    """Record the values at these positions along some axes. Fractions blend two neighbours."""
    between = {}
    for axis, given in positions.items():
        at = given.clip(0, graph.shape[axis] - 1)
        if np.allclose(at, at.round(), 0, _SAME_PLACE):
            moves.take(graph, axis, at.round().astype(int))
        else:
            between[axis] = at
    if not between:
        return
    first = _has_channels_first(graph, set(between), channels_first)
    if first is None:
        raise unsupported("linear resizing along anything but height, width or time")
    for alignment in ALIGNMENTS:
        wanted = (aligned(alignment, graph.shape[axis], len(at)) for axis, at in between.items())
        if np.allclose(np.hstack([*wanted]), np.hstack([*between.values()]), 0, _SAME_PLACE):
            break
    else:
        raise unsupported("linear resizing by a scale that gives no whole number of pixels")
    made = _both([len(between.get(axis, range(graph.shape[axis]))) for axis in sides(graph, first)])
    images, is_series = _images(graph, first), len(graph.shape) == 3
    _lay(
        graph,
        images,
        Resize(images.places.shape[1:], made, alignment),
        (*made, images.places.shape[3]),
    )
    _restore(graph, is_series, first)


def sides(graph: GraphBuilder, channels_first: bool) -> range:
    """Return the axes that a window slides along."""
    return range(2, len(graph.shape)) if channels_first else range(1, len(graph.shape) - 1)


def _has_channels_first(graph: GraphBuilder, axes: set[int], usually: bool) -> bool | None:
    """Find the channels for an operator that names only the `axes` that it works along."""
    if len(graph.shape) in (3, 4):
        for first in (usually, not usually):
            images = _images(graph, first)
            fits = not images.node.image or _fits(images) or _fits(_turned(images))
            if fits and axes <= set(sides(graph, first)):
                return first
        if axes <= set(sides(graph, usually)) and not _fits(_images(graph, not usually)):
            return usually
    return None


def _images(graph: GraphBuilder, channels_first: bool) -> Tensor:
    """Return the current tensor, shaped (samples, height, width, channels)."""
    node, places = graph.value
    places = np.moveaxis(places, 1, -1) if channels_first else places
    return Tensor(node, places[:, None] if places.ndim == 3 else places)


def _turned(images: Tensor) -> Tensor:
    return images._replace(places=images.places.swapaxes(1, 2))


def _fits(images: Tensor) -> bool:
    """Say whether a window can slide over the images as they lie."""
    return images.node.image in (None, images.places.shape[1:]) and images.is_in_order


def _both(sizes: Sequence[int]) -> tuple[int, int]:
    """Return the sizes down and across. A series is an image with one row."""
    down, across = (1, 1, *map(int, sizes))[-2:]
    return down, across


def _sliding(graph: GraphBuilder, window: Window) -> Sliding:
    if len(window.kernel) not in (1, 2) or len(graph.shape) != len(window.kernel) + 2:
        raise unsupported(f"a {len(window.kernel)}-D window on values of shape {graph.shape[1:]}")
    _, height, width, channels = _images(graph, window.channels_first).places.shape
    reach = (np.array(_both(window.kernel)) - 1) * _both(window.dilation) + 1
    sliding = Sliding((height, width, channels), _both(reach), _both(window.stride))
    match window.padding:
        case "valid":
            top = bottom = left = right = 0
        case "same":
            top, bottom, left, right = sliding.same().padding
        case "same_lower":
            bottom, top, right, left = sliding.same().padding
        case "causal":
            top, bottom, left, right = 0, 0, sliding.kernel[1] - 1, 0
        case pairs:
            top, bottom, left, right = [0, 0, *np.ravel(pairs).tolist()][-4:]
    return sliding._replace(padding=(top, bottom, left, right))


def _overhang(sliding: Sliding) -> tuple[int, int]:
    """Return the further padding for a last window, if that starts before the image ends."""
    found = []
    for axis, places in enumerate(sliding.places):
        before, after = sliding.padding[2 * axis : 2 * axis + 2]
        stride, end = sliding.stride[axis], before + sliding.shape[axis]
        over = places * stride + sliding.kernel[axis] - (end + after)
        found.append(over if over < stride and places * stride < end else 0)
    return found[0], found[1]


def _slide(graph: GraphBuilder, step: Any, channels: int, channels_first: bool) -> None:
    """Record a step. It is turned on its side where its image lies so, or is a single column."""
    if fault := step.sliding.fault():
        raise unsupported(f"a layer that {fault}")
    images, is_series = _images(graph, channels_first), len(graph.shape) == 3
    _, height, width, _ = images.places.shape
    is_column = width == 1 and height > 1 and not images.node.image
    turns = is_column or (not _fits(images) and _fits(_turned(images)))
    if turns:
        images, step = _turned(images), _transposed(step)
    _lay(graph, images, step, (*step.sliding.places, channels))
    graph.value = _turned(graph.value) if turns else graph.value
    _restore(graph, is_series, channels_first)


def _lay(graph: GraphBuilder, images: Tensor, step: Any, result: Sequence[int]) -> None:
    """Record a step on `images`. If their values make another image, they are copied first."""
    node, places = graph.value = images
    if node.image and not _fits(images):
        copy = graph.record(Move(places.ravel(), image=places.shape[1:]), [node], node.size)
        graph.value = Tensor(copy, counting(places.shape))
    graph.layer(step, len(places), (len(places), *result))


def _restore(graph: GraphBuilder, is_series: bool, channels_first: bool) -> None:
    """Give the current images the source's own axes."""
    node, places = graph.value
    places = places[:, 0] if is_series else places
    graph.value = Tensor(node, np.moveaxis(places, -1, 1) if channels_first else places)


def _transposed(step: Any) -> Any:
    (height, width, channels), kernel, stride, (top, bottom, left, right) = step.sliding
    padding = left, right, top, bottom
    sliding = Sliding((width, height, channels), kernel[::-1], stride[::-1], padding)
    if isinstance(step, Pad):
        return step._replace(sliding=sliding)
    if isinstance(step, Pool):
        return replace(step, sliding=sliding)
    return replace(step, sliding=sliding, weights=step.weights.swapaxes(1, 2))
