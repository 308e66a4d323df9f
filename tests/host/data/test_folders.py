"""Recordings whose classes are in the names of files and folders."""

import json
import zipfile
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from umlp_host import UmlpError
from umlp_host.data import read_for, read_training
from umlp_host.data.files import path_order
from umlp_tools.cli import main

ROWS = np.array([[3, 1.5], [-2, 0.25], [7, -4], [1, 9]])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(names):
    """Each file holds ROWS, or is one image."""
    paths = [Path(name) for name in names.split()]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".npy":
            np.save(path, ROWS)
        elif path.suffix == ".png":
            Image.new("L", (2, 1)).save(path)
        elif path.suffix == ".json":
            sensors = [{"name": name, "units": "g"} for name in "xy"]
            path.write_text(json.dumps({"payload": {"sensors": sensors, "values": ROWS.tolist()}}))
        else:
            np.savetxt(path, ROWS, delimiter=",", header="x,y", comments="")
    return paths


def classes(dataset):
    return [dataset.description.labels[at] for at in dataset.y]


@pytest.mark.parametrize("options", [{}, {"label_from_file": True}])
@pytest.mark.parametrize("kind", ["csv", "npy", "json"])
def test_a_subfolder_for_each_class(kind, options):
    save(" ".join(f"set/{c}/000{n}.{kind}" for c in ("idle", "wave") for n in (1, 2)))
    save("set/index.csv set/idle/README.txt set/wave/plot.png")
    dataset = read_training("set", window=4, **options)
    assert classes(dataset) == ["idle", "idle", "wave", "wave"]
    assert dataset.x.tolist() == [ROWS.ravel().tolist()] * 4
    assert "Left out 3 other files" in dataset.notes[0]
    save(f"new/wave/idle.{kind}")
    assert classes(read_for(dataset.description, 8, "new", labelled=True)) == ["wave"]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("idle.1001.csv idle.1002.csv wave.1011.csv", ("idle", "wave")),
        ("idle.1.json wave.a1b2.ingestion.json", ("idle", "wave")),
        ("idle_1.png idle_2.png wave3.png", ("idle", "wave")),
        ("train/idle_1.png train/wave_1.png test/idle_2.png", ("idle", "wave")),
        ("gesture_1.csv gesture_2.csv", ("gesture_1", "gesture_2")),
        ("2.1.csv 2.10.csv 3.1.csv", ("2.1", "2.10", "3.1")),
        ("mon/idle.csv mon/wave.csv tue/idle.csv", ("idle", "wave")),
    ],
)
def test_classes_in_names(names, labels):
    dataset = read_training(save(names), label_from_file=True)
    assert dataset.description.labels == labels
    again = read_for(dataset.description, 2, names.split(), labelled=True)
    assert classes(again) == classes(dataset)


@pytest.mark.parametrize(
    ("names", "by", "labels"),
    [
        ("fan_1.csv fan_2.csv off.csv", "prefix", ("fan", "off")),
        ("idle/01.csv wave/01.csv wave/02.csv", "folder", ("idle", "wave")),
        ("idle/take1.csv wave/take2.csv", "folder", ("idle", "wave")),
    ],
)
def test_names_that_could_mean_either_need_the_option(names, by, labels):
    paths = save(names)
    with pytest.raises(UmlpError, match=f"--classes-by {by} for {', '.join(labels)}, or"):
        read_training(paths, label_from_file=True)
    assert read_training(paths, classes_by=by).description.labels == labels
    assert {*classes(read_training(paths, classes_by="name"))} == {path.stem for path in paths}


def test_a_later_file_starts_with_its_class():
    about = read_training(save("punch.csv flex.csv"), label_from_file=True).description
    for path in save("punch_test.csv test_punch.csv Punch2.csv punch.flex.csv punch/7.csv"):
        assert {*classes(read_for(about, 2, path, labelled=True))} == {"punch"}
    for path in save("not_punch.csv noPunch.csv punchy.csv"):
        with pytest.raises(UmlpError, match=f"'{path.stem}' is not one of the model's"):
            read_for(about, 2, path, labelled=True)


