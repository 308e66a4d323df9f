"""Every form of input gives the reference's result, with no allocation; mistakes are named."""

import dataclasses
import struct

import numpy as np
import pytest

from boards import DeviceError, on
from random_models import random_model
from umlp import records
from umlp.format import sections

NATIVE = ("unix", "m0", "m3", "m4", "rv32", "xtensawin")
READINGS = {
    "b": [-128, 127, 0, -1, 5],
    "B": [255, 128, 0, 1, 77],
    "h": [-32768, 32767, 0, -300, 90],
    "H": [65535, 32768, 0, 1, 300],
    "i": [-(2**31), 2**31 - 1, 0, -70001, 2**24 + 1],
    "I": [2**32 - 1, 2**31, 0, 1, 2**30 + 5],
    "f": [-0.0, 2.0**-140, float("inf"), -2.5, -(2.0**127)],
    "d": [0.375, -1000.125, float("-inf"), 0.0, 2.0**100],
}
RANGES = [(-1, 1), (0, 255), (-40000, 70000), (-3e9, 5e9), (2**24 - 50, 2**24 + 50)]


def transparent(low, high):
    """A model whose outputs are its scaled inputs."""
    model = random_model(0, [5, 5], 16, "regress")
    (layer,) = model.layers
    layer.shape = layer.shape._replace(activation=records.LINEAR, sum_shift=0, shift=0)
    layer.weights, layer.multipliers[:], layer.biases[:] = 4 * np.eye(5, dtype=int), 16384, 0
    return dataclasses.replace(model, input_maps=sections.input_map(low, high, -32767, 32767))


def test_every_type_of_array_and_sequence(device):
    models = [transparent(*limits) for limits in RANGES]
    device.install().put({f"{index}.umlp": m.to_bytes() for index, m in enumerate(models)})
    packed = {code: struct.pack(f"<5{code}", *values) for code, values in READINGS.items()}
    printed = iter(
        device.values(f"""
import umlp
from array import array
for index in range({len(models)}):
    net = umlp.load("%d.umlp" % index)
    for code, raw in {list(packed.items())}:
        x = array(code, raw)
        forms = [x, memoryview(array(code, raw + raw))[5:]]
        if code not in "iI":  # a long integer in a list is rounded to a float
            forms += [list(x), tuple(x)]
        if code == "B":
            forms += [raw, bytearray(raw), memoryview(b"." + raw)[1:]]
        print([list(net.forward(form)) for form in forms])
""")
    )
    for limits, model in zip(RANGES, models, strict=True):
        for code, values in READINGS.items():
            expected = model.forward(np.array(values, code)).tolist()
            got = next(printed)
            assert got == [expected] * len(got), (limits, code)


@pytest.mark.parametrize("bits", [8, 16])
@on(*NATIVE)
def test_floats_within_their_ranges(device, bits):
    """They have a quicker loop, which must give up at any reading that it would get wrong."""
    random, cases = np.random.default_rng(bits), []
    odd = [0.0, -0.0, 2.0**-126, -(2.0**-140), 2.0**-149, -1e-12, 1e30, np.inf]
    for reaches in ([1], [0.01, 300, 7e6], [1e-37, 1, 3e38], 10.0 ** np.arange(-3, 3)):
        maps = b"".join(sections.input_map(-each, each, -32767, 32767) for each in reaches)
        model = dataclasses.replace(random_model(0, [6, 12], bits, "regress"), input_maps=maps)
        rows = np.float32(random.uniform(-1, 1, (24, 6)) * np.resize(reaches, 6))
        rows[np.arange(16), random.integers(6, size=16)] = 2 * odd
        cases.append((model, rows))
    device.install()
    for model, rows in cases:
        device.put({"m.umlp": model.to_bytes()})
        found = device.values(f"""
            import umlp
            from array import array
            net = umlp.load("m.umlp")
            for raw in {[row.tobytes() for row in rows]}:
                x = array("f", raw)
                print([list(net.forward(form)) for form in (x, list(x))])
        """)
        assert found == [[row] * 2 for row in model.forward(rows).tolist()]


