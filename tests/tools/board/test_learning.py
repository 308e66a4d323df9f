import json
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import umlp_host
from device.learn import rooms
from tools.board import models
from umlp_host.data.dataset import Dataset, from_arrays
from umlp_tools import connect
from umlp_tools.board.learning import LearnOptions, Outcome, _errors, _new_threshold, learn

PORT = ("--port", "virtual")


def save(path, x, y=None):
    np.savez(path, x=x, **({} if y is None else {"y": y}))
    return path


@cache
def two_blobs():
    y = np.arange(300) % 2
    x = (np.random.default_rng(0).normal(size=(300, 4)) + 3 * y[:, None]).astype(np.float32)
    fitted = umlp_host.train(x, y, hidden=[8], epochs=20, weight_decay=0.01)
    return umlp_host.quantize(fitted, x, y), x, y


@pytest.fixture
def drifted(folder, tmp_path):
    """A model of two blobs, data in which they have swapped, and the data that it knows."""
    model, x, y = two_blobs()
    model.save(tmp_path / "m.umlp")
    swapped, known = save(tmp_path / "new.npz", x, 1 - y), save(tmp_path / "old.npz", x, y)
    return tmp_path / "m.umlp", swapped, known


def accuracy(umlp, *arguments):
    return json.loads(umlp("eval", *arguments, "--json").stdout)["accuracy"]


def test_what_was_learned_is_not_silently_overwritten(folder, umlp, drifted, tmp_path, caplog):
    model, swapped, _ = drifted
    original, tuned = model.read_bytes(), tmp_path / "tuned.umlp"
    result = umlp("learn", model, swapped, *PORT, "-o", tuned)
    assert "100.0% after" in result.stdout
    assert "Epoch 3 of 3" in result.stderr
    learned = (folder / "m.umlp").read_bytes()
    assert tuned.read_bytes() == learned != original

    assert accuracy(umlp, model, swapped, *PORT) > 0.95
    assert "kept and used" in caplog.text
    umlp("flash", model, *PORT)
    umlp("predict", model, swapped, *PORT)
    models.make(model, [4, 5, 2])
    for command in (["flash", model], ["eval", model, swapped]):
        assert "--force" in umlp(*command, *PORT, fails=True).stderr
    assert (folder / "m.umlp").read_bytes() == learned

    assert "exists" in umlp("flash", model, *PORT, "--backup", swapped, fails=True).stderr
    umlp("flash", model, *PORT, "--backup", tmp_path / "backup.umlp")
    assert (tmp_path / "backup.umlp").read_bytes() == learned
    assert (folder / "m.umlp").read_bytes() == model.read_bytes()


def test_learning_goes_on_from_a_tuned_file_until_forced(folder, umlp, drifted):
    model, swapped, _ = drifted
    umlp("learn", model, swapped, *PORT, "-o", model)
    umlp("learn", model, swapped, *PORT)
    # As when power fails within a save on FAT.
    (folder / "m.umlp").rename(folder / "m.umlp.new")
    with connect("virtual") as board:
        assert board.open(model).model.learned == 2 * umlp_host.load(model).learned
    umlp("flash", model, *PORT, "--force")
    assert (folder / "m.umlp").read_bytes() == model.read_bytes()


def test_a_worse_model_is_not_kept(folder, umlp, drifted, tmp_path):
    model, _, known = drifted
    options = ("--rate", 1000, "-o", tmp_path / "tuned.umlp")
    assert "keeps its old model" in umlp("learn", model, known, *PORT, *options, fails=True).stderr
    assert (folder / "m.umlp").read_bytes() == model.read_bytes()
    assert not (tmp_path / "tuned.umlp").exists()


def test_the_tuned_model_never_replaces_a_data_file(umlp, drifted):
    model, swapped, _ = drifted
    assert (
        "is not a model" in umlp("learn", model, swapped, *PORT, "-o", swapped, fails=True).stderr
    )


def test_too_many_layers_are_refused(umlp, drifted):
    model, swapped, _ = drifted
    assert "has 2 layers" in umlp("learn", model, swapped, *PORT, "--last", 3, fails=True).stderr


def sensor(seed, count=400):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, (count, 3)).astype(np.float32)
    return x, (x @ [20, 10, 5] + random.normal(10, 0.1, count)).astype(np.float32)[:, None]


@cache
def sensor_model():
    x, y = sensor(0)
    return umlp_host.quantize(umlp_host.train(x, y, task="regress", hidden=[8]), x, y)


