"""The two reference networks, as the examples train them."""

import runpy

import pytest

from boards import CHECKOUT
from umlp_host import quantize
from umlp_host.data import read_training

EXAMPLES = CHECKOUT / "examples" / "host"


def test_784_9_1_gets_twenty_of_twenty(capsys):
    runpy.run_path(EXAMPLES / "zero_or_one.py", run_name="__main__")
    assert capsys.readouterr().out == "float: 20 of 20 right\ninteger: 20 of 20 right\n"


def test_784_9_1_on_the_original_images(shared_data):
    seen, unseen = (read_training([shared_data / "digits01" / part]) for part in ("train", "test"))
    network = runpy.run_path(EXAMPLES / "zero_or_one.py")["train"](seen.x, seen.y)
    assert [layer.weights.shape for layer in network.layers] == [(9, 784), (1, 9)]
    assert (network.classify(unseen.x) == unseen.y).all()
    assert (quantize(network, seen.x).classify(unseen.x) == unseen.y).all()


def test_16_32_10_recognises_its_4(capsys):
    network = runpy.run_path(EXAMPLES / "four.py")["network"]
    outputs = [float(line.split()[1]) for line in capsys.readouterr().out.splitlines()]
    assert outputs == pytest.approx([0, 0, 0, 0, 1, 0, 0, 0, 0, 0], abs=0.03)
    assert not any(layer.bias.any() for layer in network.layers)
