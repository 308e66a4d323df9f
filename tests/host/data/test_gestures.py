"""The example of docs/guides/motion.md, from recordings to events on an emulated board."""

import subprocess
import sys

import numpy as np
import pytest
import serial

from boards import CHECKOUT, on

EXAMPLE = CHECKOUT / "examples" / "gestures"
ROWS, HELD_OUT = 119, 4

# Stands in for sampler.py, and plays a file of readings.
PLAYER = b"""
from array import array

def readings():
    reading = array("f", [0] * 6)
    with open("stream", "rb") as file:
        while file.readinto(reading):
            yield reading
    print("done")
"""


def umlp(folder, *arguments):
    command = [sys.executable, "-m", "umlp_tools", *arguments]
    subprocess.run(command, cwd=folder, check=True, timeout=120)


def rest(random, rows):
    return random.normal([0, 0, 1, 0, 0, 0], [0.03] * 3 + [3] * 3, (rows, 6))


def made_up(random, axis):
    time = np.arange(ROWS) / random.uniform(25, 35)
    swing = np.cos(time * 3) * np.exp(-time) * random.uniform(2, 3)
    return rest(random, ROWS) + np.outer(swing, np.roll([1, 0, 0, 90, 0, 0], axis))


@pytest.fixture(params=["made up", "real"])
def recordings(request):
    if request.param == "made up":
        random = np.random.default_rng(0)
        axes = {"punch": 0, "flex": 1}
        return {name: np.array([made_up(random, axes[name]) for _ in range(15)]) for name in axes}
    folder = request.getfixturevalue("shared_data") / "gestures"
    return {
        name: np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1).reshape(-1, ROWS, 6)
        for name in ("punch", "flex")
    }


def test_one_right_event_a_gesture_and_none_at_rest(recordings, start_board, tmp_path):
    for name, all_of_them in recordings.items():
        with open(tmp_path / f"{name}.csv", "w") as file:
            for recording in all_of_them[:-HELD_OUT]:
                np.savetxt(file, recording, "%.3f", ",", footer=" ", comments="")

    random = np.random.default_rng(1)
    gestures = [(name, one) for name in recordings for one in recordings[name][-HELD_OUT:]]
    gestures = [gestures[at] for at in random.permutation(len(gestures))]
    pieces = [
        piece for _, one in gestures for piece in (one, rest(random, random.integers(70, 400)))
    ]
    stream = np.concatenate([rest(random, 500), *pieces]).astype("<f4").tobytes()
    files = {"main.py": (EXAMPLE / "main.py").read_bytes(), "sampler.py": PLAYER, "stream": stream}
    board = start_board("m0", files=files)  # first, as it skips the test if there is none
    umlp(tmp_path, "train", "punch.csv", "flex.csv", "--label-from-file", "--window", "119")
    umlp(tmp_path, "flash", "model.umlp", "--port", board.port)

    with serial.Serial(board.port, timeout=60) as port:
        port.write(b"\x03\x03print('go', 'ne')\r")
        port.read_until(b"go ne")
        port.write(b"\x04")
        printed = port.read_until(b"done").decode().split("soft reboot")[-1]
    assert printed.split() == [*(name for name, _ in gestures), "done"]


# A clock that wraps, and an MPU-6050 lying still that is jolted at its 5th and 200th readings.
HARDWARE = {
    "hardware.py": b"""
import struct, time

Pin = int

class I2C:
    times = []
    def __init__(self, bus, *, sda, scl): pass
    def writeto_mem(self, address, register, data): pass
    def readfrom_mem(self, address, register, size):
        self.times.append(time.now)
        time.now += 900
        if len(self.times) > 330:
            raise StopAsyncIteration
        jolt = 16384 * (len(self.times) in (5, 200))
        return struct.pack(">7h", jolt, 0, 8192, 7, 0, 0, -164)
""",
    "clock.py": b"""
from time import ticks_add, ticks_diff

now = 0
start = ticks_add(0, -20000)
def ticks_us(): return ticks_add(start, now)
def sleep_us(us):
    global now
    now += us + 30
""",
}
PRELUDE = """
import sys, clock
sys.modules["time"] = clock
import hardware
sys.modules["machine"] = hardware
"""


@pytest.fixture
def wired(device):
    device.put(
        HARDWARE | {name: (EXAMPLE / name).read_bytes() for name in ("sampler.py", "record.py")}
    )
    return device


@on("unix", "m0")
def test_sampler_neither_drifts_nor_bunches_after_a_stall(wired):
    reading, times = wired.values(f"""{PRELUDE}
import sampler
for count, reading in zip(range(200), sampler.readings()):
    clock.now += 100_000 if count == 150 else count * 37 % 5000
print(reading)
print(hardware.I2C.times)
""")
    assert reading == pytest.approx((2, 0, 1, 0, 0, -10))
    assert times[150] - times[1] == 149 * (1_000_000 // 119)
    assert np.diff(times).min() >= 1_000_000 // 119


@on("unix")
def test_recorder_prints_whole_recordings_from_the_trigger(wired):
    code = "try:\n    import record\nexcept StopAsyncIteration:\n    pass"
    found = [text.split() for text in wired.run(PRELUDE + code).strip().split("\n\n")]
    assert [(len(rows), rows[0][:4]) for rows in found] == [(ROWS, "2.0,")] * 2
