"""umlp info, eval and predict."""

import csv
import io
import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import umlp_host
from umlp_host import Dense, FloatModel, load, quantize
from umlp_host.model.description import Description
from umlp_host.model.float_model import Scaling
from umlp_tools.cli import main

X = np.random.default_rng(0).uniform(-2, 2, (200, 2)).round(3)
IS_ABOVE = X[:, 0] > X[:, 1]


def umlp(*arguments, status=0):
    result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def predicted(*arguments):
    return list(csv.reader(io.StringIO(umlp("predict", "m.umlp", *arguments))))


def save(weights, activation, about):
    """A model with known weights and, like an imported one, nothing on how files are read."""
    weights = np.array(weights, float)
    inputs, outputs = (Scaling(np.zeros(n), np.ones(n)) for n in weights.shape[::-1])
    layers = [Dense(weights, np.zeros(len(weights)), activation)]
    network = FloatModel(layers, about, inputs, outputs, np.full(2, -2.0), np.full(2, 2.0))
    quantize(network, X, bits=16).save("m.umlp")


def table(*columns, name="t.csv"):
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(zip(*X.T, *columns, strict=True))
    return name


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("activation", "gain"), [("sigmoid", 1), ("linear", 1), ("tanh", 2)])
def test_one_output_gives_two_probabilities(activation, gain):
    save([[1, -1]], activation, Description("classify"))
    header, *rows = predicted(table())
    assert header == ["label", "0", "1"]
    rows, p = np.array(rows, float), 1 / (1 + np.exp(gain * (X[:, 1] - X[:, 0])))
    assert np.allclose(rows, np.transpose([IS_ABOVE, 1 - p, p]), atol=0.002)
    assert json.loads(umlp("eval", "m.umlp", table(IS_ABOVE * 1), "--json"))["accuracy"] == 1


@pytest.mark.parametrize(
    ("label", "cell"),
    [("=1+1", "'=1+1"), ("@a", "'@a"), ("-x", "'-x"), ("-1", "-1"), ('5% "茶", é', '5% "茶", é')],
)
def test_labels_stay_text(label, cell):
    save([[0, 1], [1, 0]], "softmax", Description("classify", (label, "b")))
    header, *rows = predicted(table())
    assert header == ["label", cell, "b"]
    assert [row[0] for row in rows] == np.where(IS_ABOVE, "b", cell).tolist()


def test_a_useless_model_does_not_look_good():
    save([[0, 0], [0, 0]], "softmax", Description("classify", ("fine", "fault")))
    data = table(["fault"] * 4 + ["fine"] * 196)
    figures = json.loads(umlp("eval", "m.umlp", data, "--json"))
    assert (figures["samples"], figures["confusion"]) == (200, [[196, 0], [4, 0]])
    assert (figures["accuracy"], figures["balanced_accuracy"]) == (0.98, 0.5)
    words = " ".join(umlp("eval", "m.umlp", data).split())
    assert "Balanced accuracy 50.00% Always the commonest class 98.00%" in words
    assert "fine 196 0 fault 4 0 Never recognised: fault" in words


def test_regression():
    save([[1, 1], [2, 0]], "linear", Description("regress"))
    data = table(X.sum(axis=1), 2 * X[:, 0] + 0.5)
    header, *rows = predicted(data)
    assert header == ["output1", "output2"]
    assert np.allclose(np.float32(rows), load("m.umlp").predict(X), rtol=1e-6)
    figures = json.loads(umlp("eval", "m.umlp", data, "--json"))
    assert [o["rmse"] for o in figures["outputs"]] == pytest.approx([0, 0.5], abs=0.001)
    assert figures["rmse"] == pytest.approx(0.5 / 2**0.5, abs=0.001)
    assert "RMSE" in umlp("eval", "m.umlp", data)


def test_anomalies():
    save([[1, 0], [0, 0]], "linear", Description("anomaly"))
    replace(load("m.umlp"), threshold=0.5).save("m.umlp")
    header, *rows = predicted(table())
    assert header == ["label", "score"]
    assert [float(row[1]) for row in rows] == pytest.approx(X[:, 1] ** 2 / 2, abs=0.002)
    assert [row[0] for row in rows] == np.where(abs(X[:, 1]) > 1, "anomaly", "normal").tolist()
    figures = json.loads(umlp("eval", "m.umlp", table(), "--json"))
    assert figures["anomalies"] == sum(abs(X[:, 1]) > 1)


MODELS = {
    "classify": ("softmax", ("$a^$", "茶"), [np.where(IS_ABOVE, "茶", "$a^$")]),
    "regress": ("linear", ("u", "v"), X.T),
    "anomaly": ("linear", (), []),
}


@pytest.fixture(params=MODELS)
def data(request):
    activation, labels, columns = MODELS[request.param]
    save([[0, 1], [1, 0]], activation, Description(request.param, labels))
    return table(*columns)


def test_a_board_prints_what_the_host_does(data, unix_micropython):
    on_board, on_host = predicted(data, "--port", "virtual"), predicted(data)
    assert [row[0] for row in on_board] == [row[0] for row in on_host]
    assert np.allclose(*(np.float32([r[1] for r in rows[1:]]) for rows in (on_board, on_host)))
    assert umlp("eval", "m.umlp", data, "--port", "virtual") == umlp("eval", "m.umlp", data)


def test_plots(data, tmp_path):
    umlp("eval", "m.umlp", data, "--plot", "p.svg")
    text = (tmp_path / "p.svg").read_text("utf-8")
    assert all(word in text for word in load("m.umlp").description.labels or ["threshold"])


def test_plot_mistakes_come_before_the_work(monkeypatch):
    assert ".png" in umlp("eval", "m.umlp", "t.csv", "--plot", "t.csv", status=1)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "[plot]" in umlp("eval", "m.umlp", "t.csv", "--plot", "p.png", status=1)


def test_inputs_in_other_units_are_pointed_out(tmp_path):
    save([[1, 1]], "linear", Description("regress"))
    (tmp_path / "t.csv").write_text("1,1\n900,1\n")
    result = CliRunner().invoke(main, ["predict", "m.umlp", "t.csv"])
    assert "50% of samples have inputs beyond" in result.stderr


def test_info(tmp_path):
    save([[1, -1]], "sigmoid", Description("classify", ("no", "yes"), ("left", "right")))
    facts = json.loads(umlp("info", "m.umlp", "--json"))
    (layer,) = facts["layers"]
    assert layer.items() >= {"inputs": 2, "outputs": 1, "bits": 16, "activation": "sigmoid"}.items()
    assert (facts["labels"], facts["flash"]) == (
        ["no", "yes"],
        (tmp_path / "m.umlp").stat().st_size,
    )
    assert facts["input_high"] == pytest.approx([2, 2], abs=0.01)
    assert "right -2 2" in " ".join(umlp("info", "m.umlp").split())
    assert "not a umlp model" in umlp("info", table(), status=1)
    assert "No such file" in umlp("info", "other.umlp", status=1)


def test_using_a_model_imports_nothing_that_makes_one():
    code = "from umlp_tools.commands import evaluate, predict\nimport sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert not re.search(r"umlp_host\.(training|quantization|importers|exporting)", loaded)
    assert not {"pandas", "bs4"} & {*loaded.split()}  # slow to import, and only tables need them
    assert all(callable(getattr(umlp_host, name)) for name in umlp_host.__all__)


def test_documented_modules_need_no_import_of_their_own():
    names = "footprint.footprint", "data.read_training", "quantization.choose", "training.fit"
    code = "import umlp_host\n" + "\n".join(f"umlp_host.{name}" for name in names)
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
