import json

import numpy as np
import pytest

import umlp_host
from link import models
from umlp_tools import connect

PORT = ("--port", "virtual")


def save(path, x, y=None):
    np.savez(path, x=x, **({} if y is None else {"y": y}))
    return path


@pytest.fixture
def drifted(folder, tmp_path):
    """A model of two blobs, data in which they have swapped, and the data that it knows."""
    random = np.random.default_rng(0)
    y = np.arange(300) % 2
    x = (random.normal(size=(300, 4)) + 3 * y[:, None]).astype(np.float32)
    fitted = umlp_host.train(x, y, hidden=[8], epochs=20, weight_decay=0.01)
    umlp_host.quantize(fitted, x, y).save(tmp_path / "m.umlp")
    swapped, known = save(tmp_path / "new.npz", x, 1 - y), save(tmp_path / "old.npz", x, y)
    return tmp_path / "m.umlp", swapped, known


def accuracy(umlp, *arguments):
    return json.loads(umlp("eval", *arguments, "--json").stdout)["accuracy"]


def test_upside_down_images_are_learned_and_kept(folder, umlp, fashion, tmp_path):
    model, x, y = tmp_path / "m.umlp", fashion.x[:20_000], fashion.y[:20_000]
    umlp_host.quantize(umlp_host.train(x, y, hidden=[64], epochs=5), x[:2000], bits=8).save(model)

    def flipped(name, x, y):
        return save(tmp_path / name, x.reshape(-1, 28, 28)[:, ::-1].reshape(-1, 784), y)

    rows = flipped("rows.npz", fashion.x[-1000:], fashion.y[-1000:])
    test = flipped("test.npz", fashion.test_x[:1000], fashion.test_y[:1000])
    umlp("learn", model, rows, *PORT, "--last", 1, "--epochs", 3)
    # Each command starts the virtual board afresh.
    before, after = accuracy(umlp, model, test), accuracy(umlp, model, test, *PORT)
    print(before, after)
    assert before < 0.35
    assert after >= 0.65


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
    result = umlp("learn", model, known, *PORT, "--rate", 1000, "-o", tmp_path / "tuned.umlp")
    assert "keeps its old model" in result.stdout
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


def test_regression_reports_what_was_clipped(folder, umlp, tmp_path):
    made = models.make(tmp_path / "m.umlp", [3, 8, 2], task="regress")
    x, y = made.x.copy(), made.x[:, :2] / 400 + 0.5
    x[:5, 0], y[8:16, 1] = 1e6, 1e4
    result = umlp("learn", made.path, save(tmp_path / "rows.npz", x, y), *PORT)
    assert "5 of 64 samples have inputs clipped" in result.stderr
    assert "targets are beyond" in result.stderr
    assert "Held-out rmse" in result.stdout


def test_an_anomaly_model_learns_without_labels_and_gets_a_new_threshold(folder, umlp, tmp_path):
    made = models.make(tmp_path / "m.umlp", [5, 3, 5], task="anomaly")
    umlp("learn", made.path, save(tmp_path / "rows.npz", made.x), *PORT)
    tuned = umlp_host.load(folder / "m.umlp")
    assert tuned.score(made.x).mean() < made.model.score(made.x).mean()
    assert tuned.threshold == pytest.approx(tuned.score(made.x).max(), rel=1e-3)
    assert tuned.threshold != pytest.approx(made.model.threshold, rel=1e-2)


def test_learning_on_a_32_bit_board_gives_the_same_file(
    folder, start_board, devices, umlp, drifted
):
    model, swapped, _ = drifted
    board = start_board("m0", files=models.flashed(devices("m0")))
    for port in (board.port, "virtual"):
        umlp("learn", model, swapped, "--port", port, "--epochs", 1, "--batch", 2)
    assert board.files()["m.umlp"] == (folder / "m.umlp").read_bytes() != model.read_bytes()
