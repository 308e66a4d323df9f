"""test_three_files.py runs these in a copy of umlp that has the operation of examples/operation."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from umlp_host.ops.total import Float as Total

import umlp_host
from boards import on
from umlp_host import Dense, Model, UmlpError, quantize, train
from umlp_host.data import from_arrays
from umlp_host.footprint import footprint
from umlp_host.training import Settings, trials
from umlp_tools.cli import main

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-1, 1, (600, 4)).astype(np.float32)
Y = (X[:, 0] * X[:, 1] > 0).astype(int)
RESIDUAL = [
    Dense(RANDOM.normal(0, 0.4, (12, 4)), np.zeros(12), "relu"),
    Dense(RANDOM.normal(0, 0.3, (12, 12)), np.zeros(12), "relu"),
    Total(12, sources=(1, 2)),
]
QUICK = {"epochs": 30, "weight_decay": 0.01}


@pytest.fixture(scope="module")
def network():
    return train(X, Y, front=RESIDUAL, hidden=[8], **QUICK)


@pytest.fixture(scope="module")
def path(network, tmp_path_factory):
    path = tmp_path_factory.mktemp("residual") / "model.umlp"
    quantize(network, X, Y, bits=8).save(path)
    return path


def test_training_reaches_the_layers_on_both_branches(network):
    assert [layer.kind for layer in network.layers] == ["dense", "dense", "total", "dense", "dense"]
    assert np.mean(network.classify(X) == Y) > 0.95
    for before, after in zip(RESIDUAL[:2], network.layers, strict=False):
        assert np.abs(after.weights - before.weights).max() > 0.1


def test_widths_are_only_for_layers_with_weights():
    bits = [8, 4, 4, 16]
    model = quantize(train(X, Y, front=RESIDUAL, hidden=[8], bits=bits, **QUICK), X, bits=bits)
    widths = [layer.quantization.width for layer in model.layers]
    assert [width and width.bits for width in widths] == [8, 4, None, 4, 16]
    assert np.mean(model.classify(X) == Y) > 0.93


def test_a_budget_counts_a_front_without_weights():
    data, settings = from_arrays(X, Y), Settings(front=[Total(4, sources=(0, 0))], bits=8, **QUICK)
    assert 750 < max(trial.size for trial in trials(data, 800, settings)) <= 800
    with pytest.raises(UmlpError, match="a front that has weights"):
        next(trials(data, 800, Settings(front=RESIDUAL)))


def test_info_and_footprint_cover_it(path):
    facts = json.loads(CliRunner().invoke(main, ["info", str(path), "--json"]).output)
    assert facts["layers"][2].items() >= {"kind": "total", "sources": [1, 2], "bytes": 0}.items()
    assert facts["weights"] == facts["multiply_adds"] == 4 * 12 + 12 * 12 + 12 * 8 + 8 * 2
    assert footprint(umlp_host.load(path)).flash == path.stat().st_size
    assert " total " in CliRunner().invoke(main, ["info", str(path)]).output


def test_a_format_without_it_is_refused(network, tmp_path):
    with pytest.raises(UmlpError, match="dense, dense, total"):
        umlp_host.export(network, tmp_path / "network.model")


@on("unix", "m0")
def test_it_runs_and_the_layers_after_it_are_tuned(device, path):
    model, rows = umlp_host.load(path), X[:40]
    device.install().put({"model.umlp": path.read_bytes(), "x": rows.tobytes()})
    before, after = device.values(f"""
        import umlp
        from array import array
        from umlp.train import Trainer
        with open("x", "rb") as file:
            rows = [array("f", file.read(16)) for _ in range(40)]
        net = umlp.load("model.umlp")
        print([list(net.forward(x)) for x in rows])
        trainer = Trainer(net)
        for _ in range(20):
            for x, y in zip(rows, {(1 - Y[:40]).tolist()}):
                trainer.step(x, y)
        print([list(net.forward(x)) for x in rows])
        net.save("tuned.umlp")
    """)
    tuned = Model.from_bytes(device.get("tuned.umlp"))
    assert before == model.forward(rows).tolist() and after == tuned.forward(rows).tolist()
    assert (
        np.mean(model.classify(rows) == Y[:40])
        > 0.9
        > 0.2
        > np.mean(tuned.classify(rows) == Y[:40])
    )
    is_same = [
        old.pack() == new.pack() for old, new in zip(model.layers, tuned.layers, strict=True)
    ]
    assert is_same == [True, True, True, False, False]


@on("unix", "m0")
@pytest.mark.parametrize("bits", [8, 16])
def test_an_anomaly_model_reproduces_what_a_weightless_front_gives(device, bits):
    normal = X[:, :1] * np.float32([1, 2, -1, 3]) + X / 50
    rows = np.float32([normal[0], normal[1], [1, -2, 1, 3]])
    network = train(normal, task="anomaly", front=[Total(4, sources=(0, 0))], **QUICK)
    model = Model.from_bytes(quantize(network, normal, bits=bits).to_bytes())
    assert model.compared == network.compared == 1
    doubled = 2 * network.scale(rows)
    expected = np.square(network.predict(rows) - doubled).mean(axis=1)
    np.testing.assert_allclose(network.score(rows), expected)
    np.testing.assert_allclose(model.score(rows), expected, rtol=0.1, atol=0.01)
    assert (model.score(rows) > model.threshold).tolist() == [False, False, True]
    device.install().put({"model.umlp": model.to_bytes()})
    *scores, tuned = device.values(f"""
        import umlp
        from umlp.train import Trainer
        net = umlp.load("model.umlp")
        for x in {rows.tolist()}:
            print(net.score(x))
        trainer = Trainer(net)
        for _ in range(200):
            trainer.step(x)
        print(net.score(x))
    """)
    assert tuned < scores[-1] / 2
    np.testing.assert_allclose(scores, model.score(rows), rtol=1e-5)
