"""Features in training and in the commands, on made-up signals."""

import json
import re

import numpy as np
import pytest
from scipy import signal

import umlp_host
from sounds import MACHINES, WORDS, machine, save, save_machines, save_words, umlp, word
from tools.board import models
from umlp.spotter_rules import _ABOVE_GUESSING
from umlp_host import UmlpError, features
from umlp_host.data import from_arrays, read_training
from umlp_host.report.plots import class_spectra
from umlp_host.training import Settings, augment, fit
from umlp_host.training.augment import ClipAugmenter
from umlp_tools.builder import Target

RATE = 8000
QUICK = ("--epochs", 8, "--validation", 0.5)


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    save_words(folder / "test", 4, 22050, seed=1)
    train = save_words(folder / "train", 10, RATE, seed=0)
    printed = umlp("train", train, "-o", folder / "model.umlp", "--validation", 0).stdout
    assert "Signal:   mel" in printed
    return folder


@pytest.fixture(autouse=True)
def few_copies(monkeypatch):
    """Only the `words` model has to cope with a live microphone."""
    monkeypatch.setattr(augment, "_MOST_COPIES", 20)


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machines")
    save_machines(folder / "train", 3000, seed=0)
    save_machines(folder / "test", 1000, seed=1)
    return folder


def figures(*arguments):
    return json.loads(umlp("eval", *arguments, "--json").stdout)


def test_words_are_recognised_at_another_rate_and_info_names_the_features(words):
    assert figures(words / "model.umlp", words / "test")["accuracy"] == 1
    printed = umlp("info", words / "model.umlp").stdout
    assert "8,000 Hz" in printed and "mel: " in printed and "24 log bands" in printed


def test_a_word_is_recognised_anywhere_at_any_level_and_silence_is_no_word(words):
    model, random = umlp_host.load(words / "model.umlp"), np.random.default_rng(2)
    labels, rows, truth = model.description.labels, [], []
    for name in list(WORDS) * 20:
        padded = np.pad(word(name, RATE, random), model.inputs)
        start = (len(padded) - model.inputs) // 2 + random.integers(-700, 700)
        noisy = padded[start:][: model.inputs] + random.normal(0, 100, model.inputs)
        rows.append(np.rint(noisy * 10 ** random.uniform(-1.5, 0.4)).clip(-32768, 32767))
        truth.append(labels.index(name))
    assert np.mean(model.classify(rows) == truth) >= 0.95
    quiet = np.rint(random.normal(size=(4, model.inputs)) * [[0], [3], [100], [3000]])
    assert model.predict(quiet).max() < 1 / len(labels) + _ABOVE_GUESSING  # no Spotter stirs


def test_no_copy_is_made_of_a_held_out_clip(words, monkeypatch):
    copied, copies = [], ClipAugmenter.copies

    def watched(self, count):
        copied.append({row.tobytes() for row in self._clips.x})
        return copies(self, 2)

    monkeypatch.setattr(ClipAugmenter, "copies", watched)
    folds = fit(read_training(words / "train"), Settings(epochs=1, hidden=[8])).folds
    assert len(folds) == len(copied) > 1
    for fold, clips in zip(folds, copied, strict=True):
        assert len(clips) == len(fold.split.training)
        assert not clips & {row.tobytes() for row in fold.split.held_out.x}


def test_a_board_takes_the_same_files_and_gives_the_same_answers(words, start_board):
    model, port = words / "model.umlp", start_board("m0").port
    on_host = umlp("predict", model, words / "test").stdout
    assert umlp("predict", model, words / "test", "--port", port).stdout == on_host
    assert "array('h')" in umlp("bench", model, "--port", port).stdout


def test_a_board_learns_from_clips(words, unix_micropython):
    arguments = words / "model.umlp", words / "test", "--port", "virtual"
    assert "Saved" in umlp("learn", *arguments, "--epochs", 1).stdout
    assert figures(*arguments)["accuracy"] == 1


