"""examples/teach, on an emulated board whose button and sensor play from a file."""

import numpy as np

import umlp_host
from boards import CHECKOUT, on
from host.data.test_gestures import made_up, rest, umlp

# Each reading is followed by the level of the button's pin.
HARDWARE = b"""
from array import array

row = array("f", [0] * 7)

class Pin:
    IN, PULL_UP = "in", "pull up"
    def __init__(self, number, mode, pull):
        assert (mode, pull) == ("in", "pull up")
    def value(self):
        return int(row[6])

def readings():
    with open("stream", "rb") as file:
        while file.readinto(row):
            yield memoryview(row)[:6]
"""
RUN = """
import sys, hardware
sys.modules["machine"] = sys.modules["sampler"] = hardware
import teach
"""
AXES = {"punch": 0, "flex": 1, "gesture 3": 2}


def stream_of(random, events):
    def level(readings, pin):
        return np.column_stack([readings, np.full(len(readings), pin)])

    pieces = []
    for event in events:
        is_press = event == "press"
        readings = rest(random, 30) if is_press else made_up(random, AXES[event])
        pieces += [level(readings, int(not is_press)), level(rest(random, 70), 1)]
    return np.concatenate(pieces).astype("<f4").tobytes()


@on("m0")
def test_a_gesture_is_unknown_until_it_is_taught_and_is_known_after_a_reset(device, tmp_path):
    random = np.random.default_rng(0)
    for name in ("punch", "flex"):
        with open(tmp_path / f"{name}.csv", "w") as file:
            for _ in range(20):
                np.savetxt(file, made_up(random, AXES[name]), "%.3f", ",", footer=" ", comments="")
    umlp(tmp_path, "train", "punch.csv", "flex.csv", "--label-from-file", "--window", "119")
    example = (CHECKOUT / "examples" / "teach" / "main.py").read_bytes()
    model = (tmp_path / "model.umlp").read_bytes()
    device.install().put({"teach.py": example, "hardware.py": HARDWARE, "model.umlp": model})

    def printed(events):
        device.put({"stream": stream_of(random, events)})
        return device.run(RUN).splitlines()

    new = ["gesture 3"]
    first = printed(new * 3 + ["press"] + new * 20)
    assert first[:5] == ["unknown"] * 3 + ["Show me gesture 3", "19 to go"]
    assert first[-2:] == ["0 to go", "Learned gesture 3"]
    assert umlp_host.Model.from_bytes(device.get("model.umlp")).labels == ("flex", "punch", *new)

    events = [*AXES] * 10
    answers = printed(events)
    assert all(answer in (event, "unknown") for event, answer in zip(events, answers, strict=True))
    assert answers.count("unknown") <= 4
