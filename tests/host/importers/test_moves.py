"""Concatenation, slices, padding, transposes and resizing, against ONNX Runtime and LiteRT."""

import numpy as np
import pytest

from keras_files import layer, model, save_h5
from onnx_graphs import node, run, save
from tflite_files import BUILT_IN, Network, litert
from umlp_host import UmlpError, export, import_model
from umlp_host.ops.gather import Gather, pieces_of

RANDOM = np.random.default_rng(0)
PLANES = np.float32(RANDOM.uniform(-1, 1, (40, 4, 6, 8)) + RANDOM.normal(size=(40, 4, 1, 1)))
IMAGES = np.moveaxis(PLANES, 1, -1).copy()
ROWS = IMAGES.reshape(len(IMAGES), -1)


def normal(*shape):
    return np.float32(RANDOM.normal(size=shape) / np.sqrt(np.prod(shape[1:])))


def whole(*values):
    return np.array(values)


def conv(channels=4, source=".", filters=4, **how):
    return node("Conv", source, normal(filters, channels, 2, 2), normal(filters), **how)


def sliced(axis, start, end, step=1, source="."):
    return node("Slice", source, whole(start), whole(end), whole(axis), whole(step))


def resized(*sides, source=".", **how):
    if isinstance(sides[0], float):
        return node("Resize", source, "", np.float32([1, 1, *sides]), **how)
    return node("Resize", source, "", "", whole(*sides), axes=[2, 3], **how)


def error(found, expected):
    return np.sqrt(np.square(found - expected).mean()) / np.ptp(expected)


def between_convolutions(folder, steps):
    """Save the steps after a convolution, and before another and a dense layer."""
    steps = [conv(source="x", pads=[1, 1, 0, 0]), *steps]
    for more in (lambda y: [conv(y.shape[1])], lambda y: [node("Flatten"), dense(y[0].size)]):
        steps += more(run(save(folder, steps, ("n", 4, 6, 8), opset=19), PLANES[:1])[0])
    return save(folder, steps, ("n", 4, 6, 8), opset=19)


def dense(inputs):
    return node("Gemm", ".", normal(5, inputs), transB=1)


def check(path, x=PLANES, **how):
    """Compare the import with ONNX Runtime in floats and in integers, and return its kinds."""
    imported, expected = import_model(path, task="regress", **how), run(path, x)[0]
    rows = np.moveaxis(x, 1, -1).reshape(len(x), -1)
    np.testing.assert_allclose(imported.model.predict(rows), expected, atol=2e-4)
    assert error(imported.quantize(np.moveaxis(x, 1, -1)).model.predict(rows), expected) < 0.015
    return " ".join(each.kind for each in imported.model.layers)


SECOND = conv(source=0, pads=[0, 0, 1, 1])
MOVES = {
    "channels": [SECOND, node("Relu"), node("Concat", 0, 2, 0, axis=1)],
    "rows": [SECOND, node("Concat", 0, 1, axis=2)],
    "columns": [SECOND, node("Concat", 1, 0, axis=-1), node("Relu")],
    "with the input": [node("Concat", "x", 0, axis=1)],
    "strided": [sliced(3, 1, 99, 2), sliced(1, 3, 0, -1), node("Relu")],
    "picked": [node("Gather", ".", whole(3, 0, 1, 0, 2), axis=1)],
    "more channels": [node("Relu"), node("Pad", ".", whole(0, 2, 0, 1, 0, 3, 1, 0))],
    "a high fill": [node("Pad", ".", whole(0, 1, 0, 0, 0, 0, -2, 0), np.array(9, np.float32))],
    **{
        mode: [node("Pad", ".", whole(0, 0, 2, 1, 0, 0, 1, 3), mode=mode)]
        for mode in ("reflect", "edge", "wrap")
    },
    "tiled": [node("Tile", ".", whole(1, 2, 1, 3))],
    "transposed": [node("Transpose", perm=[0, 2, 1, 3])],
    "reshaped": [node("Reshape", ".", whole(0, 4, 12, 4))],
    "shuffled": [
        node("Reshape", ".", whole(0, 2, 2, 6, 8)),
        node("Transpose", perm=[0, 2, 1, 3, 4]),
        node("Reshape", ".", whole(0, 4, 6, 8)),
    ],
    "to space": [node("DepthToSpace", blocksize=2, mode="CRD")],
    "to depth": [node("SpaceToDepth", blocksize=2)],
    "enlarged and joined": [
        node("MaxPool", kernel_shape=[2, 2], strides=[2, 2]),
        resized(2.0, 2.0),
        node("Concat", ".", 0, axis=1),
    ],
}


