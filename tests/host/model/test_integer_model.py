"""Which inputs saturate, and that the host counts them as a board does."""

import numpy as np

from umlp_host import quantize, train


def test_clipped_counts_each_samples_inputs_beyond_the_range():
    x = np.random.default_rng(0).uniform([0, 100], [1, 200], (60, 2))
    model = quantize(train(x, x[:, 0] > 0.5, epochs=1, weight_decay=0), x)
    low, high = model.input_range
    rows = [low, high, [low[0] - 0.001, 150], [0.5, high[1] + 0.1], [np.inf, -1e30]]
    assert model.clipped(rows).tolist() == [0, 0, 1, 1, 2]
    assert model.clipped([7, 150]) == 1
    assert not model.clipped(x).any()
