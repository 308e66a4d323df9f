"""librosa's features, against its documented steps in scipy. bench/librosa_mfcc.py runs librosa."""

import numpy as np
import pytest
import soundfile
from scipy import fft, signal

from bench.signals import model_of, sounds
from boards import on
from onnx_graphs import node, run, save
from umlp_host import UmlpError, features, import_model
from umlp_host.data import read_for
from umlp_host.listening import hop_of
from umlp_host.model import graph

SAMPLES, RATE = 6000, 22050
CLIPS = sounds(30, SAMPLES)
PADDED = np.pad(CLIPS, [(0, 0), (1024, 1024)])


def oracle(clips, n_mfcc=0, n_fft=2048, win_length=None, n_mels=128, ref=1.0, frames="last"):
    window = signal.get_window("hann", win_length or n_fft)
    window = np.pad(window, (n_fft - len(window)) // 2)
    spectra = signal.stft(clips / 32768, RATE, window, n_fft, n_fft - 512, padded=False)[2]
    mels = np.linspace(0, 15 + 27 * np.log(RATE / 2000) / np.log(6.4), n_mels + 2)[:, None]
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    hertz, widths = fft.rfftfreq(n_fft, 1 / RATE), np.diff(edges, axis=0)
    filters = np.minimum((hertz - edges[:-2]) / widths[:-1], (edges[2:] - hertz) / widths[1:])
    powers = filters.clip(0) * 2 / (edges[2:] - edges[:-2]) @ np.abs(spectra * window.sum()) ** 2
    found = 10 * np.log10(powers.clip(1e-10))
    loudest = found.max(axis=(1, 2), keepdims=True)
    found = np.maximum(found, loudest - 80) - (loudest if ref is np.max else 10 * np.log10(ref))
    found = fft.dct(found, axis=1, norm="ortho")[:, :n_mfcc] if n_mfcc else found
    arranged = {"last": found, "first": found.swapaxes(1, 2), "mean": found.mean(axis=2)}
    return arranged[frames].reshape(len(clips), -1)


@pytest.mark.parametrize(
    "settings",
    [
        {"n_mfcc": 20},
        {"n_mfcc": 40, "frames": "mean"},
        {"ref": np.max, "frames": "first"},
        {"n_mfcc": 13, "n_fft": 1024, "win_length": 800, "n_mels": 40, "ref": np.float32(3)},
    ],
)
def test_the_features_are_librosas(settings):
    front = features.librosa_mel(SAMPLES, **settings)[:-1]
    clips = np.concatenate([CLIPS[:2], CLIPS[2:4] // 100])
    padded = np.pad(clips, [(0, 0), [(front[0].samples - SAMPLES) // 2] * 2])
    expected = oracle(clips, **settings)
    np.testing.assert_allclose(graph.run(front, padded / 32768).last, expected, atol=1e-3)
    assert np.std(model_of(front).predict(padded) - expected) < 0.5  # decibels


@pytest.fixture(scope="module", params=["dense", "convolution"])
def imported(request, tmp_path_factory):
    """A network of PyTorch's kind on 20 coefficients by 12 frames, its answers, and its source."""
    rows, random = oracle(CLIPS, 20), np.random.default_rng(0)
    mean, std = (
        rows.reshape(-1, 20, 12).mean(axis=(0, 2)),
        rows.reshape(-1, 20, 12).std(axis=(0, 2)),
    )
    steps = [node("Flatten"), node("Gemm", ".", np.float32(random.normal(0, 0.1, (240, 3))))]
    if request.param == "convolution":
        steps.insert(0, node("Conv", ".", np.float32(random.normal(0, 0.2, (20, 20, 1)))))
    path = save(tmp_path_factory.mktemp("librosa"), steps, ("batch", 20, 12))
    scaling = {"input_mean": mean.repeat(12), "input_std": std.repeat(12)}
    layout = "as-is" if request.param == "dense" else None
    source = import_model(path, task="regress", layout=layout, **scaling)
    model = source.with_front(features.librosa_mel(SAMPLES, n_mfcc=20), CLIPS, source_features=rows)
    scaled = (rows.reshape(-1, 20, 12) - mean[:, None]) / std[:, None]
    return model, run(path, np.float32(scaled))[0], source


def test_a_network_answers_alike_from_raw_audio(imported):
    model, expected, _ = imported
    assert np.std(model.predict(PADDED) - expected) < 0.1 * expected.std()


@pytest.mark.parametrize("settings", [{"htk": True}, {"sr": 16000}, {"fmax": 8000}])
def test_other_bands_than_the_sources_are_refused(imported, settings):
    front = features.librosa_mel(SAMPLES, n_mfcc=20, **settings)
    with pytest.raises(UmlpError, match="differ from the source's own"):
        imported[2].with_front(front, CLIPS, source_features=oracle(CLIPS, 20))


def test_clips_as_librosa_loads_them_are_explained(imported):
    with pytest.raises(UmlpError, match="32767"):
        imported[2].with_front(features.librosa_mel(SAMPLES, n_mfcc=20), CLIPS / 32768)


@pytest.mark.parametrize("length", [SAMPLES, 2000, SAMPLES + 100])
def test_a_file_is_padded_or_cut_as_librosa_does_it(imported, tmp_path, length):
    model, clip = imported[0], np.resize(np.roll(CLIPS[0], 1500), length)
    soundfile.write(tmp_path / "clip.wav", clip, RATE)
    read = read_for(model.description, model.inputs, [tmp_path / "clip.wav"], labelled=False)
    fixed = np.pad(clip, (0, SAMPLES))[:SAMPLES]
    assert read.x.tolist() == [np.pad(fixed, 1024).tolist()]
    assert any("Took the first" in note for note in read.notes) == (length > SAMPLES)


def test_files_are_centred_if_the_sources_clips_were(imported):
    clips = np.pad(CLIPS[:, 1000:-1000], [(0, 0), (1000, 1000)])
    front = features.librosa_mel(SAMPLES, n_mfcc=20)
    model = imported[2].with_front(front, clips, source_features=oracle(clips, 20))
    assert not model.description.format.from_start


def test_looks_are_whole_frames_apart_as_a_window_needs(imported):
    assert hop_of(imported[0]) == 9 * 512


@on("unix", "m0")
def test_a_board_gives_the_hosts_integers(imported, device):
    model = imported[0]
    device.install().put({"m.umlp": model.to_bytes(), "clip": PADDED[0].tobytes()})
    code = """
import array, umlp
print(list(umlp.load("m.umlp").forward(array.array("h", open("clip", "rb").read()))))
"""
    assert device.values(code) == [model.forward(PADDED[0]).tolist()]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"norm": 1}, "norm must be"),
        ({"ref": np.median}, "ref must be"),
        ({"win_length": 4096}, "win_length must be"),
        ({"n_mfcc": 200}, "1 to 128 coefficients"),
        ({"n_mfcc": -1}, "1 to 128 coefficients"),
        ({"top_db": 0}, "top_db must be"),
        ({"n_mels": 0}, "1 to 256 bands"),
        ({"fmax": 20000}, "0 to 11025 Hz"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(UmlpError, match=message):
        features.librosa_mel(SAMPLES, **settings)
