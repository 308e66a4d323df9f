"""What `--features auto` takes for long clips and for a few short recordings."""

import numpy as np
import pytest

import umlp_host
from sounds import MACHINES, machine, save, umlp
from umlp_host import UmlpError, quantize
from umlp_host.data import from_arrays
from umlp_host.training import Settings, trials
from umlp_host.training.pipeline import chosen_features

QUICK = {"epochs": 30, "validation": 0.5}


def twitches(count, seed):
    """A twitch, up or down, at any time. Raw readings miss it, and both have one spectrum."""
    random, y = np.random.default_rng(seed), np.arange(count) % 2
    time = (np.arange(64) - random.uniform(12, 52, (count, 1))) / 2
    twitch = time * np.exp(-np.square(time)) * (2 * y[:, None] - 1)
    slope = np.where(np.abs(time) < 5, np.sign(time) - time / 5, 0) * (2 * y[:, None] - 1)
    return np.round(twitch + slope + random.normal(0, 0.03, time.shape), 1), y


def test_a_few_recordings_of_shapes_get_rocket_with_the_features_that_a_board_computes():
    (x, y), (new_x, new_y) = twitches(24, 0), twitches(100, 1)
    network = umlp_host.train(x, y, window=64, **QUICK)
    assert [layer.kind for layer in network.layers] == ["rocket", "standardize", "dense"]
    model = quantize(network, x, bits=16)
    assert np.mean(model.classify(new_x) == new_y) >= 0.97
    # The readings are coarse, so many results lie exactly on their thresholds.
    np.testing.assert_allclose(model.predict(new_x), network.predict(new_x), atol=0.002)


@pytest.mark.parametrize(("mislabelled", "kind"), [(0, "raw"), (2, "rocket")])
def test_raw_readings_of_few_recordings_are_kept_only_if_faultless(mislabelled, kind):
    y = np.arange(24) % 2
    x = np.random.default_rng(0).normal(0, 0.1, (24, 32)) + np.outer(2 * y - 1, np.arange(32) / 8)
    y[10 : 10 + mislabelled] ^= 1
    assert chosen_features(from_arrays(x, y, window=32), Settings(**QUICK), None)[0] == kind


def test_a_budget_too_small_for_rocket_gets_other_features():
    data = from_arrays(*twitches(24, 0), window=64)
    trial = next(trials(data, 3000, Settings(**QUICK)))
    assert trial.run.features == "raw, as no model on rocket features fits the budget"


def test_long_clips_get_a_summary_that_holds_without_their_padding(tmp_path, unix_micropython):
    random, model = np.random.default_rng(0), tmp_path / "model.umlp"
    for name, hum in MACHINES.items():
        for take, seconds in enumerate((11, 9, 5, 3)):  # at 6 kHz, the first passes 65,535 values
            save(tmp_path / "in" / name / f"{take}.wav", machine(hum, seconds * 6000, random), 6000)
        save(tmp_path / "new" / name / "0.wav", machine(hum, 66_000, random) / 4, 6000)
    printed = umlp("train", tmp_path / "in", "-o", model, "--epochs", 60).stdout
    assert "Signal:   summary" in printed and "summary: " in umlp("info", model).stdout
    on_host = umlp("predict", model, tmp_path / "new").stdout
    assert [line.split(",")[0] for line in on_host.split()[1:]] == list(MACHINES)
    assert umlp("predict", model, tmp_path / "new", "--port", "virtual").stdout == on_host
    refusal = umlp("predict", model, tmp_path / "new", "--listen", fails=True).stderr
    assert "predict --hop 6000" in refusal


def test_long_clips_get_a_spectrogram_where_only_their_order_tells():
    random, y = np.random.default_rng(0), np.arange(40) % 2
    low, high = ([machine(hum, 2000, random) for _ in y] for hum in (0.05, 0.3))
    x = np.where(y[:, None], np.hstack([low, high]), np.hstack([high, low])).round()
    kind, reason = chosen_features(from_arrays(x, y, rate=1000), Settings(**QUICK), None)
    assert kind == "mel" and reason.startswith("clearly better")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "rocket"}, "give --window"),
        ({"features": "rocket", "window": 2}, "4 readings or more"),
        ({"features": "rocket", "window": 64, "conv": [4]}, "omit --conv"),
        ({"features": "summary", "window": 64}, "mono audio"),
    ],
)
def test_features_that_do_not_suit_the_data(options, message):
    with pytest.raises(UmlpError, match=message):
        umlp_host.train(*twitches(24, 0), **options)
