"""Recorded audio holds only samples that the board sent, one after another."""

import binascii

import numpy as np
import pytest

from sounds import loaded
from umlp_host import UmlpError
from umlp_tools.board.recorder import AudioRecorder

SAMPLES = np.arange(-500, 500, dtype="<i2") * 61


def lines(total):
    for first in range(0, len(SAMPLES), 100):
        samples = binascii.b2a_base64(SAMPLES[first : first + 100], newline=False).decode()
        line = f"pcm 8000 {first} {total} {samples}"
        yield f"{line} {binascii.crc32(line.encode())}"


def record(folder, lines):
    with AudioRecorder(folder, "yes") as recorder:
        for line in lines:
            recorder.add(line)
    return recorder


def damaged(lines, random):
    for line in lines:
        at = random.integers(len(line))
        faults = [], [line[:at]], [line[at + 1 :]], [line[:at] + "!" + line[at + 1 :]]
        yield from faults[random.integers(4)] if random.random() < 0.05 else [line]


def test_a_clip_is_saved_whole_or_not_at_all(tmp_path):
    recorder = record(tmp_path, damaged([*lines(len(SAMPLES))] * 40, np.random.default_rng(0)))
    assert 10 < len(recorder.files) < 40 and recorder.broken
    for path in recorder.files:
        sound, rate = loaded(path)
        assert (sound.tolist(), rate) == (SAMPLES.tolist(), 8000)


def test_an_endless_recording_goes_on_in_a_new_file_after_a_gap(tmp_path):
    sent = list(lines(0))
    recorder = record(tmp_path, [*sent[1:4], sent[4][:-1], *sent[5:]])
    pieces = [loaded(path)[0].tolist() for path in recorder.files]
    assert (pieces, recorder.gaps) == ([SAMPLES[100:400].tolist(), SAMPLES[500:].tolist()], 1)


def test_no_file_is_replaced(tmp_path):
    (tmp_path / "yes").mkdir()
    (tmp_path / "yes" / "001.wav").write_text("mine")
    assert [path.name for path in record(tmp_path, lines(0)).files] == ["002.wav"]
    assert (tmp_path / "yes" / "001.wav").read_text() == "mine"


@pytest.mark.parametrize(
    ("sent", "message"),
    [([], "nothing"), (["1,2"], "'1,2', and not lines of audio"), ([*lines(1000)][1:], "whole")],
)
def test_recording_nothing_says_why_and_makes_no_folder(tmp_path, sent, message):
    with pytest.raises(UmlpError, match=message):
        record(tmp_path, sent).check()
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("label", ["", "..", "a/b", "a\\b", ".hidden", "c:", "a\nb"])
def test_a_label_must_suit_a_folder(tmp_path, label):
    with pytest.raises(UmlpError, match="cannot name a folder"):
        AudioRecorder(tmp_path, label)
