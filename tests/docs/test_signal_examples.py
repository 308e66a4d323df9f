"""The sound and vibration examples, from recording to events on emulated boards."""

import numpy as np

from boards import CHECKOUT, on
from sounds import WORDS, loaded, machine, umlp, word
from umlp_tools.board.recorder import AudioRecorder, Recorder

RATE, CLIP = 16000, 12800

# Plays the file "stream" as rp2's machine.I2S would: `ibuf` holds 8 bytes a sample, and what comes
# while it is full is lost. Time passes as on a Pico while an emulated board computes or prints.
I2S = b"""
import builtins, sys, time

INSTRUCTIONS_A_SAMPLE = 125_000_000 // 16000 * 2 // 3
clock = time.ticks_cpu if sys.platform == "qemu" else int
late = lost = 0

def pause(seconds):
    global late
    late += int(seconds * 16000)

builtins.print = lambda *values, show=print: pause(0.03) or show(*values)

class Pin:
    def __init__(self, number):
        assert number not in (16, 17), "an ESP32 with PSRAM lacks this pin"
        self.number = number

class I2S:
    RX, MONO = "rx", "mono"

    def __init__(self, id, *, sck, ws, sd, mck=None, mode, bits, format, rate, ibuf):
        assert (ws.number - sck.number, mode, bits, format, rate) == (1, "rx", 16, "mono", 16000)
        self.file, self.waiting, self.room, self.left = open("stream", "rb"), b"", ibuf // 8, None

    def readinto(self, buf):
        global late, lost
        if self.left is not None:
            late += time.ticks_diff(clock(), self.left) // INSTRUCTIONS_A_SAMPLE
        kept = min(late, self.room - len(self.waiting) // 2)
        self.waiting += self.file.read(2 * kept)
        self.file.seek(2 * (late - kept), 1)
        late, lost, size = 0, lost + late - kept, 2 * len(buf)
        self.waiting += self.file.read(max(size - len(self.waiting), 0))
        if len(self.waiting) < size:
            self.file.seek(0)
            raise EOFError
        __import__("struct").pack_into("%ds" % size, buf, 0, self.waiting)
        self.waiting, self.left = self.waiting[size:], clock()
        return size
"""

# An analogue microphone's ADC, which plays the file "stream" and is ready whenever it is asked.
ADC = b"""
import sys

class time:
    ticks_us, ticks_add, ticks_diff = int, min, min
sys.modules["time"] = time

class ADC:
    def __init__(self, pin):
        self.file = open("stream", "rb")

    def read_u16(self):
        if not (two := self.file.read(2)):
            raise EOFError
        return int.from_bytes(two, "little")
"""

# Each look takes as long as a large convolutional model's.
SLOW_LOOKS = """
import hardware
from umlp.spotter import Spotter
add = Spotter.add
Spotter.add = lambda *arguments: hardware.pause(0.14) or add(*arguments)
"""

# An MPU-6050 whose queue plays the file "stream", and fills by whole and part readings.
I2C = b"""
Pin = int

class I2C:
    def __init__(self, id, *, sda, scl, freq):
        self.file, self.registers, self.asked = open("stream", "rb"), {}, 0

    def writeto_mem(self, address, register, data):
        self.registers[register] = data[0]

    def readfrom_mem(self, address, register, size):
        assert [self.registers[at] for at in (0x19, 0x23, 0x6A, 0x6B)] == [1, 0x08, 0x40, 1]
        if register == 0x72:
            self.asked += 1
            self.waiting = self.asked * 58 % 400
            return self.waiting.to_bytes(2, "big")
        assert register == 0x74 and size <= self.waiting
        data = self.file.read(size)
        if len(data) < size:
            raise EOFError
        return data
"""

RUN = """
import sys, hardware
sys.modules["machine"] = hardware
try:
    import {}
except EOFError:
    pass
"""


def files(example, hardware, stream):
    sources = {
        path.name: path.read_bytes() for path in (CHECKOUT / "examples" / example).glob("*.py")
    }
    sources["program.py"] = sources.pop("main.py")  # which would run at every reset
    return sources | {"hardware.py": hardware, "stream": stream.tobytes()}


def in_a_room(sounds, random, gap=1.2):
    pieces = [np.pad(sound, (int(gap * RATE * random.uniform(1, 1.2)), 0)) for sound in sounds]
    stream = np.pad(np.concatenate(pieces), (0, int(gap * RATE)))
    return np.rint(stream + random.normal(-200, 20, len(stream))).astype("<i2")


