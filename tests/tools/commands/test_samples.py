"""What the commands say when images do not suit a convolutional model."""

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from random_graphs import convolution, dense, network_of
from umlp_host import quantize
from umlp_host.ops.shared.sliding import Sliding
from umlp_tools.cli import main


def predict(folder, high, size, command="predict"):
    """With a model like an imported one: 6 rows of 8 colour pixels, from 0 to `high`."""
    random = np.random.default_rng(0)
    layers = [convolution(random, Sliding((6, 8, 3), (3, 3)), 2), dense(random, 48, 2, "softmax")]
    network = network_of(layers, high=high, std=high)
    network.description = network.description.with_format(shape=(6, 8, 3))
    quantize(network, random.uniform(0, high, (20, 144))).save(folder / "m.umlp")
    (folder / "0").mkdir(exist_ok=True)
    Image.new("RGB", size, (200, 30, 90)).save(image := folder / "0" / "a.png")
    return CliRunner().invoke(main, [command, str(folder / "m.umlp"), str(image)])


@pytest.mark.parametrize("command", ["predict", "eval"])
def test_pixels_are_refused_by_a_model_that_wants_them_scaled(tmp_path, command):
    assert predict(tmp_path, 255, (8, 6), command).exit_code == 0
    result = predict(tmp_path, 1, (8, 6), command)
    assert result.exit_code == 1 and "--input-std 255" in result.stderr


@pytest.mark.parametrize("size", [(16, 12), (6, 8), (640, 480)])
def test_another_size_is_scaled_to_the_models(tmp_path, size):
    result = predict(tmp_path, 255, size)
    assert (result.exit_code, result.stdout) == (0, predict(tmp_path, 255, (8, 6)).stdout)
