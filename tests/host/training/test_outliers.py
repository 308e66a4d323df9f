"""Data that looks odd, through the command: nothing is dropped, or clipped in silence."""

import contextlib
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import umlp_host
from umlp_host import UmlpError
from umlp_tools.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path):
    with contextlib.chdir(tmp_path):
        yield


@pytest.fixture
def random():
    return np.random.default_rng(0)


def umlp(arguments):
    return CliRunner().invoke(main, arguments.split(), catch_exceptions=False)


def train(columns, options=""):
    pd.DataFrame(columns).to_csv("t.csv", index=False)
    return umlp(f"train t.csv {options}")


def evaluation():
    return json.loads(umlp("eval model.umlp t.csv --json").stdout)


def test_the_size_of_rare_knocks_tells_the_class(random):
    x, hard_first = random.normal(size=(160, 64)), np.arange(160) < 80
    x[:, 10] += np.where(hard_first, 300, 100)
    x[:, 20] += np.where(hard_first, 100, 300)
    label = np.repeat(np.where(hard_first, "hardsoft", "softhard"), 64)
    assert train({"az": x.ravel(), "label": label}, "--window 64 --epochs 10").exit_code == 0
    assert evaluation()["accuracy"] == 1
    assert not umlp_host.load("model.umlp").clipped(x).any()


def test_surges_that_nothing_foretells_count_in_the_figures_and_spoil_no_other_row(random):
    a, b = random.normal(size=(2, 1500))
    is_surge = random.random(1500) < 0.08
    watts = np.where(is_surge, random.normal(100, 5, 1500), 1 + a / 10)
    result = train({"a": a, "b": b, "watts": watts}, "--epochs 25 --weight-decay 0.01")
    assert result.exit_code == 0 and "on 1,500 held-out samples," in result.stdout
    printed = float(re.search(r"integer .* R2 ([-\d.]+)", result.stdout)[1])
    assert printed == pytest.approx(evaluation()["r2"], abs=0.06)
    predicted = umlp_host.load("model.umlp").predict(np.column_stack([a, b])).ravel()
    assert np.abs(predicted - watts)[~is_surge].mean() < 0.02


def test_a_slow_sensor_named_t_is_a_feature(random):
    t = np.round(22 + 6 * np.sin(np.arange(3000) / 100))
    label = np.array(["cold", "ok", "hot"])[np.digitize(t, [19, 25])]
    train(
        {"T": t, "RH": random.integers(40, 60, 3000), "label": label},
        "--weight-decay 0.01 --hidden 0",
    )
    assert umlp_host.load("model.umlp").description.features == ("T", "RH")
    assert evaluation()["accuracy"] == 1


def test_a_rare_class_has_its_true_probability_and_balance_is_suggested(random):
    is_rare = np.arange(9000) % 90 == 0
    x = random.normal(size=(9000, 2)) + is_rare[:, None]
    columns = {"a": x[:, 0], "b": x[:, 1], "label": np.where(is_rare, "rare", "fine")}
    result = train(columns, "--hidden 16 --weight-decay 0.01")
    assert result.exit_code == 0
    assert "(rare) would be found more often with --balance 1" in result.stderr
    mean = umlp_host.load("model.umlp").predict(x)[:, 1].mean()
    assert mean == pytest.approx(1 / 90, rel=0.25)
    assert "--balance" not in train(columns, "--hidden 0 --balance 1").stderr


@pytest.mark.parametrize("options", ["", "--window 2 --hop 1", "--budget 2k"])
def test_a_glitch_that_would_spoil_the_rest_is_named_by_line(random, options, caplog):
    a, b = random.normal(size=(2, 600))
    columns = {"a": a, "b": np.where(np.arange(600) == 41, 1e9, b), "y": a + b}
    assert train(columns, f"{options} --hidden 0 --weight-decay 0.01 --epochs 30").exit_code == 0
    assert caplog.text.count("t.csv, line 43: b is 1e+09") == 1
    assert evaluation()["r2"] > 0.6  # nearly all the error is in the glitch's own samples


@pytest.mark.parametrize("options", ["", "--task anomaly"])
def test_a_setting_far_above_the_others_is_no_error_code(random, options):
    fan = np.where(random.random(300) < 0.18, 24, random.integers(1, 6, 300))
    heat = random.integers(15, 36, 300)
    columns = {"fan": fan, "temp": heat, "watts": 3 * fan + heat / 2 + random.normal(size=300)}
    assert train(columns, f"{options} --weight-decay 0.01 --epochs 100").exit_code == 0
    assert not umlp_host.load("model.umlp").clipped([[24, 20, 82][: 3 if options else 2]]).any()
    assert options or evaluation()["rmse"] < 1.2


def test_saturating_on_request_is_counted(random):
    a, b = random.normal(size=(2, 600))
    columns = {"a": a, "b": np.where(np.arange(600) == 41, 1e9, b), "y": a + b}
    result = train(columns, "--extremes saturate --weight-decay 0.01 --epochs 30")
    assert result.exit_code == 0 and "1 of 600 samples" in result.stderr


@pytest.mark.parametrize("kind", ["float", "integer"])
def test_a_data_frame_is_matched_by_name(random, kind):
    frame = pd.DataFrame(random.normal(size=(300, 3)) * [1, 10, 100], columns=["a", "b", "c"])
    model = umlp_host.train(frame, frame.a > 0, epochs=10, weight_decay=0.01)
    if kind == "integer":
        model = umlp_host.quantize(model, frame[["c", "a", "b"]])
    expected = model.predict(frame.to_numpy())
    assert np.mean(model.classify(frame.to_numpy()) == (frame.a > 0)) > 0.95
    shuffled = frame[["c", "a", "b"]].assign(remark="text").rename(columns={"c": "C "})
    np.testing.assert_allclose(model.predict(shuffled), expected, atol=1e-9)
    np.testing.assert_allclose(model.predict(shuffled.iloc[5]), expected[5], atol=1e-9)
    np.testing.assert_allclose(model.predict(pd.DataFrame(frame.to_numpy())), expected, atol=1e-9)
    with pytest.raises(UmlpError, match="no column 'b'"):
        model.predict(frame.rename(columns={"b": "d"}))
