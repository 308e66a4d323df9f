"""Audio models take unsigned sound at any bias, and refuse sound on another scale."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from boards import on
from umlp_host import Model, UmlpError, features, quantize, train
from umlp_host.model import graph
from umlp_host.ops.shared import reference

SAMPLES, RATE, HOP = 240, 8000, 100
FRONTS = {
    "mel": features.mel(SAMPLES, RATE, frame=50, hop=20, bands=6, depth=40),
    "spectrum": features.spectrum(SAMPLES, bands=8),
    "raw": [],
}
PRELUDE = """
import micropython, umlp
from array import array
from umlp.window import Window
def read(name, code="i"):
    with open(name, "rb") as file:
        return array(code, file.read())
def look(x):
    try:
        return list(net.forward(x)), net.clipped
    except ValueError as error:
        return str(error)[:20]
"""
REFUSAL = "audio must be 16-bit"


def tones(count, seed):
    """Give clips of a low or a high tone, each in step with its clip, and which of them it is."""
    random = np.random.default_rng(seed)
    y, gain = np.arange(count) % 2, 10 ** random.uniform(2, 3.5, (count, 1))
    wave = np.sin(2 * np.pi * np.outer(0.05 + 0.15 * y, np.arange(SAMPLES)))
    return np.rint(gain * (wave + random.normal(0, 0.1, wave.shape))).astype(int), y


@cache
def trained(kind, offset=0):
    x, y = tones(80, 0)
    return model_for(x + offset, y, kind)


def model_for(x, y, kind):
    settings = {"hidden": [8], "epochs": 60, "weight_decay": 0, "augment": False, "validation": 0}
    network = train(x, y, sample_rate=RATE, features="raw", front=FRONTS[kind], **settings)
    return Model.from_bytes(quantize(network, x).to_bytes())


def as_stored(model):
    """Give the model as umlp 0.2.0 would have written it."""
    return replace(model, description=model.description.with_format(any_bias=False, silence=0))


def looks(model, clips):
    return list(zip(model.forward(clips).tolist(), model.clipped(clips).tolist(), strict=True))


def windows(signal):
    return np.lib.stride_tricks.sliding_window_view(signal, SAMPLES)[::HOP]


@pytest.mark.parametrize("offset", [0, -8000])
@pytest.mark.parametrize("kind", FRONTS)
def test_the_words_are_right_at_any_bias(kind, offset):
    model, (x, y) = trained(kind, offset), tones(20, 1)
    assert (model.classify(x + offset) == y).all()
    for bias in (5000, 24800, 32768, 40000, 60000):
        assert (model.classify((x + bias).astype(np.uint16)) == y).all(), bias
        assert not model.clipped(x + bias).any()
    loud = np.abs(x).max(axis=1) > 1600  # so that twelve bits are as loud as some training clips
    assert (model.classify((x[loud] + 24800) >> 4) == y[loud]).all()


@pytest.mark.parametrize("kind", FRONTS)
def test_a_stored_model_changes_only_for_readings_above_32767(kind):
    model, (x, y) = as_stored(trained(kind)), tones(20, 1)
    assert (model.classify(x + 32768) == y).all()
    for offset in (0, 300, 20000):
        values = reference.scale_inputs(x + offset, model.input_maps)
        assert (model.forward(x + offset) == graph.run(model.layers, values).last).all()
    assert looks(model, x + 20000) != looks(trained(kind), x + 20000)


def test_a_mean_that_tells_the_classes_apart_is_kept():
    x, y = tones(80, 0)[0] // 8, np.arange(80) // 40
    x += 1000 + 1000 * y[:, None]
    assert (model_for(x, y, "spectrum").classify(x) == y).all()


def test_mel_counts_what_saturates():
    clips = np.zeros((4, SAMPLES), int)
    clips[:, :3] = [[-32768, 32767, 0], [-32769, 32768, 70000], [65535, 32768, 0], [65536, 9, 0]]
    assert trained("mel").clipped(clips).tolist() == [0, 3, 0, 1]


@pytest.mark.parametrize("kind", FRONTS)
def test_the_host_refuses_other_scales(kind):
    x = tones(1, 1)[0][0]
    for wrong in (x / 32768, x << 16, x << 12):
        with pytest.raises(UmlpError, match=REFUSAL):
            trained(kind).predict(wrong)
    assert trained(kind).forward(-np.float32(x % 2)).shape == (2,)  # silence is no mistake


def mixed_signal():
    """Unsigned sound at several biases, then signed sound that overshoots, and both together."""
    x = tones(8, 2)[0]
    parts = [x[0] + 40000, x[1] + 32768, x[2] // 16 + 2048, np.minimum(x[3] * 99, 65000).clip(0)]
    return np.concatenate([*parts, x[4], x[5].clip(-999, 999) * 80, x[6] + 65400, x[7] + 90])


@on("unix", "m0", "m0plain")
@pytest.mark.parametrize("kind", FRONTS)
def test_a_board_equals_the_host_in_every_form(device, kind):
    if device.name == "m0plain" and kind != "raw":
        pytest.skip("features need native code")
    signal, models = mixed_signal(), [trained(kind), as_stored(trained(kind))]
    files = {f"{at}.umlp": model.to_bytes() for at, model in enumerate(models)}
    device.install().put(files | {"x": signal.astype("<i4").tobytes()})
    found = device.values(f"""{PRELUDE}
