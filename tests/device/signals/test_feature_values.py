"""Features against independent floating point, and a board against the host at the extremes."""

import wave

import numpy as np
import pytest
from scipy import fft, signal

from bench.signals import model_of, sounds
from boards import on
from umlp_host import Model, UmlpError, features, quantize, train
from umlp_host.importers.wake_word import microfrontend

DECIBELS = 20 / np.log(10)


def oracle(clip, rate, frame, hop, bands, low):
    """HTK's filters, written out, on scipy's spectrogram."""
    size = 1 << (frame - 1).bit_length()
    hertz, _, spectra = signal.stft(
        clip / 32768, rate, "hann", frame, frame - hop, size, boundary=None, padded=False
    )
    mels = np.linspace(*(2595 * np.log10(1 + np.array([low, rate / 2]) / 700)), bands + 2)
    edges = 700 * (10 ** (mels[:, None] / 2595) - 1)
    rising, falling = (hertz - edges[:-2]), (edges[2:] - hertz)
    widths = np.diff(edges, axis=0)
    filters = np.minimum(rising / widths[:-1], falling / widths[1:]).clip(0)
    return np.log((filters @ np.abs(spectra) * frame / 2).clip(1e-4)).T


def band_error(clips, level, rate, frame, depth=np.inf):
    """RMS decibels, for clips that peak at `level` dBFS. Both are raised to `depth` below that."""
    front = features.mel(clips.shape[1], rate, frame=frame, hop=160, bands=40, depth=None)
    clips = np.rint(clips * (32767 * 10 ** (level / 20) / np.abs(clips).max(axis=1))[:, None])
    expected = np.array([oracle(clip, rate, frame, 160, 40, 60).ravel() for clip in clips])
    least = expected.max(axis=1, keepdims=True) - depth / DECIBELS
    errors = np.maximum(model_of(front[:1]).predict(clips), least) - np.maximum(expected, least)
    return DECIBELS * np.sqrt(np.square(errors).mean())


@pytest.mark.parametrize("level", [-1, -20, -40, -60])
@pytest.mark.parametrize("frame", [400, 512, 1024])
def test_bands_are_within_a_quarter_of_a_decibel(level, frame):
    assert band_error(sounds(4, 4000).astype(float), level, 16000, frame) < 0.25


@pytest.mark.parametrize("level", [-1, -20, -40])
def test_so_are_those_of_real_speech(shared_data, level):
    clips = []
    for path in sorted(shared_data.glob("spoken_digits/test/*/*.wav"))[::10]:
        with wave.open(str(path)) as file:
            clips.append(np.resize(np.frombuffer(file.readframes(2400), "<i2"), 2400))
    clips = np.array(clips, float)
    assert band_error(clips, level, 8000, 512) < 0.25
    # These have nothing above 4 kHz, where the transform's own rounding shows 60 dB down.
    assert band_error(signal.resample_poly(clips, 2, 1, axis=1), level, 16000, 512, 55) < 0.25


def test_coefficients_are_the_cosine_transform_of_bands_relative_to_the_peak():
    clip = sounds(1, 2000, seed=3)[0]
    front = features.mel(2000, 8000, frame=256, hop=100, bands=20, coefficients=8, depth=40)
    bands = oracle(clip, 8000, 256, 100, 20, 60)
    relative = (bands - bands.max()).clip(-40 / DECIBELS)
    expected = fft.dct(relative)[:, :8] / np.sqrt(2 * 20)
    np.testing.assert_allclose(model_of(front[:-1]).predict(clip), expected.ravel(), atol=0.03)


@pytest.mark.parametrize("rows", [2, 3, 119, 512, 3001])
def test_a_spectrum_has_the_statistics_and_finds_a_tone(rows):
    tone = 9000 * np.sin(2 * np.pi * 0.2 * np.arange(rows) + 1)
    window = np.rint(np.column_stack([tone + 5000, tone / 100 - 20000]))
    front = features.spectrum(rows, 2)
    found = model_of(front[:1]).predict(window.ravel()).reshape(2, -1)
    real = window.T / 32768
    mean = real.mean(axis=1)
    spreads = np.array([real.std(axis=1), real.max(axis=1) - mean, mean - real.min(axis=1)])
    np.testing.assert_allclose(found[:, 0], mean, atol=0.002)
    np.testing.assert_allclose(found[:, 1:4], np.log(spreads.T.clip(1e-3)), atol=0.02)
    if rows > 100:
        nearest = np.abs(front[0].edges[1:-1] - 0.2).argmin()
        assert found[:, 4:].argmax(axis=1).tolist() == [nearest, nearest]


