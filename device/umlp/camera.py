"""Turns a camera's frames into a model's inputs, scaled as the host scales its photos."""

import struct
from array import array
from math import ldexp

from .kernels.layouts import (
    LUMA,
    MEAN_FRACTION,
    MOST_PACKED,
    RGB565_BIG,
    RGB565_LITTLE,
    RGB888,
    SCALER_WORDS,
    YUYV,
)
from .modules import borrowing

if False:
    from collections.abc import Sequence
    from typing import Any

    from .network import Network

# How the kernel reads each format, the bytes in a pixel, and what its address is a multiple of.
_FORMATS = {
    "rgb565be": (RGB565_BIG, 2, 2),
    "rgb565le": (RGB565_LITTLE, 2, 2),
    "rgb888": (RGB888, 3, 1),
    "yuyv": (YUYV, 2, 4),
    "gray": (LUMA, 1, 1),
}
_LARGEST_BOX = 1 << 21  # pixels, beyond which the kernel's products overflow
_SCALED_PIXEL = 8  # a model whose inputs end below this wants its pixels scaled, as to 0..1


class Frame:
    """Stretches frames of one size and format to a network's image.

    `crop` is the left, top, width and height of the part to use. `size` is the image's width and
    height, for a model that does not record them.
    """

    def __init__(
        self,
        net: "Network",
        width: int,
        height: int,
        format: str,
        crop: "Sequence[int] | None" = None,
        size: "Sequence[int] | None" = None,
    ) -> None:
        crop = crop or (0, 0, width, height)
        _check(width, height, format, crop)
        with borrowing:
            from .kernels import kernel, link_steps
            from .network import Runner

            scale_frame = kernel("camera").scale_frame
            runner = self._runner = Runner(width * height * _FORMATS[format][1])
            step: tuple[Any, ...] = scale_frame, runner.state, runner.inputs, net.inputs
            step += _scaling(width, format, crop, *_image_of(net, size))
            unset = (0,) * (SCALER_WORDS + 1 - len(step))
            runner.programs["convert"] = [link_steps([step + unset], ())]
        runner.bad_answer = "the image has been resized: change a copy of it instead"
        self._image = bytearray(net.inputs)
        self._about = width, height, format

    def convert(self, buffer: "Any") -> bytearray:
        """The network's input for a frame's bytes. The next call overwrites it."""
        answer: object = self._runner.call("convert", buffer, self._image)
        if answer is not self._image:
            raise ValueError(self._fault(buffer))
        return self._image

    def _fault(self, buffer: "Any") -> str:
        size, alignment = self._runner.inputs, _FORMATS[self._about[2]][2]
        if type(buffer) not in (bytes, bytearray, memoryview):
            return "a frame must be bytes, a bytearray or a memoryview, not %s" % type(buffer)
        if len(buffer) != size:
            return "this %dx%d %s frame should have %d bytes, not %d" % (
                self._about + (size, len(buffer))
            )
        return "a frame must be a view of bytes, at an address that is a multiple of %d" % alignment


def spans(side: int, count: int) -> "list[tuple[int, int]]":
    """The start and length of the pixels that each of `count` covers, along a side of a picture.

    It covers those whose centres lie in it, or if the picture is enlarged, the nearest one.
    """
    if side < count:
        return [((2 * at + 1) * side // (2 * count), 1) for at in range(count)]
    edges = [(2 * at * side + count) // (2 * count) for at in range(count + 1)]
    return [(edges[at], edges[at + 1] - edges[at]) for at in range(count)]


def _check(width: int, height: int, format: str, crop: "Sequence[int]") -> None:
    left, top, across, down = crop
    if format not in _FORMATS:
        raise ValueError("format must be one of " + ", ".join(sorted(_FORMATS)))
    if type(width + height + sum(crop)) is not int:
        raise ValueError("the frame's size and crop must be whole numbers")
    if format == "yuyv" and width % 2:
        raise ValueError("a yuyv frame has an even width")
    if not (0 <= left < left + across <= width and 0 <= top < top + down <= height):
        raise ValueError("crop must be (left, top, width, height), within the frame")


def _image_of(net: "Network", size: "Sequence[int] | None") -> "tuple[int, int, bool]":
    """The width and height of the network's image, and whether it has colour."""
    from .network import reading_of

    model = net.runner.model
    reading = reading_of(model)
    size = size or reading.get("image") or list(reversed(reading.get("shape", ())[:2]))
    width, height = (size[0], size[1]) if len(size) > 1 else (0, 0)
    if min(width, height) < 1 or net.inputs not in (width * height, 3 * width * height):
        raise ValueError("give size=, the width and height of the model's grey or RGB image")
    base, gain_and_exponent, span = struct.unpack_from("<iiH", model.sections.input_maps)
    if ldexp(base + span, 128 - (gain_and_exponent & 255)) < _SCALED_PIXEL:
        raise ValueError("the model wants scaled pixels: import it again, as with --input-std 255")
    return width, height, net.inputs > width * height


def _scaling(
    frame_width: int, format: str, crop: "Sequence[int]", width: int, height: int, is_colour: bool
) -> "tuple[Any, ...]":
    """The fields of the kernel's `Scaler`, from `is_colour` to `tile_height`."""
    encoding, pixel_size, alignment = _FORMATS[format]
    if encoding == YUYV and not is_colour:
        encoding = LUMA
    left, top, across, down = crop
    line = frame_width * pixel_size
    rows, heights = _table(top, down, height, line)
    columns, widths = _table(left, across, width, pixel_size)
    largest_box = max(heights) * max(widths)
    if largest_box > _LARGEST_BOX:
        raise ValueError("the frame is too large for so small an image")
    pixels = int(is_colour), encoding, pixel_size, alignment, line
    boxes = rows, 4 * len(rows), columns, 4 * len(columns), _reciprocals(heights, widths)
    return pixels + boxes + (largest_box, max(MOST_PACKED // max(widths), 1))


def _table(first: int, side: int, count: int, stride: int) -> "tuple[array[int], list[int]]":
    """The kernel's record for each span, and the shortest and longest span's lengths."""
    table = array("i")
    for start, length in spans(side, count):
        table.append((first + start) * stride)
        table.append(length)
    return table, [max(side // count, 1), (side + count - 1) // count]


def _reciprocals(heights: "list[int]", widths: "list[int]") -> "array[int]":
    """For each size of box, rounded up."""
    found = array("i", [0] * 4)
    for height in heights:
        for width in widths:
            found[2 * (height % 2) + width % 2] = -(-(1 << MEAN_FRACTION) // (height * width))
    return found