def test_auto_takes_the_spectrum_where_it_is_better_and_says_why(machines, tmp_path):
    model = tmp_path / "model.umlp"
    printed = umlp("train", machines / "train", "--window", 500, "-o", model, *QUICK).stdout
    assert "Signal:   spectrum, clearly better on held-out recordings (raw accuracy" in printed
    assert figures(model, machines / "test")["accuracy"] >= 0.98
    assert "spectrum: " in umlp("info", model).stdout


def test_auto_keeps_raw_readings_where_only_their_order_tells():
    random = np.random.default_rng(0)
    y = np.arange(120) % 2
    x = np.outer(2 * y - 1, np.linspace(-1, 1, 40)) + random.normal(0, 0.3, (120, 40))
    network = umlp_host.train(x, y, window=40, epochs=20)
    assert {layer.kind for layer in network.layers} == {"dense"}
    assert np.mean(network.classify(x) == y) == 1


def test_a_table_with_several_channels_and_an_odd_window(tmp_path):
    random, lines = np.random.default_rng(0), ["x,y,label"]
    for name in list(MACHINES) * 3:
        x, y = machine(MACHINES[name], 800, random) / 500, random.normal(9.8, 0.1, 800)
        lines += [f"{a:.3f},{b:.3f},{name}" for a, b in zip(x, y, strict=True)] + [""]
    (tmp_path / "log.csv").write_text("\n".join(lines))
    model = tmp_path / "model.umlp"
    umlp("train", tmp_path / "log.csv", "--window", 77, "-o", model, *QUICK)
    assert umlp_host.load(model).layers[0].kind == "spectrum"
    assert figures(model, tmp_path / "log.csv")["accuracy"] >= 0.97


def test_anomalies(machines, tmp_path):
    model, good = tmp_path / "model.umlp", machines / "train" / "good"
    printed = umlp(
        "train", good, "--task", "anomaly", "--window", 128, "--epochs", 30, "-o", model
    ).stdout
    assert "Signal:   spectrum" in printed and "made-up faults" in printed
    rates = {each["label"]: each["rate"] for each in figures(model, machines / "test")["labels"]}
    assert rates["good"] <= 0.15 and rates["loose"] == rates["worn"] == 1


def test_regression_takes_its_targets_from_the_folders(tmp_path):
    speeds = {str(rpm): rpm / 10000 for rpm in (1000, 1500, 2000, 2500, 3000)}
    train, model = save_machines(tmp_path / "train", 2000, 0, speeds), tmp_path / "model.umlp"
    options = "--task", "regress", "--window", 200, "--features", "spectrum", "--epochs", 30
    umlp("train", train, *options, "-o", model)
    assert figures(model, save_machines(tmp_path / "test", 1000, 1, speeds))["r2"] > 0.95


@pytest.mark.parametrize("options", [("--budget", 3000), ("--bits", 4)])
def test_budget_and_bits(machines, tmp_path, options):
    model = tmp_path / "model.umlp"
    umlp("train", machines / "train", "--window", 128, "-o", model, *options, *QUICK)
    assert model.stat().st_size <= 3000
    assert figures(model, machines / "test")["accuracy"] >= 0.97


def test_a_window_wider_than_a_dense_layer(tmp_path):
    train, model = save_machines(tmp_path / "train", 40000, 0), tmp_path / "model.umlp"
    options = "--window", 20000, "-o", model, "--epochs", 40
    assert "too long for raw" in umlp("train", train, *options).stdout
    assert figures(model, train)["accuracy"] == 1
    assert "16,384" in umlp("train", train, *options, "--features", "raw", fails=True).stderr


def test_the_code_for_features_comes_with_their_first_model_and_stays(
    words, unix_micropython, tmp_path, monkeypatch
):
    monkeypatch.setenv("UMLP_VIRTUAL_BOARD", str(tmp_path / "board"))
    dense, mel = models.make(tmp_path / "dense.umlp", [4, 3, 2]).path, words / "model.umlp"
    for path, has_features in ((dense, False), (mel, True), (dense, True)):
        umlp("flash", path, "--port", "virtual")
        assert (
            b"/kernels/viper/mel" in (tmp_path / "board/lib/umlp.mpy").read_bytes()
        ) == has_features


