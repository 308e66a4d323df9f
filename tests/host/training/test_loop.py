"""The training loop, with its optimizers against scikit-learn's and the rule written out."""

import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_moons
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer
from sklearn.utils import shuffle

from umlp_host import UmlpError, quantize, train
from umlp_host.data import from_arrays, read_training
from umlp_host.report import metrics
from umlp_host.training import Settings, fit, loss_and_gradients
from umlp_host.training.loop import Adam, Sgd, share_of_rate
from umlp_host.training.settings import HIDDEN_ACTIVATIONS

QUICK = {"epochs": 25, "weight_decay": 0.01}
ONE_NETWORK = {**QUICK, "hidden": [32, 32], "validation": 0}
MOONS = make_moons(600, noise=0.1, random_state=0)


def flat(network):
    return np.concatenate([layer.weights.ravel() for layer in network.layers])


@pytest.mark.parametrize("activation", HIDDEN_ACTIVATIONS)
def test_every_activation_learns_what_it_can(activation):
    x, y = MOONS
    network = train(x, y, activation=activation, rate=0.05, **ONE_NETWORK)
    right = metrics.accuracy(y, quantize(network, x).classify(x))
    assert 0.8 < right < 0.93 if activation == "linear" else right > 0.98


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "sgd", "rate": 0.1},
        {"optimizer": "sgd", "batch": 1, "momentum": 0, "rate": 0.1, "epochs": 4},
        {"optimizer": "sgd", "batch": 10**6, "rate": 0.5, "epochs": 200},
        {"output": "sigmoid"},
        {"output": "linear"},
        {"loss": "squared_error"},
        {"hidden": [8] * 6},
    ],
    ids=str,
)
def test_other_settings_learn_too(settings):
    x, y = MOONS
    assert metrics.accuracy(y, train(x, y, **ONE_NETWORK | settings).classify(x)) > 0.97


def test_a_seed_repeats_and_leaves_the_data_alone():
    x, y = MOONS[0].astype(np.float32), MOONS[0].astype(np.float32)
    first, again, other = (flat(train(x, y, epochs=2, seed=seed)) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()
    assert (x == y).all() and (x == MOONS[0].astype(np.float32)).all()


@pytest.mark.parametrize("seed", range(4))
def test_xor_from_its_four_rows(seed):
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    run = fit(from_arrays(x, y), Settings(seed=seed))
    assert len(run.held_out) == 0
    assert run.quantized().model.classify(x).tolist() == y


def test_twenty_images(shared_data):
    seen, unseen = (read_training([shared_data / "digits01" / part]) for part in ("train", "test"))
    model = fit(seen, Settings(epochs=50)).quantized().model
    assert (model.classify(unseen.x) == unseen.y).all()


def test_few_exact_rows_get_little_decay():
    x, between = np.linspace(0, 6, 60)[:, None], np.linspace(0.2, 5.8, 200)[:, None]
    assert metrics.rmse(np.sin(between), train(x, np.sin(x)).predict(between)) < 0.02


def test_early_stopping_returns_to_before_the_overfitting():
    random = np.random.default_rng(0)
    data = from_arrays(random.normal(size=(300, 20)), random.normal(size=300))
    run = fit(data, Settings(epochs=200, patience=5, weight_decay=0, validation=0.5))
    assert len(run.curves["training loss"]) == len(run.curves["validation loss"]) < 50
    assert run.curves["validation loss"][-1] > min(run.curves["validation loss"])
    assert metrics.r2(run.training.y, run.network.predict(run.training.x)) < 0.6


def test_balance_finds_more_of_a_rare_class():
    random = np.random.default_rng(0)
    y = (np.arange(6000) % 50 == 0).astype(int)
    x = random.normal(size=(6000, 2)) + 1.5 * y[:, None]
    recalls = [
        train(x[:3000], y[:3000], epochs=8, weight_decay=0.1, validation=0, **balance)
        .classify(x[3000::50])
        .mean()
        for balance in ({}, {"balance": 0.5}, {"balance": 1})
    ]
    assert recalls[0] + 0.15 < recalls[1] < recalls[2]
    assert recalls[1] > 0.45


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "sgd", "rate": 50, "loss": "squared_error"},
        {"optimizer": "sgd", "rate": 1e30},
        {"rate": 100},
        {"rate": 1e6, "epochs": 1, "batch": 10**6},
    ],
    ids=str,
)
def test_divergence_stops_with_advice(settings):
    with pytest.raises(UmlpError, match=r"diverged.*Try a rate of"):
        train(MOONS[0], MOONS[0] ** 2, **settings)


@pytest.mark.parametrize("bits", [4, [4, 8], [8, 4]], ids=str)
def test_the_quantizer_keeps_the_integers_of_4_bit_training(bits):
    x, y = shuffle(*load_digits(return_X_y=True), random_state=0)
    run = fit(from_arrays(x, y), Settings(hidden=[12], bits=bits, **QUICK))
    model = run.quantized().model
    for width, trained, stored in zip(
        np.resize(bits, 2), run.network.layers, model.layers, strict=True
    ):
        assert stored.shape.bits == width
        assert (trained.weight_scales is not None) == (width == 4)
        if width == 4:
            np.testing.assert_allclose(
                trained.weights / trained.weight_scales[:, None], stored.weights, atol=1e-3
            )
    assert metrics.accuracy(run.held_out.y, model.classify(run.held_out.x)) > 0.94


def test_images_are_never_all_floats_at_once(fashion):
    tracemalloc.start()
    train(fashion.x, fashion.y, hidden=[4], epochs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * fashion.x.nbytes


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hidden": [0]}, "hidden must be"),
        ({"hidden": 8}, "hidden must be a list"),
        ({"hidden": [4] * 32}, "hidden must be"),
        ({"hidden": [16000, 16000]}, "fit no board"),
        ({"activation": "softmax"}, "activation must be one of"),
        ({"optimizer": "lbfgs"}, "adam, sgd"),
        ({"rate": float("nan")}, "rate must be"),
        ({"epochs": 0}, "epochs must be"),
        ({"validation": 1}, "validation must be"),
        ({"seed": -1}, "seed must be"),
        ({"bits": 2}, "4, 8 or 16"),
        ({"bits": [4, 8]}, "3 layers"),
        ({"output": "relu", "loss": "cross_entropy"}, "sigmoid or softmax"),
        ({"task": "anomaly", "hidden": [8]}, "narrower than its 2 inputs"),
    ],
    ids=str,
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(UmlpError, match=message):
        train(*MOONS, **settings)


def test_a_complete_truth_table_is_learned_whole():
    x = (np.arange(32)[:, None] >> np.arange(5)) & 1
    parity = x.sum(axis=1) % 2
    assert np.array_equal(train(x, parity).classify(x), parity)


@pytest.mark.parametrize("epochs", [1, 2, 3])
def test_a_short_run_on_a_few_wide_rows_does_not_diverge(epochs):
    rows = np.random.default_rng(0).normal(size=(30, 2001))
    x, y = rows[:, 1:], rows[:, :1]
    untrained, trained = (
        train(x, y, epochs=epochs, rate=rate, validation=0) for rate in (1e-9, None)
    )
    assert np.square(trained.predict(x) - y).mean() < np.square(untrained.predict(x) - y).mean()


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
