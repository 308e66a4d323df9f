"""Models that a release stored give for ever the answers that it gave.

umlp 0.1.0 wrote the files in version_1, and 0.2.0 those in version_2. Never write them again: they
stand for users' own.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import umlp_host
from boards import DEVICES, PACKED, on
from umlp_tools.cli import main

FOLDER = Path(__file__).parent
ANSWERS = {
    f"{path.parent.name}/{name}": answers
    for path in sorted(FOLDER.glob("version_*/answers.json"))
    for name, answers in json.loads(path.read_text("utf-8")).items()
}
FILES = {f"{name}.umlp": (FOLDER / f"{name}.umlp").read_bytes() for name in ANSWERS}


def runnable(device):
    """The plain tier has only dense layers."""
    return {
        name: answers
        for name, answers in ANSWERS.items()
        if device.target.kernel != "plain" or set(answers.get("kinds", ())) <= {"dense"}
    }


def check(model, answers):
    about, x = model.description, answers["inputs"]
    assert (about.task, about.window) == (answers["task"], answers["window"])
    assert (list(about.labels), list(about.features)) == (answers["labels"], answers["features"])
    assert (model.threshold, model.learned) == (answers["threshold"], answers["learned"])
    if "bits" in answers:
        assert [layer.shape.bits for layer in model.layers] == answers["bits"]
    else:
        assert [layer.kind for layer in model.layers] == answers["kinds"]
        assert bytes(model.statistics).hex() == answers["statistics"]
        assert list(about.categories) == answers["categories"]
        assert about.sample_rate == answers["sample_rate"]
    assert model.forward(x).tolist() == answers["forward"]
    np.testing.assert_array_equal(model.predict(x), np.float32(answers["predict"]))
    if about.task == "classify":
        assert model.classify(x).tolist() == answers["classify"]
    if "score" in answers:
        assert model.score(x).tolist() == answers["score"]


@pytest.mark.parametrize("name", ANSWERS)
def test_on_the_host(name):
    model = umlp_host.load(FOLDER / f"{name}.umlp")
    assert model.origin == ANSWERS[name]["origin"]
    check(model, ANSWERS[name])
    check(umlp_host.Model.from_bytes(model.to_bytes()), ANSWERS[name])


@pytest.mark.parametrize("name", [name for name in ANSWERS if "printed" in ANSWERS[name]])
def test_a_later_file_is_read_as_it_was(name):
    paths = [str(FOLDER / f"{name}.{suffix}") for suffix in ("umlp", "csv")]
    assert CliRunner().invoke(main, ["predict", *paths]).stdout == ANSWERS[name]["printed"]


@pytest.mark.parametrize(
    ("device", "stream"),
    [*((name, False) for name in DEVICES if name not in PACKED), ("unix", True), ("m0", True)],
    indirect=["device"],
)
def test_on_a_board(device, stream):
    device.install().put(FILES)
    for name, answers in runnable(device).items():
        facts, *rows = device.values(f"""
import umlp
net = umlp.load("{name}.umlp", {stream})
print(([str(label) for label in net.labels], net.window, net.learned, net.threshold))
for x in {answers["inputs"]}:
    chosen = net.classify(x) if {"classify" in answers} else 0
    score = net.score(x) if {"score" in answers} else 0
    print((list(net.forward(x)), list(net.predict(x)), chosen, score))
""")
        labels, window, learned, threshold = facts
        assert labels == (answers["labels"] or [str(index) for index in range(len(labels))])
        assert (window, learned) == (answers["window"], answers["learned"])
        assert threshold == pytest.approx(answers["threshold"], 1e-6)
        forward, predictions, classes, scores = zip(*rows, strict=True)
        assert list(forward) == answers["forward"], name
        np.testing.assert_allclose(predictions, answers["predict"], 1e-6, err_msg=name)
        np.testing.assert_array_equal(classes, answers.get("classify", 0), name)
        np.testing.assert_allclose(scores, answers.get("score", 0), 1e-6, err_msg=name)


@on("unix", "m4", "m0plain")
@pytest.mark.parametrize("stream", [False, True])
def test_saved_again_and_tuned_on_a_board(device, stream):
    device.install().put(FILES)
    for name, answers in runnable(device).items():
        x = answers["inputs"][0]
        target = {"classify": 1, "regress": answers["predict"][1], "anomaly": None}[answers["task"]]
        [outputs] = device.values(f"""
import umlp
from umlp.train import Trainer
net = umlp.load("{name}.umlp", {stream})
net.save("copy.umlp")
Trainer(net, last=1).step({x}, {target})
net.save("{name}.umlp")
print(list(net.forward({x})))
""")
        files = device.files()
        check(umlp_host.Model.from_bytes(files["copy.umlp"]), answers)
        tuned = umlp_host.Model.from_bytes(files[f"{name}.umlp"])
        assert tuned.forward(x).tolist() == outputs, name
        assert tuned.learned == answers["learned"] + 1
        assert list(tuned.description.labels) == answers["labels"]