signal = read("x")
def narrowest(values):
    return array("H" if min(values) >= 0 and max(values) < 65536 else "i", iter(values))
for name in {list(files)}:
    net = umlp.load(name)
    window = Window(net, {HOP})
    print([look(window.sample) for value in signal if window.add([value])])
    for form in (list, narrowest, lambda values: array("f", iter(values))):
        window.reset()
        blocks = (form(signal[at : at + 64]) for at in range(0, len(signal), 64))
        print([look(window.sample) for block in blocks if window.extend(block)])
        starts = range(0, len(signal) - {SAMPLES - 1}, {HOP})
        print([look(form(signal[at : at + {SAMPLES}])) for at in starts])
""")
    assert found == [looks(model, windows(signal)) for model in models for _ in range(7)]


@on("unix", "m0", "m0plain")
@pytest.mark.parametrize("kind", ["mel", "raw"])
def test_bytes_a_trigger_and_other_scales_on_a_board(device, kind):
    if device.name == "m0plain" and kind != "raw":
        pytest.skip("features need native code")
    model, x = trained(kind), tones(2, 1)[0][1]
    x = x * 3000 // x.max()
    signal = np.concatenate([np.arange(300) % 7, x, np.zeros(50, int)]) + 40000
    device.install().put({"m.umlp": model.to_bytes(), "x": signal.astype("<u2").tobytes()})
    found = device.values(f"""{PRELUDE}
net, signal = umlp.load("m.umlp"), read("x", "H")
def first(block, **options):
    window = Window(net, **options)
    try:
        return window.extend(block) and look(window.sample)
    except ValueError as error:
        return str(error)[:20]
def singly(values):
    window = Window(net)
    try:
        return [window.add([value]) for value in values][-1] and look(window.sample)
    except ValueError as error:
        return str(error)[:20]
print(first(signal, trigger=1000))
clip = signal[300:540]
print(first(bytes(value >> 8 for value in clip), bits=8))
for wrong in ([v / 40000 - 1 for v in clip], array("i", [(v - 40000) << 16 for v in clip])):
    print((first(wrong), singly(wrong), look(wrong)))
""")
    start = int(np.argmax(np.abs(signal - 40000) > 1000))
    expected = looks(model, [signal[start : start + SAMPLES], signal[300:540] & 0xFF00])
    assert found == [*expected, (REFUSAL,) * 3, (REFUSAL,) * 3]


@on("unix", "m0")
@pytest.mark.parametrize("kind", FRONTS)
def test_listening_to_an_adc_allocates_nothing(device, kind):
    x = tones(2, 1)[0].ravel() + 40000
    device.install().put({"m.umlp": trained(kind).to_bytes(), "x": x.astype("<u2").tobytes()})
    found = device.values(f"""{PRELUDE}
net, signal = umlp.load("m.umlp"), read("x", "H")
def listen(window, low, high, reading):
    window.extend([])
    micropython.heap_lock()
    first = window.extend(low) and net.classify(window.sample)
    for reading[0] in high:
        is_ready = window.add(reading)
    second = is_ready and net.classify(window.sample)
    micropython.heap_unlock()
    return first, second
print(listen(Window(net, {SAMPLES}), signal[:{SAMPLES}], list(signal[{SAMPLES}:]), [0]))
""")
    assert repr(found) == "[(0, 1)]"
