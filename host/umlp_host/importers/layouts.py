"""Settles the inputs' order. umlp interleaves channels, where PyTorch puts one after another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data.shapes import same_order, shape_text
from ..errors import UmlpError
from ..model import graph
from ..model.float_model import Dense, FloatModel, Floats, Scaling
from ..ops.gather import Gather, Piece, pieces_of
from ..ops.shared.operation import Dimensions, FloatOperation
from .refusals import unsupported
from .source import Source

Layout = Literal["channels-first", "as-is"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
Shape = tuple[int, ...]

_COLOURS = 3


@dataclass(frozen=True)
class Inputs:
    shape: Shape
    """One of the source's samples has this shape, without sizes of 1."""
    interleaves: bool
    channels: int = 0
    """The channels are known if a convolution or a pool takes the inputs, which fixes the order."""
    is_stated: bool = False
    """If so, the user gave a layout, and knows which order flat samples must have."""

    @property
    def order(self) -> NDArray[np.intp]:
        """Return each raw input's place among the source's."""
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

    def rows(self, x: Any) -> Any:
        """Return samples as rows. For a convolution, their shape shows where their channels are."""
        if not self.channels:
            return x
        samples = np.asarray(x)
        shape = _squeezed(samples.shape[1:])
        if math.prod(shape) != math.prod(self.shape):  # which its caller refuses
            return samples
        if self.has_planes(shape):
            samples = np.moveaxis(samples.reshape(-1, *shape), 1, -1)
        elif not same_order(self.raw_shape, shape):
            raise UmlpError(
                f"the model takes {shape_text(self.raw_shape)} values, "
                f"but a sample has {shape_text(shape)}"
            )
        elif self.interleaves and same_order(self.shape, shape) and not self.is_stated:
            raise UmlpError(
                f"the source takes {shape_text(self.shape)} values and the model will take "
                f"{shape_text(self.raw_shape)}, and samples of {shape_text(shape)} could be either."
                " Give them as arrays of either shape or, if their channels are interleaved "
                "already, give --layout channels-first"
            )
        return samples.reshape(len(samples), -1) if samples.ndim > 2 else samples

    def has_planes(self, sample: Sequence[int]) -> bool:
        """Say whether such samples hold one whole channel after another, for a convolution."""
        shape = _squeezed(sample)
        if len(shape) < 2 or shape[0] != self.channels or same_order(self.raw_shape, shape):
            return False
        return same_order(self.raw_shape, _channels_last(shape))

    def each(self, values: ArrayLike, what: str) -> Floats:
        """Return a value for each of the source's inputs, given one, one a channel or one each."""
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
        """Return `model` for raw inputs, remembering their shape so that other data is refused."""
        about, layers = model.description, list(model.layers)
        if len(self.shape) > 1:
            about = about.with_format(shape=self.raw_shape)
        if self.channels or not self.interleaves:
            return replace(model, description=about)
        order = self.order
        for index in graph.readers(layers, 0):
            layers[index] = _reading(order, layers[index], graph.wiring(layers)[index])
        inputs = Scaling(model.inputs.mean[order], model.inputs.std[order])
        if about.task == "anomaly":  # its outputs are compared with the inputs
            layers[-1] = _dense(layers[-1]).with_rows(order)
        return FloatModel(layers, about, inputs, model.outputs, model.low[order], model.high[order])


def arrange(
    source: Source, layout: Layout | None, window: int, data_shape: Sequence[int]
) -> Inputs:
    """Follow the source's convolutions, or `layout`, or else what the shapes leave in no doubt."""
    if layout not in (None, *LAYOUTS):
        raise UmlpError(f"the layout must be {' or '.join(LAYOUTS)}, not {layout!r}")
    count, whole = len(source.model.low), source.graph.input_shape
    shape = _squeezed(whole[1:] if source.graph.samples > 1 else whole)
    shape = shape if math.prod(shape) == count else (count,)
    if source.image:
        inputs = _of_image(shape, source.image, source.input_order, layout)
        if window and not same_order(inputs.raw_shape, (window, count // window)):
            own = shape_text(inputs.raw_shape)
            raise UmlpError(f"--window {window} does not suit a model that takes {own} values")
        return inputs
    is_window = window > 0 and count % window == 0
    data = _squeezed((window, count // window) if is_window else data_shape)
    if layout is None:
        layout = _evident(shape, data, is_window, source.graph.from_pytorch)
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


def _of_image(
    shape: Shape, image: Dimensions, order: NDArray[np.intp] | None, layout: Layout | None
) -> Inputs:
    """Arrange inputs that a window slides over as `image`, once they are in that `order`."""
    *sides, channels = image
    if order is None:
        if layout == "channels-first" and channels > 1:
            raise UmlpError("the source's channels come last already: leave out --layout")
        return Inputs(shape if len(shape) > 1 else _squeezed(image), False, channels)
    if layout == "as-is":
        raise UmlpError(
            "umlp's convolutions take interleaved channels, so this source's order cannot be "
            "kept: leave out --layout as-is"
        )
    for planes in (shape, _squeezed((channels, *sides))):
        inputs = Inputs(planes, True, channels, is_stated=layout is not None)
        if np.array_equal(inputs.order, order):
            return inputs
    raise unsupported("a transpose of the inputs that does not only move their channels")


def _reading(order: NDArray[np.intp], layer: FloatOperation, sources: Shape) -> FloatOperation:
    """Return a layer that reads the inputs, for when they come in that `order`."""
    if not isinstance(layer, Gather):
        return replace(first := _dense(layer), weights=first.weights[:, order])
    places, found = np.argsort(order), list[tuple[int, Piece]]()
    for source, piece in zip(sources, layer.pieces, strict=True):
        moved = (
            [piece] if source else pieces_of(piece.size, places[piece.places(0)], piece.places(1))
        )
        found += [(source, each) for each in moved]
    sources, pieces = zip(*found, strict=True)
    return replace(layer, sources=sources, pieces=pieces)


def _dense(layer: FloatOperation) -> Dense:
    if not isinstance(layer, Dense):
        raise UmlpError("only a dense layer can take another order: give --layout as-is")
    return layer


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
