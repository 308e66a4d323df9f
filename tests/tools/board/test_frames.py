import io
import os
import subprocess
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boards import on
from tools.board import models
from umlp.remote import frames
from umlp_tools.board import console, network, session
from umlp_tools.board.firmware import Facts

BYTE = st.integers(0, 255)
AWKWARD = st.lists(st.sampled_from(b"\xf5\x03\x04\n\rCDJM\xb5") | BYTE).map(bytes)
APPEND = ord("f")


def decode(line):
    return frames.parse(frames.unescape(line))


def carried_out(lines):
    """The payloads that reach the handler, and the replies."""
    taken, output = [], io.BytesIO()
    handler = SimpleNamespace(inbox=bytearray(4096), append=lambda data: taken.append(bytes(data)))
    frames.respond(io.BytesIO(b"".join(lines)).readline, output.write, handler)
    replies = output.getvalue().replace(frames.CREDIT, b"").split(b"\n")[1:-1]
    return taken, list(map(decode, replies))


@settings(derandomize=True, deadline=None, database=None)
@given(BYTE, BYTE, AWKWARD)
def test_a_frame_survives_and_holds_nothing_that_a_repl_acts_on(kind, number, payload):
    line = frames.encode(kind, number, payload)
    assert decode(line) == (kind, number, payload)
    assert not set(line[:-1]) & set(b"\x03\x04\n\r")


def test_a_frame_is_as_documented():
    crc = zlib.crc32(b"f\x07a\n\xf5").to_bytes(4, "little")
    assert frames.encode(APPEND, 7, b"a\n\xf5") == b"f\x07a\xf5J\xf5\xb5" + crc + b"\n"


def test_no_lost_or_changed_byte_gives_another_frame():
    line = frames.encode(APPEND, 3, b"\x03\x04\n\r\xf5abc")[:-1]
    for at in range(len(line)):
        for byte in [b"", *(bytes([value]) for value in range(256) if value != line[at])]:
            received = decode(line[:at] + byte + line[at + 1 :] + b"\n")
            assert received in ((0, -1, b""), decode(line))


def test_an_escape_may_straddle_two_pieces():
    payloads = [b"a" * start + b"\xf5\n\x03" * 40 for start in range(frames.PIECE)]
    lines = [frames.encode(APPEND, number, payload) for number, payload in enumerate(payloads)]
    assert carried_out(lines)[0] == payloads


def test_no_reply_ends_with_a_write_that_fills_a_usb_packet():
    writes = []
    handler = SimpleNamespace(inbox=bytearray(4096), append=bytes)
    lines = (frames.encode(APPEND, size & 255, b"a" * size) for size in range(600))
    frames.respond(io.BytesIO(b"".join(lines)).readline, writes.append, handler)
    endings = [len(data) for data in writes if data.endswith(b"\n")]
    assert len(endings) == 1 + 600
    assert all(size % 64 for size in endings)


def test_requests_are_carried_out_once_and_in_order():
    taken, replies = carried_out(
        frames.encode(APPEND, n, bytes([n])) for n in [0, 1, 0, 1, 3, 2, 0]
    )
    assert taken == [b"\0", b"\1", b"\2"]
    answered = [number if kind == frames.DONE else None for kind, number, _ in replies]
    assert answered == [0, 1, 0, 1, None, 2, None]


def test_a_reply_from_a_shared_buffer_is_made_again_for_a_repeat():
    output = io.BytesIO()
    handler = SimpleNamespace(inbox=bytearray(4096), append=lambda data: data)
    lines = [frames.encode(APPEND, n, bytes([n]) * 300) for n in [0, 1, 0]]
    frames.respond(io.BytesIO(b"".join(lines)).readline, output.write, handler)
    replies = output.getvalue().replace(frames.CREDIT, b"").split(b"\n")[1:-1]
    assert [decode(reply)[2] for reply in replies] == [bytes([n]) * 300 for n in [0, 1, 0]]


@pytest.mark.parametrize(
    ("row", "code"),
    [
        (np.float32([0, 255]), "B"),
        (np.float32([-128, 127]), "b"),
        (np.int64([-32768, 256]), "h"),
        (np.float32([0.5, 1]), "f"),
        (np.float32([np.inf, 65536]), "f"),
        (np.int64([2**24 + 1, 0]), "i"),
        (np.uint64([2**40 + 1, 0]), "q"),
    ],
)
def test_a_row_travels_in_the_smallest_exact_type(row, code):
    (line,) = network.packed(row[None])
    assert chr(line[0]) == code
    assert np.frombuffer(line[1:], code).tolist() == row.tolist()


@on("unix", "unix-1.19")
def test_the_pasted_server_runs_only_if_intact(device):
    echo = frames.encode(frames.SYNC, 0, b"echo")

    def replies(program):
        command = [device.executable, "-c", console.FIND_LIB + program]
        return subprocess.run(command, cwd=device.root, input=echo, capture_output=True).stdout

    assert replies(session.pasted_server()) == frames.GREETING + frames.CREDIT + echo
    assert frames.GREETING not in replies(session.pasted_server().replace("os.mkdir", "os.chdir"))


@on("unix", "unix-1.19")
def test_old_and_new_firmware_inflate(device):
    device.install("source")
    code = f"""
        from umlp.remote.storage import Storage
        storage = Storage()
        storage.create(b"file")
        storage.inflate(memoryview({zlib.compress(b"umlp" * 256, 9, 10)!r}))
        storage.create(b"")
        print(storage.facts(b""))
    """
    assert Facts(*device.values(code)[0]).can_inflate
    assert device.get("file") == b"umlp" * 256


@on("m0")
def test_a_path_with_a_nul_names_nothing(device):
    """A filesystem stops reading there, so each of the folder's entries would be itself again."""
    code = "from umlp.remote.storage import Storage\nprint(Storage().list(b'/\\0x'))"
    assert device.install("source").values(code) == [[]]


@on("unix", "m0")
def test_mutated_requests_get_an_answer_or_an_error(device, small):
    cases = int(os.environ.get("UMLP_FRAME_CASES", 5000)) // (1 if device.name == "unix" else 10)
    script = Path(__file__).with_name("fuzz_frames.py")
    library = device.library("source")  # in which the fuzzer can reach the modules by name
    device.put(models.flashed(device, small, library) | {script.name: script.read_bytes()})
    code = f"import fuzz_frames; fuzz_frames.fuzz({cases}, seed=1)"
    (kinds,) = device.values(code, heap=900_000, timeout=60 + cases // 50)
    print(kinds)
    assert sum(kinds.values()) == cases
    assert kinds.keys() <= set("DFRS")
    assert min(kinds["D"], kinds["F"]) > cases // 5
