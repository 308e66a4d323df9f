"""Sources whose channels come first, fed with images and windows."""

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from onnx_graphs import node, run, save
from umlp_host import UmlpError, import_model, load
from umlp_tools.cli import main

RANDOM = np.random.default_rng(0)
PIXELS = RANDOM.integers(256, size=(20, 4, 5, 3), dtype=np.uint8)
PLANES = PIXELS.transpose(0, 3, 1, 2).astype(np.float32)
ROWS = PIXELS.reshape(20, -1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "images").mkdir()
    for index, pixels in enumerate(PIXELS):
        Image.fromarray(pixels).save(f"images/{index}.png")
    np.save("planes.npy", PLANES)
    np.savetxt("log.csv", ROWS.reshape(-1, 3), delimiter=",")
    return tmp_path


def source(folder, *shape, outputs=2, **about):
    weights = RANDOM.normal(size=(np.prod(shape), outputs)).astype(np.float32)
    return save(folder, [node("Flatten"), node("MatMul", ".", weights)], ("n", *shape), **about)


def umlp(line, fails=False):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def assert_gives(x, expected):
    found = load("model.umlp").predict(x)
    np.testing.assert_allclose(found, expected, atol=np.ptp(expected) / 500)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((3, 4, 5), "--calibrate images"),
        ((3, 4, 5), "--input-range 0,255 --layout channels-first"),
        ((3, 20), "--calibrate log.csv --window 20"),
        ((3, 20), "--input-range 0,255 --window 20"),
        ((60,), "--calibrate images --layout channels-first"),
    ],
)
def test_channels_are_interleaved(folder, shape, options):
    path = source(folder, *shape)
    report = umlp(f"import m.onnx --task regress --input-mean 10,90,200 --input-std 64 {options}")
    assert "interleaved from the source's 3x" in report
    means = np.float32([10, 90, 200]).reshape(3, 1, 1)
    assert_gives(ROWS, run(path, (PLANES - means) / 64)[0])
    assert "another --layout" in umlp("predict model.umlp planes.npy", fails=True)


def test_arrays_shaped_as_the_source_keep_its_order(folder):
    path = source(folder, 3, 4, 5)
    umlp("import m.onnx --task regress --calibrate planes.npy --input-std 1,2,4")
    assert_gives(PLANES.reshape(20, -1), run(path, PLANES / np.float32([[[1]], [[2]], [[4]]]))[0])
    for data in ("images", "log.csv --window 20"):
        assert "takes 3x4x5" in umlp(f"predict model.umlp {data}", fails=True)


@pytest.mark.parametrize(
    ("shape", "data"), [((4, 5, 3), "images"), ((60,), "images"), ((20, 3), "log.csv --window 20")]
)
def test_channels_that_come_last_stay(folder, shape, data):
    path = source(folder, *shape)
    umlp(f"import m.onnx --task regress --calibrate {data}")
    assert_gives(ROWS, run(path, ROWS.astype(np.float32))[0])


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((3, 4, 5), "--input-range 0,1", "give --layout"),
        ((3, 3), "--input-range 0,1 --window 3", "give --layout"),
        ((60,), "--calibrate images", "give --layout"),
        ((3, 5, 4), "--calibrate images", "a sample has 4x5x3"),
        ((3, 4, 5), "--calibrate images --layout as-is", "a sample has 4x5x3"),
        ((60,), "--input-range 0,1 --layout channels-first", "plain row"),
    ],
)
def test_an_order_in_doubt_is_not_guessed(folder, shape, options, message):
    source(folder, *shape, producer_name="pytorch")
    assert message in umlp(f"import m.onnx --task regress {options}", fails=True)
    assert not (folder / "model.umlp").exists()


def test_an_autoencoders_outputs_follow_its_inputs(folder):
    path = source(folder, 3, 4, 5, outputs=60)
    with pytest.raises(UmlpError, match="give --layout"):
        import_model(path, task="anomaly")
    imported = import_model(path, task="anomaly", layout="channels-first")
    expected = np.square(run(path, PLANES)[0] - PLANES.reshape(20, -1)).mean(axis=1)
    np.testing.assert_allclose(imported.quantize(ROWS, bits=16).model.score(ROWS), expected, 0.01)