def test_folders_of_tables_with_their_own_labels_are_no_classes():
    for path in save("set/mon/a.csv set/tue/a.csv"):
        path.write_text("x,kind\n1,up\n5,down\n2,up\n7,down\n")
    with pytest.raises(UmlpError, match="--label kind"):
        read_training("set")
    assert read_training("set", label="kind").description.labels == ("down", "up")


def test_classes_of_one_sample_are_never_taken_silently():
    paths = save(" ".join(f"{letter}.csv" for letter in "abcdefghijklmnopqrstuvwxyz"))
    options = {"label_from_file": True, "window": 4}
    assert "5 of the 5 classes have one sample" in read_training(paths[:5], **options).notes[-1]
    with pytest.raises(UmlpError, match=r"26 of the 26 classes .* --task classify"):
        read_training(paths, **options)
    assert len(read_training(paths, task="classify", **options)) == 26


def test_every_bad_file_is_named():
    for name in ("a.csv", "b.json", "c/1.png", "c/2.png"):
        save(name)[0].write_text("")
    with pytest.raises(UmlpError, match=r"a\.csv: it is empty\nb\.json is not a recording"):
        read_training(["a.csv", *save("fine.csv"), "b.json"])
    with pytest.raises(UmlpError, match=r"1\.png: not a readable .*\n.*2\.png"):
        read_training("c")


def test_order_is_the_same_on_every_system():
    names = ["a/2.png", "a/10.png", "a b/1.png", "a1/1.png", "aB/1.png", "e\u0301/1.png", "é/2.png"]
    orders = [
        [path.as_posix() for path in sorted(map(kind, names[::-1]), key=path_order)]
        for kind in (PurePosixPath, PureWindowsPath)
    ]
    assert orders[0] == orders[1] == [names[at] for at in (0, 1, 3, 2, 4, 5, 6)]


def test_edge_impulses_labels():
    np.save("x.npy", ROWS)
    np.save("y.npy", [[1, 70, 0, 200], [1, 70, 100, 300], [2, 75, 0, 200], [2, 76, 0, 200]])
    dataset = read_training(["x.npy", "y.npy"])
    assert (classes(dataset), dataset.groups.tolist()) == ([*"1122"], [70, 70, 75, 76])
    assert classes(read_for(dataset.description, 2, ["x.npy", "y.npy"], labelled=True)) == [*"1122"]
    assert read_training(["x.npy", "y.npy"], task="regress").y.shape == (4, 4)


@pytest.mark.parametrize("form", ["x:{},y:{}", "x: {}\ty: {}", "10:15:02.417 -> x:{} y:{} "])
def test_lines_for_arduinos_plotter(form):
    lines = [form.format(*row) for row in ROWS]
    Path("t.txt").write_text("\r\n".join(["5,y:1", *lines, *lines, "y:3,x:8", ""]))
    dataset = read_training("t.txt", task="anomaly")
    assert (dataset.x.tolist(), dataset.description.features) == (ROWS.tolist() * 2, ("x", "y"))
    assert dataset.notes[0].startswith("Skipped 2 of 10 rows")


def test_too_many_classes_are_refused_before_training():
    np.savez("t.npz", x=np.zeros((30_000, 1)), y=np.arange(30_000) % 10_000)
    with pytest.raises(UmlpError, match="10,000 classes times 30,000 samples is over the limit"):
        read_training("t.npz", task="classify")


def read_split(dataset, paths, split):
    return read_for(dataset.description, dataset.x.shape[1], paths, labelled=True, split=split)


@pytest.mark.parametrize(
    ("pattern", "splits"),
    [
        ("set/{split}/{label}/{take}.png", "train test"),
        ("set/export/{split}/{label}/{take}.png", "Train Validation"),
        ("set/{label}/{split}/{take}.png", "train val"),
        ("set/{split}/{label}.{take}.png", "training testing"),
        ("set/{split}/{label}.{take}.json", "training testing"),
        ("set/{split}/{label}/{take}.csv", "train test"),
        ("set/{split}/{label}/{take}.png", "seg_train seg_test"),
        ("set/{split}/{label}/{take}.png", "TrainingSet dev"),
    ],
)
def test_a_test_split_is_kept_out_of_training(pattern, splits):
    for split, takes in zip(splits.split(), ("12", "3"), strict=True):
        names = [
            pattern.format(split=split, label=c, take=n) for c in ("up", "down") for n in takes
        ]
        save(" ".join(names))
    dataset = read_training("set", window=0 if "png" in pattern else 4)
    assert classes(dataset) == ["down", "down", "up", "up"]
    assert classes(read_split(dataset, dataset.test_paths, None)) == ["down", "up"]
    assert classes(read_split(dataset, "set", "test")) == ["down", "up"]
    assert classes(read_split(dataset, "set", "train")) == classes(dataset)
    assert len(read_split(dataset, "set", None)) == 6