def extremes(count):
    """Silence, DC, full-scale waves and noise, and the faintest click."""
    index, random = np.arange(count), np.random.default_rng(0)
    highs = [index < 0, index >= 0, index % 2, index // 2 % 2, index // 9 % 2, index == count // 2]
    highs.append(random.integers(0, 2, count))
    rows = [0 * index, index == count // 2, *(np.where(high, 32767, -32768) for high in highs)]
    return np.array(rows, np.int16)


FRONTS = [
    features.mel(600, 16000, frame=512, hop=88, bands=40, low=0, depth=None)[:1],
    features.mel(4096, 16000, frame=4096, bands=1, low=0, depth=None)[:1],
    features.mel(1500, 16000, frame=401, hop=450, coefficients=13),
    features.spectrum(1301, 2)[:1],
    features.spectrum(5, 3)[:1],
    features.librosa_mel(4096, n_fft=4096, center=False, n_mels=1)[:1],
    features.librosa_mel(600, n_fft=512, center=False, hop_length=88)[:1],
    microfrontend(3, 160),
]


@pytest.mark.parametrize("front", FRONTS)
def test_extremes_do_not_overflow(front):
    x, first = extremes(front[0].sizes.inputs), front[0]
    is_bias = first.takes_readings & (x.min(axis=1, keepdims=True) > 0)  # which mel takes out
    found, expected = model_of([first]).predict(x), first(~is_bias * x.clip(-32767) / 32768)
    assert (found[0] == found[0].min()).mean() > 0.7  # silence lies on the floor
    # A tone at half the rate is in no band, so compare down to a depth below the signal's size.
    size = np.abs(x / 32768).max(axis=1, keepdims=True) * first.frame
    least = (np.log(size.clip(1e-9)) - 40 / DECIBELS) * (2 if getattr(first, "gains", 0) else 1)
    np.testing.assert_allclose(np.maximum(found, least), np.maximum(expected, least), atol=0.3)


@on("unix", "m0")
def test_only_what_lies_beyond_16_bits_is_counted_as_clipped(device):
    model, clips = model_of(FRONTS[2]), np.zeros((3, 1500), int)
    clips[:, 420], clips[:, 700] = (-32768, -32769, -32768), (32767, 32768, -32768)
    assert model.clipped(clips).tolist() == [0, 2, 0]
    device.install().put({"m.umlp": model.to_bytes()})
    assert device.values("""
        import umlp
        from array import array
        net = umlp.load("m.umlp")
        for code, ends in (("h", (-32768, 32767)), ("f", (-32768, 32767)), ("f", (-32769, 32768))):
            clip = array(code, (0 for _ in range(1500)))
            clip[420], clip[700] = ends
            net.forward(clip)
            print(net.clipped)
    """) == [0, 0, 2]


@on("unix", "m0", "m4", "rv32noasm", "xtensawin")
def test_a_board_equals_the_host_at_the_extremes(device):
    files, expected = {}, []
    for index, model in enumerate(map(model_of, FRONTS)):
        rows = extremes(model.inputs)
        files |= {f"{index}.umlp": model.to_bytes(), f"{index}.x": rows.tobytes()}
        expected += zip(model.forward(rows).tolist(), model.clipped(rows).tolist(), strict=True)
    device.install().put(files)
    assert expected == device.values(f"""
        import umlp
        from array import array
        for index in range({len(FRONTS)}):
            net = umlp.load("%d.umlp" % index)
            with open("%d.x" % index, "rb") as file:
                while raw := file.read(2 * net.inputs):
                    print((list(net.forward(array("h", raw))), net.clipped))
    """)


def hums(count, samples, seed):
    """Two pitches, at levels from a few steps of 16 bits to nearly all of them."""
    random = np.random.default_rng(seed)
    y, gain = random.integers(0, 2, count), 10 ** random.uniform(0.7, 4, (count, 1))
    phase = np.outer(0.3 + 0.5 * y, np.arange(samples)) + random.uniform(0, 7, (count, 1))
    return np.rint(gain * (np.sin(phase) + random.normal(0, 0.3, phase.shape))), y


@pytest.mark.parametrize("front", [features.mel(800, 8000), features.spectrum(800)])
def test_training_tells_loud_and_quiet_pitches_apart(front):
    x, y = hums(200, 800, 0)
    network = train(x, y, front=front, hidden=[8], epochs=30, weight_decay=0, extremes="keep")
    model = Model.from_bytes(quantize(network, x, y).to_bytes())
    x, y = hums(200, 800, 1)
    assert (model.classify(x) == y).mean() > 0.95


@pytest.mark.parametrize("front", [features.mel(800, 8000), features.spectrum(800)])
def test_an_anomaly_model_notices_another_pitch(front):
    x, y = hums(400, 800, 0)
    x = np.rint(x * 3000 / x.std(axis=1, keepdims=True))
    network = train(x[y == 0], task="anomaly", front=front, epochs=20, weight_decay=0)
    model = quantize(network, x[y == 0])
    assert (model.score(x[y == 1]) > model.threshold).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: features.mel(100, 8000, frame=200), "a frame of 2 to 100"),
        (lambda: features.mel(8000, 8000, high=5000), "0 to 4000 Hz"),
        (lambda: features.mel(8000, 8000, coefficients=99), "coefficients"),
        (lambda: features.mel(8000, 8000, frame=64, hop=1), "the limit is 1024"),
        (lambda: features.spectrum(1), "a frame of"),
        (lambda: train(np.eye(40), [0, 1] * 20, front=features.mel(40, 8000)), "16-bit samples"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(UmlpError, match=message):
        call()
