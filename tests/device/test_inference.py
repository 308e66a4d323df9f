"""Every kernel gives the host reference's integers."""

import io

import numpy as np
import pytest

from boards import on
from random_models import random_model, random_rows
from umlp import records

RUN = """
import umlp
from array import array

def run(net):
    x = array("f", bytes(4 * net.inputs))
    for _ in range({rows}):
        rows.readinto(x)
        out.write(net.forward(x))
        out.write(net.predict(x))
        out.write(net.forward(bytes(min(255, int(abs(value))) for value in x)))
        extra = net.classify(x) if net.task == 0 else net.score(x) if net.task == 2 else 0
        out.write(array("f", [extra]))
    net.close()

with open("rows", "rb") as rows, open("out", "wb") as out:
    for index in range({count}):
        run(umlp.load("%d.umlp" % index, stream={stream}))
"""


def check(device, models, rows=5, stream=False):
    samples = [random_rows(model, rows) for model in models]
    device.put({f"{index}.umlp": model.to_bytes() for index, model in enumerate(models)})
    device.put({"rows": b"".join(x.tobytes() for x in samples)})
    device.run(RUN.format(count=len(models), rows=rows, stream=stream), timeout=200)
    out = io.BytesIO(device.get("out"))
    for index, (model, x) in enumerate(zip(models, samples, strict=True)):
        width = (model.outputs,)
        fields = [("forward", "<i2", width), ("predict", "<f4", width), ("pixels", "<i2", width)]
        record = np.dtype([*fields, ("extra", "<f4")])
        got = np.frombuffer(out.read(rows * record.itemsize), record)
        about = f"model {index}: {[layer.shape for layer in model.layers]}"
        np.testing.assert_array_equal(got["forward"], model.forward(x), about)
        np.testing.assert_array_equal(got["predict"], model.predict(x), about)
        pixels = np.abs(x).clip(0, 255).astype(np.uint8)
        np.testing.assert_array_equal(got["pixels"], model.forward(pixels), about)
        if model.description.task == "classify":
            np.testing.assert_array_equal(got["extra"], model.classify(x), about)
        elif model.description.task == "anomaly":
            np.testing.assert_allclose(got["extra"], model.score(x), 1e-6, err_msg=about)


def test_random_models(device):
    is_slow = device.target.kernel == "plain"
    check(device.install(), [random_model(seed) for seed in range(10 if is_slow else 50)])


@on("m0", "m4", "rv32", "xtensawin")
def test_viper_compiled_on_the_board(device):
    device.install("source")
    assert "viper" in device.run("from umlp import kernels; print(kernels.folder)")
    for first in (100, 110):  # the source leaves little room in flash
        check(device, [random_model(seed) for seed in range(first, first + 10)])


@on("unix", "unix-1.19")
def test_plain_python(device):
    check(device.install("plain"), [random_model(seed) for seed in range(200, 260)])


@on("unix", "m0", "m4", "rv32noasm", "xtensawin", "m0plain")
def test_streamed(device):
    check(device.install(), [random_model(seed) for seed in range(300, 308)], stream=True)


@on("unix", "m0", "m3", "m4", "rv32", "xtensawin")
def test_layers_of_many_blocks(device):
    shapes = ([1030, 9, 3], [130, 101, 70], [3, 1500, 2])
    for seed, sizes in enumerate(shapes):
        models = [random_model(seed, sizes, bits, "classify") for bits in (4, 8, 16)]
        check(device.install(), models, rows=3)
        check(device, models, rows=2, stream=True)


@on("unix", "m0", "m4", "rv32", "xtensawin", "lx106")
@pytest.mark.parametrize("weight", [-32768, 32767])
def test_the_largest_wide_sums_do_not_wrap(device, weight):
    models = [random_model(0, [600, 2], 16, "regress", pixels=False) for _ in range(3)]
    for model, sum_shift in zip(models, (0, 11, 16), strict=True):
        (layer,) = model.layers
        layer.weights[:] = weight
        layer.shape = layer.shape._replace(activation=records.LINEAR, sum_shift=sum_shift, shift=14)
    check(device.install(), models, rows=2)


@on("unix", "m0", "m4", "rv32", "xtensawin", "lx106")
def test_the_first_of_equal_outputs_wins(device):
    model = random_model(1, [4, 5], 8, "classify")
    (layer,) = model.layers
    layer.shape = layer.shape._replace(activation=records.SOFTMAX, fraction=8, shift=0)
    layer.multipliers[:], layer.biases[:] = 0, [-7, 2**20, 2**21, 5, 2**22]
    device.install().put({"m.umlp": model.to_bytes()})
    assert device.values("import umlp; print(umlp.load('m.umlp').classify([0] * 4))") == [1]
    assert model.classify([0] * 4) == 1
