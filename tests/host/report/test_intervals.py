"""Printed figures hold on later data, and say how unsure they are."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import signal, stats

from umlp_host.data import from_arrays, read_training
from umlp_host.report import metrics
from umlp_tools.cli import main

QUICK = "--epochs 30 --weight-decay 0.01"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def umlp(arguments):
    result = CliRunner().invoke(main, arguments.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def figures(arguments):
    return json.loads(umlp(f"eval model.umlp {arguments} --json"))


def save(name, x, **columns):
    pd.DataFrame(x).add_prefix("s").assign(**columns).to_csv(name, index=False, float_format="%.5g")


def drifting(random, rows, columns, memory=0.99):
    noise = random.normal(size=(rows + 500, columns))
    return signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)[500:]


@pytest.mark.parametrize(("right", "count"), [(10, 10), (0, 4), (37, 50), (9900, 10_000)])
def test_a_share_has_wilsons_interval(right, count):
    expected = stats.binomtest(right, count).proportion_ci(method="wilson")
    assert metrics.share_interval(right / count, count) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("memory", [0, 0.95])
def test_intervals_hold_the_true_figure_about_19_times_in_20(memory):
    random, zeros, classes = np.random.default_rng(0), np.zeros(1000), np.arange(1000) % 2
    numbers, labels = from_arrays(zeros, zeros, "regress"), from_arrays(zeros, classes)
    errors = drifting(random, 1000, 200, memory).T
    rmses = np.array([metrics.interval(numbers, each[:, None]) for each in errors])
    shares = np.array([metrics.interval(labels, classes ^ (each > 1)) for each in errors])
    for (low, high), truth in ((rmses.T, 1), (shares.T, stats.norm.cdf(1))):
        assert 0.87 <= np.mean((low <= truth) & (truth <= high)) <= 0.99


def test_overlapping_windows_make_a_figure_no_surer():
    save("a.csv", np.random.default_rng(0).normal(size=320), label=np.repeat(["a", "b"], 160))
    for hop in (32, 1):
        data = read_training("a.csv", window=32, hop=hop)
        assert metrics.interval_text(data, data.y) == "accuracy from 72.2% to 100.0%"


def test_a_log_with_a_clock_gets_no_credit_for_its_shuffled_neighbours():
    random = np.random.default_rng(0)
    for name, rows in (("later.csv", 8000), ("a.csv", 600)):
        state, order = random.integers(2, size=rows // 40).repeat(40), random.permutation(rows)
        x = drifting(random, rows, 5) + state[:, None] * [1, 0, 0, 0, 0]
        save(name, x[order], timestamp=order, state=state[order])
    save("sorted.csv", x, state=state)
    save("no_clock.csv", x[order], state=state[order])
    flattered, in_order, printed = (
        float(re.search(r"integer +accuracy ([\d.]+)", umlp(f"train {name}.csv {QUICK}"))[1])
        for name in ("no_clock", "sorted", "a")
    )
    assert printed == pytest.approx(in_order, abs=1) and printed < flattered - 10
    later = figures("later.csv")
    assert np.ptp(later["interval"]) > 0.05  # where 8,000 independent rows would give 0.02
    assert "95% sure" in umlp("eval model.umlp later.csv")


def test_a_model_keeps_its_rate_and_a_rate_gives_no_class_away(tmp_path):
    random = np.random.default_rng(0)
    for folder, hertz, rate in [
        *(("100/slow", 3.1, 100), ("100/fast", 6.2, 100), ("200/slow", 3.1, 200)),
        *(("200/fast", 6.2, 200), ("mixed/healthy", 3.1, 100), ("mixed/faulty", 3.1, 200)),
    ]:
        (tmp_path / folder).mkdir(parents=True)
        times = (np.arange(30 * rate) + random.uniform(0, 0.1, 30 * rate)) / rate
        motion = np.sin(2 * np.pi * hertz * times) + random.normal(0, 0.2, len(times))
        save(f"{folder}/a.csv", motion, time_s=times)
    options = f"--window 64 --features spectrum --hidden 8 {QUICK}"
    umlp(f"train 100 {options}")
    assert re.search(r"Rate +100 Hz, 0.64 s a sample", umlp("info model.umlp"))
    assert figures("200")["accuracy"] > 0.95
    mixed = CliRunner().invoke(main, f"train mixed {options}")
    assert "from 200 Hz to 100 Hz" in mixed.stderr and "no better than a guess" in mixed.stderr


@pytest.fixture
def office():
    """The heating is on by day, so the next hour is easy to foretell at some hours only."""
    random, hour = np.random.default_rng(0), np.arange(1441) % 24
    for name in ("a.csv", "later.csv"):
        heat = 4 * ((hour >= 7) & (hour < 18)) + drifting(random, len(hour), 1, 0.9)[:, 0] / 2
        save(name, heat[:-1], next=heat[1:])


def test_a_regression_is_trained_and_measured_at_every_hop(office):
    printed = re.search(
        r"integer +RMSE ([\d.]+)", umlp(f"train a.csv --window 24 --hidden 16 {QUICK}")
    )
    later = figures("later.csv")
    assert later == figures("later.csv --hop 1")
    assert float(printed[1]) == pytest.approx(later["rmse"], rel=0.2) and later["rmse"] < 0.35


def test_normal_windows_may_start_at_any_hour(office):
    umlp(f"train a.csv --task anomaly --ignore next --window 24 {QUICK}")
    later = figures("later.csv --ignore next --hop 1")
    assert later["anomalies"] < 0.05 * later["samples"]


@pytest.mark.parametrize("seed", range(3))
def test_false_alarms_on_a_slow_log_are_within_three_times_the_printed_rate(seed):
    random = np.random.default_rng(seed)
    mixing = random.normal(size=(3, 6))
    for name, rows in (("a.csv", 2000), ("later.csv", 20_000)):
        save(name, drifting(random, rows, 3) @ mixing + random.normal(0, 0.1, (rows, 6)))
    printed = umlp(f"train a.csv --task anomaly {QUICK}")
    assert "record for longer" in printed
    one_in = int(re.search(r"1 normal sample in (\d+)", printed)[1])
    assert one_in > 10 and figures("later.csv")["anomalies"] < 3 * 20_000 / one_in
