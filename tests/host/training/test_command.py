import contextlib
import itertools
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_iris

import umlp_host
from umlp_host.footprint import footprint
from umlp_tools.cli import main
from umlp_tools.commands import train as command

X, Y = load_iris(return_X_y=True)
QUICK = "--epochs 30 --weight-decay 0.1"
ONE_NETWORK = "--hidden 8 --epochs 15 --weight-decay 0.1"
SPREAD = r"integer +accuracy ([\d.]+)%.*\n  blocks +accuracy from ([\d.]+)% to ([\d.]+)%"


@pytest.fixture(autouse=True)
def folder(tmp_path):
    with contextlib.chdir(tmp_path):
        rows = np.column_stack([X, Y])
        np.savetxt("iris.csv", rows, "%g", ",", header="a,b,c,d,kind", comments="")
        yield tmp_path


def train(arguments):
    return CliRunner().invoke(main, ["train", *arguments.split()], catch_exceptions=False)


def test_it_reports_quality_and_size_of_the_file_that_it_saves(folder):
    result = train(f"iris.csv {QUICK} --plot curves.png")
    model = umlp_host.load("model.umlp")
    assert (model.classify(X) == Y).mean() > 0.95
    assert "a, b, c, d" in result.stderr and "Warning" not in result.stderr
    assert re.search(r"on 150 held-out samples, in 5 blocks\n  float +acc.*\n  int", result.stdout)
    mean, low, high = map(float, re.search(SPREAD, result.stdout).groups())
    assert 80 < low < mean < high
    assert f"{footprint(model).flash:,} bytes" in result.stdout
    assert f"{footprint(model).ram:,} bytes" in result.stdout
    assert (folder / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_the_same_command_gives_the_same_file(folder):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(f"iris.csv -o {name} --seed {seed} {QUICK}")
    first, again, other = ((folder / name).read_bytes() for name in "abc")
    assert first == again != other


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        ("--hidden 6 --bits 4,8", "4-6-3 at 4,8 bits"),
        ("--hidden 0 --bits 16", "4-3 at 16 bits"),
        ("--label c,d --ignore kind", "RMSE"),
        ("--task anomaly --ignore kind", "1 normal sample in 31"),
        ("--validation 0", "none were held out"),
    ],
)
def test_options(options, printed):
    assert printed in train(f"iris.csv {QUICK} {options}").stdout


def test_a_budget_shows_what_it_tried_and_keeps_the_best(folder):
    printed = train(f"iris.csv {QUICK} --budget 0.8k").stdout
    tried = re.findall(r"Tried: .* (\d+) bytes .*balanced accuracy ([\d.]+)%", printed)
    size, _ = max(tried, key=lambda row: (float(row[1]), -int(row[0])))
    assert len(tried) > 3
    assert (folder / "model.umlp").stat().st_size == int(size) <= 800


@pytest.mark.parametrize("kind", ["classes", "rare class", "targets"])
def test_a_useless_model_fails_and_replaces_nothing(folder, kind):
    x, y = np.random.default_rng(0).normal(size=(2, 1000))
    y = {"classes": y > 0, "rare class": y > 1.5, "targets": y}[kind]
    np.savez("noise.npz", x=x, y=y)
    first = train(f"noise.npz {ONE_NETWORK}")
    assert first.exit_code != 0 and "no better than a guess" in first.stderr
    assert umlp_host.load("model.umlp").inputs == 1
    assert train(f"iris.csv {QUICK} --validation 0").exit_code == 0
    good = (folder / "model.umlp").read_bytes()
    assert train(f"noise.npz {ONE_NETWORK}").exit_code != 0
    assert (folder / "model.umlp").read_bytes() == good


def test_advice_on_a_useless_model_names_no_option_that_was_given():
    np.savez("flat.npz", x=np.ones((60, 2)), y=np.arange(60) % 2)
    np.savez("later.npz", x=np.ones((20, 2)), y=np.arange(20) % 2)
    assert "use --validation 0" in train(f"flat.npz {QUICK}").stderr
    for options in ("--validation 0", "--validate later.npz"):
        advice = train(f"flat.npz {QUICK} {options}").stderr
        assert "no better than a guess" in advice and "--validation" not in advice


def test_redirected_output_gets_a_line_of_progress_now_and_then(monkeypatch):
    assert "Training:" not in train("iris.csv --epochs 3 --validation 0").stderr
    seconds = itertools.count(step=4)
    monkeypatch.setattr(command, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    result = train("iris.csv --epochs 7 --validation 0")
    assert re.findall(r"Training: all samples.* epoch (\d) of 7, loss", result.stderr) == ["3", "6"]
    assert "Training:" not in result.stdout and "\r" not in result.stderr


def test_what_a_board_learned_is_not_replaced(folder):
    train(f"iris.csv {QUICK}")
    learned = replace(umlp_host.load("model.umlp"), origin=1, learned=40).to_bytes()
    (folder / "model.umlp").write_bytes(learned)
    assert train(f"iris.csv {QUICK}").exit_code != 0
    assert (folder / "model.umlp").read_bytes() == learned


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--rate 1e9", "diverged"),
        ("--budget 100", "smallest takes"),
        ("--budget lots", "such as 16000"),
        ("--hidden 8x8", "commas"),
        ("--bits 5", "4, 8 or 16"),
        ("--bits 0", "4, 8 or 16"),
        ("--augment", "leave out --augment"),
        ("--epochs 0", "epochs must be"),
        ("-o iris.csv", "is not a model"),
        ("-o nowhere/model.umlp", "no such folder"),
        ("--plot nowhere/curves.png", "no such folder"),
    ],
)
def test_a_failure_names_its_cause_and_changes_no_file(folder, options, message):
    (folder / "model.umlp").write_bytes(b"the earlier model")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = train(f"iris.csv {options}")
    assert result.exit_code != 0 and message in result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_bits_that_lose_too_much_fail_and_replace_nothing(folder):
    a, gap = np.random.default_rng(0).uniform([0, 0], [1000, 20], (1500, 2)).T
    np.savez("close.npz", x=np.column_stack([a, a + gap]), y=gap > 10)
    assert train("close.npz --hidden 0").exit_code == 0
    good = (folder / "model.umlp").read_bytes()
    result = train("close.npz --hidden 0 --bits 4")
    assert result.exit_code != 0 and "points of accuracy" in result.stderr
    assert (folder / "model.umlp").read_bytes() == good


def test_rounding_a_perfect_fit_is_a_fault_only_if_it_shows():
    x = np.linspace(0, 1, 400)
    np.savez("line.npz", x=x, y=3 * x)
    assert "these bits add" in train(f"line.npz {QUICK} --bits 8").stderr
    assert train(f"line.npz {QUICK}").exit_code == 0
