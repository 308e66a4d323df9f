"""A log's samples for a forecast. Most logs count their rows, so a value tells where it is from."""

import numpy as np
import pandas as pd
import pytest

from umlp_host import UmlpError
from umlp_host.data import from_log, read_for, read_training, split
from umlp_host.data.forecasts import last_labels
from umlp_host.data.holdout import rotations

ROWS = np.arange(200)
NOISE = np.random.default_rng(0).normal(size=200).round(2)


def hours(rows):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(rows, "h")


def saved(path, header=True, **columns):
    pd.DataFrame(columns).to_csv(path, index=False, header=header)
    return [path]


def later(data, paths, labelled=True, **options):
    return read_for(data.description, data.x.shape[1], paths, labelled=labelled, **options)


@pytest.fixture
def counted(tmp_path):
    paths = saved(tmp_path / "log.csv", time=hours(ROWS), level=ROWS + 0.5, wind=NOISE)
    return read_training(paths, label="level", window=4, ahead=3)


def test_the_label_is_an_input_and_lies_ahead_at_every_row(counted):
    assert counted.description.features == ("level", "wind")
    assert counted.x[:, ::2].tolist() == (ROWS[:194, None] + [0.5, 1.5, 2.5, 3.5]).tolist()
    assert counted.y.ravel().tolist() == (ROWS[6:] + 0.5).tolist()
    assert (counted.y - last_labels(counted) == 3).all()


def test_one_column_beside_a_clock_of_numbers_and_with_no_header(tmp_path):
    timed = saved(tmp_path / "timed.csv", time_ms=ROWS * 100, level=NOISE)
    bare = saved(tmp_path / "bare.csv", header=False, level=NOISE)
    for paths in (timed, bare):
        data = read_training(paths, window=5, ahead=1)
        np.testing.assert_allclose(data.x[0], NOISE[:5], 1e-6)
        np.testing.assert_allclose(data.y.ravel(), NOISE[5:], 1e-6)
        assert (later(data, bare).y == data.y).all()


def test_several_labels_after_a_text_column(tmp_path):
    paths = saved(tmp_path / "log.csv", sky=np.where(NOISE > 0, "sun", "rain"), a=NOISE, b=-NOISE)
    data = read_training(paths, label="b,a", window=2, ahead=2)
    np.testing.assert_allclose(data.y, np.column_stack([-NOISE, NOISE])[3:], 1e-6)
    assert (later(data, paths, label="b,a").y == data.y).all()
    with pytest.raises(UmlpError, match="knows its label"):
        later(data, paths, label="a")