def test_flashing_with_no_native_code_names_raw_features(words, unix_micropython, monkeypatch):
    plain = Target.reported(6 | (3 << 8), "any")  # a version of .mpy, and no architecture
    monkeypatch.setattr(Target, "reported", lambda *_: plain)
    result = umlp("flash", words / "model.umlp", "--port", "virtual", fails=True)
    assert "--features raw" in result.stderr


def test_plots_show_where_each_class_has_its_energy(words, machines, tmp_path):
    found = class_spectra(read_training(machines / "train", window=256))
    for name, hum in MACHINES.items():
        assert found.frequencies[found.decibels[name].argmax()] == pytest.approx(hum * 4000, abs=70)
    peaks = class_spectra(read_training(words / "train")).decibels["up"].argmax(axis=1)
    assert peaks[5] < peaks[len(peaks) // 2] < peaks[-6]
    brief = "--epochs", 3, "--no-augment", "-o", tmp_path / "model.umlp"
    for data in ((words / "train",), (machines / "train", "--window", 256)):
        umlp("train", *data, "--plot-features", tmp_path / "plot.svg", *brief)
        drawn = (tmp_path / "plot.svg").read_text()
        assert all(f">{path.name}<" in drawn for path in data[0].iterdir())


def test_the_host_api_sets_the_frames_and_the_model_then_reads_files(words):
    data = read_training(words / "train")
    front = features.mel(data.x.shape[1], RATE, frame=200, hop=160, bands=24, coefficients=8)
    labels = data.description.labels
    network = umlp_host.train(data.x, data.y, labels=labels, front=front, validation=0, epochs=40)
    umlp_host.quantize(network, data.x, data.y).save(words / "own.umlp")
    printed = umlp("info", words / "own.umlp").stdout
    assert "of 200 samples, one every 160; 24 log bands" in printed and "8 cepstral" in printed
    assert figures(words / "own.umlp", words / "test")["accuracy"] == 1


def test_an_imported_network_gets_the_front_that_it_was_trained_with(words, tmp_path):
    data = read_training(words / "train")
    front = features.mel(data.x.shape[1], RATE, bands=12, depth=None)
    bands = front[0](data.x / 32768)
    source = umlp_host.train((bands + 3) / 2, data.y, scale=False, validation=0, epochs=60)
    umlp_host.export(umlp_host.quantize(source, (bands + 3) / 2, bits=16), tmp_path / "net.onnx")
    imported = umlp_host.import_model(tmp_path / "net.onnx", input_mean=-3, input_std=2)
    model = imported.with_front(front, data.x)
    assert model.description.sample_rate == RATE
    assert np.abs(model.predict(data.x) - source.predict((bands + 3) / 2)).max() < 0.05
    with pytest.raises(UmlpError, match="the front gives"):
        imported.with_front(features.mel(data.x.shape[1], RATE, bands=13), data.x)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "mel", "window": 64}, "mono audio"),
        ({"features": "spectrum"}, "give --window"),
        ({"features": "fft"}, "features must be one of"),
        ({"sample_rate": 8000}, "whole 16-bit values"),
        ({"window": 7}, "do not make a window"),
    ],
)
def test_features_that_do_not_suit_the_data(options, message):
    with pytest.raises(UmlpError, match=message):
        umlp_host.train(np.random.default_rng(0).normal(size=(8, 64)), [0, 1] * 4, **options)


