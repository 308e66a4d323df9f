"""Columns of text as features: in files, in DataFrames and on a board."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from boards import on
from umlp_host import UmlpError, quantize, train
from umlp_host.data import from_arrays, read_for, read_training
from umlp_tools.cli import main

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "site": RANDOM.choice(["Île", "dock", "yard"], 120),
        "mass": RANDOM.normal(size=120).round(2),
        "sex": RANDOM.choice(["f", "m"], 120),
    }
)
KIND = np.where((FRAME.site == "dock") | (FRAME.sex == "m"), "big", "small")
INPUTS = ("site=dock", "site=yard", "site=Île", "mass", "sex=f", "sex=m")
X = pd.get_dummies(FRAME, prefix_sep="=")[list(INPUTS)].to_numpy(np.float32)


@pytest.fixture(scope="module")
def model():
    return quantize(train(FRAME, KIND, hidden=[]), FRAME)


@pytest.fixture
def write(tmp_path):
    def write(frame, **options):
        frame.to_csv(tmp_path / "t.csv", index=False, **options)
        return tmp_path / "t.csv"

    return write


@pytest.mark.parametrize("header", [True, False])
def test_each_category_is_an_input(write, header):
    dataset = read_training(write(FRAME.assign(kind=KIND), header=header), label="4")
    assert np.array_equal(dataset.x, X)
    assert dataset.description.features == (INPUTS if header else ())
    later = write(FRAME[["sex", "mass", "site"]][:1] if header else FRAME[:1], header=header)
    assert np.array_equal(read_for(dataset.description, 6, later, labelled=False).x, X[:1])


def test_an_unseen_value_is_skipped_and_named(write, model):
    path = write(FRAME.assign(kind=KIND, site=["moon", *FRAME.site[1:]]))
    dataset = read_for(model.description, 6, path, labelled=True, label="kind")
    assert np.array_equal(dataset.x, X[1:])
    assert "line 2: column site holds 'moon', not one of dock, yard, Île" in dataset.notes[0]


def test_a_word_among_numbers_is_a_category_if_kept(write):
    path = write(FRAME.assign(site=np.resize(["2", "3", "4", "5more"], 120), kind=KIND))
    with pytest.raises(UmlpError, match=r"(?s)'5more' among its numbers.*--keep site"):
        read_training(path)
    about = read_training(path, keep="site").description
    later = write(FRAME.assign(site=3)[:1])
    assert read_for(about, 7, later, labelled=False).x[0, :4].tolist() == [0, 1, 0, 0]


def test_a_last_column_of_text_is_not_taken_for_a_feature_unasked(write):
    with pytest.raises(UmlpError, match="--label sex, or --keep sex"):
        read_training(write(FRAME), task="anomaly")


def test_data_frames(model):
    assert np.array_equal(from_arrays(FRAME, KIND).x, X)
    assert model.description.features == INPUTS
    expected = model.classify(X)
    assert np.array_equal(np.array(["big", "small"])[expected], KIND)
    assert np.array_equal(model.classify(FRAME.iloc[:, ::-1].assign(other=1)), expected)
    assert model.classify(FRAME.iloc[3]) == model.classify(list(FRAME.iloc[3])) == expected[3]
    with pytest.raises(UmlpError, match="column sex holds 'x', not one of f, m"):
        model.classify(FRAME.assign(sex="x"))


def test_info_shows_the_order(model, tmp_path):
    model.save(tmp_path / "m.umlp")
    lines = CliRunner().invoke(main, ["info", str(tmp_path / "m.umlp")]).stdout.splitlines()
    assert tuple(line.split()[0] for line in lines[-6:]) == INPUTS


@on("unix", "m0")
@pytest.mark.parametrize("stream", [False, True])
def test_a_board_encodes_as_the_host_does_without_allocating(device, model, stream):
    device = device.install()
    device.put({"m.umlp": model.to_bytes()})
    inputs, classes, errors = device.values(f"""
import micropython, umlp
from umlp.categories import Encoder
net = umlp.load("m.umlp", stream={stream})
encoder = Encoder(net)
rows = {FRAME[:12].to_numpy().tolist()}
def encode_all():
    micropython.heap_lock()
    for row in rows:
        encoder.encode(row)
    micropython.heap_unlock()
encode_all()
print([list(encoder.encode(row)) for row in rows])
print([net.classify(encoder.encode(row)) for row in rows])
errors = []
for row in (("moon", 1, "f"), ("dock", 1)):
    try:
        encoder.encode(row)
    except ValueError as error:
        errors.append(str(error)[:31])
print(errors)
""")
    assert np.allclose(inputs, X[:12])
    assert classes == model.classify(X[:12]).tolist()
    assert errors == ["'moon' is not one of dock, yard", "expected 3 values"]
