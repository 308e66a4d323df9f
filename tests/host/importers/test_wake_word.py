"""microWakeWord's manifests, and the microfrontend that their models need."""

import json
from itertools import islice

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from bench import wake
from bench.signals import PICO_CYCLES, model_of, sounds
from boards import DeviceError, on
from tflite_files import Network, litert
from umlp_host import import_wake_word, load
from umlp_host.importers.wake_word import microfrontend
from umlp_host.listening import Listener
from umlp_host.model.description import Spotting
from umlp_host.ops.shared.bands import frames_of
from umlp_tools.cli import main

MICRO = {"probability_cutoff": 0.9, "sliding_window_size": 3, "feature_step_size": 10}
MANIFEST = {"type": "micro", "wake_word": "Beep", "model": "m.tflite", "version": 2, "micro": MICRO}


def beeps(*hertz, gap=1.3):
    """Tones of 0.2 s in faint noise. The made-up wake word is one of 1 kHz."""
    tones = [
        np.sin(2 * np.pi * each * np.arange(3200) / 16000) * np.hanning(3200) for each in hertz
    ]
    sound = np.concatenate([np.pad(tone, (round(gap * 16000), 0)) for tone in tones])
    return np.rint(8000 * sound + np.random.default_rng(0).normal(0, 30, len(sound))).astype("<i2")


def save_network(folder, frames=3, bands=40, kind="int8"):
    weights = np.full((frames, bands), -1 / bands)
    weights[:, 12] += 1
    network = Network(26.0 * np.array([weights > 0, weights < 0]))  # these set its ranges
    network.add("RESHAPE", np.array([1, frames * bands]))
    network.add("FULLY_CONNECTED", weights.reshape(1, -1) / frames, np.array([-10.0]))
    network.add("LOGISTIC")
    return network.save(folder, kind)


def save_manifest(folder, **changes):
    (folder / "m.json").write_text(json.dumps(MANIFEST | changes))
    return folder / "m.json"


def umlp(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    save_network(folder := tmp_path_factory.mktemp("wake"))
    return folder


@pytest.fixture(scope="module")
def model(folder):
    assert "reports beep when" in umlp("import", save_manifest(folder), "-o", folder / "m.umlp")
    return load(folder / "m.umlp")


@pytest.mark.parametrize("gain", [1, 0.03, 0.002])
def test_the_features_are_those_of_pymicro_features(gain):
    sound = np.rint(gain * sounds(6, 8000).ravel()).astype("<i2")
    theirs, front = wake.their_features(sound), microfrontend(1, 160)
    frames = frames_of(sound, 480, 160)
    for ours in model_of(front).predict(frames), front[1](front[0](frames / 32768)):
        assert np.mean(np.abs(ours - theirs) < 0.25) > 0.93
        assert np.std(ours - theirs) < 0.15 * theirs.std()


def test_it_answers_as_litert_does_on_those_features(model, folder):
    sound = beeps(1000, 2000, 950, gap=0.3)
    ours = model.predict(frames_of(sound, 800, 480))
    features = wake.their_features(sound)[: 3 * len(ours)].reshape(-1, 3, 40)
    assert ours.max() > 0.99
    assert np.std(ours - litert(folder / "m.tflite", features)) < 0.02


def test_it_listens_by_the_manifests_rule(model):
    assert model.description.format.spotting == Spotting(480, 0.9, 3, 33)
    reports = Listener(model).reports(beeps(1000, 2000, 1000))
    assert [(round(seconds * 2) / 2, label) for seconds, label in reports] == [
        (1.5, "beep"),
        (4.5, "beep"),
    ]


def test_the_commands_give_it_every_step_of_a_recording(model, folder, tmp_path):
    (tmp_path / "beep").mkdir()
    soundfile.write(file := tmp_path / "beep" / "0.wav", sound := beeps(1000, gap=0.3), 16000)
    rows = [row.split(",") for row in umlp("predict", folder / "m.umlp", file).splitlines()]
    printed = [float(row[-1]) for row in rows if row[0] in model.labels]
    np.testing.assert_allclose(printed, model.predict(frames_of(sound, 800, 480))[:, 0], atol=1e-4)
    assert "eval --listen" in umlp("eval", folder / "m.umlp", tmp_path, fails=True)
    assert "100.0% of 1" in umlp("eval", folder / "m.umlp", tmp_path, "--listen")


def test_importing_the_network_alone_points_to_its_manifest(tmp_path):
    command = "import", save_network(tmp_path), "-o", tmp_path / "m.umlp"
    assert "m.json" not in umlp(*command)
    assert f"import {save_manifest(tmp_path)} instead" in umlp(*command)


def test_version_1_has_a_frame_every_20_ms(tmp_path):
    save_network(tmp_path, frames=1)
    micro = {"probability_cutoff": 0.5, "sliding_window_average_size": 4}
    path = save_manifest(tmp_path, version=1, micro=micro, model="https://example.com/m.tflite")
    model = import_wake_word(path).quantize().model
    assert (model.inputs, model.description.format.spotting) == (480, Spotting(320, 0.5, 4, 50))
    assert len(Listener(model).reports(beeps(1000, 3000))) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"type": "openWakeWord"}, "is not a microWakeWord manifest"),
        ({"version": 3}, "reads versions 1 and 2"),
        ({"version": 1}, '"sliding_window_average_size"'),
        ({"model": "gone.tflite"}, "download gone.tflite"),
        ({"model": 7}, '"model"'),
        ({"wake_word": "Other"}, '"wake_word"'),
        ({"micro": []}, '"micro"'),
        ({"micro": MICRO | {"feature_step_size": -10}}, "from 1 to 30 ms"),
        ({"micro": MICRO | {"probability_cutoff": 1.5}}, "above 0 and below 1"),
        ({"micro": MICRO | {"sliding_window_size": 10**9}}, "looks"),
    ],
)
def test_a_bad_manifest_is_explained(folder, changes, message):
    path = save_manifest(folder, **changes)
    assert message in umlp("import", path, "-o", folder / "bad.umlp", fails=True)
    assert not (folder / "bad.umlp").exists()


