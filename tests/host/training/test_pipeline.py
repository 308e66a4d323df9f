"""The printed figure is what new data gets, and what it chooses is trained on all rows."""

import contextlib
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import umlp_host
from umlp_host import UmlpError
from umlp_host.data import from_arrays, read_for, read_training
from umlp_host.report import metrics
from umlp_host.training import Settings, Trial, fit
from umlp_tools.cli import main

QUICK = {"epochs": 30, "weight_decay": 0.01}
ONE_NETWORK = "--hidden 32,32 --epochs 30 --weight-decay 0.01"


@pytest.fixture(autouse=True)
def folder(tmp_path):
    with contextlib.chdir(tmp_path):
        yield


@pytest.fixture
def random():
    return np.random.default_rng(0)


def umlp(arguments):
    return CliRunner().invoke(main, arguments.split(), catch_exceptions=False)


def save(name, x, **columns):
    pd.DataFrame(x).add_prefix("s").assign(**columns).to_csv(name, index=False)


def printed(result):
    return float(re.search(r"integer +accuracy ([\d.]+)%", result.stdout)[1]) / 100


def sizes(network):
    return [len(layer.bias) for layer in network.layers]


def spells(random, count, rows):
    """Each spell has its own readings and class. Only memory of its neighbours tells a row's."""
    spell = np.arange(count).repeat(rows)
    x = random.normal(size=(count, 6))[spell] + random.normal(0, 0.02, (len(spell), 6))
    return x, spell % 2, spell


def test_a_log_gets_no_credit_for_remembering_neighbours(random):
    x, y, _ = spells(random, 60, 20)
    save("log.csv", x, label=y)
    assert printed(umlp(f"train log.csv {ONE_NETWORK}")) < 0.7
    order = random.permutation(len(x))
    save("mixed.csv", x[order], label=y[order])
    assert printed(umlp(f"train mixed.csv {ONE_NETWORK}")) > 0.95


def test_people_whose_rows_are_mixed_are_held_out_whole(random):
    order = random.permutation(1200)
    x, y, person = (column[order] for column in spells(random, 60, 20))
    save("t.csv", x, who=person, label=y)
    assert printed(umlp(f"train t.csv --ignore who {ONE_NETWORK}")) > 0.95
    assert printed(umlp(f"train t.csv --group who {ONE_NETWORK}")) < 0.7
    with pytest.raises(UmlpError, match="no group can be held out"):
        umlp_host.train(x, y, group=y)


@pytest.mark.parametrize("order", ["shuffled", "by target", "by feature"])
def test_sorting_a_table_costs_nothing(random, order):
    x = random.uniform(0, 6, 600)
    y = np.sin(x) + random.normal(0, 0.05, 600)
    rows = {"shuffled": np.arange(600), "by target": y.argsort(), "by feature": x.argsort()}[order]
    trial = Trial.of(fit(from_arrays(x[rows], y[rows]), Settings(**QUICK | {"epochs": 50})))
    assert trial.figures["RMSE"] == pytest.approx(0.055, abs=0.012)


def test_a_linear_model_wins_only_where_it_is_enough_and_allowed(random):
    x = random.normal(size=(600, 3))
    flat, curved = x[:, 0] + random.normal(0, 0.5, 600) > 0, x[:, 0] * x[:, 1] > 0
    assert sizes(umlp_host.train(x, flat, **QUICK)) == [2]
    assert len(umlp_host.train(x, curved, **QUICK).layers) > 1
    assert sizes(umlp_host.train(x, flat, hidden=[7, 5], **QUICK)) == [7, 5, 2]
    assert sizes(umlp_host.train(x, flat, bits=[8, 8, 16], **QUICK)) == [32, 32, 2]
    assert sizes(umlp_host.train(x, flat, validation=0, **QUICK)) == [32, 32, 2]


def test_the_kept_network_has_learned_the_block_that_was_held_out(random):
    x = random.normal(size=(500, 2))
    x[400:, 0] += 6
    y = np.abs(x[:, 0] - 3)
    run = fit(from_arrays(x, y), Settings(hidden=[16], epochs=40, weight_decay=0, patience=40))
    last, whole = run.held_out, run.on_all_rows()
    assert metrics.rmse(last.y, run.network.predict(last.x)) > 1
    assert metrics.rmse(last.y, whole.network.predict(last.x)) < 0.3
    assert Trial.of(whole).figures == Trial.of(run).figures


def test_validation_files_give_the_figure_and_are_not_learned(random):
    x, y, _ = spells(random, 60, 20)
    save("a.csv", x[:800], label=y[:800])
    save("b.csv", x[800:], label=y[800:])
    result = umlp(f"train a.csv --validate b.csv {ONE_NETWORK}")
    assert "on 400 held-out samples from b.csv" in result.stdout
    later = json.loads(umlp("eval model.umlp b.csv --json").stdout)["accuracy"]
    assert printed(result) == pytest.approx(later, abs=1e-4) and later < 0.8
    assert "also among the training" in umlp("train *.csv --label label --validate b.csv").stderr
    assert "not both" in umlp("train a.csv --validate b.csv --validation 0.1").stderr


