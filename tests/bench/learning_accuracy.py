"""Long runs that hold a board's learning to its documented accuracy on real data.

`make test` passes over this file. Run it with `make test OPTIONS=tests/bench/learning_accuracy.py`.
"""

import numpy as np
import pytest

import umlp_host
from bench import teaching
from boards import on
from device.learn.blobs import taught
from umlp_host.data import Dataset
from umlp_tools.board.learning import LearnOptions


@pytest.fixture
def unix(devices):
    return devices("unix").install()


@on("unix")
def test_784_32_10_learns_fashion_mnist_in_three_epochs(device, fashion):
    device.install().put({"rows": np.column_stack([fashion.x, fashion.y]).astype("u1").tobytes()})
    script = """
import umlp
from umlp.train import Trainer
net = umlp.create([784, 32, 10], input_range=(0, 255))
trainer, image = Trainer(net), bytearray(784)
for trainer.rate in (1 / 128, 1 / 512, 1 / 1024):
    with open("rows", "rb") as rows:
        while rows.readinto(image):
            trainer.step(image, rows.read(1)[0])
net.save("m.umlp")
"""
    device.run(script, timeout=400)
    model = umlp_host.Model.from_bytes(device.get("m.umlp"))
    accuracy = np.mean(model.classify(fashion.test_x) == fashion.test_y)
    print(f"accuracy {accuracy:.2%}")
    assert accuracy >= 0.85


@pytest.mark.usefixtures("fashion")
def test_fashion_mnist_gains_a_class(unix):
    cases = teaching.fashion_cases((0, 3, 5, 8), 10_000, hidden=[64], epochs=6, weight_decay=0.01)
    gains = [teaching.gains(case, teaching.taught_in_one_pass(unix, case)) for case in cases]
    new, old = np.mean(gains, axis=0)
    assert new >= 0.75 and old >= -0.04


@pytest.fixture(scope="module")
def wardrobe(fashion):
    x, y = fashion.x[:10_000], fashion.y[:10_000]
    network = umlp_host.train(x, y, hidden=[64], epochs=6, weight_decay=0.01)
    return umlp_host.quantize(network, x[:2000], y[:2000], bits=8)


def test_tuning_on_one_class_forgets_the_others_only_without_rehearsal(unix, fashion, wardrobe):
    samples = [(x, "4") for x in fashion.x[fashion.y == 4][-200:].tolist()]
    models = (taught(unix, wardrobe, samples, f"Trainer(net, rehearse={r})") for r in (True, False))
    before, kept, lost = (
        np.mean(model.classify(fashion.test_x) == fashion.test_y) for model in (wardrobe, *models)
    )
    assert kept > before - 0.02 and lost < before - 0.1


def test_upside_down_images_are_learned_in_spite_of_rehearsal(unix, fashion, wardrobe):
    x, y = fashion.test_x.reshape(-1, 28, 28)[:, ::-1].reshape(-1, 784), fashion.test_y
    samples = list(zip(x[:1000].tolist(), map(str, y[:1000]), strict=True))
    model = taught(unix, wardrobe, samples * 3)
    before, after = (np.mean(each.classify(x[1000:]) == y[1000:]) for each in (wardrobe, model))
    assert before < 0.35 and after >= 0.65


def test_bearings_gain_a_fault_that_was_unknown(unix, shared_data):
    cases = list(teaching.sound_cases(shared_data / "bearings", (1, 3, 5, 7), window=512))
    new, old = np.mean([teaching.gains(c, teaching.taught_in_one_pass(unix, c)) for c in cases], 0)
    assert new >= 0.9 and old >= -0.01
    caught, at_threshold, false_alarms = np.mean([teaching.unknowns(case) for case in cases], 0)
    assert min(caught, at_threshold) >= 0.7 and false_alarms < 0.08


def test_upside_down_images_are_learned_by_the_last_layer_alone(fashion, wardrobe):
    x, y = fashion.test_x.reshape(-1, 28, 28)[:, ::-1].reshape(-1, 784), fashion.test_y
    rows = Dataset(x[:1000], y[:1000], wardrobe.description)
    model = teaching.after_learn(wardrobe, rows, LearnOptions(last=1))
    assert np.mean(model.classify(x[1000:]) == y[1000:]) >= 0.65
