"""The order of the inputs. umlp interleaves channels, where PyTorch puts one after another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data.shapes import same_order, shape_text
from ..errors import UmlpError
from ..network import FloatModel, Floats, Limits, Scaling
from .chain import Chain

Layout = Literal["channels-first", "as-is"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
Shape = tuple[int, ...]

_COLOURS = 3


@dataclass(frozen=True)
class Inputs:
    shape: Shape
    """Of one of the source's samples, without sizes of 1."""
    interleaves: bool

    @property
    def order(self) -> NDArray[np.intp]:
        """For each raw input, its place among the source's."""
        places = np.arange(math.prod(self.shape)).reshape(self.shape)
        return (np.moveaxis(places, 0, -1) if self.interleaves else places).ravel()

    @property
    def raw_shape(self) -> Shape:
        return _channels_last(self.shape) if self.interleaves else self.shape

    @property
    def phrase(self) -> str:
        if len(self.shape) < 2:
            return ""
        if self.interleaves:
            own = shape_text(self.shape)
            return f"{shape_text(self.raw_shape)}, interleaved from the source's {own}"
        return f"{shape_text(self.shape)} as in the source, last dimension fastest"

    def each(self, values: ArrayLike, what: str) -> Floats:
        """One for each of the source's inputs, from one for all, for each channel or for each."""
        flat, inputs = np.ravel(values).astype(float), math.prod(self.shape)
        if len(self.shape) > 1 and flat.size not in (1, inputs):
            fits_last = not self.interleaves and flat.size and not self.shape[-1] % flat.size
            if flat.size == self.shape[0] and not (fits_last and flat.size == self.shape[-1]):
                return np.repeat(flat, inputs // flat.size)
            if not fits_last:
                raise UmlpError(
                    f"{flat.size} {what} do not suit inputs of {shape_text(self.shape)}"
                )
        if not flat.size or inputs % flat.size:
            raise UmlpError(
                f"{flat.size} {what} do not suit {inputs} inputs: give one, or one each"
            )
        return np.resize(flat, inputs)

    def applied_to(self, model: FloatModel) -> FloatModel:
        """`model` for raw inputs, remembering their shape so that other data is refused."""
        about, layers, order = model.description, model.dense_chain(), self.order
        if len(self.shape) > 1:
            about = replace(about, reading=about.reading | {"shape": list(self.raw_shape)})
        layers[0] = replace(layers[0], weights=layers[0].weights[:, order])
        inputs = Scaling(model.inputs.mean[order], model.inputs.std[order])
        outputs = model.outputs
        if about.task == "anomaly":  # its outputs are compared with the inputs
            last, outputs = layers[-1], inputs
            layers[-1] = replace(
                last,
                weights=last.weights[order],
                bias=last.bias[order],
                grid=None if last.grid is None else last.grid[order],
                limits=last.limits and Limits(last.limits.low[order], last.limits.high[order]),
            )
        return FloatModel(layers, about, inputs, outputs, model.low[order], model.high[order])


def arrange(
    chain: Chain, count: int, layout: Layout | None, window: int, data_shape: Sequence[int]
) -> Inputs:
    """Follow `layout`, or else what the shapes leave in no doubt."""
    if layout not in (None, *LAYOUTS):
        raise UmlpError(f"the layout must be {' or '.join(LAYOUTS)}, not {layout!r}")
    has_batch = math.prod(chain.input_shape) != count
    shape = _squeezed(chain.input_shape[1:] if has_batch else chain.input_shape)
    shape = shape if math.prod(shape) == count else (count,)
    is_window = window > 0 and count % window == 0
    data = _squeezed((window, count // window) if is_window else data_shape)
    if layout is None:
        layout = _evident(shape, data, is_window, chain.from_pytorch)
    if layout == "channels-first" and len(shape) < 2 and count > 1:
        if len(data) < 2:
            raise UmlpError(
                "the source takes a plain row, so --layout channels-first needs a --window of "
                "several channels, or colour images to --calibrate on"
            )
        shape = (data[-1], *data[:-1])
    inputs = Inputs(shape or (1,), layout == "channels-first" and len(shape) > 1)
    if len(data) > 1 and not same_order(inputs.raw_shape, data):
        raise UmlpError(
            f"with --layout {layout} the model takes {shape_text(inputs.raw_shape)} values, "
            f"but a sample has {shape_text(data)}"
        )
    return inputs


def _evident(shape: Shape, data: Shape, is_window: bool, from_pytorch: bool) -> Layout:
    has_channels = len(data) > 2 or (is_window and len(data) > 1)
    if len(shape) < 2:
        in_doubt = has_channels and from_pytorch  # flattened before it reached the model
    elif has_channels:
        in_doubt = _channels_last(shape) == data
        if in_doubt and shape != data:
            return "channels-first"
    else:
        in_doubt = len(shape) > 2 and shape[0] == _COLOURS and len(data) < 2
    if in_doubt:
        raise UmlpError(
            f"the source's {shape_text(shape)} inputs may hold one whole channel after another, "
            "as PyTorch's do. If so, give --layout channels-first, and the model will take "
            "interleaved pixels or readings. To keep the source's own order, give --layout as-is"
        )
    return "as-is"


def _channels_last(shape: Shape) -> Shape:
    return (*shape[1:], shape[0])


def _squeezed(shape: Sequence[int]) -> Shape:
    return tuple(size for size in shape if size != 1)
