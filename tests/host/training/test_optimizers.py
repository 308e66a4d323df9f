"""Whole runs against scikit-learn's optimizers and against the update rule written out."""

import numpy as np
import pytest
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from umlp_host import train
from umlp_host.training import loss_and_gradients
from umlp_host.training.loop import Adam, Sgd, share_of_rate

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(12, 3)), RANDOM.normal(size=(12, 2))
PLAIN = {
    "hidden": [4],
    "activation": "tanh",
    "scale": False,
    "loss": "squared_error",
    "optimizer": "sgd",
    "momentum": 0,
    "schedule": "constant",
    "epochs": 1,
}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Adam, lambda start: AdamOptimizer(start, 0.01, beta_1=0.8)),
        (Sgd, lambda start: SGDOptimizer(start, 0.01, momentum=0.8, nesterov=False)),
    ],
)
def test_steps_are_scikit_learns(ours, theirs):
    mine, expected = np.zeros(6, np.float32), [np.zeros(6)]
    optimizer, peer = ours(6, 0.8), theirs(expected)
    for gradient in np.random.default_rng(1).normal(size=(50, 6)):
        optimizer.step(mine, gradient.astype(np.float32), 0.01)
        peer.update_params(expected, [gradient])
    np.testing.assert_allclose(mine, expected[0], atol=1e-5)


@pytest.mark.parametrize("optimizer", [Adam, Sgd])
def test_a_dead_unit_leaves_no_denormals(optimizer):
    rule, parameters = optimizer(1, 0.9), np.ones(1, np.float32)
    with np.errstate(under="raise"):
        for step in range(1500):
            rule.step(parameters, np.float32([step == 0]), 0.01)
    assert 0.8 < parameters[0] < 1


@pytest.mark.parametrize("decay", [0, 0.5])
def test_a_full_batch_step_is_the_rate_times_the_mean_gradient(decay):
    before = train(X, Y, **PLAIN, rate=1e-30).layers
    after = train(X, Y, **PLAIN, rate=0.1, batch=12, weight_decay=decay).layers
    _, gradients = loss_and_gradients(before, X, Y, "squared_error")
    for old, new, gradient in zip(before, after, gradients, strict=True):
        shrunk = old.weights * (1 - 0.1 * decay)
        np.testing.assert_allclose(new.weights, shrunk - 0.1 * gradient.weights, atol=1e-6)
        np.testing.assert_allclose(new.bias, old.bias - 0.1 * gradient.bias, atol=1e-6)


def test_a_batch_of_one_updates_after_every_sample():
    x, y = X[[0, 0, 0]], Y[[0, 0, 0]]
    singly = train(x, y, **PLAIN, rate=0.1, batch=1)
    thrice = train(x, y, **PLAIN | {"epochs": 3}, rate=0.1, batch=3)
    np.testing.assert_allclose(singly.layers[0].weights, thrice.layers[0].weights, atol=1e-6)


def test_cosine_schedule_warms_up_and_ends_at_zero():
    shares = [share_of_rate("cosine", done) for done in (0, 0.025, 0.05, 0.5, 1)]
    assert shares == pytest.approx([0, 0.5, 0.994, 0.5, 0], abs=1e-3)
