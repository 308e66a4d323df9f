"""Small striped images, and convolutional models that know all but one direction."""

from functools import cache

import numpy as np

import umlp_host

NAMES = ("across", "down", "rising", "checked")
_SIDE = 10
_ENDINGS = {
    "global average": {"pooling": "global", "hidden": []},
    "flat": {"pooling": "local", "hidden": []},
    "hidden layer": {"pooling": "local", "hidden": [24]},
}


def images(count, seed):
    """Rows of pixels, `count` of each class in turn, and their classes."""
    random, (rows, columns) = np.random.default_rng(seed), np.indices((_SIDE, _SIDE))
    phases = np.array([rows, columns, rows + columns, 2 * (rows + columns)]) * np.pi / 2
    y = np.tile(np.arange(len(NAMES)), count)
    waves = np.cos(phases[y] + random.uniform(-0.5, 0.5, (len(y), 1, 1)))
    pixels = 128 + 80 * waves + random.normal(0, 15, waves.shape)
    return pixels.clip(0, 255).astype(np.uint8).reshape(len(y), -1), y


@cache
def model(ending):
    x, y = images(100, seed=1)
    x, y = x[y < 3], y[y < 3]
    options = _ENDINGS[ending] | {"conv": [8], "epochs": 15, "weight_decay": 0.01}
    network = umlp_host.train(x.reshape(-1, _SIDE, _SIDE), y, labels=NAMES[:3], **options)
    return umlp_host.quantize(network, x, y)
