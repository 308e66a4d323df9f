import itertools

import numpy as np
import pytest
from sklearn.metrics import log_loss

from umlp_host import Dense, UmlpError
from umlp_host.model.description import ACTIVATIONS
from umlp_host.training import loss_and_gradients

ENDINGS = [
    *itertools.product(ACTIVATIONS, ["squared_error", "huber"]),
    ("sigmoid", "cross_entropy"),
    ("softmax", "cross_entropy"),
]


def network(rng, sizes, activations):
    return [
        Dense(rng.normal(size=(outputs, inputs)), rng.normal(size=outputs), activation, slope=0.1)
        for (inputs, outputs), activation in zip(
            itertools.pairwise(sizes), activations, strict=True
        )
    ]


@pytest.mark.parametrize("hidden", ACTIVATIONS)
@pytest.mark.parametrize(("output", "loss"), ENDINGS)
def test_gradients_match_finite_differences(hidden, output, loss):
    rng = np.random.default_rng(1)
    layers = network(rng, [3, 4, 2, 3, 3], [hidden] * 3 + [output])
    x, targets = rng.normal(size=(5, 3)), rng.dirichlet(np.ones(3), 5)
    arguments = (layers, x, targets, loss, rng.uniform(0.5, 2, 5))
    _, gradients = loss_and_gradients(*arguments)
    for layer, gradient in zip(layers, gradients, strict=True):
        for values, slopes in zip((layer.weights, layer.bias), gradient, strict=True):
            for at in np.ndindex(values.shape):
                values[at] += 1e-6
                above, _ = loss_and_gradients(*arguments)
                values[at] -= 2e-6
                below, _ = loss_and_gradients(*arguments)
                values[at] += 1e-6
                assert slopes[at] == pytest.approx((above - below) / 2e-6, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(("output", "outputs"), [("sigmoid", 1), ("softmax", 4)])
def test_cross_entropy_is_scikit_learns_log_loss(output, outputs):
    rng = np.random.default_rng(2)
    (layer,) = network(rng, [3, outputs], [output])
    x, classes = rng.normal(size=(40, 3)), np.arange(40) % max(outputs, 2)
    targets = np.eye(max(outputs, 2))[classes][:, -outputs:]
    loss, _ = loss_and_gradients([layer], x, targets, "cross_entropy")
    assert loss == pytest.approx(log_loss(classes, layer(x)))


@pytest.mark.parametrize(("loss", "expected"), [("squared_error", 2.3125), ("huber", 1.3125)])
def test_errors_are_summed_over_outputs_and_averaged_over_samples(loss, expected):
    identity = Dense(np.eye(2), np.zeros(2), "linear")
    x = np.array([[0.5, 3.0], [0.0, 0.0]])
    assert loss_and_gradients([identity], x, np.zeros((2, 2)), loss)[0] == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("output", "expected"), [("sigmoid", 2e4), ("softmax", 2e4)])
def test_saturated_outputs_keep_a_finite_loss_and_a_full_gradient(output, expected):
    layer = Dense(np.float32([[1e4], [-1e4]]), np.float32([0, 0]), output)
    loss, (gradient,) = loss_and_gradients(
        [layer], np.float32([[1]]), np.float32([[0, 1]]), "cross_entropy"
    )
    assert loss == expected
    assert gradient.bias.tolist() == [1, -1]


def test_cross_entropy_refuses_outputs_that_are_not_probabilities():
    layer = Dense(np.eye(1), np.zeros(1), "tanh")
    with pytest.raises(UmlpError, match="sigmoid or softmax"):
        loss_and_gradients([layer], np.eye(1), np.eye(1), "cross_entropy")