def test_other_files_and_options_are_refused(tmp_path):
    path, output = save_manifest(tmp_path), ("-o", tmp_path / "m.umlp")
    assert "--labels does not apply" in umlp("import", path, "--labels", "a,b", fails=True)
    for settings in {"bands": 32}, {"kind": "float"}:
        save_network(tmp_path, **settings)
        assert "is not a microWakeWord model" in umlp("import", path, *output, fails=True)
    path.write_text("<!doctype html>")
    assert "is not JSON" in umlp("import", path, *output, fails=True)


@on("unix", "m0")
@pytest.mark.parametrize("bias", [0, 32768])
def test_a_board_gives_the_hosts_reports_with_a_locked_heap(model, device, bias):
    stream, expected = wake.host_reports(model, beeps(1000, gap=0.2))
    samples = (stream.astype(int) + bias).astype("<u2").tobytes()
    device.install().put({"m.umlp": model.to_bytes(), "sound": samples})
    program = wake.LISTENER.replace('array("h"', 'array("H"') if bias else wake.LISTENER
    assert device.values(program + "print(reports('sound')[0])") == [expected] != [[]]


@on("unix")
def test_a_window_gives_a_model_with_state_every_sample(model, device):
    sound = beeps(1000, gap=0)
    device.install().put({"m.umlp": model.to_bytes(), "sound": sound.tobytes()})
    start = wake.LISTENER + "sound = open('sound', 'rb').read()\n"
    *refusals, found = device.values(f"""{start}
window, found, at = Window(net, hop=480, bits=16), [], 0
for size in 481, 7, 480, 480, 479, 481, 1, 480, 480, 313, 480:
    try:
        if window.extend(sound[2 * at : 2 * (at + size)]):
            found.append(list(net.forward(window.sample)))
        at += size
    except ValueError as error:
        print("at most 480" in str(error))
print(found)
""")
    assert refusals == [True, True]
    assert found == model.forward(frames_of(sound, 800, 480)).tolist()
    for options in "hop=160", "hop=960", "trigger=100":
        with pytest.raises(DeviceError, match="no trigger, and a hop of 480"):
            device.run(f"{start}Window(net, {options})")


def test_alexa_hears_its_word_alone(shared_data):
    listener = Listener(wake.alexa())
    for word, count in ("alexa", 1), ("computer", 0):
        clips = islice(wake.clips(word), 10)
        assert [len(listener.reports(clip)) for clip in clips] == [count] * 10


@on("m0")
def test_alexa_takes_under_a_fifth_of_a_pico(shared_data, device):
    cycles, allocated = wake.cost_of_a_second(device, wake.alexa(), next(wake.clips("alexa")))
    assert (cycles < 0.175 * PICO_CYCLES, allocated) == (True, 0)
    device.run(wake.LISTENER + "reports('part')", heap=150_000)
