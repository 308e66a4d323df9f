"""Awkward data must train about as well as clean data, judged on the quantized model."""

import re
from dataclasses import replace

import numpy as np
import pytest

from umlp_host import UmlpError
from umlp_host.data import from_arrays
from umlp_host.quantization.maps import BYTE_MAP
from umlp_host.report import metrics
from umlp_host.training import Settings, fit

ROWS = 1500
X = np.random.default_rng(0).normal(size=(2 * ROWS, 4))
TARGETS = {"classify": (X[:, 0] * X[:, 1] > 0).astype(int), "regress": X[:, 0] + abs(X[:, 1])}
RARE = np.arange(2 * ROWS) % 20 == 0
SIZES = np.random.default_rng(1).uniform(1, 3, 2 * ROWS)


def model_of(x, y=None, window=0, **settings):
    data = from_arrays(x, y, "anomaly" if y is None else None)
    data = replace(data, description=replace(data.description, window=window))
    one_network = {"epochs": 25, "weight_decay": 0.02, "hidden": None if y is None else [32, 32]}
    run = fit(data, Settings(**one_network | settings))
    return run.on_all_rows().quantized().model


def error(x, y, spoil=lambda x, y: (x, y), **settings):
    """On clean rows: the balanced share wrong, or the RMSE as a share of the deviation."""
    model = model_of(*spoil(x[:ROWS], y[:ROWS]), **settings)
    if y.dtype.kind == "i":
        return 1 - metrics.balanced_accuracy(y[ROWS:], model.classify(x[ROWS:]))
    return (1 - metrics.r2(y[ROWS:], model.predict(x[ROWS:]))) ** 0.5


def glitched(values, share, to):
    return np.where(np.random.default_rng(2).random(values.shape) < share, to, values)


GLITCHES = {
    "huge": lambda x, y: (glitched(x, 0.01, 1e9), y),
    "lost decimal points": lambda x, y: (glitched(x, 0.02, x * 1000), y),
    "largest floats": lambda x, y: (glitched(x, 0.002, np.sign(x) * 3e38), y),
}


@pytest.mark.parametrize("task", TARGETS)
def test_sorted_rows(task):
    assert error(X, TARGETS[task], lambda x, y: (x[np.argsort(y)], np.sort(y))) < 0.1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("kind", GLITCHES)
def test_glitches_that_would_spoil_the_model_saturate_and_are_named(task, kind, caplog):
    assert error(X, TARGETS[task], GLITCHES[kind]) < 0.1
    assert re.search(r"(?s)saturate.*x\[\d+, \d\] is ", caplog.text)


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize(("code", "share"), [(-200, 0.03), (-200, 0.3), (-9999, 0.3), (24, 0.2)])
def test_a_far_value_that_a_feature_repeats_leaves_the_other_rows_right(task, code, share):
    def coded(x, y):
        return np.column_stack([glitched(x[:, 0], share, code), x[:, 1:]]), y

    assert error(X, TARGETS[task], coded) < 0.1


def test_far_readings_stop_training_if_both_their_size_and_the_others_detail_matter():
    x = np.column_stack([np.where(RARE, 1e9 * SIZES, X[:, 0]), X[:, 1]])
    with pytest.raises(UmlpError, match=r"(?s)x\[0, 0\] is .*logarithm"):
        model_of(x, np.where(RARE, 2 + (SIZES > 2), X[:, 0] > 0))


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("size", [20, 200])
def test_smaller_glitches_stay_in_range_and_leave_the_other_rows_right(task, size):
    x, y = glitched(X, 0.003, size + X)[:ROWS], TARGETS[task]
    assert not model_of(x, y[:ROWS], epochs=1).clipped(x).any()
    assert error(X, y, lambda _, y: (x, y)) < {"classify": 0.03, "regress": 0.08}[task]


@pytest.mark.parametrize("seed", range(30))
def test_no_observed_reading_saturates(seed):
    random = np.random.default_rng(seed)
    units = 10.0 ** random.uniform(-8, 8, 4)
    x = (random.standard_t(1, (60, 4)) * [1, 1, 1, 0] + random.choice([0, 1e4], 4)) * units
    y = [None, np.arange(60) % 2, random.normal(size=60)][seed % 3]
    model = model_of(x, y, epochs=1, extremes="keep", bits=(8, 16)[seed % 2])
    assert not model.clipped(x).any()


