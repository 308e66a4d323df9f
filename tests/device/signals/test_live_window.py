"""A Window's blocks, and the features that it keeps for a mel model."""

import numpy as np
import pytest

from bench.signals import model_of, sounds
from boards import DeviceError, on
from umlp_host import features

NATIVE = on("unix", "m0", "m4", "rv32noasm", "xtensawin")
SAMPLES = 300
SIGNAL = sounds(3, 400).ravel()
SIGNAL[::97] = -32768

PRELUDE = """
import micropython, umlp
from array import array
from umlp.window import Window
net = umlp.load("m.umlp")
def read(name):
    with open(name, "rb") as file:
        return file.read()
signal = array("h", read("16"))
def feed(window, values, sizes, width=1):
    at, found = 0, []
    while at < len(signal):
        for size in sizes:
            if window.extend(values[width * at : width * (at + size)]):
                found.append(list(net.forward(window.sample)))
            at += size
    return found
"""
FORMS = {  # the block, the window's bits, and the items to a reading
    "memoryview(signal)": (0, 1),
    "list(signal)": (0, 1),
    "array('f', iter(signal))": (0, 1),
    "array('i', iter(signal))": (0, 1),
    "array('q', iter(signal))": (0, 1),
    "read('16')": (16, 2),
    "memoryview(bytearray(read('32')))": (32, 4),
    "array('i', read('32'))": (32, 1),
}


def mel_model(frame=64, hop=20, **options):
    front = features.mel(SAMPLES, 8000, frame=frame, hop=hop, bands=6, coefficients=4)
    return model_of(front, **({"outputs": 3} | options))


def raw_model():
    return model_of(features.spectrum(SAMPLES, bands=3), outputs=3)


def prepared(device, model, library="compiled"):
    wide = (SIGNAL.astype("<i4") << 16) + 0x8100  # a 24-bit microphone's low bits
    files = {"m.umlp": model.to_bytes(), "16": SIGNAL.tobytes(), "32": wide.tobytes()}
    device.install(library).put(files)
    return device


def expected(model, hop, start=0):
    clips = np.lib.stride_tricks.sliding_window_view(SIGNAL[start:], SAMPLES)[::hop]
    return model.forward(clips).tolist()


@NATIVE
@pytest.mark.parametrize("make", [mel_model, raw_model])
def test_every_form_of_block_gives_what_the_clips_give(device, make):
    model = make()
    lines = [
        f"print(feed(Window(net, 100, bits={bits}), {form}, (1, 0, 99, 37), {width}))"
        for form, (bits, width) in FORMS.items()
    ]
    found = prepared(device, model).values(PRELUDE + "\n".join(lines))
    assert found == [expected(model, 100)] * len(FORMS)


