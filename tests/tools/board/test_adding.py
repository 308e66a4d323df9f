"""`umlp learn --add`, rehearsal and unknown samples, from the command line."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import umlp_host
from device.learn import blobs
from tools.board import models

PORT = ("--port", "virtual")


@pytest.fixture
def table(tmp_path):
    """`table(names, count)` saves a CSV file with that many rows of each class."""

    def save(names, count, seed=5, label=None, **options):
        path = tmp_path / f"{'-'.join(names)}-{count}-{label}.csv"
        with open(path, "w", newline="") as file:
            for name in names:
                rows = blobs.points(name, count, seed, **options).tolist()
                csv.writer(file).writerows([*row, label or name] for row in rows)
        return path

    return save


@pytest.fixture
def model(folder, tmp_path):
    blobs.model().save(tmp_path / "m.umlp")
    return tmp_path / "m.umlp"


def figures(umlp, *arguments):
    return json.loads(umlp("eval", *arguments, "--json").stdout)


def test_a_class_is_added_and_the_grown_model_opens_on_the_host(umlp, model, table, tmp_path):
    grown, test = tmp_path / "grown.umlp", table(blobs.NAMES[:4], 100, seed=6)
    result = umlp("learn", model, table(["elm"], 20), "--add", "elm", *PORT, "-o", grown)
    assert "Few samples or none are of ash, birch, cedar" in result.stderr
    assert "accuracy: 0.0% before, 100.0% after" in result.stdout
    assert "Recall of rehearsed classes: 100.0% before" in result.stdout
    assert umlp_host.load(grown).labels == blobs.NAMES[:4]
    # The board's copy has a class that the file on the host lacks.
    on_board = figures(umlp, model, test, *PORT)
    assert on_board == figures(umlp, grown, test) and on_board["accuracy"] > 0.97
    assert "not one of the model's" in umlp("eval", model, test, fails=True).stderr
    assert umlp("predict", model, test, *PORT).stdout == umlp("predict", grown, test).stdout
    # The same command teaches it more, and another may add a further class.
    both = table(["elm", "fir"], 30)
    umlp("learn", model, both, "--add", "elm", "--add", "fir", *PORT)
    assert figures(umlp, model, table(blobs.NAMES, 100, seed=6), *PORT)["accuracy"] > 0.93


def test_a_class_is_added_among_samples_of_all_the_others(umlp, model, table):
    umlp("learn", model, table(blobs.NAMES[:3], 100), table(["elm"], 10), "--add", "elm", *PORT)
    classes = figures(umlp, model, table(blobs.NAMES[:4], 100, seed=6), *PORT)["classes"]
    assert min(each["recall"] for each in classes) > 0.9


@pytest.mark.parametrize(
    ("label", "options", "message"),
    [
        ("elm", (), "ash, birch, cedar. If it is a new class, name it with --add"),
        ("elk", ("--add", "elm"), "the label 'elk' is not one of the model's"),
        ("ash", ("--add", "elm"), "no sample is of elm, so it cannot be added"),
        ("elm", ("--add", " "), "--add needs the name of a class"),
    ],
)
def test_a_label_must_be_announced(folder, umlp, model, table, label, options, message):
    rows = table(["elm"], 20, label=label)
    umlp("flash", model, *PORT)
    assert message in umlp("learn", model, rows, *options, *PORT, fails=True).stderr
    assert (folder / "m.umlp").read_bytes() == model.read_bytes()


def test_a_new_class_that_is_an_old_one_is_not_kept(folder, umlp, model, table):
    rows = table(["birch"], 40, label="beech")
    refusal = umlp("learn", model, rows, "--add", "beech", *PORT, fails=True).stderr
    assert "The class birch lost most" in refusal or "too like another class" in refusal
    assert (folder / "m.umlp").read_bytes() == model.read_bytes()


def test_a_new_class_that_was_not_learned_is_not_saved(folder, umlp, model, table):
    options = ("--add", "elm", "--allow-forgetting", "--rate", 1e-6, *PORT)
    result = umlp("learn", model, table(["elm"], 20), *options, fails=True)
    assert "0.0% before, 0.0% after" in result.stdout and "has not learned elm" in result.stderr
    assert (folder / "m.umlp").read_bytes() == model.read_bytes()


def test_without_statistics_every_class_needs_samples(umlp, model, table):
    replace(blobs.model(), statistics=b"").save(model)
    add = ("--add", "elm", *PORT)
    assert "no statistics" in umlp("learn", model, table(["elm"], 20), *add, fails=True).stderr
    umlp("learn", model, table(blobs.NAMES[:4], 100), *add)
    assert figures(umlp, model, table(blobs.NAMES[:4], 50, seed=6), *PORT)["accuracy"] > 0.95


def test_predict_and_eval_show_unknown_samples(umlp, model, table):
    rows = table(["ash", "elm"], 100)
    lines = umlp("predict", model, rows, "--unknown").stdout.splitlines()
    assert lines[0] == "label,ash,birch,cedar,score"
    on_board = umlp("predict", model, rows, "--unknown", *PORT).stdout.splitlines()
    labels = [line.split(",")[0] for line in lines[1:]]
    assert labels == [line.split(",")[0] for line in on_board[1:]]
    scores = np.array([float(line.split(",")[-1]) for line in lines[1:]])
    assert [label == "(unknown)" for label in labels] == list(scores > blobs.model().threshold)

    found = figures(umlp, model, rows, "--unknown")
    ash, elm = found["unknown"]
    assert (ash["known"], elm["known"], found["samples"]) == (True, False, 100)
    assert ash["unknown"] == labels[:100].count("(unknown)") < 12
    assert elm["unknown"] == labels[100:].count("(unknown)") > 80
    assert figures(umlp, model, rows, "--unknown", *PORT) == found
    assert "Called unknown" in umlp("eval", model, table(["elm"], 10), "--unknown").stdout


def test_options_for_classifiers_name_what_a_model_lacks(umlp, model, table, tmp_path):
    replace(blobs.model(), statistics=b"").save(model)
    rows, other = table(["ash"], 5), models.make(tmp_path / "r.umlp", [10, 4, 1], task="regress")
    for command in ("predict", "eval"):
        assert "umlp train" in umlp(command, model, rows, "--unknown", fails=True).stderr
    np.save(tmp_path / "x.npy", other.x)
    for command in (("predict", "--unknown"), ("learn", "--add", "a", *PORT)):
        assert (
            "for classifiers" in umlp(*command, other.path, tmp_path / "x.npy", fails=True).stderr
        )


def test_an_import_gets_statistics_from_its_calibration_data(umlp, model, table, tmp_path):
    umlp("export", model, "-o", tmp_path / "m.onnx")
    common = ("import", tmp_path / "m.onnx", "--labels", "ash,birch,cedar", "-o", model)
    umlp(*common, "--input-range", "-100,100")
    assert not umlp_host.load(model).statistics
    np.save(tmp_path / "x.npy", blobs.labelled(blobs.NAMES[:3], 100)[0])
    umlp(*common, "--calibrate", tmp_path / "x.npy")
    assert blobs.unknown(umlp_host.load(model), "elm") > 0.8
    umlp("learn", model, table(["elm"], 20), "--add", "elm", *PORT)
    assert figures(umlp, model, table(blobs.NAMES[:4], 100, seed=6), *PORT)["accuracy"] > 0.95