def test_splits_that_are_named_are_trained_on_and_train_may_be_a_class():
    save(
        "set/train/up.1.png set/train/down.1.png set/test/up.2.png toys/train/1.png toys/car/1.png"
    )
    assert classes(read_training(["set/train", "set/test"])) == ["down", "up", "up"]
    assert classes(read_training("toys")) == ["car", "train"]
    assert read_training("set", task="anomaly").test_paths == ()


def test_a_list_of_classes_beside_the_images():
    save("set/train/a.png set/train/b.png set/valid/c.png")
    Path("set/train/_classes.csv").write_text("filename, up, down\nb.png, 0, 1\na.png, 1, 0\n")
    Path("set/valid/_classes.csv").write_text("filename,down,up\r\nc.png,0,1\r\n")
    dataset = read_training("set")
    assert (classes(dataset), classes(read_split(dataset, "set", "test"))) == (
        ["up", "down"],
        ["up"],
    )
    Path("set/train/_classes.csv").write_text("filename,up,down\na.png,1,1\n")
    with pytest.raises(UmlpError, match=r"gives a.png up, down, .*\n.* gives b.png no class"):
        read_training("set")


def test_the_commands_take_the_right_split():
    for split, count in (("train", 30), ("test", 8)):
        rows = [f"{at % 2 * 9 + at * 7 % 5},{'ab'[at % 2]}\n" for at in range(count)]
        save(f"set/{split}.csv")[0].write_text("x,kind\n" + "".join(rows))
    trained = CliRunner().invoke(main, "train set --hidden 0").output
    assert "Samples:  30\n" in trained and "8 held-out samples from set/test.csv" in trained
    assert '"samples": 8,' in CliRunner().invoke(main, "eval model.umlp set --json").stdout
    assert CliRunner().invoke(main, "predict model.umlp set").stdout.count("\n") == 1 + 38


def test_a_picture_beside_the_splits_is_no_class():
    save("set/preview.png set/train/up/1.png set/train/down/1.png set/test/up/2.png")
    assert classes(read_training("set")) == ["down", "up"]


def test_a_test_split_with_no_labels_does_not_stop_training():
    rows = [f"{at % 2 * 9 + at * 7 % 5},{'ab'[at % 2]}\n" for at in range(30)]
    save("set/iris_train.csv")[0].write_text("x,kind\n" + "".join(rows))
    save("set/iris_test.csv")[0].write_text("x\n1\n9\n")
    trained = CliRunner().invoke(main, "train set --hidden 0 --epochs 100")
    assert "no label column" in trained.stderr and "30 held-out samples" in trained.stdout


def test_two_levels_of_folders_need_the_option():
    save("set/up/mon/1.png set/up/tue/1.png set/down/mon/1.png set/down/tue/1.png")
    with pytest.raises(UmlpError, match="top for down, up, or --classes-by folder for mon, tue"):
        read_training("set")
    assert classes(read_training("set", classes_by="folder")) == ["mon", "tue"] * 2
    dataset = read_training("set", classes_by="top")
    assert (
        classes(dataset) == classes(read_split(dataset, "set", None)) == ["down"] * 2 + ["up"] * 2
    )
    for path in ("set/up", "set/up/mon", "set/up/mon/1.png"):
        assert {*classes(read_split(dataset, path, None))} == {"up"}


def test_a_class_in_a_format_that_is_not_read_is_never_left_out():
    save("set/up/1.png set/down/1.png set/left/1.heic set/left/2.heic")
    for path in ("set", "set/left"):
        with pytest.raises(UmlpError, match=r"1\.heic is a photograph.* save it as JPEG"):
            read_training(path)
    with zipfile.ZipFile("set.zip", "w") as archive:
        archive.write("set/up/1.png")
    with pytest.raises(UmlpError, match="unpack it"):
        read_training("set.zip")
