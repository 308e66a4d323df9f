"""A refusal lists every obstacle at once, with the names that the model's own tool gives."""

import numpy as np
import pytest

from keras_files import layer, model, save_h5
from onnx_graphs import node, save
from tflite_files import Network
from umlp_host import UmlpError, import_model


def obstacles(path):
    with pytest.raises(UmlpError, match="obstacles") as caught:
        import_model(path, task="regress")
    return [line.removeprefix("  - ") for line in str(caught.value).splitlines()[1:-1]]


def test_onnx(tmp_path):
    weights = np.ones((2, 2, 1, 1), np.float32)
    steps = [
        *[node("ConvTranspose", ".", weights), node("Relu")] * 5,
        node("MaxPool", kernel_shape=[2, 2], dilations=[2, 2]),
        node("Conv", ".", weights),
        node("Mine", domain="custom"),  # nothing tells the shape of its result
        node("Conv", ".", weights),
        node("Conv", ".", weights, novelty=1),
    ]
    assert obstacles(save(tmp_path, steps[:12], ("n", 2, 6, 6))) == [
        "ConvTranspose 'node0', 'node2', 'node4' and 2 more",
        "MaxPool 'node10': dilated pooling",
    ]
    assert obstacles(save(tmp_path, steps[11:], ("n", 2, 6, "width"))) == [
        "an input whose size is not fixed: leave only the batch size free",
        "custom.Mine 'node1'",
        "Conv 'node3' with novelty",
    ]


def test_tflite(tmp_path):
    network = Network(np.ones((1, 4, 4, 2)))
    network.add("L2_NORMALIZATION")
    network.add("MEAN", np.array([1, 2, 3]), keepDims=True)
    network.add("L2_NORMALIZATION")
    network.add("LOCAL_RESPONSE_NORMALIZATION", radius=1, bias=1.0)
    assert obstacles(network.save(tmp_path, "float")) == [
        "L2_NORMALIZATION (2 times)",
        "MEAN: a mean or a maximum along anything but height, width or time",
        "LOCAL_RESPONSE_NORMALIZATION",
    ]


@pytest.mark.parametrize("kind", ["Sequential", "Functional"])
def test_keras(tmp_path, kind):
    bicubic = layer("UpSampling2D", "up", size=[2, 2], interpolation="bicubic")
    layers = [
        layer("InputLayer", "input", batch_shape=[None, 4, 4, 2]),
        layer("Conv2DTranspose", "grow"),
        layer("Dense", "fine", np.ones((7, 3)), use_bias=False),
        layer("Resizing", "fit", height=3, width=3, crop_to_aspect_ratio=True),
        layer("Dense", "odd", np.ones((3, 3)), use_bias=False, activation="sparsemax"),
        bicubic | {"build_config": {"input_shape": [None, 3, 3, 3]}},
    ]
    assert obstacles(save_h5(tmp_path / "m.h5", model(kind, "m", *layers))) == [
        "Conv2DTranspose 'grow'",
        "Resizing 'fit' with crop_to_aspect_ratio",
        "Dense 'odd': the activation sparsemax",
        "UpSampling2D 'up': bicubic interpolation",
    ]
