"""A backbone: an image model from another tool, without its classifier."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..data.dataset import Array
from ..data.shapes import Shape, shape_text
from ..errors import UmlpError
from ..model import graph
from ..model.description import Description
from ..model.float_model import FloatModel, Scaling, checked_model
from ..model.integer_model import Model
from ..ops.pool import Pool
from ..ops.shared.operation import NARROW, Dimensions, FloatOperation, Limits, Weighted
from ..quantization.build import Builder
from ..quantization.calibrate import extent, sample
from .imported import import_model
from .limits import plan_limits
from .source import Source, read_source
from .verify import Tail

_BRIGHTEST = 255
_CALIBRATED_PICTURES = 64
_POOLED_ROOM = 1.5  # for the other pictures, and for classes that a board adds


@dataclass(frozen=True)
class Backbone:
    network: FloatModel
    """It takes pixels from 0 to 255, and gives an image with many channels."""
    is_quantized: bool

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        input_mean: ArrayLike | None = None,
        input_std: ArrayLike | None = None,
    ) -> "Backbone":
        """Read a model that expects (pixel - input_mean) / input_std, and cut off its classifier.

        That is whatever follows the last of the images that have the most channels. With neither
        figure, a quantized model's input range stands for the pixels from 0 to 255.
        """
        source = _image_source(path)
        low, high = source.model.low, source.model.high
        if input_mean is None and input_std is None and np.isfinite([low, high]).all():
            input_std = _BRIGHTEST / (high.max() - low.min())
            input_mean = -low.min() * input_std
        network = import_model(
            source,
            input_mean=0 if input_mean is None else input_mean,
            input_std=1 if input_std is None else input_std,
        ).model
        pixels = np.zeros_like(low), np.full_like(high, _BRIGHTEST)
        network = replace(
            network, low=pixels[0], high=pixels[1], description=Description("regress")
        )
        shapes = graph.shapes(network.layers)
        end = max(_images(network.layers), key=lambda tensor: (shapes[tensor][2], tensor))
        return cls(network, source.graph.is_quantized).up_to(end)

    @property
    def shape(self) -> Shape:
        """The height, width and channels of the pictures that it takes."""
        height, width, channels = graph.shapes(self.network.layers)[0]
        return height, width, channels

    @property
    def scaled_range(self) -> tuple[float, float]:
        """What black and white become, before the first layer."""
        return extent(self.network.scale([self.network.low, self.network.high]))

    def up_to(self, end: int) -> "Backbone":
        """Return only the layers that lead to that tensor."""
        wiring, needed = graph.wiring(self.network.layers), {end}
        for tensor in range(end, 0, -1):
            if tensor in needed:
                needed.update(wiring[tensor - 1])
        numbers = {tensor: number for number, tensor in enumerate(sorted(needed))}
        layers = [
            replace(layer, sources=tuple(numbers[source] for source in layer.sources))
            for tensor, layer in enumerate(self.network.layers, 1)
            if tensor in needed
        ]
        return self._of(layers)

    def cuts(self) -> Iterator["Backbone"]:
        """Yield it whole, and then cut shorter and shorter."""
        return map(self.up_to, reversed(_images(self.network.layers)))

    def resized(self, shape: Shape) -> "Backbone":
        """Return it for pictures of another height and width, with the same weights."""
        layers, own = list(self.network.layers), graph.shapes(self.network.layers)
        shapes: list[Dimensions] = [shape]
        for index, sources in enumerate(graph.wiring(layers)):
            if any(shapes[source] != own[source] for source in sources):
                layer = layers[index].resized(*(shapes[source] for source in sources))
                if layer is None or layer.fault():
                    raise UmlpError(
                        f"the backbone's layer {index + 1} ({layers[index].kind}) cannot follow"
                        f" pictures of {shape_text(shape[1::-1])}:"
                        f" use its own size, {shape_text(own[0][1::-1])}"
                    )
                layers[index] = layer
            shapes.append((1, 1, *layers[index].sizes.output_shape)[-3:])
        return self._of(layers)

    def pooled(self, pictures: Array) -> Model:
        """Return it as integers, ending in each channel's mean as a byte.

        A quantized source keeps its own weights and scales, and the pictures calibrate any other.
        """
        layers = self.network.layers
        height, width, channels = graph.shapes(layers)[-1]
        network = checked_model(self._of([*layers, Pool.whole((height, width, channels))]).network)
        x = pictures[sample(len(pictures), 1, _CALIBRATED_PICTURES)]
        tail = Tail(network, x)
        if self.is_quantized:  # the source's ranges are kept only if every layer has one
            means = tail.values(network.layers)[len(network.layers)]
            limits = Limits(*np.array(extent(np.append(_POOLED_ROOM * means, 0)))[:, None])
            network = replace(network, layers=[*layers, replace(network.layers[-1], limits=limits)])
        plan = plan_limits(network, [tail], self.is_quantized)
        bits = [NARROW.bits for layer in layers if isinstance(layer, Weighted)]
        return Builder(plan.model, x, plan.ranges).build(plan.widths(bits))

    def _of(self, layers: Sequence[FloatOperation]) -> "Backbone":
        """Return a backbone of those layers, whose input and output may have new sizes."""
        old, outputs = self.network, layers[-1].sizes.outputs
        by_channel = np.array([old.inputs.mean, old.inputs.std, old.low, old.high])
        channels = self.shape[2]
        mean, std, low, high = np.tile(by_channel[:, :channels], layers[0].sizes.inputs // channels)
        scalings = Scaling(mean, std), Scaling(np.zeros(outputs), np.ones(outputs))
        return replace(self, network=FloatModel(layers, old.description, *scalings, low, high))


def _image_source(path: str | os.PathLike[str]) -> Source:
    try:
        source = read_source(path, "regress")  # which suits any outputs but a log-softmax's
    except UmlpError:
        source = read_source(path, "classify")
    layers = source.model.layers
    height, width, channels = graph.shapes(layers)[0]
    is_picture = source.image and min(height, width) > 1 and channels in (1, 3)
    if not (is_picture and _images(layers)) or graph.has_state(layers):
        raise UmlpError(f"{path} is no backbone: it must convolve one grey or colour picture")
    return source


def _images(layers: Sequence[FloatOperation]) -> list[int]:
    """List the tensors that have rows and columns, from the first convolution's on."""
    kinds = [layer.kind for layer in layers]
    first = kinds.index("convolution") + 1 if "convolution" in kinds else len(kinds)
    shapes = enumerate(graph.shapes(layers))
    return [at for at, shape in shapes if at >= first and shape[0] > 1 and shape[1] > 1]
