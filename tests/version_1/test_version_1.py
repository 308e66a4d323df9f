"""Models that umlp 0.1.0 stored, in format version 1, give for ever the answers that it gave.

Never write these files or answers.json again: they stand for users' own.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import umlp_host
from boards import on

FOLDER = Path(__file__).parent
ANSWERS = json.loads((FOLDER / "answers.json").read_text("utf-8"))
FILES = {f"{name}.umlp": (FOLDER / f"{name}.umlp").read_bytes() for name in ANSWERS}


def check(model, answers):
    about, x = model.description, answers["inputs"]
    assert (about.task, about.window) == (answers["task"], answers["window"])
    assert (list(about.labels), list(about.features)) == (answers["labels"], answers["features"])
    assert (model.threshold, model.learned) == (answers["threshold"], answers["learned"])
    assert [layer.shape.bits for layer in model.layers] == answers["bits"]
    assert model.forward(x).tolist() == answers["forward"]
    np.testing.assert_array_equal(model.predict(x), np.float32(answers["predict"]))
    if about.task == "classify":
        assert model.classify(x).tolist() == answers["classify"]
    if about.task == "anomaly":
        assert model.score(x).tolist() == answers["score"]


@pytest.mark.parametrize("name", ANSWERS)
def test_on_the_host(name):
    model = umlp_host.load(FOLDER / f"{name}.umlp")
    assert model.origin == ANSWERS[name]["origin"]
    check(model, ANSWERS[name])
    check(umlp_host.Model.from_bytes(model.to_bytes()), ANSWERS[name])


@pytest.mark.parametrize("stream", [False, True])
def test_on_a_board(device, stream):
    device.install().put(FILES)
    for name, answers in ANSWERS.items():
        facts, *rows = device.values(f"""
import umlp
net = umlp.load("{name}.umlp", {stream})
print(([str(label) for label in net.labels], net.window, net.learned, net.threshold))
for x in {answers["inputs"]}:
    verdict = net.{"classify" if "classify" in answers else "score"}
    has_verdict = {answers["task"] != "regress"}
    print((list(net.forward(x)), list(net.predict(x)), verdict(x) if has_verdict else 0))
""")
        labels, window, learned, threshold = facts
        assert labels == (answers["labels"] or [str(index) for index in range(len(labels))])
        assert (window, learned) == (answers["window"], answers["learned"])
        assert threshold == pytest.approx(answers["threshold"], 1e-6)
        forward, predictions, verdicts = zip(*rows, strict=True)
        assert list(forward) == answers["forward"], name
        np.testing.assert_allclose(predictions, answers["predict"], 1e-6, err_msg=name)
        expected = answers.get("classify") or answers.get("score") or 0
        np.testing.assert_allclose(verdicts, expected, 1e-6, err_msg=name)


@on("unix", "m0", "m4", "m0plain")
@pytest.mark.parametrize("stream", [False, True])
def test_saved_again_and_tuned_on_a_board(device, stream):
    device.install().put(FILES)
    for name, answers in ANSWERS.items():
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
