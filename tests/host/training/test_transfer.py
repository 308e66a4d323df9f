"""`--backbone`, with small random backbones that the tests make."""

import contextlib
import json

import numpy as np
import pytest
from PIL import Image

import onnx_graphs
import umlp_host
from boards import on
from onnx_graphs import node
from sounds import umlp
from tflite_files import Network
from umlp_host import Model, UmlpError
from umlp_host.importers.backbone import Backbone
from umlp_host.model.heads import values_for_head
from umlp_host.quantization.maps import BYTE_MAP

PORT = ("--port", "virtual")
TINTS = np.array([[200, 60, 60], [60, 200, 60], [60, 60, 200], [220, 220, 30]])


@pytest.fixture(autouse=True)
def folder(tmp_path):
    with contextlib.chdir(tmp_path):
        yield tmp_path


def pictures(count, classes=3, seed=0, sides=(16, 16)):
    y = np.arange(count) % classes
    noise = np.random.default_rng(seed).normal(0, 25, (count, *sides, 3))
    return (TINTS[y, None, None] + noise).clip(0, 255).astype(np.uint8), y


def convolutions(x):
    """Three convolutions and a sum, which end in 24 channels."""
    random, network = np.random.default_rng(0), Network(x)
    for count, stride in (8, 2), (24, 2), (24, 1):
        weights = random.normal(size=(count, 3, 3, network.shape[-1]))
        operands = weights / np.sqrt(weights[0].size), random.normal(0, 0.2, count)
        network.add("CONV_2D", *operands, same=True, stride=(stride, stride), fused="RELU")
    network.add("ADD", 2)
    return network


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    """An int8 classifier for pixels from -1 to 1, whose classifier has a convolution too."""
    x = np.concatenate([pictures(8, 4)[0], np.zeros((1, 16, 16, 3)), np.full((1, 16, 16, 3), 255)])
    network, random = convolutions(x / 127.5 - 1), np.random.default_rng(1)
    network.add("CONV_2D", random.normal(size=(2, 1, 1, 24)), np.zeros(2))
    network.add("RESHAPE", np.array([1, -1]))
    network.add("FULLY_CONNECTED", random.normal(size=(7, 32)), np.zeros(7))
    return network.save(tmp_path_factory.mktemp("backbone"), "int8")


@pytest.fixture(scope="module")
def model(backbone):
    return umlp_host.transfer(backbone, *pictures(60), labels=["red", "green", "blue"])


