"""Records convolutions, pooling and padding, over images or series, with channels first or last."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..model.float_model import Floats
from ..ops.convolution import Convolution
from ..ops.depthwise import Depthwise
from ..ops.pool import Pool
from ..ops.shared.sliding import Sliding
from .recording import Recorder, Value, row_steps
from .refusals import unsupported
from .steps import Pad

Pairs = Sequence[Sequence[int]]
"""Before and after, for each axis."""
Padding = Literal["valid", "same", "same_lower", "causal"] | Pairs


class Window(NamedTuple):
    """Each sequence has an entry for each axis that the window slides along, or is empty."""

    kernel: Sequence[int]
    stride: Sequence[int] = ()
    padding: Padding = "valid"
    dilation: Sequence[int] = ()
    channels_first: bool = False


def convolve(
    chain: Recorder,
    window: Window,
    weights: Floats,
    bias: ArrayLike = 0.0,
    weight_scales: ArrayLike = (),
) -> None:
    """`weights` are shaped (filters, *kernel, channels of a group)."""
    sliding, count, each = _sliding(chain, window), len(weights), weights.shape[-1]
    channels, (down, across) = sliding.shape[2], _both(window.dilation)
    if channels % each or count % (channels // each):
        raise unsupported(f"{count} filters of {each} channels, on an image with {channels}")
    spread = np.zeros((count, *sliding.kernel, each))
    spread[:, ::down, ::across] = weights.reshape(count, *_both(window.kernel), each)
    biases, steps = np.zeros(count) + np.ravel(bias), row_steps(weight_scales, count)
    layer: Any
    if each == 1:
        layer = Depthwise(spread[..., 0], biases, weight_scales=steps, sliding=sliding)
    else:  # a filter has zeros for the channels of other groups
        groups = channels // each
        own = np.equal.outer(np.arange(count) // (count // groups), np.arange(channels) // each)
        whole = np.tile(spread, groups) * own[:, None, None]
        layer = Convolution(whole, biases, weight_scales=steps, sliding=sliding)
    _slide(chain, layer, count, window.channels_first)


def pool(
    chain: Recorder,
    window: Window,
    *,
    is_max: bool,
    rounds_up: bool = False,
    counts_padding: bool = False,
) -> None:
    """With `rounds_up`, a last window may overhang. What it overhangs never counts."""
    if _both(window.dilation) != (1, 1):
        raise unsupported("dilated pooling")
    sliding = _sliding(chain, window)
    below, beside = _overhang(sliding) if rounds_up else (0, 0)
    if counts_padding and any(sliding.padding):
        zeros = Sliding(sliding.shape, (1, 1), padding=sliding.padding)
        _slide(chain, Pad(zeros, 0.0), sliding.shape[2], window.channels_first)
        sliding = _sliding(chain, window._replace(padding="valid"))
    top, bottom, left, right = sliding.padding
    sliding = sliding._replace(padding=(top, bottom + below, left, right + beside))
    _slide(chain, Pool(sliding, is_max), sliding.shape[2], window.channels_first)


def reduce(
    chain: Recorder, axes: Sequence[int], *, is_max: bool, keeps_axes: bool, channels_first: bool
) -> None:
    """The mean or the highest along whole axes. `channels_first` is the format's habit."""
    reduced = {int(axis) % len(chain.shape) for axis in axes}
    if long := {axis for axis in reduced if chain.shape[axis] > 1}:
        first = _has_channels_first(chain, long, channels_first, "a mean or a maximum")
        kernel = [chain.shape[axis] if axis in long else 1 for axis in sides(chain, first)]
        pool(chain, Window(kernel, channels_first=first), is_max=is_max)
    if not keeps_axes:
        chain.reshape([size for axis, size in enumerate(chain.shape) if axis not in reduced])


