"""Statistics of mel bands over a clip: their values, and gathering them as frames arrive."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

from bench.signals import model_of, sounds
from boards import MAX_HEAP, on
from umlp_host import Model, features

SAMPLES = 300
SIGNAL = sounds(3, 400).ravel()
SIGNAL[500:640] = 0

PRELUDE = """
import gc, micropython, umlp
from array import array
from umlp.window import Window
net = umlp.load("m.umlp")
with open("signal", "rb") as file:
    signal = array("h", file.read())
def feed(window, size=7):
    blocks = (signal[at : at + size] for at in range(0, len(signal), size))
    return [list(net.forward(window.sample)) for block in blocks if window.extend(block)]
"""


@cache
def bare_model(samples=SAMPLES, frame=64, hop=20):
    """Its outputs are the statistics themselves."""
    return model_of(features.summary(samples, 8000, frame=frame, hop=hop, bands=5)[:1])


def prepared(device, model, library="compiled"):
    device.install(library).put({"m.umlp": model.to_bytes(), "signal": SIGNAL.tobytes()})
    return device


def expected(model, hop):
    return model.forward(sliding_window_view(SIGNAL, model.inputs)[::hop]).tolist()


def test_the_statistics_are_those_of_scipys_spectrogram():
    clip, model = sounds(1, 4000, seed=3)[0], bare_model(4000, 256, 200)
    hertz, _, bins = signal.spectrogram(
        clip / 32768, 8000, "hann", 256, 56, detrend=False, scaling="spectrum", mode="magnitude"
    )
    edges = np.geomspace(760, 4700, 7) - 700
    triangles = [np.interp(hertz, edges[at : at + 3], [0, 1, 0]) for at in range(5)]
    logs = np.log(triangles @ bins * 128).T
    mean, change = logs.mean(axis=0), np.abs(np.diff(logs, axis=0)).mean(axis=0)
    wanted = [mean, np.log(np.hypot(logs.std(axis=0), 1 / 16)), logs.max(axis=0) - mean, change]
    np.testing.assert_allclose(model.predict(clip), np.ravel(wanted), atol=0.04)


@on("unix")
@pytest.mark.parametrize(("frame", "step"), [(64, 20), (33, 50), (200, 10), (300, 7), (20, 20)])
def test_a_window_gives_what_the_clips_give_with_any_hop(device, frame, step):
    model = bare_model(SAMPLES, frame, step)
    hops = [step, 3 * step, 299 // step * step, 300, 301, 450]
    found = prepared(device, model).values(f"{PRELUDE}for n in {hops}: print(feed(Window(net, n)))")
    assert found == [expected(model, hop) for hop in hops]


def test_the_host_listens_as_a_window_does():
    model = model_of(features.summary(SAMPLES, 8000, frame=64, hop=20, bands=5), outputs=3)
    assert model.forward_along(SIGNAL, 60).tolist() == expected(model, 60)


@pytest.mark.parametrize(("cpu", "library"), [("m0", "compiled"), ("xtensawin", "source")])
def test_a_reset_or_a_refused_clip_leaves_nothing_behind(devices, cpu, library):
    code = f"""{PRELUDE}
window = Window(net, 100)
window.extend(signal[500:930])
window.reset()
print(feed(window, 90))
try:
    net.forward([0.5] * {SAMPLES})
except ValueError:
    print([list(net.forward(window.sample)), list(net.forward(signal[:{SAMPLES}]))])
"""
    clips = expected(bare_model(), 100)
    found = prepared(devices(cpu), bare_model(), library).values(code, heap=400_000)
    assert found == [clips, [clips[-1], clips[0]]]


@on("m0")
def test_the_most_frames_at_the_widest_swings_do_not_overflow(device):
    model, clip = bare_model(hop=8), np.zeros(64 + 8 * 1023, np.int16)
    widest = model.layers[0].settings._replace(floor=-32767, offset=100_000)
    layer = replace(model.layers[0], samples=len(clip), settings=widest)
    model = replace(model, layers=[layer], description=replace(model.description, window=len(clip)))
    clip[::128] = -32767
    device.install().put({"m.umlp": model.to_bytes(), "signal": clip.tobytes()})
    found = device.values(PRELUDE + "print(list(net.forward(signal)))")
    assert found == [model.forward(clip).tolist()]


@on("unix")
def test_a_longer_clip_takes_no_more_memory_and_listening_allocates_nothing(device):
    code = f"""{PRELUDE}
window = Window(net)
def listen():
    micropython.heap_lock()
    while not window.extend(signal):
        pass
    net.forward(window.sample)
    micropython.heap_unlock()
listen()
gc.collect()
print((net.window, list(net.forward(window.sample)), gc.mem_alloc()))
"""
    heaps = []
    for samples in (12_000, 120_000):  # the second is too long for a file's header
        model = Model.from_bytes(bare_model(samples, 128, 200).to_bytes())
        [(window, answer, heap)] = prepared(device, model).values(code, heap=MAX_HEAP)
        assert (window, answer) == (samples, model.forward(np.resize(SIGNAL, samples)).tolist())
        heaps.append(heap)
    assert model.description.window == samples
    assert abs(heaps[1] - heaps[0]) < 200
