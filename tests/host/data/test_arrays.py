"""Arrays in memory, array files and image folders."""

import gzip
import struct

import numpy as np
import pytest
from PIL import Image

from umlp_host import UmlpError
from umlp_host.data import from_arrays, read_for, read_training
from umlp_host.model.description import Description

IMAGES = np.random.default_rng(0).integers(0, 256, (6, 4, 5), np.uint8)
ROWS = IMAGES.reshape(6, 20)
Y = np.array([0, 1, 2, 0, 1, 2], np.uint8)


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(IMAGES)))
    (tmp_path / "t-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx(Y)))
    (tmp_path / "first").write_bytes(idx(IMAGES))
    (tmp_path / "second").write_bytes(idx(Y))
    (tmp_path / "cut").write_bytes(idx(IMAGES)[:-1])
    np.savez_compressed("both.npz", X=IMAGES, y=Y)
    np.savez("other.npz", images=IMAGES)
    np.savez("pickled.npz", x=ROWS, y=Y.astype(object))
    np.save("x.npy", ROWS)
    np.save("y.npy", Y[:, None])
    np.save("few_labels.npy", Y[:3])
    (tmp_path / "cut.npz").write_bytes((tmp_path / "both.npz").read_bytes()[:99])


@pytest.mark.parametrize("names", ["t-*", "t-images*", "first second", "both.npz", "y.npy x.npy"])
def test_array_files(names):
    dataset = read_training(names.split())
    again = read_for(dataset.description, 20, names.split(), labelled=True)
    for found in (dataset, again):
        assert found.x.dtype == np.uint8
        assert np.array_equal(found.x, ROWS) and np.array_equal(found.y, Y)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("cut second", "cut: damaged"),
        ("cut.npz", "damaged"),
        ("pickled.npz", "Python objects"),
        ("other.npz", "holds images"),
        ("x.npy", "no labels"),
        ("x.npy few_labels.npy", "6 samples"),
        ("nothing*.npy", "no such file"),
    ],
)
def test_bad_array_files(names, message):
    with pytest.raises(UmlpError, match=message):
        read_training(names.split())


def test_arrays_take_a_tables_options():
    np.savez("log.npz", x=ROWS[:, :2], y=np.repeat(["a", "b"], 3))
    dataset = read_training("log.npz", window=3)
    assert np.array_equal(dataset.x, ROWS[:, :2].reshape(2, 6))
    assert np.array_equal(read_for(dataset.description, 6, "log.npz", labelled=True).y, [0, 1])
    np.save("wave.npy", ROWS)
    assert (
        read_training(["x.npy", "wave.npy"], label_from_file=True).y.tolist() == [1] * 6 + [0] * 6
    )


def save_images(folder, images):
    for at, (image, label) in enumerate(zip(images, ["cat", "chat é"] * 3, strict=False)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / label / f"{5 * at}.PNG")
    return folder


@pytest.mark.parametrize(
    "stored",
    [
        IMAGES,
        np.stack([IMAGES] * 3, axis=-1),
        IMAGES.astype(np.uint16) * 257,
        np.stack([IMAGES * 0, 255 - IMAGES], axis=-1),
    ],
    ids=["grey", "rgb", "16 bits", "black ink on nothing"],
)
def test_image_folders(tmp_path, stored):
    folder = save_images(tmp_path / "set", stored)
    (folder / "cat" / "._0.png").write_text("hidden")
    (folder / "notes.txt").write_text("other")
    dataset = read_training(folder)
    assert np.array_equal(dataset.x, ROWS[[0, 2, 4, 1, 3, 5]])
    assert dataset.y.tolist() == [0, 0, 0, 1, 1, 1]
    assert dataset.description.labels == ("cat", "chat é")
    assert "notes.txt" in dataset.notes[0]


@pytest.mark.parametrize("bits", [8, 10, 12])
def test_16_bit_images_keep_the_top_of_the_bits_in_use(tmp_path, bits):
    deep, rows = IMAGES.astype(np.uint16) << bits - 8, ROWS[[0, 2, 4, 1, 3, 5]]
    dataset = read_training(folder := save_images(tmp_path / "set", deep))
    assert np.array_equal(dataset.x, rows)
    dim, bright = save_images(tmp_path / "dim", deep // 4), save_images(tmp_path / "lit", deep * 2)
    assert np.array_equal(read_for(dataset.description, 20, dim, labelled=False).x, rows // 4)
    later = read_for(dataset.description, 20, bright, labelled=False)
    assert later.x.max() == 255 and "Clipped" in later.notes[-1]
    released = dataset.description.with_format(pixel_bits=0)
    assert np.array_equal(read_for(released, 20, folder, labelled=False).x, rows >> 16 - bits)


def test_16_bit_images_that_8_bits_would_flatten_are_refused(tmp_path):
    with pytest.raises(UmlpError, match=r"almost flat in 8 bits: .*\.npz"):
        read_training(save_images(tmp_path / "heat", IMAGES.astype(np.uint16) + 30000))


def test_images_follow_the_model(tmp_path):
    colour = save_images(tmp_path / "colour", np.stack([IMAGES, IMAGES, ~IMAGES], axis=-1))
    assert read_training(colour).x.shape == (6, 60)
    assert read_for(Description("classify"), 20, colour, labelled=False).x.shape == (6, 20)
    turned = save_images(tmp_path / "turned", IMAGES.transpose(0, 2, 1))
    grey = save_images(tmp_path / "grey", IMAGES)
    with pytest.raises(UmlpError, match="4x5 values a sample, not 5x4: give --resize 5x4"):
        read_for(read_training(grey).description, 20, turned, labelled=False)
    with pytest.raises(UmlpError, match="--resize"):
        read_training([grey, turned])
    small = read_training([grey, turned], resize=(1, 1))
    one = read_for(small.description, 1, "grey/cat/0.PNG", labelled=False)
    assert one.x[0, 0] == pytest.approx(IMAGES[0].mean(), abs=1)
    (grey / "cat" / "bad.jpg").write_text("no image")
    with pytest.raises(UmlpError, match=r"bad\.jpg: not a readable image"):
        read_training(grey)


def test_from_arrays():
    assert from_arrays(ROWS, np.eye(3)[Y], "classify").y.tolist() == Y.tolist()
    assert from_arrays(ROWS, Y, labels=["c", "b", "a"]).y.tolist() == Y.tolist()
    assert from_arrays([1, 2], ["b", "a"], labels=["b", "a"]).y.tolist() == [0, 1]
    assert from_arrays([1, 2], [0.5, 1]).y.tolist() == [[0.5], [1]]


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[1], [np.nan]], [0, 1], r"x\[1, 0\] is NaN"),
        ([[1], [2]], [0, np.nan], r"y\[1, 0\] is NaN"),
        ([[1], [2]], ["a", None], r"y\[1\] is empty"),
        ([[1], [2, 3]], [0, 1], "rows of numbers"),
        ([[1], [2]], [0], "2 samples but y has 1"),
        ([], [], "no samples"),
        ([[1]], None, "no labels"),
    ],
)
def test_bad_arrays(x, y, message):
    with pytest.raises(UmlpError, match=message):
        from_arrays(x, y)
