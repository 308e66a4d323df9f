import errno
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
import serial

from tools.board import models
from tools.board.relay import Relay
from umlp.remote import frames
from umlp_host import UmlpError
from umlp_tools import connect
from umlp_tools.board import console
from umlp_tools.board.session import Session

CHATTER = b"while True:\n    print('1, 2, 3')\n"


def test_connects_while_main_loops_and_prints_and_starts_it_again(start_board):
    board = start_board("m0", files={"main.py": CHATTER, "boot.py": b"print('booting')"})
    with connect(board.port) as connected:
        assert connected.facts.target.kernel == "thumb1"
    with serial.Serial(board.port, timeout=30) as port:
        assert port.read_until(b"1, 2, 3\r\n").endswith(b"1, 2, 3\r\n")


@pytest.mark.parametrize(
    "main", [CHATTER, b"while True: pass", b"try:\n while 1: pass\nfinally:\n while 1: pass"]
)
def test_the_virtual_board_stops_its_main(folder, main):
    (folder / "main.py").write_bytes(main)
    with connect("virtual") as board:
        assert board.facts.root == ""


def test_connects_to_a_board_that_is_deaf_for_two_seconds(start_board):
    with Relay(start_board("m0").port, deaf_seconds=2) as relay, connect(relay.port) as board:
        assert board.facts.version == (1, 25, 0)


def test_a_dead_port_is_reported_within_ten_seconds(umlp, small):
    silent, terminal = os.openpty()
    start = time.monotonic()
    result = umlp("flash", small.path, "--port", os.ttyname(terminal), fails=True)
    assert time.monotonic() - start < 10
    assert "no answer from" in result.stderr
    assert result.stdout == ""
    os.close(silent)
    os.close(terminal)


def test_a_main_that_swallows_ctrl_c_is_named(start_board, monkeypatch):
    monkeypatch.setattr(console, "WAKE_SECONDS", 1)
    main = b"import micropython\nmicropython.kbd_intr(-1)\n" + CHATTER
    board = start_board("m0", files={"main.py": main})
    with serial.Serial(board.port, timeout=30) as port:
        port.read_until(b"1, 2, 3")
    with pytest.raises(UmlpError, match="KeyboardInterrupt"), connect(board.port):
        pass


def test_a_boot_that_never_ends_is_named(start_board, monkeypatch):
    monkeypatch.setattr(console, "BOOT_SECONDS", 0.5)
    board = start_board("m0", files={"boot.py": CHATTER})
    with pytest.raises(UmlpError, match="to its end"), connect(board.port):
        pass


def test_the_pasted_server_starts_in_the_heap_that_the_manual_asks_for(start_board):
    with connect(start_board("m0", heap=32_000).port) as board:
        assert not board.facts.has_umlp and board.free_flash()


def test_a_server_left_running_is_not_taken_for_one_on_a_uart(start_board):
    board = start_board("m0")
    left = console.Console(board.port)
    Session(left)
    left.close()
    with Relay(board.port) as relay:
        relay.to_board.faults = {0: "drop"}  # the first Ctrl-C
        with connect(relay.port) as connected:
            assert connected._session.has_repl


def test_a_busy_port_names_thonny(umlp, virtual):
    with serial.Serial(virtual.port, exclusive=True):
        assert "Thonny" in umlp("boards", "--port", virtual.port, fails=True).stderr


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (serial.SerialException(errno.EACCES, "could not open port"), "dialout"),
        # As pyserial words them on Windows.
        (serial.SerialException("could not open port: PermissionError(13, 'Denied')"), "Thonny"),
        (serial.SerialException("could not open port: FileNotFoundError(2, 'No')"), "umlp boards"),
    ],
)
def test_a_refused_port_gets_advice(umlp, monkeypatch, error, advice):
    def refuse(*_, **__):
        raise error

    monkeypatch.setattr(serial, "serial_for_url", refuse)
    assert advice in umlp("boards", "--port", "COM9", fails=True).stderr


@pytest.mark.parametrize(
    ("port", "message"),
    [("missing", "there is no port"), (os.devnull, "as a serial port"), ("no://such", "no://such")],
)
def test_a_wrong_port_is_named(umlp, port, message):
    assert message in umlp("boards", "--port", port, fails=True).stderr


def attach(monkeypatch, *devices):
    class Port(SimpleNamespace):
        def __lt__(self, other):
            return self.device < other.device

    found = [
        Port(device=d, vid=0x2E8A, manufacturer="MicroPython", product="Pico") for d in devices
    ]
    found.append(Port(device="built-in", vid=None))
    monkeypatch.setattr(console.list_ports, "comports", lambda: found)


def test_auto_takes_the_only_board_and_lists_several(umlp, virtual, small, monkeypatch):
    attach(monkeypatch)
    assert "no board found" in umlp("flash", small.path, fails=True).stderr
    attach(monkeypatch, virtual.port, "second")
    listed = umlp("flash", small.path, fails=True).stderr
    assert f"{virtual.port}  MicroPython Pico\n  second  MicroPython Pico" in listed
    assert not models.files_in(virtual.folder)
    names = [line.split()[0] for line in umlp("boards").stdout.splitlines()]
    assert names == [virtual.port, "second", "virtual"]
    attach(monkeypatch, virtual.port)
    umlp("flash", small.path)
    assert "model.umlp" in models.files_in(virtual.folder)


def test_the_board_has_a_repl_after_the_host_dies_mid_frame(start_board):
    board = start_board("m0")
    half = frames.encode(ord("a"), 0, bytes(200))[:100]
    host = (
        "import os, sys, umlp_tools\n"
        "with umlp_tools.connect(sys.argv[1]) as board:\n"
        f"    board._console.write({half!r})\n"
        "    os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", host, board.port]).returncode == -signal.SIGKILL
    mpremote = [sys.executable, "-m", "mpremote", "connect", board.port, "exec", "print(6 * 7)"]
    assert subprocess.check_output(mpremote, timeout=60).strip() == b"42"


def test_main_runs_again_by_itself_after_the_host_dies_mid_frame(start_board, devices):
    board = start_board("m0", files=models.flashed(devices("m0")) | {"main.py": b"print(6 * 7)"})
    dying = console.Console(board.port)
    Session(dying)
    dying.write(frames.encode(ord("a"), 1, bytes(200))[: frames.PIECE])
    dying.close()
    with serial.Serial(board.port, timeout=60) as port:  # the emulator's minute is a few seconds
        assert b"42\r\n" in port.read_until(b">>> ")


def test_the_virtual_board_serves_one_command_at_a_time(umlp, virtual):
    assert "busy" in umlp("boards", "--port", "virtual", fails=True).stderr


def test_commands_import_nothing_that_windows_lacks():
    code = (
        "import sys, serial, mpremote.transport_serial, click, tqdm, numpy, subprocess\n"
        "sys.modules.update(dict.fromkeys(['termios', 'tty', 'pty', 'fcntl']))\n"
        "from umlp_tools.cli import COMMANDS, main\n"
        "assert all(main.get_command(None, name) for name in COMMANDS)\n"
        "import umlp_tools.board.virtual"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
