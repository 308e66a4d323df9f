"""Firmware that packs floats into 30 bits gets the host's answers for the values that it holds."""

import numpy as np
import pytest

import umlp_host
from bench.signals import model_of
from boards import PACKED, on
from device.test_inputs import transparent
from random_models import random_model, random_rows
from umlp_host import features
from umlp_tools import connect

START = """
import micropython, umlp
from array import array
from umlp.window import Window
def floats(name):
    with open(name, "rb") as file:
        return list(array("f", file.read()))
net, x = umlp.load("m.umlp"), floats("x")
rows = [x[at : at + net.inputs] for at in range(0, len(x), net.inputs)]
"""
EXTREMES = [0.0, -0.0, 2.0**-149, -(2.0**-140), 2.0**-126, 3.4e38, -3.4e38, np.inf, -np.inf, -1]
EITHER_LIBRARY = pytest.mark.parametrize("library", ["compiled", "source"])


def held(device, values):
    """By py/obj.h: the last two bits are lost, and from 1.26 come back as copies of the next."""
    bits = np.asarray(values, np.float32).view(np.uint32) >> 2
    refilled = bits & 3 if device.name == "m7packed" else 0
    return ((bits << 2) | refilled).view(np.float32)


def put(device, model, x):
    device.put({"m.umlp": model.to_bytes(), "x": np.asarray(x, np.float32).tobytes()})


@on(*PACKED)
def test_the_boards_hold_floats_as_assumed(device):
    x = np.random.default_rng(0).normal(size=40).astype(np.float32)
    [raw] = device.values(f"""
        from array import array
        print(bytes(array("f", list(array("f", {x.tobytes()})))))
    """)
    assert raw == held(device, x).tobytes() != x.tobytes()


@on(*PACKED)
@pytest.mark.parametrize("library", ["compiled", "source", "plain"])
def test_every_bit_that_is_held_counts(device, library):
    device.install(library)
    random = np.random.default_rng(0)
    # In the last two ranges, a float's lowest bit moves the answer.
    for low, high in [(-1, 1), (-3e9, 5e9), (2**24 - 200, 2**24), (-1.00002, -1)]:
        model = transparent(low, high)
        x = np.append(random.uniform(low, high, 60), EXTREMES).reshape(-1, model.inputs)
        put(device, model, x)
        code = (
            START + "for form in (list, tuple): print([list(net.forward(form(r))) for r in rows])"
        )
        assert device.values(code) == [model.forward(held(device, x)).tolist()] * 2


@on(*PACKED)
@EITHER_LIBRARY
def test_calls_with_lists_of_floats_allocate_nothing(device, library):
    model = random_model(1, [9, 7, 3], 8, "classify")
    x = random_rows(model, 8)
    put(device.install(library), model, x)
    code = """
class sensor:
    inputs, window = 9, 1
out, window, classes = array("f", bytes(12)), Window(sensor), bytearray(len(rows))
takes = window.add, window.extend
window.extend(rows[0])  # the first brings in its kernels
def calls():
    micropython.heap_lock()
    for index in range(len(rows)):
        net.forward(rows[index])
        net.predict(rows[index], out=out)
        classes[index] = net.classify(rows[index])
        for take in takes:
            assert take(rows[index]) and net.classify(window.sample) == classes[index]
    micropython.heap_unlock()
calls()
print(list(classes))
"""
    assert device.values(START + code) == [model.classify(held(device, x)).tolist()]


@on("unix", "m4", *PACKED)
def test_nothing_else_passes_for_a_packed_float(device):
    model = transparent(-10, 10)
    put(device.install(), model, [0] * 5)
    code = """
for thing in (None, "", "a", "net", "a name that is not built in", float("nan"), -float("nan")):
    try:
        print(list(net.forward([0.5, 1, thing, 2, 3.5])))
    except ValueError as error:
        print(repr(str(error)))
print(list(net.forward([0.5, 1, True, False, 3.5])))
"""
    *messages, outputs = device.values(START + code)
    assert messages == ["a value is NaN or not a number"] * 7
    assert outputs == model.forward([0.5, 1, 1, 0, 3.5]).tolist()


@on(*PACKED)
@pytest.mark.parametrize("front", [features.spectrum(128), features.mel(128, 8000, frame=64)])
def test_signals_as_lists_of_floats(device, front):
    model = model_of(front, outputs=3)
    x = np.random.default_rng(0).normal(0, 3000, 128)
    put(device.install(), model, x)
    code = """
window = Window(net)
assert window.extend(x)
for sample in (x, window.sample):
    print(list(net.forward(sample)))
"""
    assert device.values(START + code) == [model.forward(held(device, x)).tolist()] * 2


@on(*PACKED)
def test_learning_from_lists_allocates_nothing_and_is_as_on_other_boards(device, devices):
    x = np.random.default_rng(0).normal(size=(40, 4))
    y = x[:, :2] * 3 + 1
    model = umlp_host.quantize(umlp_host.train(x, y, task="regress", hidden=[6], epochs=1), x, y)
    code = """
from umlp.train import Trainer
trainer, targets = Trainer(net, rate=1 / 64), [row[2:] for row in rows]
def steps():
    micropython.heap_lock()
    for index in range(len(rows)):
        trainer.step(rows[index], targets[index])
    micropython.heap_unlock()
steps()
net.save("tuned.umlp")
"""
    tuned = []
    for board in (device, devices("m4")):
        put(board.install(), model, held(device, x))
        board.run(START + code)
        tuned.append(umlp_host.Model.from_bytes(board.get("tuned.umlp")).forward(x).tolist())
    assert tuned[0] == tuned[1] != model.forward(x).tolist()


@on(*PACKED)
def test_scores_and_thresholds_keep_six_digits(device):
    model = random_model(2, [6, 3, 6], 8, "anomaly")
    x = random_rows(model, 6)
    put(device.install(), model, x)
    code = "print(bytes(array('f', [net.threshold] + [net.score(row) for row in rows])))"
    [raw] = device.values(START + code)
    expected = [model.threshold, *model.score(held(device, x))]
    assert np.frombuffer(raw, np.float32) == pytest.approx(expected, rel=2e-6)


@pytest.mark.parametrize("cpu", PACKED)
def test_the_commands(start_board, tmp_path, monkeypatch, cpu):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    model = random_model(3, [9, 7, 3], 8, "regress")
    model.save(tmp_path / "m.umlp")
    x = random_rows(model, 8)
    with connect(start_board(cpu).port) as board:
        assert np.array_equal(board.open(tmp_path / "m.umlp").predict(x), model.predict(x))
