"""Audio files as people save them."""

import json
import struct

import numpy as np
import pytest
import soundfile

from sounds import save
from umlp_host import UmlpError
from umlp_host.data import read_for, read_training
from umlp_host.data.audio import placed
from umlp_host.model.description import Description


def tone(rate, seconds=0.5, hertz=440):
    time = np.arange(int(rate * seconds)) / rate
    return 0.5 * np.sin(2 * np.pi * hertz * time) * np.sin(np.pi * time / seconds)


def read_one(path, **options):
    return read_training(path, task="anomaly", **options)


@pytest.mark.parametrize(
    ("name", "subtype", "most_error"),
    [
        *(("a.wav", kind, 1) for kind in ("PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        ("a.WAV", "PCM_U8", 256),
        ("a.wav", "ULAW", 600),
        ("é 声.flac", "PCM_24", 1),
        ("a.aiff", "PCM_16", 1),
        ("a.ogg", "VORBIS", 1000),
    ],
)
@pytest.mark.parametrize("channels", [1, 2])
def test_every_format_gives_16_bit_values(tmp_path, name, subtype, most_error, channels):
    soundfile.write(tmp_path / name, np.tile(tone(8000)[:, None], channels), 8000, subtype)
    data = read_one(tmp_path)
    assert data.x.dtype == np.int16
    assert np.abs(data.x[0] - tone(8000) * 32768).max() <= most_error
    assert any("stereo" in note for note in data.notes) == (channels == 2)


def test_16_bit_samples_come_unchanged(tmp_path):
    values = np.random.default_rng(0).integers(-32768, 32768, 1024)
    values[:2] = -32768, 32767
    data = read_one(save(tmp_path / "a.wav", values, 12000), window=256)
    assert data.x.ravel().tolist() == values.tolist()
    assert (data.description.sample_rate, data.notes) == (12000, ())


@pytest.mark.parametrize("rate", [11025, 16000, 44100, 48000])
def test_other_rates_are_resampled_to_the_models_without_aliasing(tmp_path, rate):
    about = read_one(save(tmp_path / "a.wav", tone(8000) * 32768, 8000)).description
    too_high = tone(rate, hertz=5000) / 2
    path = save(tmp_path / "b.wav", (tone(rate) + too_high) * 32768, rate)
    data = read_for(about, about.window, path, labelled=False)
    assert np.abs(data.x[0] - tone(8000) * 32768).max() < 30
    assert f"Resampled from {rate:,} to 8,000 Hz in 1 of 1 files" in data.notes[0]


def test_the_rate_is_the_lowest_and_for_clips_at_most_16_khz(tmp_path):
    for name, rate in (("a", 48000), ("b", 22050)):
        save(tmp_path / name / "1.wav", tone(rate) * 32768, rate)
    assert read_training(tmp_path).description.sample_rate == 16000
    assert read_training(tmp_path, window=500).description.sample_rate == 22050
    assert read_training(tmp_path, sample_rate=8000, clip=0.25).x.shape == (2, 2000)


def test_a_stray_long_clip_is_cut_to_its_loudest_part_and_named(tmp_path):
    for take in range(60):
        save(tmp_path / "ab"[take % 2] / f"{take}.wav", tone(8000, 0.2 + take / 300) * 9000, 8000)
    save(tmp_path / "b" / "long.wav", np.pad(tone(8000, 0.3) * 9000, (20000, 900)), 8000)
    data = read_training(tmp_path)
    assert data.x.shape == (61, 3200)
    assert np.square(data.x[-1] / 9000).sum() == pytest.approx(
        np.square(tone(8000, 0.3)).sum(), 1e-3
    )
    assert "loudest 0.4 s of 1 longer clips" in data.notes[0] and "long.wav" in data.notes[0]


def test_placing_never_loses_a_sample_of_a_clip_that_fits():
    random = np.random.default_rng(0)
    for _ in range(200):
        length, size = random.integers(1, 60, 2)
        sound = (random.integers(-99, 99, size) * random.random(size) ** 8).astype(np.int16)
        row = placed(sound, length)
        short, long = sorted((row.tobytes(), sound.tobytes()), key=len)
        assert len(row) == length and short in long


def test_a_sensors_channels_stay_apart_and_windows_stay_within_files(tmp_path):
    values = np.arange(3 * 250).reshape(-1, 3)
    for name in "ab":
        save(tmp_path / f"{name}.wav", values, 1000)
    data = read_training(tmp_path / "*.wav", window=100, label_from_file=True)
    assert data.x[:, :3].tolist() == [[0, 1, 2], [300, 301, 302]] * 2
    assert (data.y.tolist(), data.description.labels) == ([0, 0, 1, 1], ("a", "b"))
    assert "100 rows at the ends" in data.notes[0]


@pytest.mark.parametrize("values", [tone(8000) * 32767, tone(8000) * 4, 1 + tone(8000) / 100])
def test_floats_that_clipping_would_spoil_are_refused(tmp_path, values):
    soundfile.write(tmp_path / "a.wav", values, 8000, "FLOAT")
    with pytest.raises(UmlpError, match=r"a.wav has values up to .* full scale is 1"):
        read_one(tmp_path)


def test_sound_below_the_16th_bit_is_refused_for_training_and_else_named(tmp_path):
    about = read_one(save(tmp_path / "exact.wav", np.rint(tone(8000) * 4), 8000)).description
    soundfile.write(path := tmp_path / "faint.wav", tone(8000) / 10000, 8000, "PCM_24")
    with pytest.raises(UmlpError, match=r"faint.wav, are too quiet"):
        read_one(path)
    assert "faint.wav" in read_for(about, about.window, path, labelled=False).notes[0]


@pytest.mark.parametrize("gains", [(1, 0), (0, 1)])
def test_an_empty_channel_does_not_halve_the_level(tmp_path, gains):
    values = np.rint(tone(8000) * 9000)
    data = read_one(save(tmp_path / "a.wav", np.outer(values, gains), 8000))
    assert data.x[0].tolist() == values.tolist()


def test_a_long_clip_that_sets_every_samples_length_is_named(tmp_path):
    for name, seconds in (("a", 0.3), ("b", 0.3), ("long", 2)):
        save(tmp_path / f"{name}.wav", tone(8000, seconds) * 9000, 8000)
    note = read_one(tmp_path).notes[0]
    assert "long.wav makes every sample 2 s long" in note and "a folder named other" in note


def test_the_overshoot_of_loud_compressed_sound_is_no_reason_to_refuse_it(tmp_path):
    noise = np.random.default_rng(0).normal(size=8000).clip(-1, 1)
    soundfile.write(tmp_path / "a.ogg", noise, 8000)
    assert "Clipped" in read_one(tmp_path).notes[0]


def test_a_slight_overshoot_is_clipped_with_a_note(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(8000) * 2.1, 8000, "FLOAT")
    data = read_one(tmp_path)
    assert (data.x.min(), data.x.max()) == (-32768, 32767)
    assert "Clipped" in data.notes[0]


@pytest.mark.parametrize(
    ("write", "options", "message"),
    [
        (lambda path: path.write_bytes(b"RIFF" + bytes(9)), {}, "x.wav: not readable audio"),
        (lambda path: save(path, [], 8000), {}, "x.wav holds no sound"),
        (lambda path: soundfile.write(path, [np.nan], 8000, "FLOAT"), {}, "x.wav is damaged"),
        (lambda path: save(path, np.outer(tone(8000), [999, -700]), 8000), {}, "cancel"),
        (lambda path: save(path, np.ones((99, 3)), 8000), {}, "x.wav has 3 channels"),
        (lambda path: save(path, np.ones(1_100_000), 8000), {}, "Give --window"),
        (lambda path: save(path, [1], 8000), {"label": "2"}, "--label does not apply"),
        (lambda path: save(path, [1], 8000), {"hop": 2}, "--hop needs --window"),
        (lambda path: save(path, [1], 8000), {"task": "regress"}, "name each folder or file"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, write, options, message):
    for name in "ab":
        save(tmp_path / name / "1.wav", tone(8000) * 9000, 8000)
    write(tmp_path / "b" / "x.wav")
    with pytest.raises(UmlpError, match=message):
        read_training(tmp_path, **options)


def test_audio_in_one_folder_needs_labels(tmp_path):
    for name in ("yes_1", "yes_2", "no_1"):
        save(tmp_path / f"{name}.wav", tone(8000) * 9000, 8000)
    with pytest.raises(UmlpError, match="--label-from-file"):
        read_training(tmp_path)
    assert read_training(tmp_path, label_from_file=True).description.labels == ("no", "yes")


@pytest.mark.parametrize(
    ("claimed", "after", "is_noted"),
    [
        (0, b"", True),
        (2560, b"", True),
        (0xFFFFFFFF, b"", False),
        (8000, b"LIST\4\0\0\0INFO", False),
        (8000, b"cue \4\0\0\0\1\2\3\4", False),
        (8000, b"TAG" + b"x" * 125, False),
        (8000, bytes(512), False),
    ],
)
def test_a_wav_file_gives_all_its_sound_and_no_more(tmp_path, claimed, after, is_noted):
    values = np.rint(tone(8000) * 9000).astype("<i2")
    size = min(claimed and claimed + 36, 0xFFFFFFFF)
    head = struct.pack("<4sI8sIHHIIHH", b"RIFF", size, b"WAVEfmt ", 16, 1, 1, 8000, 16000, 2, 16)
    content = head + struct.pack("<4sI", b"data", claimed) + values.tobytes() + after
    (tmp_path / "a.wav").write_bytes(content)
    data = read_one(tmp_path, window=2)
    assert data.x.ravel().tolist() == values.tolist()
    assert any("understates" in note for note in data.notes) == is_noted


def test_audio_in_edge_impulses_json(tmp_path):
    values = np.rint(tone(8000) * 9000)
    sensors = [{"name": "audio", "units": "wav"}]
    payload = {"interval_ms": 0.125, "sensors": sensors, "values": values.tolist()}
    for name in ("yes.1", "yes.2", "no.1"):
        (tmp_path / f"{name}.json").write_text(json.dumps({"payload": payload}))
    data = read_training(tmp_path, label_from_file=True)
    about = data.description
    assert (about.labels, about.sample_rate, about.takes_clips) == (("no", "yes"), 8000, True)
    assert data.x.tolist() == [values.tolist()] * 3
    assert np.array_equal(read_for(about, 4000, tmp_path, labelled=True).x, data.x)
    as_table = Description("classify", ("no", "yes"), ("audio",), 100)  # as 0.2.0 trained it
    assert read_for(as_table, 100, tmp_path, labelled=False).x.shape == (120, 100)