def pad(chain: Recorder, pairs: Pairs, fill: float, *, channels_first: bool) -> None:
    """`pairs` has one for every axis. `channels_first` is the format's habit."""
    if np.min(pairs) < 0:
        raise unsupported("negative padding, which crops")
    if padded := {axis for axis, pair in enumerate(pairs) if any(pair)}:
        first = _has_channels_first(chain, padded, channels_first, "padding")
        along = [pairs[axis] for axis in sides(chain, first)]
        sliding = _sliding(chain, Window([1] * len(along), padding=along, channels_first=first))
        _slide(chain, Pad(sliding, float(fill)), sliding.shape[2], first)


def sides(chain: Recorder, channels_first: bool) -> range:
    """The axes that a window slides along."""
    return range(2, len(chain.shape)) if channels_first else range(1, len(chain.shape) - 1)


def _has_channels_first(chain: Recorder, axes: set[int], usually: bool, what: str) -> bool:
    """For an operator that names its `axes`, and does not say which holds the channels."""
    if len(chain.shape) in (3, 4):
        for first in (usually, not usually):
            images = _images(chain, first)
            fits = not images.node.image or _fits(images) or _fits(_turned(images))
            if fits and axes <= set(sides(chain, first)):
                return first
    raise unsupported(f"{what} along anything but height, width or time")


def _images(chain: Recorder, channels_first: bool) -> Value:
    """Shaped (samples, height, width, channels)."""
    node, places = chain.value
    places = np.moveaxis(places, 1, -1) if channels_first else places
    return Value(node, places[:, None] if places.ndim == 3 else places)


def _turned(images: Value) -> Value:
    return images._replace(places=images.places.swapaxes(1, 2))


def _fits(images: Value) -> bool:
    """Whether a window can slide over them as they lie."""
    return images.node.image in (None, images.places.shape[1:]) and images.is_in_order


def _both(sizes: Sequence[int]) -> tuple[int, int]:
    """Down and across. A series is an image with one row."""
    down, across = (1, 1, *map(int, sizes))[-2:]
    return down, across


def _sliding(chain: Recorder, window: Window) -> Sliding:
    if len(window.kernel) not in (1, 2) or len(chain.shape) != len(window.kernel) + 2:
        raise unsupported(f"a {len(window.kernel)}-D window on values of shape {chain.shape[1:]}")
    _, height, width, channels = _images(chain, window.channels_first).places.shape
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
    """The further padding for a last window, if that starts before the image ends."""
    found = []
    for axis, places in enumerate(sliding.places):
        before, after = sliding.padding[2 * axis : 2 * axis + 2]
        stride, end = sliding.stride[axis], before + sliding.shape[axis]
        over = places * stride + sliding.kernel[axis] - (end + after)
        found.append(over if over < stride and places * stride < end else 0)
    return found[0], found[1]


def _slide(chain: Recorder, step: Any, channels: int, channels_first: bool) -> None:
    """Record a step. It is turned on its side where its image lies so, or is a single column."""
    if fault := step.sliding.fault():
        raise unsupported(f"a layer that {fault}")
    images, is_series = _images(chain, channels_first), len(chain.shape) == 3
    samples, height, width, _ = images.places.shape
    is_column = width == 1 and height > 1 and not images.node.image
    turns = is_column or (not _fits(images) and _fits(_turned(images)))
    if turns:
        images, step = _turned(images), _transposed(step)
    if images.node.image and not _fits(images):
        raise unsupported("a reshape or a transpose that makes another image of an image")
    chain.value = images
    chain.layer(step, samples, (samples, *step.sliding.places, channels))
    node, places = _turned(chain.value) if turns else chain.value
    places = places[:, 0] if is_series else places
    chain.value = Value(node, np.moveaxis(places, -1, 1) if channels_first else places)


def _transposed(step: Any) -> Any:
    (height, width, channels), kernel, stride, (top, bottom, left, right) = step.sliding
    padding = left, right, top, bottom
    sliding = Sliding((width, height, channels), kernel[::-1], stride[::-1], padding)
    if isinstance(step, Pad):
        return step._replace(sliding=sliding)
    if isinstance(step, Pool):
        return replace(step, sliding=sliding)
    return replace(step, sliding=sliding, weights=step.weights.swapaxes(1, 2))
