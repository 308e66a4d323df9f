"""Fixed random convolutions: their values, and a board's safety whatever a file holds."""

from dataclasses import replace

import numpy as np

from bench.signals import model_of, sounds
from boards import on
from umlp_host import features
from umlp_host.ops.rocket import Filter


def test_each_feature_is_a_convolutions_share_of_results_above_its_threshold():
    windows = np.random.default_rng(0).normal(size=(30, 50, 3))
    rocket = features.rocket(50, 3, filters=24)[0].fitted(windows.reshape(30, -1))
    shares = rocket(windows.reshape(30, -1)).reshape(30, 24, 4)
    for at, (*taps, extent, sign) in enumerate(rocket.filters):
        [channel], kernel = {tap % 3 for tap in taps}, np.zeros(max(taps) // 3 + 1)
        kernel[np.array(taps) // 3] = 1, 1, sign, sign
        results = np.correlate(windows[0, :, channel], kernel)[: extent // 3]
        assert len(results) == extent // 3
        wanted = [(results > level).mean() for level in rocket.thresholds[at]]
        np.testing.assert_allclose(shares[0, at], wanted)
    assert (np.abs(shares.mean(axis=0) - [7 / 8, 5 / 8, 3 / 8, 1 / 8]) < 1 / 8 + 0.04).all()


@on("unix", "m0")
def test_filters_that_reach_past_the_window_are_cut_short(device):
    model = model_of(features.rocket(20, 2, filters=3)[:1])
    wild = Filter(0, 2, 4, 6, 65535, -1), Filter(39, 1, 3, 5, 9, 1), Filter(0, 1, 2, 65535, 9, -1)
    model.layers[0] = replace(model.layers[0], filters=wild)
    window = sounds(1, 40, seed=1)[0]
    device.install().put({"m.umlp": model.to_bytes()})
    code = f"import umlp; print(list(umlp.load('m.umlp').forward({window.tolist()})))"
    assert device.values(code) == [model.forward(window).tolist()]