@pytest.fixture
def calibrated(folder, tmp_path):
    sensor_model().save(tmp_path / "m.umlp")
    return tmp_path / "m.umlp"


def error(model, x, y):
    return float(np.sqrt(np.mean((model.predict(x) - y) ** 2)))


@pytest.mark.parametrize("rate", [None, 0.01])
@pytest.mark.parametrize("glitch", [-127, 0, 85])
def test_a_few_bad_targets_never_pass_for_a_gain(calibrated, glitch, rate):
    x, y = sensor(1)
    y[::33] = glitch
    with connect("virtual") as board:
        network = board.open(calibrated)
        before = error(network.model, *sensor(2))
        for seed in range(4):
            learn(network, from_arrays(x, y, "regress"), LearnOptions(1, rate, seed=seed), print)
        assert error(network.model, *sensor(2)) < 1.5 * before


def test_a_few_bad_targets_do_not_hide_a_true_gain(folder, calibrated, umlp, tmp_path):
    x, y = sensor(1)
    y += 2
    y[::20] = -1270
    result = umlp("learn", calibrated, save(tmp_path / "rows.npz", x, y), *PORT)
    assert "In 20 of 400 samples the targets are beyond" in result.stderr
    assert "samples 1, 21, 41" in result.stderr
    x, y = sensor(2)
    assert error(umlp_host.load(folder / "m.umlp"), x, y + 2) < 0.4


@pytest.mark.parametrize(
    ("old", "new", "is_worse"),
    [("offset", "right", False), ("right", "offset", True), ("loose", "forgets the peaks", True)],
)
def test_the_verdict_sees_through_bad_targets(old, new, is_worse):
    _, truth = sensor(1)
    guesses = {
        "right": truth,
        "offset": truth - 2,
        "loose": truth + 1,
        "forgets the peaks": np.where(truth > 40, 30, truth),
    }
    y = truth.copy()
    y[::20] = -127
    figures = (_errors(y, guesses[name], guesses[old]) for name in (old, new))
    assert Outcome(*figures).is_worse == is_worse


def test_targets_in_other_units_teach_nothing(folder, calibrated, umlp, tmp_path):
    x, y = sensor(1)
    x[:5, 0] = 1e6
    result = umlp("learn", calibrated, save(tmp_path / "rows.npz", x, y * 1000), *PORT, fails=True)
    assert "5 of 400 saturated" in result.stderr
    assert "check the units" in result.stderr
    assert (folder / "m.umlp").read_bytes() == calibrated.read_bytes()


@pytest.mark.parametrize("has_statistics", [True, False])
def test_a_class_is_forgotten_only_on_request(folder, umlp, drifted, tmp_path, has_statistics):
    model, swapped, _ = drifted
    if not has_statistics:
        replace(umlp_host.load(model), statistics=b"").save(model)
    rows = np.load(swapped)
    one = save(tmp_path / "one.npz", rows["x"][::2], rows["y"][::2])
    refusal = umlp("learn", model, one, *PORT, fails=True).stderr
    assert ("The class 0 lost most" if has_statistics else "--allow-forgetting") in refusal
    assert (folder / "m.umlp").read_bytes() == model.read_bytes()
    assert "Saved" in umlp("learn", model, one, *PORT, "--allow-forgetting").stdout


def after_learning(tmp_path, start, x, y):
    start.save(tmp_path / "m.umlp")
    with connect("virtual") as board:
        network = board.open(tmp_path / "m.umlp")
        assert learn(network, Dataset(x, y, start.description), LearnOptions(), str).is_kept
    return network.model


@pytest.mark.parametrize(
    "counts", [(0, 0, 300), (1, 1, 300), (300, 10, 300), (50, 50, 600), (100, 100, 300)]
)
def test_a_lopsided_lesson_keeps_every_class(folder, tmp_path, counts):
    rooms.check_learned(after_learning(tmp_path, rooms.model(), *rooms.samples(counts)))


def test_stray_samples_change_nothing(folder, tmp_path):
    x, y = rooms.samples((1, 1, 300))
    with_strays = after_learning(tmp_path, rooms.model(), x, y)
    (folder / "m.umlp").unlink()
    without = after_learning(tmp_path, rooms.model(), x[y == 2], y[y == 2])
    assert with_strays.to_bytes() == without.to_bytes()


def test_without_statistics_a_lopsided_lesson_is_evened_out_or_refused(folder, tmp_path):
    start = replace(rooms.model(), statistics=b"")
    with pytest.raises(umlp_host.UmlpError, match="none are of cellar, kitchen, which the model"):
        after_learning(tmp_path, start, *rooms.samples((1, 1, 300)))
    rooms.check_learned(after_learning(tmp_path, start, *rooms.samples((50, 50, 600))))


