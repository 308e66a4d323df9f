"""The quantizer adds a rescale only where a reader, or the model's task, needs another scale."""

from dataclasses import replace

import numpy as np

from kind_examples import network_of
from umlp_host import Model, quantize
from umlp_host.model.description import Description
from umlp_host.ops.convolution import Convolution
from umlp_host.ops.pool import Pool
from umlp_host.ops.relative import Float as Relative
from umlp_host.ops.shared.sliding import Sliding

RANDOM = np.random.default_rng(0)


def pointwise(filters, channels=2):
    weights, bias = RANDOM.normal(size=(filters, 1, 1, channels)), np.zeros(filters)
    return Convolution(weights, bias, sliding=Sliding((3, 4, channels), (1, 1)))


def built(layers, task="regress"):
    network, x = network_of(layers, RANDOM)
    network = replace(network, description=Description(task))
    model = Model.from_bytes(quantize(network, x, bits=8).to_bytes())
    return network, model, x, " ".join(layer.kind for layer in model.layers)


def test_bytes_become_fixed_point_for_a_reader_that_needs_it():
    network, model, x, kinds = built([pointwise(2), Relative(24, 3.0), pointwise(1)])
    assert kinds == "convolution rescale relative convolution"
    assert np.abs(model.predict(x) - network.predict(x)).max() < 0.03 * np.ptp(network.predict(x))


def test_an_anomaly_model_may_end_in_a_convolution():
    network, model, x, kinds = built([pointwise(1), pointwise(2, 1)], "anomaly")
    assert kinds == "convolution convolution rescale"
    np.testing.assert_allclose(model.score(x), network.score(x), rtol=0.05)


def test_a_lone_output_still_parts_the_classes_at_zero():
    network, model, x, kinds = built([pointwise(1), Pool.whole((3, 4, 1))], "classify")
    assert kinds == "convolution pool rescale"
    assert np.mean(model.classify(x) == network.classify(x)) > 0.97
