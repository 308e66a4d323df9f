"""A log's clock gives its rate and the order of its rows, however it is written."""

import json
from datetime import datetime, timedelta

import numpy as np
import pytest

from umlp_host import UmlpError
from umlp_host.data import read_for, read_training, split

WINDOW = 64


def wave(seconds):
    return np.sin(2 * np.pi * 3.1 * seconds)


def write(path, title, stamps, values):
    rows = [f"{stamp},{value:.5f}" for stamp, value in zip(stamps, values, strict=True)]
    path.write_text("\n".join([f"{title},x", *rows, ""]))
    return path


def log(path, rate, title="time_s", spell="{:.6f}".format, seconds=10):
    times = np.arange(round(seconds * rate)) / rate
    return write(path, title, map(spell, times), wave(times))


def read(path, window=WINDOW, **options):
    return read_training(path, task="anomaly", window=window, hop=window, **options)


def later(trained, path, **options):
    return read_for(trained.description, trained.x.shape[1], path, labelled=False, **options)


def assert_is_wave(dataset, rate, within=0.01):
    found = dataset.x.ravel()
    assert len(found) > 9 * rate - WINDOW
    assert found[8:-8] == pytest.approx(wave(np.arange(len(found)) / rate)[8:-8], abs=within)


def dated(form, start=datetime(2024, 2, 12, 23, 59, 55)):
    return lambda seconds: format(start + timedelta(seconds=seconds), form)