@pytest.mark.parametrize("name", MOVES)
def test_onnx_moves_become_one_gather(tmp_path, name):
    kinds = check(between_convolutions(tmp_path, MOVES[name])).split()
    assert kinds.count("gather") in ((1, 2) if name in ("reflect", "edge", "wrap") else (1,))
    assert set(kinds) <= {"convolution", "gather", "dense", "pool", "depthwise", "rescale"}


CONVENTIONS = "half_pixel pytorch_half_pixel half_pixel_symmetric asymmetric align_corners"


@pytest.mark.parametrize("convention", CONVENTIONS.split())
@pytest.mark.parametrize(
    "mode", ["linear", "floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]
)
def test_onnx_resizing(tmp_path, convention, mode):
    how = {"mode": mode} if mode == "linear" else {"nearest_mode": mode}
    for sides in ((2.0, 0.5), (9, 13), (4, 8)):
        step = resized(*sides, coordinate_transformation_mode=convention, **how)
        kinds = check(between_convolutions(tmp_path, [step]))
        assert mode == "linear" or "resize" not in kinds


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (resized(9, 9, mode="cubic"), "with mode cubic"),
        (resized(3, 3, mode="linear", antialias=1), "with antialias"),
        (resized(1.3, 1.3, mode="linear"), "no whole number of pixels"),
        (resized(9, 9, coordinate_transformation_mode="tf_crop_and_resize"), "tf_crop_and_resize"),
    ],
)
def test_other_resizing_is_refused_by_name(tmp_path, step, message):
    with pytest.raises(UmlpError, match=f"Resize 'node1'.*{message}"):
        import_model(save(tmp_path, [conv(), step], (1, 4, 6, 8), opset=19), task="regress")


@pytest.mark.parametrize(
    "first",
    [
        [resized(9, 5, mode="linear")],
        [
            sliced(2, 0, 99, 2),
            sliced(2, 1, 99, 2, "x"),
            node("Concat", 0, 1, axis=1),
            sliced(1, 2, 6),
        ],
        [node("Pad", ".", whole(0, 0, 1, 1, 0, 0, 1, 1), mode="reflect")],
    ],
)
def test_inputs_that_move_first_are_still_interleaved(tmp_path, first):
    steps = [*first, conv(), node("GlobalMaxPool"), node("Flatten")]
    check(save(tmp_path, steps, ("n", 4, 6, 8), opset=19), layout="channels-first")


def test_a_causal_convolution_needs_no_copy(tmp_path):
    steps = [node("Conv", ".", normal(3, 4, 3), pads=[2, 2]), sliced(2, 0, -2), node("Relu")]
    steps += [node("Gather", ".", np.array(-1), axis=2), dense(3)]
    assert check(save(tmp_path, steps, ("n", 4, 8)), PLANES[:, :, 0]) == "convolution gather dense"


@pytest.mark.parametrize("batch", [1, 4])
def test_dense_branches_are_split_and_joined_in_16_bits(tmp_path, batch):
    x, constant = ROWS[:, :12], np.tile(normal(1, 2), (batch, 1))
    steps = [sliced(1, 0, 5), dense(5), node("Relu"), sliced(1, 5, 12, source="x"), dense(7)]
    steps += [node("Concat", 2, constant, 4, "x", axis=1), dense(24)]
    path = save(tmp_path, steps, (batch, 12))
    expected = np.concatenate([run(path, rows)[0] for rows in x.reshape(-1, batch, 12)])
    assert error(import_model(path, task="regress").quantize(x).model.predict(x), expected) < 0.001