def test_validation_rows_choose_the_network(random):
    x = random.normal(size=(900, 2))
    y = np.where(x[:, 0] > 3 * np.abs(x[:, 1]) - 2, "in", "out")
    straight = np.where(x[:, 0] > 0, "in", "out")
    for truth, is_linear in ((y, False), (straight, True)):
        network = umlp_host.train(x[:600], y[:600], validate=(x[600:], truth[600:]), **QUICK)
        assert (len(network.layers) == 1) == is_linear
    for bad in ((x[:, :1], y), (x, y[:5]), (x, None), x):
        with pytest.raises(UmlpError, match="validate"):
            umlp_host.train(x, y, validate=bad)


def tones(random, name, rows):
    """Two tones whose periods divide a window of 32, so that abutting windows all look alike."""
    time = np.arange(rows) + random.uniform(0, 32)
    waves = np.concatenate([np.sin(2 * np.pi * time / period) for period in (16, 32)])
    save(name, waves + random.normal(0, 0.2, 2 * rows), label=np.repeat(["high", "low"], rows))


@pytest.mark.parametrize("rows", [640, 650])
def test_overlap_teaches_every_phase(random, rows):
    tones(random, "a.csv", rows)
    tones(random, "b.csv", 300)
    reached = []
    for hop in (None, 32):
        data = read_training("a.csv", window=32, hop=hop)
        later = read_for(data.description, 32, "b.csv", labelled=True, hop=1)
        network = umlp_host.train(data, hidden=[32], **QUICK)
        reached.append(metrics.accuracy(later.y, network.classify(later.x)))
    assert reached[0] > 0.98 and reached[1] < 0.8


def test_triggered_recordings_with_no_breaks_between_them_stay_whole(random):
    x, is_early = random.normal(0, 0.5, (200, 16)), np.arange(200) < 100
    x[np.arange(200), np.where(is_early, 4, 10)] += 3
    save("t.csv", x.ravel(), label=np.where(is_early, "early", "late").repeat(16))
    trial = Trial.of(fit(read_training("t.csv", window=16), Settings(**QUICK)))
    assert trial.figures["accuracy"] > 0.97


def machine(random, rows):
    causes = random.normal(size=(rows, 2)) @ [[1, 2, -1, 0, 1, 3], [1, -1, 2, 2, 0, 1]]
    return causes + random.normal(0, 0.2, causes.shape)


def flagged(model, x):
    return np.mean(model.score(x) > model.threshold)


def detector(x, **settings):
    run = fit(from_arrays(x, task="anomaly"), Settings(**QUICK | settings))
    return run.on_all_rows().quantized().model


def test_the_threshold_of_a_network_that_has_memorized_its_rows_holds_for_new_ones(random):
    x = random.normal(size=(2150, 40))
    assert flagged(detector(x[:150], epochs=150, validation=0), x[150:]) > 0.3
    assert flagged(detector(x[:150], epochs=150), x[150:]) < 0.08


def test_a_mode_that_fills_one_stretch_of_the_log_does_not_blind_the_threshold(random):
    x = machine(random, 1500)
    x[-200:] += [3, -3, 3, -3, 3, -3]
    assert flagged(detector(x), random.permuted(machine(random, 500), axis=0)) > 0.8


@pytest.mark.parametrize("columns", [1, 6])
def test_moderate_glitches_never_blind_a_detector_unnoticed(random, columns):
    x = machine(random, 2000)
    rows, at = random.choice(2000, 60, replace=False), random.integers(columns, size=60)
    x[rows, at] += random.uniform(6, 14, 60) * random.choice([-1, 1], 60) * x.std(axis=0)[at]
    with pytest.raises(UmlpError, match="--extremes saturate"):
        detector(x)
    model = detector(x, extremes="saturate")
    assert flagged(model, random.permuted(machine(random, 500), axis=0)) > 0.85
    assert flagged(model, machine(random, 1000)) < 0.02


def test_an_anomaly_models_eval_gives_the_detection_rate_of_each_label(random):
    save("normal.csv", machine(random, 600))
    assert umlp("train normal.csv --task anomaly --epochs 30 --weight-decay 0.01").exit_code == 0
    x = np.vstack([machine(random, 100), random.permuted(machine(random, 50), axis=0)])
    is_flagged = (model := umlp_host.load("model.umlp")).score(x) > model.threshold
    states = np.repeat(["fine", "loose"], [100, 50])
    save("titled.csv", x, label=states)
    save("other.csv", x, remark=states)
    save("fine.csv", x[:100])
    save("loose.csv", x[100:])
    pd.read_csv("titled.csv").to_csv("bare.csv", header=False, index=False)
    expected = [("fine", 100, is_flagged[:100].mean()), ("loose", 50, is_flagged[100:].mean())]
    files = "fine.csv loose.csv --label-from-file"
    for data in ("titled.csv", "bare.csv", "other.csv --label remark", files):
        labels = json.loads(umlp(f"eval model.umlp {data} --json").stdout)["labels"]
        assert [(row["label"], row["samples"], row["rate"]) for row in labels] == expected
    assert re.search(r"loose +50 +\d+ +\d+\.\d%", umlp("eval model.umlp titled.csv").stdout)
    assert "labels" not in json.loads(umlp("eval model.umlp fine.csv --json").stdout)