CLOCKS = {
    "seconds": ('"Time (s)"', "{:.4f}".format),
    "ms": ("ticks_ms", lambda t: round(t * 1e3)),
    "us": ("Time [µs]", lambda t: round(t * 1e6)),
    "ns": ("timestamp_ns", lambda t: round(t * 1e9)),
    "Unix seconds": ("timestamp", lambda t: f"{1.7e9 + t:.3f}"),
    "Unix ms": ("timestamp", lambda t: round(1.7e12 + t * 1e3)),
    "Unix ns": ("time", lambda t: 17 * 10**17 + round(t * 1e9)),
    "ticks that wrap": ("ticks_us", lambda t: round(t * 1e6 - 3e6) % 2**30),
    "ticks that wrap often": ("micros", lambda t: round(t * 1e6) % 2**16),
    "signed ticks": ("micros", lambda t: round(t * 1e6 - 3e6) % 2**32 - 2**31),
    "ISO dates": ("when", dated("%Y-%m-%dT%H:%M:%S.%fZ")),
    "day first": ("when", dated("%d/%m/%Y %H:%M:%S.%f", datetime(2024, 2, 3, 23, 59, 55))),
    "month first": ("when", dated("%m/%d/%Y %H:%M:%S.%f", datetime(2024, 2, 3, 23, 59, 55))),
    "past midnight": ("when", dated("%H:%M:%S.%f")),
    "date and time": ("day,when", dated("%Y-%m-%d,%H:%M:%S.%f")),
    "whole seconds": ("when", dated("%Y-%m-%d %H:%M:%S")),
    "noon": ("when", dated("%m/%d/%y %I:%M:%S.%f %p", datetime(2024, 2, 3, 11, 59, 55))),
    "noon with no day": ("when", dated("%I:%M:%S.%f %p", datetime(2024, 2, 3, 11, 59, 55))),
    "minutes and seconds": ("when", dated("%M:%S.%f")),
    "colon before the fraction": ("when", dated("%Y-%m-%d %H:%M:%S:%f")),
    "dots in the time": ("when", dated("%Y-%m-%dT%H.%M.%S.%f")),
    "named zone": ("when", dated("%Y-%m-%d %H:%M:%S.%f CET")),
    "offset": ("when", dated("%d-%b-%Y %H:%M:%S.%f +0100")),
    "ctime": ("when", dated("%a %b %d %H:%M:%S %Y")),
    "digits": ("timestamp", dated("%Y%m%d%H%M%S")),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_log_is_resampled_to_the_rate_that_the_model_stores(tmp_path, clock):
    trained = read(log(tmp_path / "a.csv", 100, *CLOCKS[clock]), 256)
    assert trained.description.sample_rate == 100 and trained.description.kind == "log"
    assert len(trained) == 3 and not any("gap" in note for note in trained.notes)
    faster = later(trained, log(tmp_path / "b.csv", 200, *CLOCKS[clock]))
    assert faster.x == pytest.approx(trained.x, abs=1e-4)
    assert "from 200 Hz to 100 Hz" in faster.notes[0]


@pytest.mark.parametrize("rate", [50, 62.5, 104, 119, 333, 1000])
def test_any_rate_gives_what_the_sensor_would_have_read(tmp_path, rate):
    trained = read(log(tmp_path / "a.csv", 100))
    assert_is_wave(later(trained, log(tmp_path / "b.csv", rate)), 100)
    assert read(tmp_path / "b.csv").description.sample_rate == rate
    assert_is_wave(read(tmp_path / "b.csv", sample_rate=100), 100)


def test_arduinos_prefix_and_edge_impulses_interval_are_clocks(tmp_path):
    times = np.arange(4000) / 200
    arrivals = np.ceil(times / 0.033) * 0.033  # the monitor stamps lines in bursts
    lines = map("{} -> {:.5f}\n".format, map(dated("%H:%M:%S.%f"), arrivals), wave(times))
    (tmp_path / "monitor.txt").write_text("".join(lines))
    assert read(tmp_path / "monitor.txt").description.sample_rate == pytest.approx(200, 0.005)
    values = wave(np.arange(625) / 62.5)[:, None].tolist()
    payload = {"interval_ms": 16, "sensors": [{"name": "x"}], "values": values}
    (tmp_path / "idle.json").write_text(json.dumps({"payload": payload}))
    assert read(tmp_path / "idle.json").description.sample_rate == 62.5


@pytest.mark.parametrize("kind", ["jitter", "bursts", "missed readings", "another sensor"])
def test_jitter_is_not_another_rate(tmp_path, kind):
    random, times = np.random.default_rng(0), np.arange(6400) / 100
    stamps = {
        "jitter": times + random.normal(0, 0.003, 6400),
        "bursts": times // 0.1999 * 0.1999 + times % 0.1999 / 100,
        "missed readings": np.cumsum(1 + 3 * (random.random(6400) < 0.004)) / 100,
        "another sensor": times * 1.02,
    }[kind]
    found = later(
        read(log(tmp_path / "a.csv", 100)), write(tmp_path / "b.csv", "time_s", stamps, wave(times))
    )
    assert found.x.ravel() == pytest.approx(wave(times), abs=1e-5) and not found.notes


def test_a_rate_that_changes_on_the_way_is_evened_out(tmp_path):
    times = np.r_[np.arange(500) / 100, 5 + np.arange(1000) / 200]
    changing = write(tmp_path / "b.csv", "time_s", times, wave(times))
    assert_is_wave(later(read(log(tmp_path / "a.csv", 100)), changing), 100, within=0.05)
    assert read(changing).description.sample_rate == 100


@pytest.mark.parametrize("jump", [5, -0.9])
def test_a_gap_or_a_restart_ends_a_recording(tmp_path, jump):
    rows = np.arange(200)
    dataset = read(write(tmp_path / "a.csv", "time_s", rows / 100 + jump * (rows >= 100), rows % 7))
    assert dataset.starts.tolist() == [0, 100] and dataset.description.sample_rate == 100


def test_working_days_are_one_recording(tmp_path):
    days = np.busday_offset("2024-01-01", np.arange(60))
    assert len(read(write(tmp_path / "a.csv", "date", days, np.arange(60) % 7), 6)) == 10


def test_triggered_recordings_stay_whole_at_any_rate(tmp_path):
    def recordings(name, rate):
        times = (np.arange(rate) / rate + 3 * np.arange(5)[:, None]).ravel()
        return write(tmp_path / name, "time_s", times, wave(times % 3))

    trained = read(recordings("a.csv", 119), 119)
    found = later(trained, recordings("b.csv", 104))
    assert len(trained) == 5 and found.x == pytest.approx(trained.x, abs=0.1)


def test_a_clock_with_no_unit_is_compared_but_gives_no_rate(tmp_path):
    def millis(name, rate):
        return log(tmp_path / name, rate, "timestamp", lambda t: round(t * 1000))

    trained = read(millis("a.csv", 100))
    assert not trained.description.sample_rate and "names no unit" in " ".join(trained.notes)
    assert_is_wave(later(trained, millis("b.csv", 200)), 100)
    assert_is_wave(later(trained, log(tmp_path / "c.csv", 100, "timestamp")), 100, 1e-5)
    assert_is_wave(later(trained, log(tmp_path / "d.csv", 200)), 100)
    assert_is_wave(later(read(tmp_path / "d.csv"), tmp_path / "a.csv"), 200)
    assert read(tmp_path / "a.csv", sample_rate=100).description.sample_rate == 100
    with pytest.raises(UmlpError, match="time_ms"):
        later(trained, log(tmp_path / "e.csv", 100, "timestamp", lambda t: t / 60))


@pytest.mark.parametrize("title", ["host_time_ms", "Zeit [ms]", "relative_time", None])
def test_a_column_that_is_left_out_for_rising_like_a_clock_is_the_clock(tmp_path, title):
    for name, rate in (("a.csv", 100), ("b.csv", 200)):
        path = log(tmp_path / name, rate, title, lambda t: round(t * 1000))
        path.write_text(path.read_text().removeprefix("None,x\n"))
    trained = read(tmp_path / "a.csv", ignore="1")
    assert_is_wave(later(trained, tmp_path / "b.csv", ignore="1"), 100)


def test_a_model_remembers_the_clock_of_a_log_with_no_header(tmp_path):
    rows = np.c_[np.arange(640) * 10, np.random.default_rng(0).normal(size=(640, 2))]
    np.savetxt(path := tmp_path / "a.csv", rows, "%g", ",")
    trained = read(path, ignore="1")
    assert later(trained, path).x.tolist() == trained.x.tolist()


def test_a_column_that_rises_under_another_name_is_no_clock(tmp_path):
    trained = read(log(tmp_path / "a.csv", 100, "distance_m"), ignore="1")
    assert_is_wave(later(trained, log(tmp_path / "b.csv", 200, "distance_m")), 200, 1e-5)


def test_hours_and_minutes_are_a_clock_through_midnight(tmp_path):
    def hourly(name, rate):
        return log(tmp_path / name, rate, "time", lambda t: dated("%H:%M")(round(t * 200) * 60))

    assert_is_wave(later(read(hourly("a.csv", 100)), hourly("b.csv", 200)), 100)


def test_what_is_no_steady_clock_changes_nothing(tmp_path):
    random, trained = np.random.default_rng(0), read(log(tmp_path / "a.csv", 250))
    values = random.normal(size=640)
    for title, stamps in {
        "timestamp": np.arange(640),
        "time_s": random.exponential(size=640).cumsum(),
        "time_ms": random.exponential(size=640),
        "date": np.repeat(["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-04"], 160),
    }.items():
        found = later(trained, write(tmp_path / "b.csv", title, stamps, values))
        assert found.x.ravel() == pytest.approx(values, abs=1e-5)


def test_a_model_with_no_rate_takes_the_rows_as_they_are(tmp_path):
    (tmp_path / "a.csv").write_text("x\n" + "0.5\n0.25\n" * WINDOW)
    assert_is_wave(later(read(tmp_path / "a.csv"), log(tmp_path / "b.csv", 200)), 200, 1e-5)


def test_a_log_that_is_far_too_slow_is_refused(tmp_path):
    with pytest.raises(UmlpError, match="10 times too seldom"):
        later(read(log(tmp_path / "a.csv", 100)), log(tmp_path / "b.csv", 10))


def test_resampling_keeps_the_noise_and_the_switches(tmp_path):
    random = np.random.default_rng(0)
    for name, rate in (("a", 100), ("b", 150), ("c", 200)):
        rows = np.c_[
            np.arange(60 * rate) / rate,
            random.normal(size=60 * rate),
            random.integers(2, size=60 * rate),
        ]
        np.savetxt(tmp_path / f"{name}.csv", rows, "%.5f", ",", header="time_s,x,on", comments="")
    dataset = read_training(tmp_path / "*.csv", label_from_file=True, window=WINDOW)
    assert np.bincount(dataset.y).tolist() == [93] * 3
    assert "from 150 Hz, 200 Hz to 100 Hz" in " ".join(dataset.notes)
    assert dataset.x[:, ::2].reshape(3, -1).std(axis=1) == pytest.approx(1, abs=0.05)
    assert set(dataset.x[:, 1::2].ravel()) == {0, 1}


@pytest.mark.parametrize("clock", ["seconds", "ms", "Unix ms", "ISO dates"])
@pytest.mark.parametrize("order", ["shuffled", "newest first"])
def test_rows_out_of_order_are_windowed_and_held_out_by_time(tmp_path, clock, order):
    title, spell = CLOCKS[clock]
    rows = (
        np.random.default_rng(0).permutation(640) if order == "shuffled" else np.arange(640)[::-1]
    )
    lines = [f"{spell(row / 100)},{row * (-1) ** row},{row % 7}.5" for row in rows]
    (path := tmp_path / "a.csv").write_text("\n".join([f"{title},place,target", *lines]))
    assert np.abs(read_training(path, window=64, hop=64).x).ravel().tolist() == [*range(640)]
    plain = read_training(path)
    assert np.abs(plain.x).ravel().tolist() == rows.tolist()
    for dataset in (plain, read_for(plain.description, 1, path, labelled=True)):
        assert np.abs(split(dataset, 0.2).held_out.x).ravel().tolist() == [*range(512, 640)]


def test_the_hour_of_the_day_and_a_duration_are_features(tmp_path):
    random, hours = np.random.default_rng(0), np.arange(480) % 24
    rows = np.c_[hours, random.exponential(size=480), random.normal(size=480)]
    np.savetxt(tmp_path / "a.csv", rows, "%g", ",", header="hour,time_ms,load", comments="")
    assert read_training(tmp_path / "a.csv", window=24).description.features == ("hour", "time_ms")


@pytest.mark.parametrize("title", ["time_s", "other"])
def test_a_phones_export_is_told_the_command_that_works(tmp_path, monkeypatch, title):
    monkeypatch.chdir(tmp_path)
    for name in ("run", "walk"):
        (folder := tmp_path / "phone" / name).mkdir(parents=True)
        log(folder / "Accelerometer.csv", 100)
        log(folder / "Gyroscope.csv", 100, title)
    with pytest.raises(UmlpError, match=r"phone.\*.Accelerometer.csv'? --classes-by folder"):
        read_training("phone", window=WINDOW)
    dataset = read_training("phone/*/Accelerometer.csv", classes_by="folder", window=WINDOW)
    assert dataset.description.labels == ("run", "walk")
