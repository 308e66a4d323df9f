"""One step on the device moves each weight as the host's floating-point gradient says."""

import numpy as np
import pytest

from boards import on
from umlp_host import Dense
from umlp_host.training import loss_and_gradients

SIZES = [7, 9, 6, 5, 3]
HIDDEN = ["linear", "relu", "leaky_relu", "sigmoid", "tanh"]
OUTPUTS = [(name, "squared_error") for name in (*HIDDEN, "softmax")]
OUTPUTS += [("sigmoid", "cross_entropy"), ("softmax", "cross_entropy")]

# The bound in docs/developers/quantization.md: two weight steps, and a share of the largest change.
WEIGHT_STEP = 2**-11
SHARE = 0.02

STEPS = """
import umlp
from umlp.train import Trainer

def show(net):
    print([([list(row) for row in net.weights(i)], list(net.biases(i))) for i in range(4)])

for seed, (hidden, output, loss, rate, samples) in enumerate({cases}):
    net = umlp.create({sizes}, hidden, output, input_range=(-1, 1), seed=seed)
    trainer = Trainer(net, rate=rate, loss=loss, batch=len(samples))
    show(net)
    for x, y in samples:
        trainer.step(x, y)
    print(trainer.loss)
    show(net)
"""


def check(device, cases):
    printed = iter(device.install().values(STEPS.format(cases=cases, sizes=SIZES), timeout=200))
    for hidden, output, loss, rate, samples in cases:
        before, device_loss, after = next(printed), next(printed), next(printed)
        names = [hidden] * 3 + [output]
        layers = [
            Dense(np.array(weights), np.array(bias), name)
            for (weights, bias), name in zip(before, names, strict=True)
        ]
        x, y = (np.array(column) for column in zip(*samples, strict=True))
        last_loss, _ = loss_and_gradients(layers, x[-1:], y[-1:], loss)
        assert device_loss == pytest.approx(last_loss, rel=0.01, abs=0.002), (hidden, output, loss)
        _, gradients = loss_and_gradients(layers, x, y, loss)
        for layer, gradient, (weights, bias) in zip(layers, gradients, after, strict=True):
            expected = -rate * np.column_stack([gradient.weights, gradient.bias])
            moved = np.column_stack([weights - layer.weights, bias - layer.bias])
            bound = 2 * WEIGHT_STEP * len(samples) ** 0.5 + SHARE * np.abs(expected).max()
            assert np.abs(moved - expected).max() <= bound, (hidden, output, loss)


def samples(seed, count):
    rng = np.random.default_rng(seed)
    targets = np.eye(3)[rng.integers(0, 3, count)].tolist()
    return list(zip(rng.uniform(-1, 1, (count, 7)).round(3).tolist(), targets, strict=True))


@on("unix", "m4")
@pytest.mark.parametrize("hidden", HIDDEN)
def test_every_activation_and_loss(device, hidden):
    # A large rate lifts even a sigmoid network's first layer well above the rounding.
    rate = 4 if hidden == "sigmoid" else 0.25
    check(device, [(hidden, *output, rate, samples(n, 1)) for n, output in enumerate(OUTPUTS)])


@on("unix", "m0")
@pytest.mark.parametrize("batch", [2, 12])  # kept as samples, and as a copy of the weights
def test_a_batch_averages_its_samples(device, batch):
    check(device, [("tanh", *output, 0.5, samples(batch, batch)) for output in OUTPUTS])
