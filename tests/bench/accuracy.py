"""Accuracy with default settings on real data. It is slow: pytest tests/bench/accuracy.py"""

import json
import re

import numpy as np
import pytest
from sklearn.model_selection import train_test_split

import small_tables
import umlp_host
from sounds import loaded, umlp
from streams import spotted, stream_of, tally
from umlp_host import quantize, train
from umlp_host.data import from_arrays, read_for, read_training, split
from umlp_host.report import metrics
from umlp_host.training import Settings, best, fit, trials

ONE_RUN = {"validation": 0, "weight_decay": 0.15}


def trained(folder, model, *options):
    """The accuracy on the test files, which a board must answer as the host does."""
    umlp("train", folder / "train", "-o", model, *options)
    on_host = umlp("predict", model, folder / "test").stdout
    assert umlp("predict", model, folder / "test", "--port", "virtual").stdout == on_host
    return json.loads(umlp("eval", model, folder / "test", "--json").stdout)["accuracy"]


def test_bearings(shared_data, unix_micropython, tmp_path):
    model = tmp_path / "model.umlp"
    assert trained(shared_data / "bearings", model, "--window", 512) >= 0.99
    assert model.stat().st_size < 10_000


def test_spoken_digits_as_clips_and_in_a_stream(shared_data, devices, tmp_path):
    device, folder, model = devices("unix"), shared_data / "spoken_digits", tmp_path / "model.umlp"
    assert trained(folder, model) >= 0.96
    assert model.stat().st_size < 40_000

    paths, rate = sorted(folder.glob("test/*/*.wav")), umlp_host.load(model).description.sample_rate
    stream, spans = stream_of([loaded(path)[0] for path in paths], rate, np.random.default_rng(0))
    events = spotted(device, model, stream)
    found, others = tally(events, spans, [path.parent.name for path in paths], rate)
    assert found >= 0.9
    assert len(others) <= len(stream) / rate / 60


def test_everyday_sounds(shared_data, unix_micropython, tmp_path):
    model = tmp_path / "model.umlp"
    assert trained(shared_data / "esc10", model) >= 0.84
    assert model.stat().st_size < 20_000


def test_thirty_gestures(shared_data):
    data = read_training([shared_data / "gestures" / "*.csv"], label_from_file=True, window=119)
    wrong = 0
    for seed in range(3):
        seen, unseen = split(data, 0.2, seed)
        wrong += np.sum(fit(seen, Settings()).quantized().model.classify(unseen.x) != unseen.y)
    assert wrong <= 1  # of 18


def test_defaults_are_no_worse_than_scikit_learn():
    """A slice of the benchmark: so few splits can show only a clear loss."""
    for name, splits in (("digits", 1), ("wine", 2), ("breast_cancer", 2), ("diabetes", 2)):
        ours, theirs = np.mean([small_tables.errors(name, seed) for seed in range(splits)], axis=0)
        assert ours <= (theirs * 1.02 if name == "diabetes" else theirs + 0.015), name


def test_fashion_mnist_at_8_bits_and_at_4(fashion):
    network = train(fashion.x, fashion.y)
    model = quantize(network, fashion.x, fashion.y)
    assert [layer.shape[:3] for layer in model.layers] == [(784, 64, 8), (64, 10, 8)]
    assert metrics.accuracy(fashion.test_y, model.classify(fashion.test_x)) >= 0.885
    small = quantize(train(fashion.x, fashion.y, bits=4, **ONE_RUN), fashion.x, bits=4)
    in_float = metrics.accuracy(fashion.test_y, network.classify(fashion.test_x))
    assert len(small.to_bytes()) < 28_000
    assert metrics.accuracy(fashion.test_y, small.classify(fashion.test_x)) >= in_float - 0.005


def test_16k_reaches_87_percent_on_fashion_mnist(fashion):
    """In fewer epochs than usual; the benchmark runs the defaults."""
    chosen = best(trials(from_arrays(fashion.x, fashion.y), 16_000, Settings(epochs=6)))
    assert chosen.size <= 16_000
    assert metrics.accuracy(fashion.test_y, chosen.choice.model.classify(fashion.test_x)) >= 0.87


def test_the_occupancy_log_carries_over_to_other_weeks(shared_data, tmp_path):
    folder, model = shared_data / "occupancy", tmp_path / "model.umlp"
    umlp("train", folder / "datatraining.txt", "-o", model)
    for name in ("datatest.txt", "datatest2.txt"):
        assert json.loads(umlp("eval", model, folder / name, "--json").stdout)["accuracy"] >= 0.96
    unlit = umlp("train", folder / "datatraining.txt", "--ignore", "Light", "-o", model).stdout
    assert float(re.search(r"integer +accuracy ([\d.]+)%", unlit)[1]) < 93


@pytest.mark.parametrize(("ahead", "most"), [(1, 1.2), (6, 2.6)])
def test_weather_forecast(shared_data, tmp_path, ahead, most):
    folder, path = shared_data / "weather", tmp_path / "model.umlp"
    printed = umlp("train", folder / "train.csv", "--window", 24, "--ahead", ahead, "-o", path)
    rmse = json.loads(umlp("eval", path, folder / "test.csv", "--json").stdout)["rmse"]
    assert rmse <= most
    assert abs(float(re.search(r"integer +RMSE ([\d.]+)", printed.stdout)[1]) / rmse - 1) < 0.15
    model = umlp_host.load(path)
    test = read_for(model.description, model.inputs, [folder / "test.csv"], labelled=True)
    hotter = model.predict(test.x + np.tile([0, 0, 40], 24))
    assert metrics.rmse(test.y + 40, hotter) <= most


def test_glass(shared_data):
    data, accuracies = read_training([shared_data / "glass" / "glass.csv"]), []
    for seed in range(3):
        x, test_x, y, test_y = train_test_split(data.x, data.y, random_state=seed, stratify=data.y)
        model = quantize(train(x, y, seed=seed), x, y)
        accuracies.append(metrics.accuracy(test_y, model.classify(test_x)))
    assert np.mean(accuracies) >= 0.7
