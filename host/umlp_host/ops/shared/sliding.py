"""A window that slides over an image, as in convolutions and pooling.

A series of readings is an image with one row: its shape is (1, readings, channels).

Images are indexed (samples, height, width, channels), and keep the order that they have in memory.
A float convolution leaves the samples side by side there: numpy is slow on short runs, such as a
pixel's channels, and this makes every run as long as the channels times the samples.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from umlp.format import MAX_SIDE

from .operation import OnnxNode

Values = NDArray[Any]


class Sliding(NamedTuple):
    shape: tuple[int, int, int]
    """The image's height, width and channels."""
    kernel: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int, int, int] = (0, 0, 0, 0)
    """The padding at the top, bottom, left and right."""

    def same(self) -> Self:
        """Return this window with the padding that Keras and TFLite call "same"."""
        sides: list[int] = []
        for size, kernel, stride in zip(self.shape, self.kernel, self.stride, strict=False):
            total = max((size - 1) // stride * stride + kernel - size, 0)
            sides += total // 2, total - total // 2
        top, bottom, left, right = sides
        return self._replace(padding=(top, bottom, left, right))

    @property
    def places(self) -> tuple[int, int]:
        """How many places the window takes, down and across."""
        (height, width, _), (top, bottom, left, right) = self.shape, self.padding
        down = (height + top + bottom - self.kernel[0]) // self.stride[0] + 1
        return down, (width + left + right - self.kernel[1]) // self.stride[1] + 1

    @property
    def taps(self) -> int:
        return self.kernel[0] * self.kernel[1]

    @property
    def settings(self) -> tuple[int, ...]:
        """The window's settings, in a file's order."""
        return *self.kernel, *self.stride, *self.padding

    @classmethod
    def of_layer(cls, layer: Any) -> Self:
        """Make the window of a device's `Layer`."""
        source, window = layer.source, layer.window
        shape = source.height, source.width, source.channels
        padding = window.top, window.bottom, window.left, window.right
        return cls(shape, (window.height, window.width), (window.down, window.across), padding)

    @classmethod
    def example(cls, random: np.random.Generator, most_channels: int) -> Self:
        height, width, *stride = random.integers(1, (8, 8, 3, 3)).tolist()
        down, across = random.integers(1, np.minimum((height, width), 4) + 1).tolist()
        shape = height, width, int(random.integers(1, most_channels + 1))
        sliding = cls(shape, (down, across), (stride[0], stride[1]))
        return sliding.same() if random.random() < 0.6 else sliding

    def with_channels(self, channels: int) -> Self:
        return self._replace(shape=(*self.shape[:2], int(channels)))

    def over(self, shape: tuple[int, ...]) -> Self:
        """Return this window on an image of another height and width. "Same" padding stays so."""
        moved = self._replace(shape=(shape[0], shape[1], self.shape[2]))
        return moved.same() if self == self.same() else moved

    def fault(self) -> str:
        if min(*self.kernel, *self.stride) < 1 or not min(self.settings) >= 0:
            return "needs a kernel and a stride of at least 1, and no negative padding"
        if max(self.settings) > MAX_SIDE or self.taps > MAX_SIDE:
            return f"has a window of more than {MAX_SIDE} places, or a stride or padding over that"
        if min(self.places) < 1:
            window, image = ("x".join(map(str, each[:2])) for each in (self.kernel, self.shape))
            return f"has a {window} window, which does not fit its {image} input"
        return ""

    def padded(self, values: Values, fill: float) -> Values:
        """Return flat rows as images, with their padding."""
        images = values.reshape(-1, *self.shape)
        if not any(self.padding):
            return images
        result = np.full_like(images, fill, shape=self._padded_shape(len(images)))
        self._inside(result)[:] = images
        return result

    def unpadded(self, padded: Values) -> Values:
        """Undo `padded`. Reshaping alone would change the order in memory."""
        images = self._inside(padded).copy(order="K") if any(self.padding) else padded
        return images.reshape(len(images), -1)

    def patches(self, values: Values, fill: float) -> Values:
        """Return a row for each place of the window in each sample, in the order of an image."""
        views = sliding_window_view(self.padded(values, fill), self.kernel, axis=(1, 2))
        windows = views[:, :: self.stride[0], :: self.stride[1]].transpose(0, 1, 2, 4, 5, 3)
        return windows.reshape(-1, self.taps * self.shape[2])

    def patches_by_place(self, values: Values, fill: float) -> Values:
        """Return a matrix for each place: (down, across, the window's values, samples).

        A window's values go column by column, so that the windows of a row can share one strip.
        """
        (height, width), (rows, columns) = self.kernel, self.stride
        images = self.padded(np.asfortranarray(values), fill).transpose(1, 2, 3, 0)
        strips = sliding_window_view(images, height, axis=0)[::rows].transpose(0, 1, 4, 2, 3)
        strips = np.ascontiguousarray(strips)
        lines = strips.reshape(len(strips), -1, images.shape[-1])
        column = height * self.shape[2]
        windows = sliding_window_view(lines, width * column, axis=1)[:, :: columns * column]
        return windows.swapaxes(2, 3)

    def tap_views(self, padded: Values) -> Iterator[Values]:
        """Yield what each tap of the window sees: (samples, down, across, channels)."""
        (down, across), (rows, columns) = self.places, self.stride
        for row, column in np.ndindex(self.kernel):
            yield padded[:, row::rows, column::columns][:, :down, :across]

    def gathered(self, errors: Iterator[Values], like: Values) -> Values:
        """Add up each tap's errors in flat rows such as `like`: the reverse of `tap_views`."""
        total = np.zeros_like(like.reshape(-1, *self.shape), shape=self._padded_shape(len(like)))
        for view, error in zip(self.tap_views(total), errors, strict=True):
            view += error.reshape(view.shape)
        return self.unpadded(total)

    def to_onnx(
        self, node: OnnxNode, operator: str, source: str, *operands: Values, **attributes: Any
    ) -> str:
        """Add an operator's nodes. ONNX's windows slide over images whose channels come first."""
        images = node("Reshape", source, np.array([-1, *self.shape]))
        top, bottom, left, right = self.padding
        attributes |= {"kernel_shape": self.kernel, "strides": self.stride}
        attributes["pads"] = top, left, bottom, right
        result = node(
            operator, node("Transpose", images, perm=(0, 3, 1, 2)), *operands, **attributes
        )
        return node("Flatten", node("Transpose", result, perm=(0, 2, 3, 1)))

    def _padded_shape(self, samples: int) -> tuple[int, ...]:
        (height, width, channels), (top, bottom, left, right) = self.shape, self.padding
        return samples, top + height + bottom, left + width + right, channels

    def _inside(self, padded: Values) -> Values:
        (height, width, _), (top, _, left, _) = self.shape, self.padding
        return padded[:, top : top + height, left : left + width]
