"""A description says what the data is, and is stored as releases stored it."""

import json
from pathlib import Path

import pytest

import umlp_host
from umlp_host.model.description import DataFormat, Description

STORED = sorted((Path(__file__).parents[2] / "stored_models").glob("version_*/*.umlp"))


@pytest.mark.parametrize(
    ("stored", "window", "kind", "audio_rate"),
    [
        ({}, 0, "table", 0),
        ({"columns": 4}, 16, "log", 0),
        ({"columns": 4, "sample_rate": 62.5}, 16, "log", 0),
        ({"sample_rate": 8000}, 1024, "audio", 8000),
        ({"columns": 800, "sample_rate": 8000, "clips": True}, 800, "audio", 8000),
        ({"image": [6, 6, 3]}, 0, "pixels", 0),
    ],
)
def test_the_kind_of_data_follows_from_how_it_was_read(stored, window, kind, audio_rate):
    about = Description("classify", window=window, format=DataFormat.from_json(stored))
    assert (about.kind, about.audio_rate) == (kind, audio_rate)
    assert about.sample_rate == stored.get("sample_rate", 0)


def test_unknown_keys_and_their_order_survive_a_change():
    stored = {"shape": [1, 8, 3], "later": 0, "hop": 4, "columns": 3}
    about = Description("classify", format=DataFormat.from_json(stored))
    changed = about.with_format(hop=0, resize=True).format.to_json()
    assert json.dumps(changed) == '{"shape": [1, 8, 3], "later": 0, "columns": 3, "resize": true}'


def test_stored_formats_are_written_back_as_they_were():
    formats = {path: umlp_host.load(path).description.format.to_json() for path in STORED}
    assert sum(map(bool, formats.values())) > 10
    for path, written in formats.items():
        text = json.dumps(written, separators=(",", ":"), ensure_ascii=False)
        assert not written or b'"reading":' + text.encode() in path.read_bytes()