def test_numbered_classes_are_taught_by_their_labels(folder, umlp, drifted, tmp_path):
    model, swapped, _ = drifted
    rows, unnamed = np.load(swapped), umlp_host.load(model)
    replace(unnamed, description=replace(unnamed.description, labels=("1", "2"))).save(model)
    numbered = save(tmp_path / "numbered.npz", rows["x"], rows["y"] + 1)
    umlp("learn", model, numbered, *PORT)
    assert accuracy(umlp, model, numbered, *PORT) > 0.95
    with connect("virtual") as board:
        network = board.open(model)
        network.start_training(rehearse=False)
        for y, message in [(1, "as text, '1'"), (-1, "no class"), ("3", "no class")]:
            with pytest.raises(umlp_host.UmlpError, match=message):
                network.learn(rows["x"][:1], [y])
        network.learn(rows["x"], ["1"] * len(rows["x"]))
        assert not network.classify(rows["x"]).any()


def test_a_tuned_file_gives_way_only_to_its_own_sequel(folder, umlp, drifted, tmp_path):
    model, swapped, _ = drifted
    tuned = tmp_path / "tuned.umlp"
    for _ in range(2):
        umlp("learn", model, swapped, *PORT, "-o", tuned)
    only_copy = tuned.read_bytes()
    assert only_copy == (folder / "m.umlp").read_bytes()
    umlp("flash", model, *PORT, "--force")
    assert "board learned" in umlp("learn", model, swapped, *PORT, "-o", tuned, fails=True).stderr
    assert tuned.read_bytes() == only_copy
    assert (folder / "m.umlp").read_bytes() == model.read_bytes()


def test_a_new_site_is_judged_by_the_threshold_that_it_gave(folder, umlp, tmp_path):
    random, model = np.random.default_rng(0), tmp_path / "m.umlp"
    normal = (random.normal(size=(1000, 2)) @ random.normal(size=(2, 6))).astype(np.float32)
    normal += random.normal(0, 0.02, normal.shape)
    umlp_host.quantize(
        umlp_host.train(normal, None, task="anomaly", weight_decay=0.001), normal
    ).save(model)
    site = normal.copy()
    site[:, 2] += random.normal(0, 0.5, 1000)
    site[::300] = normal.max(axis=0) * [1, -1, 1, -1, 1, -1]  # glitches must not set the threshold
    rows = save(tmp_path / "site.npz", site)
    assert json.loads(umlp("eval", model, rows, "--json").stdout)["anomalies"] > 300
    umlp("learn", model, rows, *PORT)
    figures = json.loads(umlp("eval", model, rows, *PORT, "--json").stdout)
    assert figures["threshold"] == umlp_host.load(folder / "m.umlp").threshold
    assert 4 <= figures["anomalies"] <= 6
    assert umlp("predict", model, rows, *PORT).stdout.count("anomaly") == figures["anomalies"]


def test_scores_of_samples_that_were_trained_on_count_for_more():
    network = SimpleNamespace(score=lambda x: x)
    seen, unseen = SimpleNamespace(x=np.array([1.0, 1, 4])), SimpleNamespace(x=np.array([2.0, 2]))
    assert _new_threshold(network, seen, unseen) == pytest.approx(8, rel=1e-3)
    assert _new_threshold(network, unseen, seen) == pytest.approx(4, rel=1e-3)


def test_an_anomaly_model_learns_without_labels_and_gets_a_new_threshold(folder, umlp, tmp_path):
    made = models.make(tmp_path / "m.umlp", [5, 3, 5], task="anomaly")
    umlp("learn", made.path, save(tmp_path / "rows.npz", made.x), *PORT)
    tuned = umlp_host.load(folder / "m.umlp")
    assert tuned.score(made.x).mean() < made.model.score(made.x).mean()
    assert 1 < tuned.threshold / tuned.score(made.x).max() < 2
    assert tuned.threshold != pytest.approx(made.model.threshold, rel=1e-2)


def test_learning_on_a_32_bit_board_gives_the_same_file(
    folder, start_board, devices, umlp, drifted
):
    model, swapped, _ = drifted
    board = start_board("m0", files=models.flashed(devices("m0")))
    for port in (board.port, "virtual"):
        umlp("learn", model, swapped, "--port", port, "--epochs", 1, "--batch", 2)
    assert board.files()["m.umlp"] == (folder / "m.umlp").read_bytes() != model.read_bytes()
