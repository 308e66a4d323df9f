"""Wiring that is not a chain, and what is wrong with wiring that is refused."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pytest

from umlp_host import Dense, FloatModel, Model, UmlpError, dequantize, ops, quantize, train
from umlp_host.model import graph
from umlp_host.model.description import Description
from umlp_host.model.float_model import Scaling
from umlp_host.ops.shared.operation import Gradient, Operation, Sizes, Weighted
from umlp_host.training.backprop import Backpropagation

X = np.random.default_rng(1).uniform(-2, 2, (300, 4))


@dataclass
class Shaped(Operation):
    input_shapes: tuple
    output_shape: tuple

    @property
    def sizes(self):
        return Sizes(self.input_shapes, self.output_shape)


class Filters(Weighted):
    """Floats only: weights of more than two axes, which slide along the four inputs in pairs."""

    kind = "filters"
    activations = ("relu",)
    sizes = Sizes(((1, 4, 1),), (1, 2, 8))
    quantized = dequantized = example = None

    def forward(self, x):
        return (x.reshape(-1, 2) @ self.rows.T + self.bias).reshape(len(x), 16)

    def gradient(self, error, x):
        error = error.reshape(-1, 8)
        return Gradient((error.T @ x.reshape(-1, 2))[:, :, None], error.sum(axis=0))


def filters():
    return Filters(np.random.default_rng(0).normal(size=(8, 2, 1)), np.zeros(8), activation="relu")


def network(sizes, task="regress", last="linear", **fields):
    random = np.random.default_rng(0)
    layers = [
        Dense(random.normal(size=(outputs, inputs)) / 8, random.normal(size=outputs) / 8, "linear")
        for inputs, outputs in pairwise(sizes)
    ]
    layers[-1].activation = last
    scalings = (Scaling(np.zeros(count), np.ones(count)) for count in (sizes[0], sizes[-1]))
    limit = np.full(sizes[0], 2.0)
    return FloatModel(layers, Description(task), *scalings, -limit, limit, **fields)


def test_a_tensor_has_the_shape_of_whichever_operation_minds():
    layers = [
        Shaped(((24,),), (24,)),
        Shaped(((2, 4, 3),), (1, 2, 3)),
        Shaped(((6,), (4, 6, 1)), (5,), sources=(2, 0)),
    ]
    assert graph.shapes(layers) == [(4, 6, 1), (2, 4, 3), (1, 2, 3), (1, 1, 5)]
    layers[2].sources = (2, 1)
    with pytest.raises(UmlpError, match=r"layer 3 .* takes 4x6x1, and gets 2x4x3"):
        graph.shapes(layers)


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ((2,), "layer 2 can read tensors 0 to 1, not 2"),
        ((-1,), "not -1"),
        ((0, 1), "layer 2 needs 1 sources, and has 2"),
        ((0,), "nothing reads what layer 1 gives"),
    ],
)
def test_bad_wiring_is_refused(sources, message):
    model = network([4, 4, 2])
    model.layers[1] = replace(model.layers[1], sources=sources)
    with pytest.raises(UmlpError, match=message):
        quantize(model, X)


def test_weights_of_any_shape_are_trained_at_their_scales():
    y = X[:, 0] * X[:, 1] > 0
    trained = train(X, y, front=[filters()], hidden=[], bits=[4, 8], epochs=60, weight_decay=0)
    assert np.mean(trained.classify(X) == y) > 0.9
    first = trained.layers[0]
    levels = first.weights / first.weight_scales[:, None, None]
    assert levels.shape == (8, 2, 1) and np.abs(levels).max() < 7.01
    np.testing.assert_allclose(levels, levels.round(), atol=1e-4)


@pytest.mark.parametrize(
    ("front", "x", "message"),
    [
        ([filters()], X[:, :3], "takes 4 inputs, and the data has 3"),
        ([Dense(np.eye(4), np.zeros(4), "relu"), filters()], X, "filters operation cannot come"),
        ([replace(filters(), activation="tanh")], X, "tanh, which a filters operation cannot"),
        (["filters"], X, "a list of operations"),
    ],
)
def test_a_front_that_cannot_be_trained_is_refused(front, x, message):
    with pytest.raises(UmlpError, match=message):
        train(x, X[:, 0] > 0, front=front, epochs=1)


def test_an_unknown_kind_is_named():
    with pytest.raises(UmlpError, match="newer umlp, with the operation lstm"):
        ops.kind("lstm")


@pytest.mark.parametrize("last", ["linear", "tanh"])
def test_an_anomaly_model_may_reproduce_a_later_tensor(last):
    original = network([4, 6, 2, 6], "anomaly", last, compared=1)
    original.layers[0].weights /= 2
    expected = np.square(original.predict(X) - original.layers[0](X)).mean(axis=1)
    model = Model.from_bytes(quantize(original, X, bits=16).to_bytes())
    for each in (original, model, dequantize(model)):
        np.testing.assert_allclose(each.score(X), expected, rtol=0.01)


def test_an_anomaly_model_must_match_the_tensor_that_it_reproduces():
    with pytest.raises(UmlpError, match="as tensor 1 has values: 4 for 6"):
        quantize(network([4, 6, 4], "anomaly", compared=1), X)
    with pytest.raises(UmlpError, match="changes itself"):
        Backpropagation(network([4, 6, 6]).layers, "huber", compared=1)
