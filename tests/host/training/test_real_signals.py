"""Spoken digits and bearing faults, with default settings."""

import json

import numpy as np

import umlp_host
from sounds import loaded, umlp
from streams import spotted, stream_of, tally


def trained(folder, model, *options):
    """The accuracy on the test files, which a board must answer as the host does."""
    umlp("train", folder / "train", "-o", model, *options)
    on_host = umlp("predict", model, folder / "test").stdout
    assert umlp("predict", model, folder / "test", "--port", "virtual").stdout == on_host
    return json.loads(umlp("eval", model, folder / "test", "--json").stdout)["accuracy"]


def test_bearings(shared_data, unix_micropython, tmp_path):
    model = tmp_path / "model.umlp"
    assert trained(shared_data / "bearings", model, "--window", 512) >= 0.99
    assert model.stat().st_size < 10_000


def test_spoken_digits_as_clips_and_in_a_stream(shared_data, devices, tmp_path):
    device, folder, model = devices("unix"), shared_data / "spoken_digits", tmp_path / "model.umlp"
    assert trained(folder, model) >= 0.96
    assert model.stat().st_size < 40_000

    paths, rate = sorted(folder.glob("test/*/*.wav")), umlp_host.load(model).description.sample_rate
    stream, spans = stream_of([loaded(path)[0] for path in paths], rate, np.random.default_rng(0))
    events = spotted(device, model, stream, rate)
    found, others = tally(events, spans, [path.parent.name for path in paths], rate)
    assert found >= 0.9
    assert len(others) <= len(stream) / rate / 60
