"""The host, `umlp predict` and a board's Detector find the same objects in a grid of scores."""

import csv
import io

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw
from scipy import ndimage

from boards import CHECKOUT, MAX_HEAP, DeviceError, on
from random_graphs import network_of
from tflite_files import BUILT_IN, litert
from umlp.detector import objects_in
from umlp_host import export, find_objects, load, quantize
from umlp_host.data.images import scaled
from umlp_host.ops.convolution import Convolution
from umlp_host.ops.shared.sliding import Sliding
from umlp_host.ops.softmax import Softmax
from umlp_tools.cli import main

BALLOONS = CHECKOUT.parent / "shared" / "data" / "zoo" / "balloon_detector.tflite"
FIND = """
import umlp
from umlp.detector import Detector
net, file = umlp.load("m"), open("images", "rb")
detector = Detector(net, threshold=0.5)
while image := file.read(net.inputs):
    print(detector.find(image))
"""


def umlp(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def by_scipy(scores, threshold=0.5, first=1):
    found = []
    for label in range(first, scores.shape[2]):
        plane = scores[..., label]
        blobs, count = ndimage.label(plane >= threshold, np.ones((3, 3)))
        for blob in range(1, count + 1):
            y, x = (np.array(ndimage.center_of_mass(plane, blobs, blob)) + 0.5) / plane.shape
            found.append((label, x, y, plane[blobs == blob].max()))
    return sorted(found, key=lambda each: -each[3])


def assert_same(found, expected, places=1e-5, scores=1e-5):
    assert [each[0] for each in found] == [each[0] for each in expected]
    for ours, theirs in zip(found, expected, strict=True):
        assert ours[1:3] == pytest.approx(theirs[1:3], abs=places)
        assert ours[3] == pytest.approx(theirs[3], abs=scores)


def on_board(device, model, x):
    device.install().put({"m": model.to_bytes(), "images": x.tobytes()})
    return device.values(FIND, heap=MAX_HEAP)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It has an imported detector of red and green cells, 4 down and 6 across, and two photos."""
    folder, random = tmp_path_factory.mktemp("detector"), np.random.default_rng(0)
    weights = np.zeros((3, 2, 2, 3))
    weights[1, ..., 0] = weights[2, ..., 1] = 2
    cells = Convolution(weights, np.array([4.0, 0, 0]), sliding=Sliding((8, 12, 3), (2, 2), (2, 2)))
    network = network_of([cells, Softmax((4, 6, 3), 3)])
    network.description = network.description.with_format(shape=(8, 12, 3))
    export(quantize(network, random.uniform(0, 255, (50, 288)), bits=8), folder / "m.onnx")
    options = "--labels", "nothing,red,=green", "--input-range", "0,255", "-o", folder / "m.umlp"
    (folder / "photos").mkdir()
    photo = Image.new("RGB", (120, 80))
    photo.save(folder / "photos" / "empty.png")
    ImageDraw.Draw(photo).rectangle((0, 0, 39, 19), (255, 0, 0))
    ImageDraw.Draw(photo).rectangle((100, 60, 119, 79), (0, 200, 0))
    photo.save(folder / "photos" / "two.bmp")
    result = umlp("import", folder / "m.onnx", *options)
    assert result.exit_code == 0, result.output
    return folder


def test_objects_are_scipys_connected_cells():
    random = np.random.default_rng(0)
    for _ in range(100):
        scores, threshold = random.random(random.integers(1, (9, 9, 4))), random.uniform(0.3, 0.9)
        first = int(random.integers(2))
        found = objects_in(scores.ravel().tolist(), scores.shape, threshold, bool(first))
        assert_same(found, by_scipy(scores, threshold, first))


@on("unix", "m0")
def test_a_board_finds_what_the_host_finds(device, folder):
    model = load(folder / "m.umlp")
    x = np.random.default_rng(0).integers(0, 230, (10, model.inputs), np.uint8)
    for found, scores in zip(on_board(device, model, x), model.predict(x), strict=True):
        assert found
        assert_same(found, find_objects(model, scores))


@on("unix")
def test_another_kind_of_model_is_refused(device):
    code = "import umlp.detector\numlp.detector.Detector(umlp.create([2, 2], input_range=(0, 1)))"
    with pytest.raises(DeviceError, match=r"ValueError: .* a grid of class scores"):
        device.install().run(code)


@pytest.mark.usefixtures("unix_micropython")
def test_predict_prints_the_objects(folder):
    command = "predict", folder / "m.umlp", folder / "photos"
    header, *rows = csv.reader(io.StringIO(printed := umlp(*command).stdout))
    assert header == ["file", "label", "x", "y", "score"]
    name = str(folder / "photos" / "two.bmp")
    assert [row[:4] for row in rows] == [
        [name, "red", "0.1667", "0.1250"],
        [name, "'=green", "0.9167", "0.8750"],
    ]
    assert umlp(*command, "--port", "virtual").stdout == printed
    assert umlp(*command, "--threshold", "0.93").stdout.splitlines() == printed.splitlines()[:2]
    assert umlp(*command, "--no-objects").stdout.count(",") == 3 * (4 * 6 * 3 - 1)


def test_drawings_mark_the_objects_and_replace_only_drawings(folder, tmp_path):
    command = "predict", folder / "m.umlp", folder / "photos", "--draw"
    for _ in range(2):
        assert umlp(*command, tmp_path / "marked").exit_code == 0
    assert not np.asarray(Image.open(tmp_path / "marked" / "empty.png")).any()
    drawing = Image.open(tmp_path / "marked" / "two.bmp.png")
    assert drawing.getpixel((640 // 6, 427 // 8 + 11)) == (255, 255, 0)
    before = (photo := folder / "photos" / "empty.png").read_bytes()
    assert "is not a drawing" in umlp(*command, folder / "photos").stderr
    assert photo.read_bytes() == before


def test_commands_refuse_what_does_not_suit_a_detector(folder, tmp_path):
    result = umlp("import", folder / "m.onnx", "--labels", "red,green", "-o", tmp_path / "m.umlp")
    assert "needs 3 labels, not 2" in result.stderr
    np.save(arrays := tmp_path / "x.npy", np.zeros((1, 8, 12, 3), np.uint8))
    assert "needs image files" in umlp("predict", folder / "m.umlp", arrays, "--draw", "x").stderr
    result = umlp("predict", folder / "m.umlp", arrays, "--draw", "x", "--no-objects")
    assert "leave out --no-objects" in result.stderr
    assert "predict --draw" in umlp("eval", folder / "m.umlp", folder / "photos").stderr
    assert umlp("predict", folder / "m.umlp", arrays).stdout == "sample,label,x,y,score\n"


@pytest.mark.skipif(not BALLOONS.exists(), reason="the published model is absent")
@on("m4")
def test_a_published_detector_finds_what_its_own_runtime_does(device, tmp_path):
    photos = []
    for x, y in ((60, 60), (170, 110), (110, 190)):
        photos.append(photo := Image.new("RGB", (240, 240), (150, 150, 150)))
        ImageDraw.Draw(photo).ellipse((x - 14, y - 14, x + 14, y + 14), (60, 170, 60))
        ImageDraw.Draw(photo).ellipse((226 - y, x - 14, 254 - y, x + 14), (110, 60, 150))
    x = np.array([scaled(np.asarray(photo), (96, 96)).ravel() for photo in photos])
    assert umlp("import", BALLOONS, "--input-std", 255, "-o", tmp_path / "m.umlp").exit_code == 0
    model = load(tmp_path / "m.umlp")
    theirs = litert(BALLOONS, x / 255, **BUILT_IN).reshape(-1, 12, 12, 3)
    for found, scores, their in zip(
        on_board(device, model, x), model.predict(x), theirs, strict=True
    ):
        assert found
        assert_same(found, by_scipy(scores.reshape(12, 12, 3)))
        assert_same(sorted(found), sorted(by_scipy(their)), places=0.04, scores=0.15)
