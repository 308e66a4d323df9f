"""Forecasts, from a log to a board that goes on learning."""

import json
import re
from array import array

import numpy as np
import pandas as pd
import pytest

import umlp_host
from boards import CHECKOUT, on
from sounds import umlp
from umlp_host import UmlpError, quantize, train
from umlp_host.data import from_log
from umlp_host.data.forecasts import last_labels
from umlp_host.report.metrics import rmse
from umlp_host.training import Settings, fit, trials

SPAN = {"window": 8, "ahead": 3}
QUICK = {"weight_decay": 0.05, "epochs": 30}


def climate(rows, period=24, warmer=0):
    sun = np.sin(np.arange(rows) * 2 * np.pi / period)
    noise = np.random.default_rng(rows).normal(size=(2, rows))
    humidity, temperature = 60 - 10 * sun + noise[0], 15 + warmer + 4 * sun + noise[1] / 10
    return pd.DataFrame({"humidity": humidity, "temperature": temperature}).round(2)


def samples(log):
    return from_log(log, log["temperature"], **SPAN)


@pytest.fixture(scope="module")
def model():
    log = climate(500)
    return quantize(train(log, log["temperature"], **SPAN, hidden=[16], **QUICK), log)


@pytest.mark.parametrize("hidden", [[], [8], [8, 8]])
@pytest.mark.parametrize("window", [1, 5])
def test_the_folded_layers_give_what_was_learned(hidden, window):
    log = climate(200)
    log.iloc[180:] += np.linspace(0, 20, 20)[:, None]  # through the level's fading
    settings = Settings(hidden=hidden, loss="squared_error", weight_decay=0.1, epochs=3)
    run = fit(from_log(log, window=window, ahead=2), settings).using(sees_level=True)
    fold, training = run.fold(0), run.training
    unit = (training.y - last_labels(training)).std(axis=0)
    errors = (run.network.predict(run.held_out.x) - run.held_out.y) / unit
    expected = np.square(errors).sum(axis=1) / 2
    np.testing.assert_allclose(fold.losses[:15], expected[:15], rtol=0.01)  # far rows count less
    x = run.held_out.x
    assert np.abs(run.quantized().model.predict(x) - run.network.predict(x)).max() < 0.1


@pytest.mark.parametrize("warmer", [0, 6, 30, -60])
def test_drift_does_not_ruin_the_forecast(model, warmer):
    data = samples(climate(100, warmer=warmer))
    assert not model.clipped(data.x).any()
    assert rmse(data.y, model.predict(data.x)) < rmse(data.y, last_labels(data)) / 5


def test_far_from_its_old_mean_a_series_is_not_pulled_back_there():
    noise = np.random.default_rng(0).normal(size=900)
    model = quantize(train(noise[:600], window=2, ahead=1, hidden=[], **QUICK), noise[:600])
    near, far = (from_log(noise[600:] + drift, window=2, ahead=1) for drift in (0, 20))
    assert rmse(near.y, model.predict(near.x)) < 1.1 * near.y.std()  # which takes the level
    assert abs((model.predict(far.x) - far.y).mean()) < 0.2


def test_a_glitch_that_saturates_costs_the_integers_nothing():
    log, x = climate(200), samples(climate(50)).x
    log.loc[100, "temperature"] = 99999
    network = train(samples(log), hidden=[8], extremes="saturate", **QUICK)
    assert rmse(network.predict(x), quantize(network, log).predict(x)) < 0.03


def test_a_budget_counts_the_added_units():
    found = trials(samples(climate(100)), 2000, Settings(weight_decay=0.1, epochs=1))
    sizes = [trial.size for trial in found]
    assert len(sizes) == 3
    assert 1850 < max(sizes) <= 2000


@pytest.mark.parametrize("setting", [{"bits": 8}, {"conv": [8]}, {"activation": "tanh"}])
def test_settings_that_could_not_carry_the_reading_are_refused(setting):
    with pytest.raises(UmlpError, match=f"leave out --{next(iter(setting))}"):
        train(samples(climate(100)), **setting)


@pytest.mark.parametrize("rows", [11, 12, 29])
def test_a_log_too_short_to_hold_out_later_rows_is_refused(rows):
    with pytest.raises(UmlpError, match=rf"too few windows \({rows - 10}\).* each takes 11 rows"):
        train(samples(climate(rows)))


def test_a_label_that_never_changes_is_refused():
    with pytest.raises(UmlpError, match="never changes"):
        train(samples(climate(100).assign(temperature=20.1)))


def trained(tmp_path, log, *options):
    log.to_csv(path := tmp_path / "log.csv", index=False)
    quick = "--hidden", 16, "--weight-decay", 0.05, "--epochs", 30, "-o", tmp_path / "model.umlp"
    printed = umlp("train", path, "--window", 8, "--ahead", 3, *quick, *options).output
    return printed, tmp_path / "model.umlp", path


