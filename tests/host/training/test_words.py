"""A model that listens for words: its training, its printed figures, and its reports on a board."""

import json
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import umlp_host
from boards import on
from sounds import WORDS, loaded, save, save_words, umlp, word
from streams import spotted, stream_of, tally
from umlp_host import UmlpError, features
from umlp_host.data import from_arrays, read_training
from umlp_host.listening import Listener, Report, figures, in_silence
from umlp_host.ops.shared.bands import frames_of
from umlp_host.report.metrics import count_interval
from umlp_host.training import Settings, augment, fit
from umlp_host.training.scenes import Scenes
from umlp_host.training.threshold import Hearing

RATE = 8000


def babble(seconds, random):
    """The words' voice, with a resonance that wanders where no word goes."""
    time = np.arange(seconds * RATE) / RATE
    turns = np.linspace(0, seconds, 8 * seconds)
    path = np.interp(time, turns, random.uniform(1200, 3200, len(turns)))
    harmonics = np.arange(1, 24)[:, None] * 150
    voice = np.exp(-np.square((harmonics - path) / 250)) * np.sin(2 * np.pi * harmonics * time)
    return voice.sum(axis=0) * np.abs(np.sin(5 * time)) * 2000


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listening")
    for seed, (part, count) in enumerate((("train", 8), ("later", 3))):
        save_words(folder / part, count, RATE, seed)
        save(folder / part / "other" / "radio.wav", babble(6, np.random.default_rng(seed)), RATE)
    options = "--validate", folder / "later", "--clip", 0.75, "-o", folder / "model.umlp"
    (folder / "printed").write_text(umlp("train", folder / "train", *options).output)
    random = np.random.default_rng(2)
    sounds = [word(name, RATE, random) for name in WORDS] + [babble(1, random)]
    stream, spans = stream_of(sounds, RATE, random)
    save(folder / "stream.wav", stream, RATE)
    (folder / "spans").write_text(json.dumps(spans, default=int))
    return folder


def test_train_prints_what_eval_then_measures(words):
    printed, model = (words / "printed").read_text(), words / "model.umlp"
    threshold = umlp_host.load(model).description.format.spotting.threshold
    assert f"Listens:  to the held-out clips, at a threshold of {threshold}\n" in printed
    assert "Record five minutes" in printed
    measured = umlp("eval", model, words / "later", "--listen").stdout
    for text in ("100.0% of 9 (95% sure: 70% to 100%)", ": 0 in 0.1 minutes of background"):
        assert text in printed and text in measured


def test_predict_reports_each_word_once_here_and_on_a_board(words, unix_micropython):
    arguments = "predict", words / "model.umlp", words / "stream.wav", "--listen"
    header, *rows = (printed := umlp(*arguments).stdout).splitlines()
    events = [(float(row.split(",")[0]) * RATE, row.split(",")[1]) for row in rows]
    spans = json.loads((words / "spans").read_text())
    assert header == "seconds,label"
    assert tally(events, spans, [*WORDS, "other"], RATE) == (0.75, [])  # all but the babble
    assert umlp(*arguments, "--port", "virtual").stdout == printed


@on("m0")
def test_a_boards_window_and_spotter_give_the_hosts_reports(words, device):
    model, (sound, _) = umlp_host.load(words / "model.umlp"), loaded(words / "stream.wav")
    expected = Listener(model).reports(sound)
    found = spotted(device, words / "model.umlp", in_silence(sound, model.description))
    assert [label for _, label in found] == [report.label for report in expected] != []
    lateness = [
        at - RATE * (1 + each.seconds) for (at, _), each in zip(found, expected, strict=True)
    ]
    assert all(-0.5 < samples < 256 for samples in lateness)  # the board reads blocks of 256


@pytest.mark.parametrize("hop", [100, 1600, 777, 8000])
def test_shared_frames_give_the_same_integers(words, hop):
    model, random = umlp_host.load(words / "model.umlp"), np.random.default_rng(hop)
    sound = random.normal(0, 2000, 6000 + int(3.9 * hop)).astype(np.int16)
    expected = model.forward(frames_of(sound, model.inputs, hop))
    assert np.array_equal(model.forward_along(sound, hop), expected)


def test_other_folders_are_background_and_empty_files_are_passed_over(words, tmp_path):
    save(tmp_path / "talk" / "a.wav", loaded(words / "stream.wav")[0], RATE)
    save(tmp_path / "talk" / "more" / "b.wav", np.zeros(RATE), RATE)
    save(tmp_path / "talk" / "empty.wav", np.zeros(0), RATE)
    result = umlp("eval", words / "model.umlp", tmp_path / "talk", "--listen", "--json")
    found, seconds = json.loads(result.stdout), len(loaded(words / "stream.wav")[0]) / RATE + 1
    assert (found["words"], found["false_reports"]) == (0, len(WORDS))
    assert found["false_an_hour"] == pytest.approx(len(WORDS) * 3600 / seconds)
    assert "hold no sound" in result.stderr and "as background" in result.stderr
    lines = umlp("predict", words / "model.umlp", tmp_path / "talk", "--listen").stdout
    assert re.fullmatch(r"seconds,label,file\n([\d.]+,\w+,.*a\.wav\n){3}", lines)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--threshold", 0.9), "is for --listen"),
        (("--listen", "--threshold", 1), "0<x<1"),
        (("--listen", "--hop", 100), "--hop does not apply"),
        (("--listen", "--unknown"), "--unknown does not apply"),
    ],
)
def test_options_that_would_do_nothing_are_refused(words, options, message):
    arguments = words / "model.umlp", words / "stream.wav"
    assert message in umlp("predict", *arguments, *options, fails=True).stderr


