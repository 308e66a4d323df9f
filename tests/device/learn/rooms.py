"""Three rooms' sensors. Since training, the office has come to resemble the kitchen."""

from functools import cache

import numpy as np

import umlp_host

NAMES = ("cellar", "kitchen", "office")
_MIDDLES = np.array([[140, 70, 20], [220, 55, 250], [210, 42, 400]])
_SPREAD = np.array([15, 6, 60])
_DRIFT = np.array([[0, 0, 0], [0, 0, 0], [0, 6, -60]])


def samples(counts, seed=1, has_drifted=True):
    """That many shuffled rows of each room, and their classes."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.repeat(np.arange(3), counts))
    x = (_MIDDLES + has_drifted * _DRIFT)[y] + _SPREAD * random.normal(size=(len(y), 3))
    return x.round().astype(int), y


@cache
def model():
    x, y = samples(200, seed=0, has_drifted=False)
    network = umlp_host.train(x, y, labels=NAMES, hidden=[], epochs=40, weight_decay=0.01)
    return umlp_host.quantize(network, x, y)


def check_learned(tuned):
    """The best border between kitchen and office gives each 84%. Plain steps leave one far less."""
    x, y = samples(1000, seed=2)
    before, after = (each.classify(x) == y for each in (model(), tuned))
    recalls = np.bincount(y, after) / np.bincount(y)
    assert recalls.min() > 0.68 and recalls[2] > before[y == 2].mean() + 0.05
    assert after.mean() > before.mean()