def test_the_commands_compare_with_the_last_reading_and_name_each_row(tmp_path):
    log = climate(300)
    printed, model, path = trained(tmp_path, log)
    changes = log["temperature"].diff(3)[10:]
    assert "clearly" not in printed
    baseline = float(re.search(r"Baseline: RMSE ([\d.]+)", printed)[1])
    assert baseline == pytest.approx(rmse(changes[-174:], 0 * changes[-174:]), 0.001)
    figures = json.loads(umlp("eval", model, path, "--json").stdout)
    assert figures["last_reading"]["rmse"] == pytest.approx(rmse(changes, 0 * changes), 0.001)
    assert "Last reading's RMSE" in umlp("eval", model, path).stdout
    assert re.search(r"Forecast +3 rows ahead", umlp("info", model).stdout)
    header, *rows = (row.split(",") for row in umlp("predict", model, path).stdout.splitlines())
    assert header == ["file", "after_line", "temperature"]
    assert [int(row[1]) for row in rows] == [*range(9, 302)]
    assert rmse(log["temperature"][10:], [float(row[2]) for row in rows[:-3]]) < 0.4


def test_a_random_walk_is_said_not_to_be_beaten(tmp_path):
    log = climate(400).assign(walk=np.random.default_rng(0).normal(size=400).cumsum())
    printed, model, _ = trained(tmp_path, log, "--label", "temperature,walk")
    verdict = "The forecast of walk does not clearly beat repeating the last reading."
    assert verdict in printed
    assert umlp_host.load(model).labels == ("temperature", "walk")


def test_classes(tmp_path):
    log = climate(400)
    log["fan"] = np.where(log["temperature"] > 15.5, "on", "off")
    printed, model, path = trained(tmp_path, log)
    assert "Baseline: accuracy 7" in printed
    figures = json.loads(umlp("eval", model, path, "--json").stdout)
    assert figures["accuracy"] > 0.95 > 0.8 > figures["last_reading"]["accuracy"]
    assert umlp("predict", model, path).stdout.startswith("file,after_line,label,off,on\n")


@pytest.mark.usefixtures("unix_micropython")
def test_learn_follows_a_new_rhythm(model, tmp_path):
    model.save(path := tmp_path / "model.umlp")
    climate(150, period=12).to_csv(log := tmp_path / "log.csv", index=False)
    printed = umlp("learn", path, log, "--port", "virtual").stdout
    before, after = re.search(r"mae: ([\d.]+) before, ([\d.]+) after", printed).groups()
    assert float(after) < float(before) / 2


@on("unix", "m0", "m0plain")
def test_a_window_on_a_board_gives_the_hosts_integers(device, model):
    log = climate(20, warmer=30)
    device.install("plain" if device.name == "m0plain" else "compiled")
    device.put({"model.umlp": model.to_bytes()})
    code = f"""
import umlp
from umlp.window import Window
net = umlp.load("model.umlp")
window = Window(net, hop=1)
print([net.forward(window.sample)[0] for row in {log.to_numpy().tolist()} if window.add(row)][:-3])
"""
    assert device.values(code) == [model.forward(samples(log).x).ravel().tolist()]


HARDWARE = b"""
import struct

Pin = int

def sleep(seconds):
    assert round(seconds) == 3600

class DHT22:
    def __init__(self, pin):
        self.file = open("stream", "rb")

    def measure(self):
        if not (reading := self.file.read(8)):
            raise EOFError
        self.values = struct.unpack("ff", reading)
        if self.values[0] < 0:
            raise OSError(110)

    def humidity(self):
        return self.values[0]

    def temperature(self):
        return self.values[1]
"""
RUN = """
import builtins, sys, hardware
sys.modules["machine"] = sys.modules["dht"] = sys.modules["time"] = hardware
forecasts, show = [], print
builtins.print = lambda word, value: forecasts.append(round(value * 1000))
try:
    import program
except EOFError:
    show(forecasts)
"""


@on("unix", "m0")
def test_the_example_forecasts_and_then_learns_after_a_drift(device, model):
    log = climate(400, period=12, warmer=30)
    hourly = umlp_host.Model.from_bytes(model.to_bytes())
    hourly.description = model.description.with_format(sample_rate=1 / 3600, columns=2)
    stream = array("f", [*log.to_numpy()[:5].flat, -1, -1, *log.to_numpy().flat])
    program = (CHECKOUT / "examples" / "forecast" / "main.py").read_bytes()
    device.install("compiled")
    device.put({"model.umlp": hourly.to_bytes(), "program.py": program})
    device.put({"hardware.py": HARDWARE, "stream": stream.tobytes()})
    forecasts, data = np.array(device.values(RUN)[0][:-3]) / 1000, samples(log)
    frozen = model.predict(data.x).ravel()
    np.testing.assert_allclose(forecasts[:3], frozen[:3], atol=0.01)  # a Trainer rounds anew
    assert rmse(data.y[-50:], forecasts[-50:]) < rmse(data.y[-50:], frozen[-50:]) / 2