def clatter(random):
    time = np.arange(RATE // 4) / RATE
    ring = np.sin(2 * np.pi * random.uniform(300, 3000) * time) * random.uniform(0, 2)
    return (ring + random.normal(size=len(time))) * np.exp(-time * random.uniform(8, 40)) * 3000


def test_record_saves_exactly_what_the_microphone_heard(start_board, tmp_path, monkeypatch):
    random, add = np.random.default_rng(0), AudioRecorder.add
    stream = in_a_room([word("up", RATE, random) for _ in range(2)], random)
    repeat = "while True:" + RUN.format("record").replace("\n", "\n    ")
    board = start_board("m4", files=files("words", I2S, stream) | {"main.py": repeat.encode()})

    def add_until_ctrl_c(recorder, line):
        add(recorder, line)
        if len(recorder.files) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(AudioRecorder, "add", add_until_ctrl_c)
    options = "-o", tmp_path / "words", "--port", board.port, "--seconds", 100
    assert "give --audio" in umlp("record", "up", *options, fails=True).stderr
    assert "1.6 s of up" in umlp("record", "up", "--audio", *options).stdout
    clips = [loaded(path) for path in (tmp_path / "words" / "up").iterdir()]
    assert len({clip.tobytes() for clip, _ in clips}) == 2
    for clip, rate in clips:
        assert (len(clip), rate) == (CLIP, RATE)
        assert clip.tobytes() in stream.tobytes()
        assert np.ptp(clip[:2400]) < 600 and np.ptp(clip[-800:]) < 600  # the word is whole


def test_each_command_is_reported_once_and_other_sounds_are_not(devices, tmp_path):
    random, recording, board = np.random.default_rng(0), devices("unix"), devices("m0")
    for name in [*WORDS, "other"]:
        sounds = [word(name, RATE, random) if name in WORDS else clatter(random) for _ in range(8)]
        recording.put(files("words", I2S, in_a_room(sounds, random)))
        with AudioRecorder(tmp_path / "words", name) as recorder:
            for line in recording.run(RUN.format("record")).splitlines():
                recorder.add(line)
        assert len(recorder.files) == len(sounds)
    umlp("train", tmp_path / "words", "-o", tmp_path / "model.umlp", "--validation", 0)

    said = ["stop", "up", None, "up", "down", None]
    sounds = [word(name, RATE, random) / 3 if name else clatter(random) for name in said]
    board.install().put(files("words", I2S, in_a_room(sounds, random, gap=0.7)))
    board.put({"model.umlp": (tmp_path / "model.umlp").read_bytes()})
    *heard, lost = board.run(SLOW_LOOKS + RUN.format("program") + "print(hardware.lost)").split()
    assert (heard, lost) == ([name for name in said if name], "0")

    unsigned = (in_a_room(sounds, random, gap=0.7) + np.int32(24800)).astype("<u2") & 0xFFF0
    pc = devices("unix").install()
    pc.put(files("words", ADC, unsigned) | {"model.umlp": (tmp_path / "model.umlp").read_bytes()})
    assert pc.run(RUN.format("analogue")).split() == heard


def shaking(hum, rows, random):
    axes = [
        machine(hum, rows, random),
        machine(0.2, rows, random) / 4,
        random.normal(4096, 30, rows),
    ]
    return np.rint(axes).T.astype(">i2")


@on("m0")
def test_the_monitor_reports_a_fault_and_its_end(device, devices, tmp_path):
    random, path, recording = np.random.default_rng(0), tmp_path / "normal.csv", devices("unix")
    normal = shaking(0.06, 12 * 1024, random)
    recording.put(files("vibration", I2C, normal))
    with Recorder(path, "normal") as recorder:
        for line in recording.run(RUN.format("record")).splitlines():
            recorder.add(0, line)
    saved = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(3))
    assert (saved.tolist(), recorder.recordings) == (normal.tolist(), 12)
    model = tmp_path / "model.umlp"
    options = "--task", "anomaly", "--ignore", "label", "--window", 256, "--features", "spectrum"
    umlp("train", path, *options, "-o", model)

    stream = np.concatenate([shaking(hum, 8 * 256, random) for hum in (0.06, 0.1, 0.06)])
    device.install().put(files("vibration", I2C, stream.astype(">i2")))
    device.put({"model.umlp": model.read_bytes()})
    assert device.run(RUN.format("program")).split() == ["fault", "normal"]