@pytest.mark.parametrize("task", TARGETS)
def test_features_of_very_different_size_and_constant_ones(task):
    x = np.column_stack([X * [1e-12, 1, 1e12, 1] + [0, 1e5, 0, 0], 0 * RARE, 0 * RARE + 7e6])
    assert error(x, TARGETS[task]) < 0.04


def test_one_small_feature_among_many_large_ones_is_not_taken_for_a_pixel():
    x = np.random.default_rng(3).integers(0, 256, (2 * ROWS, 70)).astype(float)
    x[:, 5] = np.arange(len(x)) % 30 == 0
    assert error(x, x[:, 5].astype(int)) < 0.01
    assert error(x.astype(np.uint8), x[:, 5].astype(int), bits=8) < 0.01


def test_a_constant_column_has_no_effect_when_it_moves():
    model = model_of(np.column_stack([X, 0 * RARE]), TARGETS["regress"], epochs=3)
    still, moved = (model.predict(np.column_stack([X, 0 * RARE + level])) for level in (0, 50))
    np.testing.assert_allclose(moved, still, atol=1e-3)


def test_glitches_in_the_target():
    assert error(X, TARGETS["regress"], lambda x, y: (x, glitched(y, 0.02, y * 1e6))) < 0.07


@pytest.mark.parametrize(("noise", "extremes"), [(0, "keep"), (1, None)])
def test_far_targets_that_the_inputs_foretell_are_learned(noise, extremes):
    y = np.where(abs(X[:, 0]) > 2, 5000 + noise * X[:, 1], X[:, 1])
    assert error(X[:, :2], y, extremes=extremes) < 0.6  # 1 if they are taken for glitches


def test_each_output_gets_the_scale_that_suits_it():
    surges = np.where(X[:, 0] > 1.5, 500 + X[:, 1], X[:, 1])
    model = model_of(X, np.column_stack([surges, glitched(X[:, 2], 0.02, 1e4 * SIZES)]))
    assert metrics.r2(surges, model.predict(X)[:, 0]) > 0.8
    assert metrics.r2(X[:, 2], model.predict(X)[:, 1]) > 0.9


def test_a_stuck_target_is_named():
    x = np.linspace(0, 1, 400)[:, None]
    with pytest.raises(UmlpError, match=r"y\[188, 0\] is -9999"):
        model_of(x, np.where(abs(x - 0.5) < 0.03, -9999, x))


@pytest.mark.parametrize("seed", range(4))
def test_very_rare_far_targets_are_always_among_the_held_out(seed):
    y = np.where(np.arange(len(X)) % 500 == 0, 1000 * SIZES, X[:, 0])
    run = fit(from_arrays(X, y), Settings(seed=seed, epochs=1, weight_decay=0))
    assert run.held_out.y.max() > 1000 and run.training.y.max() > 1000


def test_rows_of_a_code_for_failure():
    def failed(x, y):
        return np.where(RARE[:ROWS, None], -9999, x), np.where(RARE[:ROWS], -9999, y)

    with pytest.raises(UmlpError, match=r"(?s)y\[0, 0\] is -9999.*error code"):
        error(X, TARGETS["regress"], failed)


def test_a_rare_zero_that_the_inputs_foretell_is_no_glitch():
    assert error(np.column_stack([~RARE, X]), np.where(RARE, 0, 230 + X[:, 0] / 10)) < 0.03


def test_targets_of_very_different_size():
    assert error(X, np.column_stack([X[:, 0] * 1e-6, abs(X[:, 1]) * 1e6 + 1e9])) < 0.05


@pytest.mark.parametrize("noise", [0, 1e-5, 0.02])
def test_rare_spikes_whose_size_matters(noise):
    x = np.column_stack([np.where(RARE, SIZES, noise * X[:, 0]), X[:, 1]])
    assert error(x, RARE * (1 + (SIZES > 2))) < 0.1
    assert error(x, 230 * x[:, 0]) < 0.03