def test_an_anomaly_model_of_clips_notices_a_louder_or_quieter_sound(tmp_path):
    random = np.random.default_rng(0)

    def hums(count):
        phases = np.arange(1600) * 0.3 + random.uniform(0, 6, (count, 1))
        return 600 * np.sin(phases) + random.normal(0, 150, phases.shape)

    for number, hum in enumerate(hums(30)):
        save(tmp_path / f"{number}.wav", hum, RATE)
    umlp("train", tmp_path, "--task", "anomaly", "-o", tmp_path / "m.umlp", *QUICK)
    model = umlp_host.load(tmp_path / "m.umlp")
    usual, louder, quieter = (model.score(np.rint(hums(10) * gain)) for gain in (1, 4, 0.25))
    assert min(louder.min(), quieter.min()) > 2 * usual.max()


@pytest.mark.parametrize(
    "options", [(), ("--features", "spectrum"), ("--budget", "8k", "--hidden", 16, "--bits", 8)]
)
def test_classes_that_differ_only_in_loudness(tmp_path, options):
    random, model = np.random.default_rng(0), tmp_path / "model.umlp"
    for part, take in np.ndindex(2, 20):
        for name, hum, gain in (("soft", 0.1, 0.5), ("loud", 0.1, 2), ("high", 0.3, 1)):
            sound = machine(hum, 1600, random) * gain * random.uniform(0.8, 1.25)
            save(tmp_path / str(part) / name / f"{take}.wav", sound, RATE)
    printed = umlp("train", tmp_path / "0", "-o", model, *options, *QUICK).stdout
    assert "spectrum" in options or re.search("Signal: .*keep.* loudness", printed)
    assert figures(model, tmp_path / "1")["accuracy"] > 0.95


def test_loudness_is_ignored_where_the_sounds_differ_too():
    random, y = np.random.default_rng(0), np.arange(20) % 2
    x = np.rint([machine(0.1 + 0.2 * at, 800, random) * (0.3 + 2 * at) for at in y])
    network = umlp_host.train(x, y, sample_rate=RATE, epochs=4, validation=0.5)
    assert (network.classify(np.rint(x * np.where(y, 0.1, 10)[:, None])) == y).all()


def filtered_hum(rows, seed):
    """A resonance, with nothing above it for the integer FFT to find but its own rounding."""
    hum = np.random.default_rng(seed).normal(size=rows * 1024)
    hum += 8 * signal.lfilter(*signal.iirpeak(0.55, 15), hum)
    hum = signal.sosfilt(signal.butter(8, 0.7, output="sos"), hum)
    return (hum / hum.std()).reshape(rows, 1024)


@pytest.mark.parametrize(
    ("front", "unit", "offset"),
    [
        (features.spectrum(1024), 600, 0),
        (features.spectrum(512, 2), 0.013, 9.81),
        (features.mel(1024, RATE, frame=256, bands=24, depth=None), 6000, 0),
        (features.mel(1024, RATE, frame=256, bands=24, depth=90, coefficients=12), 6000, 0),
        (features.mel(1024, RATE, frame=256, bands=24, depth=49), 6000, 0),
    ],
    ids=["spectrum", "floats", "mel", "cepstrum", "shallow"],
)
def test_an_anomaly_model_learns_the_features_that_a_board_computes(front, unit, offset):
    x, later = (filtered_hum(200, seed) * unit + offset for seed in (0, 1))
    if not offset:
        x, later = np.rint(x), np.rint(later)
    settings = Settings(front=front, epochs=20, weight_decay=0.01, augment=False)
    run = fit(from_arrays(x, task="anomaly"), settings).on_all_rows()
    choice = run.quantized()
    model = choice.model
    assert not choice.fidelity.harm
    for network in (run.network, umlp_host.dequantize(model)):
        np.testing.assert_allclose(network.score(later), model.score(later), rtol=0.05)
    assert np.mean(model.score(later) > model.threshold) < 0.1
    hissing = later + np.random.default_rng(2).normal(0, unit / 2, later.shape)
    assert np.mean(model.score(hissing) > model.threshold) > 0.9


def test_export_says_how_to_do_without_features(words):
    with pytest.raises(UmlpError, match="--features raw"):
        umlp_host.export(umlp_host.load(words / "model.umlp"), words / "model.onnx")