def test_an_export_imports_again(tmp_path):
    steps = [*MOVES["channels"], resized(7, 9, mode="linear"), *MOVES["more channels"]]
    first = (
        import_model(between_convolutions(tmp_path, steps), task="regress").quantize(IMAGES).model
    )
    export(first, tmp_path / "again.onnx")
    again = import_model(tmp_path / "again.onnx").quantize(IMAGES).model
    assert error(again.predict(ROWS), first.predict(ROWS)) < 0.015


def test_any_order_has_pieces_that_give_it():
    for order in RANDOM.integers(0, 9, (200, 12)) // RANDOM.integers(1, 9, (200, 1)):
        pieces = tuple(pieces_of(9, order, np.arange(12)))
        assert Gather((12,), pieces)(*[np.arange(9)[None]] * len(pieces))[0].tolist() == list(order)


def convolved(network):
    return network.add("CONV_2D", normal(4, 2, 2, network.shape[-1]), normal(4), same=True)


LITE = {
    "joined": ("CONCATENATION", [1, 1], {"axis": 3}),
    "strided": ("STRIDED_SLICE", whole([0, 1, 7, 0], [1, 6, 0, 3], [1, 2, -2, 1]), {}),
    "more channels": ("PAD", [whole([0, 0], [0, 1], [0, 0], [2, 2])], {}),
    "mirrored": ("MIRROR_PAD", [whole([0, 0], [2, 1], [1, 1], [0, 0])], {"mode": 1}),
    "reshaped": ("RESHAPE", [whole(1, 4, 12, 4)], {}),
    "to space": ("DEPTH_TO_SPACE", [], {"blockSize": 2}),
    "to depth": ("SPACE_TO_DEPTH", [], {"blockSize": 2}),
    **{
        f"{kind} {sides} {how}": (f"RESIZE_{kind}", [whole(*sides)], {how: True} if how else {})
        for kind in ("BILINEAR", "NEAREST_NEIGHBOR")
        for sides in ((12, 16), (9, 5))
        for how in ("", "alignCorners", "halfPixelCenters")
    },
}


@pytest.mark.parametrize("kind", ["float", "int8"])
@pytest.mark.parametrize("name", LITE)
def test_tflite(tmp_path, name, kind):
    network, (operator, operands, settings) = Network(IMAGES), LITE[name]
    convolved(network)
    network.add(operator, *operands, **settings)
    convolved(network)
    path = network.save(tmp_path, kind)
    imported, expected = import_model(path, task="regress"), litert(path, IMAGES, **BUILT_IN)
    assert error(imported.model.predict(ROWS), expected) < (1e-6 if kind == "float" else 0.01)
    assert error(imported.quantize(IMAGES).model.predict(ROWS), expected) < 0.015


KERAS = [
    (layer("UpSampling2D", "up", size=[2, 3], interpolation="nearest"), resized(2.0, 3.0)),
    (
        layer("UpSampling2D", "up", size=[2, 2], interpolation="bilinear"),
        resized(2.0, 2.0, mode="linear"),
    ),
    (
        layer("Resizing", "to", height=9, width=5, interpolation="bilinear"),
        resized(9, 5, mode="linear"),
    ),
    (
        layer("Resizing", "to", height=9, width=5, interpolation="nearest"),
        resized(9, 5, nearest_mode="round_prefer_ceil"),
    ),
    (layer("Cropping2D", "crop", cropping=[[1, 2], [0, 0]]), sliced(2, 1, -2)),
    (
        layer("Concatenate", "all", axis=2, reads=["conv", "in", "conv"]),
        node("Concat", 0, "x", 0, axis=3),
    ),
]


@pytest.mark.parametrize(("moving", "step"), KERAS)
def test_keras(tmp_path, moving, step):
    kernel = normal(1, 1, 4, 4)
    first = layer("InputLayer", "in", batch_shape=[None, 6, 8, 4])
    second = layer("Conv2D", "conv", kernel, strides=1, padding="valid", use_bias=False)
    path = save_h5(tmp_path / "m.h5", model("Functional", "m", first, second, moving))
    steps = [node("Conv", ".", kernel.T.copy()), step]
    (expected,) = run(save(tmp_path, steps, ("n", 4, 6, 8), opset=19), PLANES)
    found = import_model(path, task="regress").model.predict(ROWS)
    np.testing.assert_allclose(found, np.moveaxis(expected, 1, -1).reshape(found.shape), atol=1e-5)
