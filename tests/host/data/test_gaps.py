"""Missing cells, error codes and columns that need the user's word."""

import csv
import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from umlp_host import UmlpError
from umlp_host.data import from_arrays, read_for, read_training
from umlp_host.training.outliers import refuse_codes
from umlp_tools.cli import main

RANDOM = np.random.default_rng(0)
A, B = RANDOM.normal(20, 3, (2, 100)).round(2)
KIND = np.where(A > B, "up", "down")
ROW = np.arange(100)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(columns, name="t.csv"):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return name


def umlp(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.parametrize("cell", ["", "NA", "nan", "?", "None", "#N/A", "ovf"])
def test_rows_with_missing_cells_are_skipped_and_counted(cell):
    lost = ROW % 10 == 3
    dataset = read_training(write({"a": A, "b": np.where(lost, cell, B.astype(str)), "y": KIND}))
    assert np.array_equal(dataset.x, np.float32([A, B]).T[~lost])
    assert re.fullmatch(
        r"Skipped 10 of 100 rows:\n  t.csv, line 5: column b .*\n(.*\n){4}  and 5 more",
        dataset.notes[0],
    )


def test_past_the_share_it_stops_with_advice_that_works():
    write({"a": A, "air flow": np.where(ROW % 3, B.astype(str), ""), "c": B, "y": KIND})
    with pytest.raises(
        UmlpError, match=r"(?s)34 of 100 .* 25%.*--ignore 'c,air flow'.*--missing NA"
    ):
        read_training("t.csv", ignore="c")
    assert len(read_training("t.csv", ignore="c,air flow")) == 100
    assert len(read_training("t.csv", missing="NA")) == 66


def test_a_gap_in_a_column_that_is_left_out_costs_no_row():
    stamps = np.where(ROW % 10, ROW.astype(str), "")
    assert len(read_training(write({"timestamp": stamps, "a": A, "b": B, "y": KIND}))) == 100


def test_a_class_that_goes_with_the_skipped_rows_is_named():
    kind = np.where(ROW < 5, "rare", KIND)
    notes = read_training(write({"a": np.where(ROW < 5, np.nan, A), "y": kind})).notes
    assert "Every row of rare was skipped" in notes[1]


def test_no_window_spans_a_skipped_row():
    write({"a": np.where(ROW == 5, np.nan, A)})
    dataset = read_training("t.csv", task="anomaly", window=4, hop=4)
    assert np.array_equal(dataset.x[:2], np.float32([A[:4], A[6:10]]))
    later = read_for(dataset.description, 4, "t.csv", labelled=False)
    assert later.answered.tolist() == [True, False] + [True] * 23
    assert np.array_equal(later.x[1], np.float32(A[8:12]))


def test_all_doubtful_columns_are_named_with_advice_that_can_be_pasted():
    columns = {
        "x": A,
        "gps fix": [f"{at % 3} of 9" for at in ROW],
        "it's, free": [f"note {at}" for at in ROW],
        "n": 700 + ROW,
        "level": np.where(ROW % 9, B.astype(str), "ERR"),
        "old": B,
        "cabin": np.where(ROW % 5, "", KIND),
        "y": np.where(A > 20, "up", "down"),
    }
    message = umlp(f"train {write(columns)} --ignore old", status=1).stderr
    assert "--missing ERR" in message
    advice = re.search(r"Give (--ignore .*) to leave", message)[1]
    assert "Features: x\n" in umlp(f"train t.csv --hidden 0 {advice}").stderr


def test_a_code_in_the_target_stops_training_until_it_is_declared():
    write({"a": A, "b": B, "y": np.where(ROW % 50 < 9, -200, A - B / 2)})
    assert "--missing y=-200 " in umlp("train t.csv", status=1).stderr
    umlp("train t.csv --missing y=-200 --hidden 0")
    result = umlp("eval model.umlp t.csv --json")
    assert "Skipped 18 of 100" in result.stderr
    assert '"samples": 82' in result.stdout


def test_codes_are_all_named_at_once_and_a_lone_glitch_in_windows_is_none():
    write({"a": np.select([ROW < 9, ROW < 12, ROW > 96], [-200, -9999, 999.9], A), "b": B})
    with pytest.raises(UmlpError, match=r"(?s)line 11: a is -9999.*a=-9999,a=-200,a=999.9 "):
        refuse_codes(read_training("t.csv", task="anomaly", window=4, hop=1))
    write({"a": np.where(ROW == 50, -200, A)})
    refuse_codes(read_training("t.csv", task="anomaly", window=4, hop=1))


@pytest.mark.parametrize(
    "column",
    [np.where(ROW % 9, 230 + A, 0), A.clip(16, 22), np.resize([1, 2, 500], 100), np.exp(A / 2)],
    ids=["off", "saturated", "settings", "long tail"],
)
def test_ordinary_columns_hold_no_codes(column):
    assert refuse_codes(from_arrays(A, column, "regress")) is None


@pytest.mark.parametrize("missing", ["fan=24,y=-1", "2=24,4=-1", ["Fan = 24", -1]])
def test_a_code_can_name_its_column(missing):
    fan, heat, y = np.where(ROW < 9, 24, ROW % 5), 15 + ROW * 7 % 20, np.where(ROW > 96, -1, A)
    dataset = read_training(write({"id": ROW, "fan": fan, "heat": heat, "y": y}), missing=missing)
    assert dataset.x[:, 1].tolist() == heat[9:97].tolist() and 24 in dataset.x[:, 1]
    np.savetxt("bare.csv", np.c_[fan, heat, y], delimiter=",")
    for later in ("bare.csv", write({"y": y, "heat": heat, "fan": fan})):
        assert np.array_equal(read_for(dataset.description, 2, later, labelled=True).x, dataset.x)
    assert 24 not in read_for(dataset.description, 2, later, labelled=False, missing="heat=24").x
    with pytest.raises(UmlpError, match="no column 'fun'"):
        read_training(later, missing="fun=24")


def test_codes_in_arrays():
    np.savez("t.npz", x=np.float32([np.where(ROW < 7, -999.9, A), B]).T, y=KIND)
    dataset = read_training("t.npz", missing=[-999.9])
    assert len(dataset) == len(read_for(dataset.description, 2, "t.npz", labelled=True)) == 93


@pytest.mark.parametrize("port", ["", "--port virtual"])
@pytest.mark.parametrize(("label", "empty"), [(KIND, [""] * 3), (A - B, [""])])
def test_predict_keeps_a_row_for_each_row(label, empty, port, request):
    if port:
        request.getfixturevalue("unix_micropython")
    umlp(f"train {write({'a': A, 'b': B, 'y': label})} --missing ERR --hidden 0")

    def predicted(text):
        Path("new.csv").write_text(text)
        return list(csv.reader(io.StringIO(umlp(f"predict model.umlp new.csv {port}").stdout)))[1:]

    first, second = predicted("a,b\n18,22\n23,19\n")
    found = predicted("a,b\nERR,1\n18,22\n7\n1,2,3\n23,19\n5,\n")
    assert found == [empty, first, empty, empty, second, empty]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gets_a_message():
    umlp(f"train {write({'a': A, 'b': B, 'y': KIND})} --hidden 0")
    command = [sys.executable, "-c", "from umlp_tools.cli import main; main()"]
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [*command, "predict", "model.umlp", "t.csv"], stdout=full, stderr=subprocess.PIPE
        )
    assert result.stderr == b"Error: cannot write the output: No space left on device\n"
    assert result.returncode == 1
