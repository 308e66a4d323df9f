"""Frames as cameras lay them out, and a model that takes images of any size."""

import numpy as np

from random_graphs import convolution, network_of
from umlp_host import quantize
from umlp_host.ops.shared.sliding import Sliding

PIXEL_SIZES = {"rgb565be": 2, "rgb565le": 2, "rgb888": 3, "yuyv": 2, "gray": 1}


def image_model(width, height, channels, high=255.0):
    """A model as if imported, with one small convolution."""
    random, shape = np.random.default_rng(0), (height, width, channels)
    sliding = Sliding(shape, (1, 1), (min(height, 8), min(width, 8)))
    network = network_of([convolution(random, sliding, 2)], high=high, std=high)
    network.description = network.description.with_format(shape=shape)
    return quantize(network, random.uniform(0, high, (4, height * width * channels)), bits=8)


def decoded(frame, width, height, form):
    """Each pixel's red, green and blue."""
    if form.startswith("rgb565"):
        words = np.frombuffer(frame, ">u2" if form.endswith("be") else "<u2").reshape(height, width)
        red, green, blue = words >> 11, (words >> 5) & 63, words & 31
        colours = red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2
        return np.dstack(colours).astype(np.uint8)
    values = np.frombuffer(frame, np.uint8).reshape(height, width, -1)
    if form != "yuyv":
        return np.broadcast_to(values, (height, width, 3))
    u, v = (values[:, first::2, 1].repeat(2, axis=1) - 128.0 for first in (0, 1))
    offsets = np.dstack([359 * v, -88 * u - 183 * v, 454 * u]) / 256
    return np.floor(values[..., :1] + offsets + 0.5).clip(0, 255).astype(np.uint8)
