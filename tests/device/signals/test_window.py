"""The board's Window against the host's windows."""

import numpy as np
import pytest

from boards import DeviceError, on
from umlp_host.data import read_training

PRELUDE = """
import micropython
from array import array
from umlp.window import Window

class net:
    inputs, window = 12, 4
"""
FORMS = {
    "list": "r",
    "tuple": "tuple(r)",
    "floats": "array('f', r)",
    "view": "memoryview(array('f', [9] + r))[1:]",
    "ints": "array('i', [int(v) for v in r])",
    "shorts": "array('h', [int(v) for v in r])",
}


def install(device):
    return device.install("source" if device.name == "unix-1.19" else "compiled")


def host_windows(folder, readings, hop):
    path = folder / "log.csv"
    np.savetxt(path, readings, delimiter=",")
    return read_training(path, task="anomaly", window=4, hop=hop or 4).x


def test_samples_equal_the_hosts_for_every_form_and_hop(device, tmp_path):
    readings = np.random.default_rng(1).integers(-9000, 9000, (23, 3)) / 8
    hops = (None, 1, 3, 6)
    found = install(device).values(f"""{PRELUDE}
for form in ({", ".join(f"lambda r: {form}" for form in FORMS.values())}):
    for hop in {hops}:
        window = Window(net, hop)
        print([[int(8 * v) for v in window.sample] for r in {readings.tolist()} if window.add(form(r))])
""")  # noqa: E501
    expected = [
        (
            8 * host_windows(tmp_path, np.trunc(readings) if "int" in form else readings, hop)
        ).tolist()
        for form in FORMS.values()
        for hop in hops
    ]
    assert found == expected


@on("unix", "m0", "m4", "rv32noasm", "xtensawin")
def test_adding_allocates_nothing(device):
    counts = install(device).values(f"""{PRELUDE}
rows = [[0.25, -0.5, 0.0], [3.5, -2.25, 1.0]] * 10
def feed(window, readings):
    count = 0
    micropython.heap_lock()
    for reading in readings:
        count += window.add(reading)
    window.reset()
    micropython.heap_unlock()
    return count
for form in ({", ".join(f"lambda r: {form}" for form in FORMS.values())}):
    windows = Window(net, hop=1), Window(net, trigger=4.5, hold_off=3)
    print([feed(window, [form(r) for r in rows]) for window in windows])
""")
    assert counts == [[17, 2]] * len(FORMS)


@on("unix", "unix-1.19", "m0", "m4", "rv32noasm", "xtensawin", "m0plain")
def test_trigger_sums_the_watched_magnitudes(device):
    random = np.random.default_rng(2)
    readings = random.integers(-64, 65, (150, 3)) * 2.0 ** random.integers(-8, -3, (150, 3))
    readings = [*readings.tolist(), [1.25, 9, -1.25], [0, 0, 0], [1e30, 0, 0], [1e-30, 0, 2.4999]]
    [found] = install(device).values(f"""{PRELUDE}
net.inputs, net.window = 3, 1
window = Window(net, trigger=2.5, watch=(0, 2))
print([window.add(reading) for reading in {readings}])
""")
    assert found == [abs(a) + abs(c) >= 2.5 for a, _, c in readings]


@on("unix", "m0plain")
def test_sample_starts_at_the_trigger_and_hold_off_follows(device):
    found = install(device).values(f"""{PRELUDE}
net.inputs = 4
window = Window(net, trigger=5, hold_off=2)
for value in (1, 2, -5, 1, 7, 2, 8, 9, 6, 0, 0, 0, 0, 0, 0, 4, 4):
    if window.add([value]):
        print(list(window.sample))
""")
    assert found == [[-5, 1, 7, 2], [6, 0, 0, 0]]


@on("unix")
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("Window(net).add([1, 2])", "expected 3 values, got 2"),
        ("Window(net).add(array('f', [1]))", "expected 3 values, got 1"),
        ("Window(net, trigger=1, watch=[3])", "from 0 to 2"),
        ("Window(net, trigger=1, hop=2)", "no hop"),
        ("Window(net, trigger=0)", "above 0"),
        ("Window(net, hop=0)", "1 or more"),
        ("Window(net, hold_off=5)", "need a trigger"),
        ("Window(net, rows=5)", "rows="),
        ("net.window = 0; Window(net)", "rows="),
    ],
)
def test_mistakes_are_named(device, code, message):
    with pytest.raises(DeviceError, match=f"ValueError: .*{message}"):
        install(device).run(PRELUDE + code)