def test_only_a_classifier_of_audio_listens(words):
    model = umlp_host.load(words / "model.umlp")
    with pytest.raises(UmlpError, match="classifier of mono audio"):
        Listener(replace(model, description=replace(model.description, task="regress")))


def test_a_model_that_stores_no_threshold_takes_none(words):
    model = umlp_host.load(words / "model.umlp")
    model.description = model.description.with_format(spotting=None)
    with pytest.raises(UmlpError, match="stores no threshold"):
        Listener(model, 0.9)


def test_beeps_that_differ_only_in_pitch_get_dense_layers(monkeypatch):
    monkeypatch.setattr(augment, "_MOST_COPIES", 10)
    monkeypatch.setattr("umlp_host.training.words._MOST_STEPS", 100)
    random, y = np.random.default_rng(0), np.arange(30) % 3
    beeps = np.sin(np.outer(0.8 * 1.06**y, np.arange(1200))) * np.hanning(1200) * 5000
    x = np.rint(beeps + random.normal(0, 50, beeps.shape))
    run = fit(from_arrays(x, y, rate=RATE), Settings(validation=0.5))
    assert "the network for words confused classes" in run.features
    assert run.answers.figures()["accuracy"] == 1


def test_a_budget_says_that_it_leaves_out_the_network_for_words(tmp_path):
    random = np.random.default_rng(0)
    for take in range(3):
        for name in ("up", "down"):
            save(tmp_path / "words" / name / f"{take}.wav", word(name, RATE, random)[::4], RATE)
    options = "--budget", "4k", "--bits", 8, "--epochs", 10, "-o", tmp_path / "model.umlp"
    assert "--budget tries only dense" in umlp("train", tmp_path / "words", *options).stderr


def test_scenes_of_a_word_hold_only_that_word(words):
    data, random = read_training(words / "train", clip=0.75), np.random.default_rng(0)
    tones = np.sin(np.outer([0.3, 1, 1.7, 2.6], np.arange(6000))) * np.hanning(6000) * 9000
    mel = features.mel(6000, RATE, bands=24)[0]
    x, y = Scenes(replace(data, x=tones[data.y]), tones[[1]], mel).draw(400, random)
    loudest = x.reshape(400, -1, 24).max(axis=1).argmax(axis=1)
    own = mel(tones / 32768).reshape(4, -1, 24).max(axis=1).argmax(axis=1)
    is_word = y != data.description.labels.index("other")
    assert np.isfinite(x).all() and 0.2 < is_word.mean() < 0.5
    assert np.mean(np.abs(loudest - own[y])[is_word] <= 3) > 0.9


@pytest.mark.parametrize(
    ("said", "background", "expected"),
    [
        ([1] * 10, [0.5], 0.97),
        ([1] * 7 + [0.87] * 3, [0.5], 0.85),
        ([1] * 30 + [0.87] * 2, [], 0.85),
        ([1] * 5, [0.5], 0.7),  # too few words to show that a high one finds enough
        ([1] * 10, [0.975], 0.98),
        ([1] * 5 + [0.973] * 5, [0.975], 0.97),  # one false report in an hour is the lesser harm
        ([0.2] * 10, [0.5], 0.7),
    ],
)
def test_the_threshold_weighs_misses_against_false_reports(words, said, background, expected):
    hearing = object.__new__(Hearing)
    hearing._model = umlp_host.load(words / "model.umlp")
    hearing._classes = ["down"] * len(said) + ["other"] * len(background)
    hearing._seconds = [1] * len(said) + [3600] * len(background)
    hearing._looks = [[[int(each * 32767), 0, 0, 0]] * 2 for each in said + background]
    assert hearing.best_threshold(0.97, not background, is_held_out=True) == expected


@pytest.mark.parametrize(("classes", "expected"), [(2, 0.7), (5, 0.6), (10, 0.5)])
def test_many_words_with_no_background_may_have_a_low_threshold(classes, expected):
    hearing = object.__new__(Hearing)
    hearing._model = SimpleNamespace(labels=[*"0123456789"][:classes])
    hearing.figures = lambda threshold: figures(["0"], [1], [[Report(0, "0")] * (threshold < 0.55)])
    assert hearing.best_threshold(0.97, lacks_background=True, is_held_out=True) == expected
    hearing.figures = lambda threshold: figures(["0"] * 30, [1] * 30, [[Report(0, "0")]] * 30)
    assert hearing.best_threshold(0.97, lacks_background=True, is_held_out=True) == 0.97
    assert hearing.best_threshold(0.97, lacks_background=True, is_held_out=False) == expected


def test_a_second_report_of_a_word_is_wrong_and_one_in_background_is_false():
    up, down = Report(0, "up"), Report(0, "down")
    found = figures(["up", "up", "other"], [1, 1, 1800], [[up, up], [down], [up, down, up]])
    assert (found["found_share"], found["wrong_reports"], found["false_an_hour"]) == (0.5, 2, 6)


@pytest.mark.parametrize("count", [0, 1, 3, 40])
def test_a_counts_interval_is_near_the_exact_one(count):
    exact = stats.gamma.ppf([0.025, 0.975], [max(count, 1e-9), count + 1])
    assert count_interval(count) == pytest.approx(exact, abs=0.03)