def test_a_rare_spike_whose_size_does_not_matter_leaves_the_detail():
    x = np.column_stack([np.where(RARE, 1e6 * SIZES, X[:, 0]), X[:, 1]])
    assert error(x, np.where(RARE, 2, X[:, 0] > 0)) < 0.04


def test_regression_follows_drift_beyond_the_training_range():
    x = np.linspace(20, 30, 400)[:, None]
    model = model_of(x, 2 * x, hidden=[], epochs=100, weight_decay=0)
    assert model.predict([[5], [45]]).ravel() == pytest.approx([10, 90], abs=0.5)


@pytest.mark.parametrize("kind", [np.uint8, np.float32])
def test_bytes_get_the_fast_path(fashion, kind):
    model = model_of(fashion.x[:500].astype(kind), fashion.y[:500], epochs=10, bits=8)
    assert model.input_maps == BYTE_MAP
    assert (model.layers[0].shape.multiplier, model.layers[0].shape.offset) == (256, 0)
    assert metrics.accuracy(fashion.test_y[:500], model.classify(fashion.test_x[:500])) > 0.72


def test_pixels_on_another_scale_share_one_map(fashion):
    model = model_of(fashion.x[:500] / 255, fashion.y[:500], epochs=1)
    assert len(model.input_maps) == len(BYTE_MAP)


def test_a_window_has_a_scaling_for_each_channel_and_keeps_its_taps():
    random = np.random.default_rng(4)
    x, y = random.normal(size=(2 * ROWS, 20, 2)) * [1, 1000], np.arange(2 * ROWS) % 2
    x[:, 7, 0] = np.where(y, 200, 100)
    x = x.reshape(len(x), -1)
    assert len(model_of(x, y, window=20, epochs=1, hidden=None).input_maps) == 2 * len(BYTE_MAP)
    assert error(x, y, window=20, epochs=5, hidden=None) < 0.01


def machine(rows, seed):
    """Six sensors driven by two causes, and a flag that is never set."""
    random = np.random.default_rng(seed)
    sensors = random.normal(size=(rows, 2)) @ [[1, 2, -1, 0, 1, 3], [1, -1, 2, 2, 0, 1]]
    sensors = (sensors + random.normal(0, 0.05, sensors.shape)) * [1, 10, 100, 1e-3, 1, 1]
    return np.column_stack([sensors, np.zeros(rows)])


def test_anomalies_of_every_kind_pass_the_threshold_and_normal_rows_do_not():
    model, normal = model_of(machine(2000, 0)), machine(1000, 1)
    large = normal / np.abs(normal[:, :1]).clip(0.5) * 20
    faults = [np.random.default_rng(0).permuted(normal, axis=0), large, normal + np.eye(7)[6]]
    assert (model.score(normal) > model.threshold).mean() < 0.02
    assert min((model.score(fault) > model.threshold).mean() for fault in faults) > 0.95


@pytest.mark.parametrize("size", [30, 1e6])
def test_glitches_in_normal_data_do_not_blind_the_detector(size):
    clean, normal = machine(2000, 0), machine(1000, 1)
    x = glitched(clean, 0.003, size * clean.std(axis=0) + clean)
    with pytest.raises(UmlpError, match="spoil the model"):
        model_of(x)
    model = model_of(x, extremes="saturate")
    shuffled = np.random.default_rng(0).permuted(normal, axis=0)
    assert (model.score(shuffled) > model.threshold).mean() > 0.9


def test_a_common_code_stops_an_anomaly_model_and_if_kept_blinds_no_other_sensor():
    x, faulty = machine(2000, 0), machine(500, 1) + np.eye(7)[4] * 4
    x[::5, 0] = -9999
    with pytest.raises(UmlpError, match=r"(?s)x\[0, 0\] is -9999.*error code"):
        model_of(x)
    model = model_of(x, extremes="keep")
    assert (model.score(faulty) > model.threshold).mean() > 0.9


def test_regular_bursts_are_normal_and_larger_ones_are_not():
    def bursts(size):
        return np.where(RARE, size * SIZES, 0)[:, None] * [1, 2, -1, 1] + X

    model = model_of(bursts(100))
    assert (model.score(bursts(100)[RARE]) > model.threshold).mean() < 0.2
    assert (model.score(bursts(1000)[RARE]) > model.threshold).all()
