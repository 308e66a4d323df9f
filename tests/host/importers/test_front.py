"""Networks that were trained elsewhere on spectrograms, behind umlp's features."""

import numpy as np
import pytest
from scipy.fft import dct

from boards import on
from onnx_graphs import node, run, save
from umlp_host import UmlpError, features, import_model

RATE, SAMPLES = 8000, 1024
RANDOM = np.random.default_rng(0)
Y = np.arange(60) % 3
HERTZ = np.array([400, 900, 2000])[Y, None] * RANDOM.uniform(0.95, 1.05, (60, 1))
TONES = np.sin(2 * np.pi * HERTZ * np.arange(SAMPLES) / RATE) + RANDOM.normal(0, 0.1, (60, SAMPLES))
CLIPS = np.rint(TONES * RANDOM.uniform(2000, 8000, (60, 1)))
FRONT = features.mel(SAMPLES, RATE, frame=256, hop=256, bands=20, coefficients=8, depth=None)


def mfcc(clips, decibels=False):
    """Either as umlp defines them, or in librosa's decibels of power."""
    spectra = np.abs(np.fft.rfft(clips.reshape(len(clips), -1, 256) * np.hanning(257)[:-1]))
    edges = np.geomspace(760, 4700, 22) - 700
    triangles = np.transpose([np.interp(np.arange(129) * RATE / 256, edges, p) for p in np.eye(22)])
    if decibels:
        found = dct(10 * np.log10(spectra**2 @ triangles[:, 1:-1] / 200), norm="ortho")
    else:
        found = dct(np.log(spectra @ triangles[:, 1:-1])) / np.sqrt(40)
    return found[..., :8].reshape(len(clips), -1)


def source(folder, rows, scaling="none", last="Softmax"):
    """A linear classifier that is right on those features."""
    mean, std = {
        "each": (rows.mean(axis=0), rows.std(axis=0)),
        "all": (rows.mean(), rows.std()),
    }.get(scaling, (0, 1))
    scaled = (rows - mean) / std
    centres = np.array([scaled[each == Y].mean(axis=0) for each in range(3)], np.float32)
    gain = 20 / np.square(centres[0] - centres[1]).sum()
    steps = [node("Gemm", ".", gain * centres.T, -gain / 2 * np.square(centres).sum(axis=1))]
    path = save(folder, [*steps, node(last)], ("batch", 32))
    assert (run(path, scaled.astype(np.float32))[0].argmax(axis=1) == Y).all()
    known = (rows.min(), rows.max()) if scaling == "range" else None
    task = "classify" if last == "Softmax" else "regress"
    return import_model(path, task=task, input_mean=mean, input_std=std, input_range=known)


@pytest.mark.parametrize("scaling", ["each", "all", "range", "none"])
def test_the_features_that_a_network_knows_are_taken(tmp_path, scaling):
    model = source(tmp_path, mfcc(CLIPS / 32768), scaling).with_front(FRONT, CLIPS)
    assert (model.classify(CLIPS) == Y).all()


@pytest.mark.parametrize("scaling", ["each", "all", "range"])
def test_librosas_features_are_refused(tmp_path, scaling):
    theirs = mfcc(CLIPS / 32768, decibels=True)
    imported = source(tmp_path, theirs, scaling)
    with pytest.raises(UmlpError, match="may not be those that the source was trained on"):
        imported.with_front(FRONT, CLIPS)
    with pytest.raises(UmlpError, match="differ from the source's own"):
        imported.with_front(FRONT, CLIPS, source_features=theirs)


@pytest.mark.parametrize(("last", "rows"), [("Softmax", Y == 1), ("Identity", Y >= 0)])
def test_the_sources_own_features_settle_any_doubt(tmp_path, last, rows):
    theirs = mfcc(CLIPS / 32768)
    imported = source(tmp_path, theirs, last=last)
    with pytest.raises(UmlpError, match="give source_features"):
        imported.with_front(FRONT, CLIPS[rows])
    model = imported.with_front(FRONT, CLIPS[rows], source_features=theirs[rows])
    assert (model.predict(CLIPS[rows]).argmax(axis=1) == Y[rows]).all()


def at_peak(peak):
    return CLIPS / np.abs(CLIPS).max(axis=1, keepdims=True) * peak


@on("unix", "m0")
def test_a_source_that_divides_by_the_peak_hears_any_level(tmp_path, device):
    imported = source(tmp_path, theirs := mfcc(at_peak(1)), "each")
    model = imported.with_front(FRONT, CLIPS, peak=1, source_features=theirs)
    quiet, loud = np.rint(at_peak(300)), np.rint(at_peak(30000))
    assert (model.classify(quiet) == Y).all()
    np.testing.assert_allclose(model.predict(quiet), model.predict(loud), atol=0.01)
    device.install("compiled")
    device.put({"net.umlp": model.to_bytes(), "clip": quiet[0].astype("<i2").tobytes()})
    code = """
import array, umlp
print(list(umlp.load("net.umlp").forward(array.array("h", open("clip", "rb").read()))))
"""
    assert device.values(code) == [model.forward(quiet[0]).tolist()]


def test_peak_needs_bands_that_keep_their_level(tmp_path):
    relative = features.mel(SAMPLES, RATE, frame=256, hop=256, bands=20, coefficients=8)
    with pytest.raises(UmlpError, match="depth=None"):
        source(tmp_path, mfcc(at_peak(1))).with_front(relative, CLIPS, peak=1)


@on("m4")
def test_a_gru_listens_to_the_frames(tmp_path, device):
    rows, random = mfcc(CLIPS / 32768), np.random.default_rng(1)
    weights = (random.normal(0, 0.3, (1, 18, count)).astype(np.float32) for count in (8, 6))
    steps = [node("Transpose", ".", perm=[1, 0, 2]), node("GRU", ".", *weights, hidden_size=6)]
    path = save(tmp_path, [*steps, node("Gather", ".", np.array(-1))], (1, 4, 8))
    imported = import_model(path, task="regress", input_mean=rows.mean(), input_std=rows.std())
    model = imported.with_front(FRONT, CLIPS, source_features=rows)
    assert np.abs(model.predict(CLIPS) - imported.model.predict(rows)).max() < 0.02
    device.install().put({"m.umlp": model.to_bytes()})
    code = f"import umlp; print(list(umlp.load('m.umlp').forward({CLIPS[0].tolist()})))"
    assert device.values(code) == [model.forward(CLIPS[0]).tolist()]
