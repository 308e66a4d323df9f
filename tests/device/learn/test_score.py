"""A classifier's statistics, and the score that they give."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits

import umlp_host
from boards import DeviceError, on
from device.learn import blobs
from random_models import random_model, random_rows
from umlp_host.data.dataset import from_arrays
from umlp_host.model.class_statistics import Statistics, as_bytes, stored_size
from umlp_host.training import Settings, Trial, fit


def with_random_statistics(seed):
    model = random_model(seed, task="classify")
    size = stored_size(max(model.outputs, 2), model.layers[-1].sizes.inputs)
    return replace(model, statistics=np.random.default_rng(seed).bytes(size))


def check_scores(device, seeds):
    models = {seed: with_random_statistics(seed) for seed in seeds}
    device.put({str(seed): model.to_bytes() for seed, model in models.items()})
    for seed, model in models.items():
        rows = random_rows(model, 4).round().clip(-9999, 9999).astype(int)
        scores = device.values(f"""
            import umlp
            net = umlp.load("{seed}", {seed % 3 == 0 or None})
            for x in {rows.tolist()}:
                print(net.score(x))
        """)
        assert scores == pytest.approx(model.score(rows), rel=1e-5), seed


def test_every_board_scores_as_the_host_does(device):
    check_scores(device.install(), range(24 if device.name == "unix" else 5))


@on("unix", "m0")
@pytest.mark.parametrize("kind", ["source", "plain"])
def test_every_tier_scores_as_the_host_does(device, kind):
    check_scores(device.install(kind), range(12 if device.name == "unix" else 2))


@pytest.mark.parametrize("bits", [4, 8, 16])
@pytest.mark.parametrize("hidden", [(), (12,)])
def test_the_score_is_the_mean_squared_distance_in_deviations(hidden, bits):
    model, (x, y) = blobs.model(3, hidden, bits), blobs.labelled(blobs.NAMES[:3], 150, seed=1)
    answers, values = model.answers_and_hidden(x)
    samples = as_bytes(values, model.requantizations[model.hidden])
    means = np.array([samples[y == each].mean(axis=0) for each in range(3)])
    deviations = np.array([np.abs(samples[y == k] - means[k]).mean(axis=0) for k in range(3)])
    spreads = deviations + deviations.mean() + 1
    expected = (((samples - means[answers]) / spreads[answers]) ** 2).mean(axis=1)
    assert np.median(np.abs(model.score(x) / expected - 1)) < 0.05
    assert np.mean(model.score(x) > model.threshold) == pytest.approx(0.05, abs=0.005)
    assert np.mean([blobs.unknown(model, name) for name in blobs.NAMES[:3]]) < 0.1
    assert np.mean([blobs.unknown(model, name) for name in blobs.NAMES[3:]]) > 0.8


def test_the_threshold_allows_for_samples_that_training_never_saw():
    x, y = load_digits(return_X_y=True)
    run = fit(from_arrays(x[:400:2], y[:400:2]), Settings(hidden=[], weight_decay=0.01))
    on_its_own_samples, model = run.quantized().model, Trial.of(run).choice.model
    shares = [np.mean(m.score(x[1:400:2]) > m.threshold) for m in (model, on_its_own_samples)]
    assert 0.02 < shares[0] < 0.1 < shares[1]


def test_statistics_need_a_sample_of_every_class():
    x, y = blobs.labelled(blobs.NAMES[:3], 20)
    network = umlp_host.train(x, y, hidden=[4], epochs=2, weight_decay=0.01)
    assert len(umlp_host.quantize(network, x, y).statistics) == 1 + 3 * (1 + 2 * 4)
    for model in (umlp_host.quantize(network, x), umlp_host.quantize(network, x[y > 0], y[y > 0])):
        assert (model.statistics, model.threshold) == (b"", 0)
        with pytest.raises(umlp_host.UmlpError, match="classifier with statistics"):
            model.score(x)


@pytest.mark.parametrize("names", [("ash", "birch", "cedar"), (1, 2, 3)])
def test_classes_given_by_their_labels_get_statistics_too(names):
    x, y = blobs.labelled(blobs.NAMES[:3], 20)
    labels = np.array(names)[y]
    network = umlp_host.train(x, labels, task="classify", hidden=[4], epochs=2, weight_decay=0.01)
    by_label, by_index = (umlp_host.quantize(network, x, each) for each in (labels, y))
    assert by_label.statistics == by_index.statistics != b""


def test_a_class_of_one_sample_borrows_the_others_deviations():
    samples = np.array([[90, 5], [110, 5], [90, 5], [110, 5], [200, 7]])
    statistics = Statistics.of(samples, np.array([0, 0, 0, 0, 1]))
    assert statistics.means.tolist() == [[100, 5], [200, 7]]
    assert statistics.deviations.tolist() == [[27, 0], [27, 0]]  # 2 * 40 / 3


@on("unix", "m0")
def test_statistics_that_do_not_fit_their_model_are_refused(device):
    model = blobs.model()
    regression = replace(model, description=replace(model.description, task="regress"))
    device.install()
    for damaged in (replace(model, statistics=model.statistics[:-1]), regression):
        with pytest.raises(umlp_host.UmlpError, match="damaged model: statistics"):
            umlp_host.Model.from_bytes(damaged.to_bytes())
        device.put({"m.umlp": damaged.to_bytes()})
        with pytest.raises(DeviceError, match="damaged model: statistics"):
            device.run("import umlp; umlp.load('m.umlp')")


@on("m4")
def test_the_kernels_for_a_score_stay_out_of_ram_until_they_are_used(device):
    device.install().put({"m": blobs.model().to_bytes()})
    assert device.values("""
        import sys, umlp
        net = umlp.load("m")
        for method in (net.classify, net.score):
            method(bytes(10))
            print("umlp.kernels.statistics" in sys.modules)
    """) == [False, True]


@on("unix", "m0")
@pytest.mark.parametrize("change", ["os.remove('m')", "tuned.save('m')"])
def test_statistics_outlive_their_file(device, change):
    model, x = blobs.model(), blobs.points("ash", 1)[0].tolist()
    device.install().put({"m": model.to_bytes()})
    [score] = device.values(f"""
        import os, umlp
        from umlp.train import Trainer
        kept, tuned = umlp.load("m"), umlp.load("m")
        Trainer(tuned).step({x}, "birch")
        {change}
        print(kept.score({x}))
        kept.save("m")
    """)
    assert score == pytest.approx(model.score(x), rel=1e-5)
    kept = umlp_host.Model.from_bytes(device.get("m"))
    assert replace(kept, origin=0).to_bytes() == model.to_bytes()


@on("unix")
def test_a_model_without_statistics_has_no_score(device):
    device.install().put({"m": replace(blobs.model(), statistics=b"").to_bytes()})
    with pytest.raises(
        DeviceError, match="ValueError: only an anomaly model, or a classifier with"
    ):
        device.run("import umlp; umlp.load('m').score(bytes(10))")