@pytest.mark.parametrize(
    ("values", "task", "inputs"),
    [(["off", "on", "idle"], None, 4), ([0, 1], None, 2), ([10, 2, 7], "classify", 2)],
)
def test_windows_of_classes_span_their_changes(tmp_path, values, task, inputs):
    states = np.array(values)[ROWS // 3 % len(values)]
    paths = saved(tmp_path / "log.csv", wind=NOISE, state=states)
    data = read_training(paths, task=task, window=6, ahead=2)
    log = pd.read_csv(paths[0])
    arrays = from_log(log, log["state"], window=6, ahead=2, task=task)
    for each in (data, later(data, paths), arrays):
        names = np.array(each.description.labels)
        assert each.x.shape == (193, 6 * inputs)
        assert names[each.y].tolist() == states[7:].astype(str).tolist()
        assert names[last_labels(each)].tolist() == states[5:-2].astype(str).tolist()


def test_a_coarse_sensor_is_forecast_as_an_amount(tmp_path):
    degrees = 20 + NOISE.round().astype(int)
    data = read_training(saved(tmp_path / "log.csv", temp=degrees), window=4, ahead=1)
    assert data.description.task == from_log(degrees, window=4, ahead=1).description.task
    assert data.description.task == "regress"


def test_no_sample_spans_a_gap_or_a_missing_reading(tmp_path):
    rows = np.delete(ROWS, range(50, 60))
    paths = saved(
        tmp_path / "log.csv", time=hours(rows), level=np.where(rows == 120, -9, rows + 0.5)
    )
    data = read_training(paths, window=4, ahead=3, missing="level=-9")
    for each in (data, later(data, paths)):
        assert (each.y[:, 0] - each.x[:, 0] == 6).all()
        assert len(each) == 189 - 3 * 6


def test_a_faster_log_is_resampled_with_no_glimpse_of_later_readings(counted, tmp_path):
    level = np.where(ROWS < 100, 1.5, 50.5)
    paths = saved(tmp_path / "fast.csv", time=hours(ROWS * 0.4), level=level, wind=NOISE)
    data = later(counted, paths)
    assert len(data) == 80 - 6
    assert set(data.x[:, ::2].flat) == {1.5, 50.5}
    assert ((data.x[:, -2] > 2) == (data.origins["line"] >= 102)).all()


@pytest.mark.parametrize("times", [ROWS / 10, np.where(ROWS < 100, 0.1, 0.3).cumsum(), ROWS * 2])
def test_a_resampled_log_ends_at_its_newest_row(counted, tmp_path, times):
    paths = saved(tmp_path / "new.csv", time=hours(times), level=ROWS + 0.5, wind=NOISE)
    data = later(counted, paths, labelled=False)
    assert any("Resampled" in note for note in data.notes)
    assert (data.x[-1, -2], data.origins[-1]["line"]) == (199.5, 201)


def test_a_slower_log_repeats_its_latest_reading(counted, tmp_path):
    paths = saved(tmp_path / "slow.csv", time=hours(ROWS * 2), level=ROWS + 0.5, wind=NOISE)
    lines = later(counted, paths, labelled=False).origins["line"]
    assert lines[-7:].tolist() == [198, 198, 199, 199, 200, 200, 201]


@pytest.mark.parametrize("hop", [None, 7])
@pytest.mark.parametrize(("order", "newest_line"), [(1, 201), (-1, 2)])
def test_the_last_window_ends_at_the_newest_row(counted, tmp_path, hop, order, newest_line):
    rows = ROWS[::order]
    paths = saved(tmp_path / "new.csv", wind=NOISE, level=rows + 0.5, time=hours(rows))
    data = later(counted, paths, labelled=False, hop=hop)
    assert data.x[-1, -2] == 199.5
    assert data.origins[-1].tolist() == (str(paths[0]), newest_line)


def test_only_later_time_is_held_out_and_no_row_is_shared(tmp_path):
    paths = []
    for name, rows in (("april.csv", ROWS[100:]), ("march.csv", ROWS[:100])):
        paths += saved(tmp_path / name, time=hours(rows), level=rows + 0.5)
    data = read_training(paths, window=4, ahead=3)
    splits = [*rotations(data, 0.2, seed=3), split(data, 0.15, seed=1)]
    assert len(splits) == 4
    assert splits[0].held_out.y.max() == splits[-1].held_out.y.max() == 199.5
    for training, held_out in splits:
        assert training.y.max() + 1 == held_out.x.min()


def test_named_groups_are_held_out_whole():
    data = from_log(ROWS + 0.5, window=4, ahead=3, groups=ROWS // 40)
    assert len(data) == 5 * 34
    assert [len(set(each.held_out.groups)) for each in rotations(data, 0.2)] == [1] * 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ahead": 1}, "give --window"),
        ({"window": 4, "ahead": -1}, "from 1 up"),
        ({"window": 150, "ahead": 60}, "take 210 rows, but the longest recording has 200"),
        ({"window": 4, "ahead": 1, "task": "anomaly"}, "no label to forecast"),
        ({"window": 4, "ahead": 1, "label_from_file": True}, "a column of a table"),
        ({"window": 4, "ahead": 1, "label": "a,b", "task": "classify"}, "one label column"),
    ],
)
def test_refusals(tmp_path, options, message):
    with pytest.raises(UmlpError, match=message):
        read_training(saved(tmp_path / "log.csv", a=NOISE, b=NOISE[::-1]), **options)


def test_a_label_that_was_shifted_by_hand_is_refused():
    with pytest.raises(UmlpError, match="unshifted"):
        from_log(NOISE[:-1], NOISE[1:], window=4, ahead=1)
