"""Networks learn real tasks under MicroPython."""

import json
import runpy

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

import umlp_host
from boards import CHECKOUT, on
from umlp_host import Dense
from umlp_host.data import read_training
from umlp_host.importers import two_layer

EXAMPLES = CHECKOUT / "examples" / "board"


def example(name):
    return (EXAMPLES / f"{name}.py").read_text()


@on("unix", "unix-1.19", "m0")
def test_xor_with_the_copied_folder(device):
    heap = 120_000 if device.name == "m0" else None  # in which the board must compile it
    assert device.install("source").values(example("xor"), heap=heap) == [[0, 1, 1, 0]]


@on("unix", "m0")
def test_16_32_10_recognises_its_4(device):
    [outputs] = device.install().values(example("four"))
    assert outputs == pytest.approx([0, 0, 0, 0, 1, 0, 0, 0, 0, 0], abs=0.06)


@on("m0", "m4", "rv32", "xtensawin")
def test_16_32_10_and_its_trainer_hold_under_7_kb(device):
    [held] = device.install().values("""
import gc, umlp
from umlp.train import Trainer
net = trainer = None
net = umlp.create([16, 32, 10], hidden="sigmoid", output="sigmoid", input_range=(0, 1), seed=1)
trainer = Trainer(net, rate=0.5, loss="squared_error")
trainer.step(bytes(16), 4)
gc.collect()
with_them = gc.mem_alloc()
net = trainer = None
gc.collect()
print(with_them - gc.mem_alloc())
""")
    assert 2000 < held < 7000


@on("unix", "m4")
def test_784_9_1_gets_twenty_of_twenty(device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(EXAMPLES / "write_zeros_and_ones.py")
    device.install().put({path.name: path.read_bytes() for path in tmp_path.iterdir()})
    assert device.run(example("zero_or_one"), timeout=200).strip() == "20 of 20 right"


@on("unix")
def test_784_9_1_on_the_original_images(device, shared_data):
    device.install()
    for name, folder in (("seen.bin", "train"), ("unseen.bin", "test")):
        data = read_training([shared_data / "digits01" / folder])
        device.put({name: np.column_stack([data.x, data.y]).astype(np.uint8).tobytes()})
    assert device.run(example("zero_or_one")).strip() == "20 of 20 right"


@on("unix")
@pytest.mark.parametrize(("hidden", "seed"), [("relu", 1), ("tanh", 2)])
def test_1_16_16_1_fits_a_sine(device, hidden, seed):
    [rmse] = device.install().values(f"""
import math, umlp
from umlp.train import Trainer
net = umlp.create([1, 16, 16, 1], "{hidden}", "linear", input_range=(0, 2 * math.pi), seed={seed})
trainer = Trainer(net)
for trainer.rate in (0.02, 0.004):
    for step in range(20000):
        x = step * 2.399963 % (2 * math.pi)
        trainer.step([x], math.sin(x))
points = [step * math.pi / 100 for step in range(201)]
print(math.sqrt(sum((net.predict([x])[0] - math.sin(x)) ** 2 for x in points) / 201))
""")
    print(f"RMSE {rmse:.4f}")
    assert rmse < 0.03


SENSOR = """
def truth(a, b, drift):
    return [20 + 0.05 * a * (1 + 0.05 * drift) + 4 * drift, 900 + 30 * b - 0.1 * a - 25 * drift]
"""


@pytest.fixture(scope="module")
def calibrated():
    namespace = {}
    exec(SENSOR, namespace)
    x = np.random.default_rng(0).uniform([0, -2], [400, 2], (600, 2))
    y = np.array([namespace["truth"](*row, 0) for row in x])
    network = umlp_host.train(x, y, hidden=[12], epochs=150, weight_decay=0.001)
    return umlp_host.quantize(network, x, y), y


@on("unix", "m4")
@pytest.mark.parametrize("last", [1, 2])
def test_a_regression_follows_a_drifting_sensor_through_ten_reloads(device, calibrated, last):
    model, y = calibrated
    device.install().put({"m.umlp": model.to_bytes()})
    for drift in range(1, 11):  # each run starts with a reset
        before, after = device.values(f"""{SENSOR}
import umlp
from umlp.train import Trainer

def worst_errors():
    points = [(a, b) for a in (20, 200, 380) for b in (-1.8, 0, 1.8)]
    pairs = [(net.predict(point), truth(*point, {drift})) for point in points]
    print([max(abs(got[i] - wanted[i]) for got, wanted in pairs) for i in (0, 1)])

net = umlp.load("m.umlp")
worst_errors()
trainer = Trainer(net, last={last})
for step in range(1500):
    point = step * 151 % 400, step * 61 % 100 / 25 - 2
    trainer.step(point, truth(*point, {drift}))
net.save("m.umlp")
net = umlp.load("m.umlp")
worst_errors()
""")
        assert np.all(before > y.std(axis=0) * 0.4), drift
        assert np.all(after < y.std(axis=0) * 0.3), drift
    assert umlp_host.Model.from_bytes(device.get("m.umlp")).learned == 15000


def tuned(device, model, x, y=None, last=None):
    """The model after two passes over the samples at the default rate."""
    samples = list(zip(x.tolist(), [None] * len(x) if y is None else y.tolist(), strict=True))
    device.install().put({"m.umlp": model.to_bytes(), "samples": json.dumps(samples).encode()})
    device.run(f"""
import json, umlp
from umlp.train import Trainer
net = umlp.load("m.umlp")
trainer = Trainer(net, last={last})
for x, y in json.load(open("samples")) * 2:
    trainer.step(x, y)
net.save("m.umlp")
""")
    return umlp_host.Model.from_bytes(device.get("m.umlp"))


@on("unix")
def test_the_default_rate_tunes_an_anomaly_model_of_many_outputs(device):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 5)) @ rng.normal(size=(5, 200)) + rng.normal(0, 0.3, (400, 200))
    model = umlp_host.quantize(umlp_host.train(x, task="anomaly", epochs=40, weight_decay=0.01), x)
    drifted = x + 1
    before, after = (m.score(drifted).mean() for m in (model, tuned(device, model, drifted)))
    assert after < 0.75 * before


@on("unix")
@pytest.mark.parametrize("last", [1, None])
def test_the_default_rate_keeps_a_model_whose_inputs_were_never_scaled(device, last):
    x, y = load_digits(return_X_y=True)
    x, y = x[:400] * 15, y[:400]
    source = MLPClassifier(hidden_layer_sizes=[32], learning_rate_init=0.002, random_state=0).fit(
        x, y
    )
    model = umlp_host.quantize(umlp_host.from_sklearn(source), x)
    assert np.mean(tuned(device, model, x, y, last).classify(x) == y) > 0.97


@on("unix")
def test_a_single_output_that_is_no_sigmoid_learns_both_classes(device, tmp_path):
    layers = [
        Dense(np.eye(2), np.zeros(2), "tanh"),
        Dense(np.array([[0.3, 0.4]]), np.array([0.3]), "tanh"),
    ]
    (tmp_path / "m.model").write_bytes(two_layer.to_bytes(layers))
    x = np.random.default_rng(0).uniform(-1, 1, (1000, 2))
    y = (x[:, 0] > x[:, 1]).astype(int)
    model = umlp_host.import_model(tmp_path / "m.model").quantize(x, bits=16).model
    assert np.mean(tuned(device, model, x, y).classify(x) == y) > 0.9