@on("unix")
@pytest.mark.parametrize(("frame", "step"), [(64, 20), (33, 50), (200, 10), (300, 7), (20, 20)])
def test_any_hop_with_any_framing(device, frame, step):
    model = mel_model(frame, step)
    hops = [step, 3 * step, 299 // step * step, 300, 301, 450]
    code = f"for hop in {hops}: print(feed(Window(net, hop), signal, (7, 3)))"
    found = prepared(device, model).values(PRELUDE + code)
    assert found == [expected(model, hop) for hop in hops]


@pytest.mark.parametrize("cpu", ["m0", "xtensawin"])
def test_viper_gives_the_same(devices, cpu):
    model = mel_model()
    code = "print(feed(Window(net, 400), signal, (150,)))\nprint([list(net.forward(signal[:300]))])"
    found = prepared(devices(cpu), model, "source").values(PRELUDE + code, heap=400_000)
    assert found == [expected(model, 400), expected(model, 9999)]


@on("unix")
@pytest.mark.parametrize("make", [mel_model, raw_model])
def test_add_extend_reset_and_trigger_work_together(device, make):
    model = make()
    found = prepared(device, model).values(f"""{PRELUDE}
window = Window(net, 100)
print([list(net.forward(window.sample)) for value in signal if window.add([value])])
window.reset()
for value in signal[:250]:
    window.add([value])
print((window.extend(signal[250:299]), window.add([signal[299]]), window.missed))
print((window.extend(signal[300:650]), window.missed, list(net.forward(window.sample))))
print(feed(Window(net, trigger=20000.5, hold_off=5000), signal, (50,)))
""")
    clips, start = expected(model, 100), int(np.argmax(np.abs(SIGNAL[1:].astype(int)) > 20000))
    assert found[:3] == [clips, (False, True, 0), (True, 2, clips[3])]
    assert found[3] == expected(model, 9999, 0 if abs(int(SIGNAL[0])) > 20000 else start + 1)


@on("unix", "unix-1.19", "m0plain")
def test_raw_blocks_of_several_channels_on_any_firmware(device):
    found = device.install("source" if device.name == "unix-1.19" else "compiled").values("""
from array import array
from umlp.window import Window
class net:
    inputs, window = 6, 3
values = array("h", range(-7, 13))
for bits, block in ((0, values), (0, list(values)), (16, bytes(values)), (32, array("i", [v << 16 for v in values]))):
    window, half = Window(net, hop=2, bits=bits), len(block) * 2 // 5
    print([list(window.sample) for part in (block[:half], block[half:]) if window.extend(part)])
    try:
        window.extend(block[:3])
    except ValueError as error:
        print(repr(str(error)[:12]))
""")  # noqa: E501
    assert found == [[list(range(-7, -1)), list(range(5, 11))], "a block must"] * 4


@NATIVE
@pytest.mark.parametrize("make", [mel_model, raw_model])
def test_listening_allocates_nothing(device, make):
    found = prepared(device, make()).values(f"""{PRELUDE}
def listen(window, block, clip):
    count = 0
    micropython.heap_lock()
    for _ in range(9):
        if window.extend(block):
            count += net.classify(window.sample) >= 0
    net.classify(clip)
    window.reset()
    micropython.heap_unlock()
    return count
print(listen(Window(net, 100, bits=32), read("32")[:360], signal[:300]))
""")
    assert found == [6]


@on("unix", "m0")
@pytest.mark.parametrize("stream", [False, True])
def test_scores_and_predictions_equal_the_clips(device, stream):
    model = mel_model(task="anomaly", hidden=[3], outputs=48)
    found = prepared(device, model).values(f"""{PRELUDE}
net = umlp.load("m.umlp", stream={stream})
window, clip = Window(net), signal[:300]
window.extend(signal[:333])
print(list(net.predict(window.sample)) == list(net.predict(clip)))
print((net.score(window.sample), net.score(clip), net.clipped))
""")
    score = pytest.approx(model.score(SIGNAL[:300]), rel=1e-5)
    assert found == [True, (score, score, model.clipped(SIGNAL[:300]))]


@on("unix", "m0")
def test_a_trainer_learns_the_same_from_a_sample_as_from_its_clip(device):
    before, *after = prepared(device, mel_model(hidden=[5])).values(f"""{PRELUDE}
from umlp.train import Trainer
window, clip = Window(net), signal[:300]
window.extend(clip)
print(list(net.forward(clip)))
for x in (clip, window.sample[:]):
    net = umlp.load("m.umlp")
    trainer = Trainer(net, rehearse=False)
    for _ in range(30):
        trainer.step(x, 1)
    net.save("n.umlp")
    print(list(umlp.load("n.umlp").forward(window.sample)))
""")
    assert before != after[0] == after[1] and np.argmax(after[0]) == 1


@on("unix", "m0")
def test_callbacks_are_served_during_a_clip_and_a_block_and_told_to_wait(device):
    model = mel_model(frame=128, hop=4)
    found = prepared(device, model).values(f"""{PRELUDE}
window, clip, seen = Window(net), signal[:300], []
def meddle(call):
    try:
        call(clip)
    except RuntimeError as error:
        seen.append(str(error)[:4])
def watch(call):
    if runner.state[0] is clip and not seen:
        meddle(call)
    elif not seen:
        micropython.schedule(watch, call)
for runner, call in ((net.runner, net.forward), (window._runner, window.extend)):
    seen.clear()
    micropython.schedule(watch, call)
    result = call(clip)
    print((seen, list(net.forward(window.sample) if result is True else result)))
""")
    assert found == [(["busy"], expected(model, 9999)[0])] * 2


@on("unix")
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("Window(net, hop=30)", "a multiple of 20"),
        ("Window(net, bits=24)", "bits must be"),
        ("Window(net).extend(bytes(8))", "give Window its bits="),
        ("Window(net).extend(7)", "whole readings"),
        ("Window(net, bits=32).extend(bytes(6))", "whole readings"),
        ("Window(net, bits=16).extend([1, 2])", "must be a buffer"),
        ("Window(net, bits=16).extend(memoryview(bytearray(9))[1:])", "even address"),
        ("Window(net).extend([1, float('nan')])", "NaN"),
        ("Window(net).extend([1, 'a'])", "not a number"),
        ("Window(net).add([1, 2])", "expected 1 values, got 2"),
        ("w = Window(net); w.sample.append(0); w.extend(signal)", "has been resized"),
        ("net.classify([0] * 299 + [float('nan')])", "NaN"),
        ("net.classify(signal[:50])", "expected 300 values, got 50"),
        ("net.classify(Window(umlp.load('other.umlp')).sample)", "expected 300 values"),
    ],
)
def test_mistakes_are_named(device, code, message):
    prepared(device, mel_model()).put({"other.umlp": mel_model(frame=65).to_bytes()})
    with pytest.raises(DeviceError, match=f"ValueError: .*{message}"):
        device.run(PRELUDE + code)
