import csv

import pytest
import serial

from tools.board.models import put
from umlp_host import UmlpError
from umlp_host.data import read_training
from umlp_tools.board.recorder import Recorder, printed_lines

SAMPLER = b"""\
import time
count = 0
while True:
    count += 1
    print(count, count % 7 / 2, sep=",")
    time.sleep_ms(5)
"""


def record(path, label, lines):
    with Recorder(path, label) as recorder:
        for at, line in enumerate(lines):
            recorder.add(at / 50, line)
    recorder.check()
    return recorder


def test_record_leaves_main_running(start_board, umlp, tmp_path):
    board, path = start_board("m0", files={"main.py": SAMPLER}), tmp_path / "log.csv"
    with serial.Serial(board.port, timeout=30) as port:
        port.readline()
    for label in ("rest", "wave"):
        assert (
            "a second"
            in umlp("record", label, "-o", path, "--port", board.port, "--seconds", 1).stdout
        )
    header, *rows = filter(None, csv.reader(path.read_text().splitlines()))
    assert header == ["x1", "x2", "label"]
    counts = [int(row[0]) for row in rows]
    assert counts == sorted(set(counts))
    assert [float(row[1]) for row in rows] == [count % 7 / 2 for count in counts]


def test_train_reads_what_was_recorded(tmp_path):
    path, labels = tmp_path / "log.csv", ('a "b", c', "été")
    lines = [
        "booting",
        "ax ay",
        "(1, 2.5)",
        "3\t-4e1",
        "",
        "[5, 6]",
        "7;8.",
        "9,1.2.3",
        "2,1",
        "4,3",
    ]
    recorder = record(path, labels[0], lines)
    assert (recorder.readings, recorder.recordings) == (6, 3)
    assert recorder.skipped == ["booting", "9,1.2.3"]
    assert recorder.rate == pytest.approx(50)
    path.write_bytes(path.read_bytes().rstrip())
    record(path, labels[1], ["0 0", "1 1"])
    dataset = read_training([path], window=2)
    assert dataset.description.features == ("ax", "ay")
    assert dataset.description.labels == labels
    assert dataset.x.tolist() == [[1, 2.5, 3, -40], [5, 6, 7, 8], [2, 1, 4, 3], [0, 0, 1, 1]]


def test_lines_cut_by_the_start_or_the_end_are_dropped():
    class Console:
        chunks = iter([b"3,4\r\n5,", b"6\r\n", b"7,8"])

        def read(self):
            return next(self.chunks, b"")

    assert [line for _, line in printed_lines(Console(), 0.3)] == ["5,6"]


@pytest.mark.parametrize(
    ("content", "label", "lines", "message"),
    [
        (b"x1,label\n1,a\n", "b", ["1,2", "3,4"], "not lines of 1 numbers"),
        (b"x1;label\n1;a\n", "b", ["1", "3"], "another file"),
        ("x1,label\n1,a\n".encode("utf-16"), "b", ["1", "3"], "another file"),
        (b"temp,hum,label\n1,2,a\n", "b", ["lux,hum", "1,2"], "prints lux,hum"),
        (b"t\xb0,label\n1,a\n", "été", ["1", "2"], "not UTF-8"),
        (b"UMLP" + bytes(200_000), "b", ["1", "2"], "another file"),
        (b"", "b", ["hello", "there"], "printed 'there'"),
        (b"", "b", [], "printed nothing"),
        (b"", "=1+1", ["1", "3"], "cannot be a label"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_leaves_the_file_alone(tmp_path, content, label, lines, message):
    put(tmp_path, {"log.csv": content})
    with pytest.raises(UmlpError, match=message):
        record(tmp_path / "log.csv", label, lines)
    assert (tmp_path / "log.csv").read_bytes() == content


@pytest.mark.parametrize(
    ("header", "lines"),
    [
        ("temp,hum", ["hum,temp", "50,20", "51,21"]),
        ("temp,hum", ["('Hum', 'Temp')", "sensor ready", "(50, 20)", "(51, 21)"]),
        ("temp,hum", ["50,20", "hum,temp", "51,21"]),
        ("temp,hum", ["20,50", "21,51"]),
        ("air temp,hum (%)", ["hum (%), air temp", "50,20", "51,21"]),
        ("x1,x2", ["temp,hum", "20,50", "21,51"]),
    ],
)
def test_columns_are_matched_by_name(tmp_path, header, lines):
    put(tmp_path, {"log.csv": f"{header},label\r\n19,49,a".encode()})
    record(tmp_path / "log.csv", "b", lines)
    rows = list(filter(None, (tmp_path / "log.csv").read_text().splitlines()))
    assert rows == [f"{header},label", "19,49,a", "20,50,b", "21,51,b"]


def test_names_with_units_become_the_header(tmp_path):
    record(tmp_path / "log.csv", "a", ["hum% temp(°C)", "50 20", "51 21"])
    assert (tmp_path / "log.csv").read_text("utf-8").startswith("hum%,temp(°C),label\n")
