"""No command destroys the only copy of anything on a board."""

import json
from dataclasses import replace

import numpy as np
import pytest

from device.learn import blobs
from tools.board import models
from tools.board.models import put

PORT = ("--port", "virtual")
SET_THRESHOLD = b"import umlp\nnet = umlp.load('m.umlp')\nnet.threshold = 1e3\nnet.save('m.umlp')"
CREATE = b"""\
from umlp import create
from umlp.train import Trainer
net = create([5, 2], input_range=(0, 1))
trainer = Trainer(net)
for _ in range(%d):
    trainer.step([1] * 5, 0)
net.save("m.umlp")
"""


@pytest.fixture
def made(tmp_path):
    return models.make(tmp_path / "m.umlp", [5, 3, 5], task="anomaly")


@pytest.fixture
def rows(made, tmp_path):
    np.savez(tmp_path / "rows.npz", x=made.x)
    return tmp_path / "rows.npz"


@pytest.fixture
def on_board(folder, devices, made):
    """Runs a program on a board that has `made`, and gives the model's file afterwards."""

    def run(program):
        device = devices("unix")
        device.put(models.flashed(device, made))
        device.values(program.decode())
        put(folder, models.flashed(device) | {"m.umlp": device.get("m.umlp")})
        return device.get("m.umlp")

    return run


def retrain(made, seed=1):
    return models.make(made.path, [5, 3, 5], task="anomaly", seed=seed).path.read_bytes()


@pytest.mark.parametrize("is_marked", [True, False])
def test_a_threshold_saved_on_the_board_is_kept_and_used(
    folder, umlp, on_board, made, rows, is_marked
):
    saved = on_board(SET_THRESHOLD)
    if not is_marked:  # as an earlier library saved it
        saved = replace(made.model, threshold=1e3).to_bytes()
        put(folder, {"m.umlp": saved})
    assert json.loads(umlp("eval", made.path, rows, *PORT, "--json").stdout)["threshold"] == 1e3
    umlp("flash", made.path, *PORT)
    assert (folder / "m.umlp").read_bytes() == saved
    umlp("flash", made.path, *PORT, "--force")
    assert (folder / "m.umlp").read_bytes() == made.path.read_bytes()


def test_a_class_that_was_added_but_never_taught_is_kept(folder, umlp, devices, tmp_path, caplog):
    blobs.model().save(path := tmp_path / "m.umlp")
    umlp("flash", path, *PORT)
    grown = blobs.taught(devices("unix").install(), blobs.model(), [], then="trainer.add_class(3)")
    put(folder, {"m.umlp": (saved := grown.to_bytes())})
    umlp("flash", path, *PORT)
    assert "has gained a class on the board" in caplog.text
    assert (folder / "m.umlp").read_bytes() == saved


def test_a_threshold_set_on_the_host_is_flashed(folder, umlp, made):
    umlp("flash", made.path, *PORT)
    replace(made.model, threshold=1e3).save(made.path)
    umlp("flash", made.path, *PORT)
    assert (folder / "m.umlp").read_bytes() == made.path.read_bytes()


@pytest.mark.parametrize("kind", ["threshold", "created", "not a model"])
def test_a_boards_own_file_stops_another_model(folder, umlp, on_board, made, rows, tmp_path, kind):
    own = {
        "threshold": lambda: replace(made.model, threshold=1e3, origin=7).to_bytes(),
        "created": lambda: on_board(CREATE % 3),
        "not a model": lambda: b"1,2,3\n",
    }[kind]()
    put(folder, {"m.umlp": own})
    for command in (["flash", made.path], ["predict", made.path, rows]):
        assert "--backup" in umlp(*command, *PORT, fails=True).stderr
    assert (folder / "m.umlp").read_bytes() == own
    umlp("flash", made.path, *PORT, "--backup", tmp_path / "old.umlp")
    assert (tmp_path / "old.umlp").read_bytes() == own
    assert (folder / "m.umlp").read_bytes() == made.path.read_bytes()


@pytest.mark.parametrize("kind", ["threshold", "created", "damaged"])
def test_a_file_that_may_be_the_boards_own_is_copied_first(
    folder, umlp, on_board, made, kept, kind
):
    unmarked = {
        "threshold": lambda: replace(made.model, threshold=1e3).to_bytes(),
        "created": lambda: on_board(CREATE % 0),
        "damaged": lambda: made.path.read_bytes()[:-9],
    }[kind]()
    put(folder, {"m.umlp": unmarked})
    for seed in (1, 2):  # the second replaces what this computer flashed, which needs no copy
        retrained = retrain(made, seed)
        umlp("flash", made.path, *PORT)
        assert (folder / "m.umlp").read_bytes() == retrained
        assert kept() == [unmarked]


@pytest.mark.parametrize("has_model", [True, False])
@pytest.mark.parametrize("name", ["m.umlp.new", "lib/umlp/log.csv"])
def test_a_file_in_the_way_is_copied_first(folder, umlp, made, kept, name, has_model):
    if has_model:
        umlp("flash", made.path, *PORT)
    put(folder, {name: b"1,2,3\n"})
    retrain(made)
    umlp("flash", made.path, *PORT)
    assert (folder / "m.umlp").read_bytes() == made.path.read_bytes()
    assert kept() == [b"1,2,3\n"]


def test_backup_saves_a_model_that_has_not_learned(folder, umlp, made, tmp_path, caplog):
    backup, first = tmp_path / "old.umlp", made.path.read_bytes()
    umlp("flash", made.path, *PORT, "--backup", backup)
    assert "nothing to back up" in caplog.text
    second = retrain(made)
    umlp("flash", made.path, *PORT, "--backup", backup)
    assert (backup.read_bytes(), (folder / "m.umlp").read_bytes()) == (first, second)


def test_names_come_from_the_model_that_ran(folder, umlp, tmp_path):
    made = models.make(tmp_path / "m.umlp", [2, 4, 2], labels=("a", "b"))
    mine = replace(made.model.description, features=("x", "y"))
    replace(made.model, description=mine).save(made.path)
    theirs = replace(mine, labels=("c", "d"), features=("y", "x"))
    checksum = int.from_bytes(made.path.read_bytes()[-4:], "little")
    replace(made.model, description=theirs, origin=checksum).save(folder / "m.umlp")
    np.savetxt(tmp_path / "rows.csv", made.x, delimiter=",", header="x,y", comments="")
    printed = umlp("predict", made.path, tmp_path / "rows.csv", *PORT).stdout
    assert printed.startswith("label,c,d")
    assert printed == umlp("predict", folder / "m.umlp", tmp_path / "rows.csv").stdout