@on("unix", "m4", "m0plain")
def test_other_sequences_of_numbers_work_too(device):
    model = transparent(-10, 10)
    device.install().put({"m.umlp": model.to_bytes()})
    outputs = device.values("""
import umlp
from array import array
net = umlp.load("m.umlp")
for x in (range(5), [False, True, 2, 3.0, 4], array("q", range(5)), array("l", range(5))):
    print(list(net.forward(x)))
""")
    assert outputs == [model.forward(range(5)).tolist()] * 4


@pytest.mark.parametrize(
    ("device", "library"),
    [(name, "compiled") for name in NATIVE] + [(name, "source") for name in NATIVE[1:]],
    indirect=["device"],
)
def test_calls_allocate_nothing(device, library):
    tasks = [(8, "classify", True), (4, "classify", False), (16, "regress", False)]
    models = [random_model(n, [9, 7, 3], *task) for n, task in enumerate(tasks)]
    device.install(library).put({f"{n}.umlp": m.to_bytes() for n, m in enumerate(models)})
    device.run("""
import micropython, umlp
from array import array

def call(net, forms, out):
    micropython.heap_lock()
    for x in forms:
        net.forward(x)
        assert net.predict(x, out=out) is out
        if net.task == 0:
            net.classify(x)
    micropython.heap_unlock()

forms = [array(code, range(9)) for code in "bBhHiIfd"]
forms += [bytes(9), bytearray(9), memoryview(bytes(10))[1:], [0.5] * 9, (-3,) * 9]
for index in range(3):
    for stream in (False, True):
        call(umlp.load("%d.umlp" % index, stream), forms, array("f", bytes(12)))
""")


@on("unix", "m0", "m4", "m0plain")
@pytest.mark.parametrize("stream", [False, True])
def test_mistakes_are_named(device, stream):
    mistakes = {
        "net.classify([1, 2])": "expected 5 values, got 2",
        "net.forward(bytes(6))": "expected 5 values, got 6",
        "net.predict(array('f'))": "expected 5 values, got 0",
        "net.classify([0, 0, 0, 0, nan])": "NaN",
        "net.forward(array('f', [nan] * 5))": "NaN",
        "net.predict(array('d', [1, nan, 1, 1, 1]))": "NaN",
        "net.classify('12345')": "not a number",
        "net.classify([1, 2, None, 4, 5])": "not a number",
        "net.classify([[1]] * 5)": "not a number",
        "net.predict([0] * 5, out=array('f', [0] * 4))": "out must be an array('f') of 3",
        "net.predict([0] * 5, out=array('h', [0] * 3))": "out must be an array('f') of 3",
        "net.predict([0] * 5, out=[0.0] * 3)": "out must be an array('f') of 3",
        "net.score([0] * 5)": "only an anomaly model",
        "umlp.load('r.umlp').classify([0] * 5)": "not a classifier",
    }
    model = random_model(3, [5, 4, 3], task="classify")
    device.install().put({"m.umlp": model.to_bytes(), "r.umlp": transparent(0, 1).to_bytes()})
    *messages, outputs = device.values(f"""
import umlp
from array import array
net, nan = umlp.load("m.umlp", {stream}), float("nan")
for call in {list(mistakes)}:
    try:
        eval(call)
    except ValueError as error:
        print(repr(str(error)))
print(list(net.forward([1] * 5)))
""")
    for message, expected in zip(messages, mistakes.values(), strict=True):
        assert expected in message
    assert outputs == model.forward([1] * 5).tolist()


@on("unix")
def test_a_number_is_not_a_sample(device):
    device.install().put({"m.umlp": transparent(0, 1).to_bytes()})
    with pytest.raises(DeviceError, match="TypeError: object of type 'int' has no len"):
        device.run("import umlp; umlp.load('m.umlp').forward(7)")