def save_photos(folder, x, y, mode="RGB"):
    for at, (picture, label) in enumerate(zip(x, y, strict=True)):
        (folder / f"class{label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).convert(mode).save(folder / f"class{label}" / f"{at}.png")


def test_the_backbone_keeps_its_own_integers_and_gets_a_linear_head(backbone, model):
    imported = umlp_host.import_model(backbone, task="classify").quantize().model
    assert [a.kind for a in model.layers] == [*["convolution"] * 3, "add", "pool", "dense"]
    for own, theirs in zip(model.layers[:3], imported.layers, strict=False):
        assert np.array_equal(own.weights, theirs.weights)
        assert np.array_equal(own.multipliers, theirs.multipliers)
    x, y = pictures(40, 4, seed=1)
    stored = Model.from_bytes(model.to_bytes())
    assert stored.input_maps == BYTE_MAP and stored.labels == ("red", "green", "blue")
    assert np.array_equal(stored.classify(x[y < 3]), y[y < 3])
    is_unknown = stored.score(x) > stored.threshold
    assert is_unknown[y == 3].all() and is_unknown[y < 3].mean() < 0.2


def test_dull_pictures_do_not_narrow_the_backbones_scales(backbone, model):
    x = pictures(8)[0].reshape(8, -1) // 16 + 120
    for own, usual in zip(Backbone.read(backbone).pooled(x).layers[:3], model.layers, strict=False):
        assert np.array_equal(own.multipliers, usual.multipliers)


@pytest.mark.parametrize("sides", [(16, 16), (11, 13), (20, 6)])
def test_pooled_values_follow_litert_at_any_size(backbone, folder, sides):
    x, _ = pictures(8, 4, sides=sides)
    expected = convolutions(x / 127.5 - 1).values[-1].mean(axis=(1, 2))
    x = x.reshape(8, -1)
    found = Backbone.read(backbone).resized((*sides, 3)).pooled(x).predict(x)
    assert np.abs(found - expected).max() < 0.03 * expected.max()


@pytest.mark.parametrize("side", [8, 6])
def test_a_float_backbone_takes_the_scaling_that_is_given(folder, side):
    """As PyTorch writes them: channels first, squeeze and excite, and a log-softmax."""
    random = np.random.default_rng(0)
    first, gate, last = (
        random.normal(0, 0.3, shape).astype("f") for shape in [(6, 3, 3, 3), (6, 6, 1, 1), (6, 4)]
    )
    steps = [node("Conv", "x", first, pads=[1] * 4, strides=[2, 2]), node("Relu")]
    steps += [node("GlobalAveragePool"), node("Conv", ".", gate), node("Sigmoid")]
    steps += [node("Mul", 1, "."), node("GlobalAveragePool"), node("Flatten")]
    mean, std, (x, _) = [120, 110, 100], [60, 50, 70], pictures(20, 4, sides=(side, side))
    planes = np.moveaxis((x - mean) / std, 3, 1).astype("f")
    (expected,) = onnx_graphs.run(onnx_graphs.save(folder, steps, ("n", 3, side, side)), planes)
    steps += [node("Gemm", ".", last), node("LogSoftmax")]
    frozen = Backbone.read(onnx_graphs.save(folder, steps, ("n", 3, 8, 8)), mean, std)
    x = x.reshape(20, -1)
    found = frozen.resized((side, side, 3)).pooled(x).predict(x)
    assert np.abs(found - expected).max() < 0.04 * expected.max()


@pytest.mark.parametrize("settings", [{"bits": 16}, {"bits": 4}, {"hidden": [8]}])
def test_any_head_joins_its_backbone(backbone, settings):
    x, y = pictures(30)
    model = umlp_host.transfer(backbone, x, y, validation=0, epochs=100, **settings)
    assert np.array_equal(Model.from_bytes(model.to_bytes()).classify(x), y) and model.has_score


def test_a_regression(backbone):
    x, y = pictures(30)
    model = umlp_host.transfer(backbone, x, 10.5 * y, task="regress", validation=0)
    assert np.abs(model.predict(x)[:, 0] - 10.5 * y).max() < 3


def test_each_picture_goes_through_the_backbone_once(backbone, monkeypatch):
    counts = []

    def counted(frozen, x):
        counts.append(len(x))
        return values_for_head(frozen, x)

    monkeypatch.setattr("umlp_host.training.transfer.values_for_head", counted)
    umlp_host.transfer(backbone, *pictures(30), epochs=3)
    assert counts == [30]


def test_a_budget_takes_the_longest_cut_that_fits(backbone, model):
    def within(budget):
        x, y = pictures(60)
        names = model.labels
        return umlp_host.transfer(backbone, x, y, labels=names, budget=budget, validation=0)

    size = len(model.to_bytes())
    whole, shorter, shortest = map(within, (size, size - 1, 1500))
    assert [len(each.layers) for each in (whole, shorter, shortest)] == [6, 5, 3]
    assert len(shorter.to_bytes()) < size and len(shortest.to_bytes()) <= 1500
    with pytest.raises(UmlpError, match="no cut of this backbone fits 100 bytes: the shortest"):
        within(100)


@pytest.mark.parametrize(("mode", "resize"), [("RGB", ()), ("L", ("--resize", "12x10"))])
def test_the_command_scales_photos_and_gives_them_the_backbones_colours(
    backbone, folder, mode, resize
):
    for name, seed in ("photos", 0), ("later", 1):
        save_photos(folder / name, *pictures(24, 2, seed, (30, 40)), mode)
    report = umlp("train", "photos", "--backbone", backbone, "--validate", "later", *resize).stdout
    shapes = "10x12x3 to 3x3x24" if resize else "16x16x3 to 4x4x24"
    assert f"Backbone: 4 layers, {shapes}, on pixels from -1 to 0.99" in report
    assert json.loads(umlp("eval", "model.umlp", "later", "--json").stdout)["accuracy"] == 1


def test_a_float_backbone_with_no_scaling_gets_a_note(folder):
    weights = np.random.default_rng(0).normal(0, 0.01, (4, 3, 3, 3)).astype("f")
    source = onnx_graphs.save(folder, [node("Conv", "x", weights), node("Relu")], (1, 3, 8, 8))
    save_photos(folder / "photos", *pictures(12, 2))
    command = "train", "photos", "--backbone", source
    assert "--input-mean 127.5" in umlp(*command).stderr
    assert "--input-mean" not in umlp(*command, "--input-std", 255).stderr


def test_only_image_files_are_resized(backbone, folder):
    x, y = pictures(6)
    np.savez(path := folder / "pictures.npz", x=x, y=y)
    result = umlp("train", path, "--backbone", backbone, "--resize", "8x8", fails=True)
    assert "arrays at their own size" in result.stderr


def test_what_cannot_work_is_refused(backbone, folder):
    x, y = pictures(6)
    for arguments, settings, advice in [
        ((x / 255, y), {}, "whole pixels from 0 to 255"),
        ((x.reshape(6, -1), y), {}, "such as 16x16x3"),
        ((x,), {"task": "anomaly"}, "needs labels"),
        ((x, y), {"conv": [8]}, "leave out --conv"),
        ((x, y), {"input_std": 0}, "above zero"),
    ]:
        with pytest.raises(UmlpError, match=advice):
            umlp_host.transfer(backbone, *arguments, **settings)
    dense = onnx_graphs.save(folder, [node("Gemm", "x", np.ones((12, 3), "f"))])
    with pytest.raises(UmlpError, match="is no backbone"):
        umlp_host.transfer(dense, x, y)
    unpadded = onnx_graphs.save(
        folder, [node("Conv", "x", np.ones((4, 3, 5, 5), "f"))], (1, 3, 8, 8)
    )
    with pytest.raises(UmlpError, match="cannot follow pictures of 4x4: use its own size, 8x8"):
        umlp_host.transfer(unpadded, x[:, :4, :4], y)


@on("m0")
def test_a_board_calls_a_new_class_unknown_and_then_learns_it(device, model):
    x, y = pictures(40, 4, seed=2)
    device.install("compiled")
    device.put({"net.umlp": model.to_bytes(), "new": x[y == 3].tobytes(), "all": x[:8].tobytes()})
    code = """
import umlp
from umlp.train import Trainer
def each(name):
    with open(name, "rb") as file:
        while picture := file.read(768):
            yield picture
net = umlp.load("net.umlp", True)
print([list(net.forward(x)) for x in each("all")])
print(min(net.score(x) for x in each("new")) > net.threshold)
trainer = Trainer(net)
trainer.add_class("yellow")
for x in each("new"):
    trainer.step(x, "yellow")
print([net.classify(x) for x in each("all")])
"""
    assert device.values(code) == [model.forward(x[:8]).tolist(), True, y[:8].tolist()]


def test_learn_sends_only_pooled_values_and_ends_as_the_whole_model_would(
    unix_micropython, model, folder, monkeypatch
):
    x, y = pictures(48, 4, seed=3)
    np.savez("new.npz", x=x, y=np.array([*model.labels, "yellow"])[y])
    model.save("m.umlp")
    counts = []

    def counted(frozen, x):
        counts.append(len(x))
        return values_for_head(frozen, x)

    def learned(name, *options, fails=False):
        (folder / name).mkdir()
        monkeypatch.setenv("UMLP_VIRTUAL_BOARD", str(folder / name))
        umlp("learn", "m.umlp", "new.npz", *PORT, "--add", "yellow", *options, fails=fails)
        assert [path.name for path in (folder / name).glob("m.*")] == ["m.umlp"]
        return (folder / name / "m.umlp").read_bytes()

    monkeypatch.setattr("umlp_tools.board.head.values_for_head", counted)
    tuned = learned("head", "-o", "tuned.umlp")
    assert sum(counts) == len(x) and tuned == (folder / "tuned.umlp").read_bytes()
    assert learned("worse", "--allow-forgetting", "--rate", 1e-9, fails=True) == model.to_bytes()
    monkeypatch.setattr("umlp_tools.board.head._has_backbone", lambda *_: False)
    assert tuned == Model.from_bytes(learned("whole")).to_bytes()
    assert np.array_equal(Model.from_bytes(tuned).classify(x), y)
