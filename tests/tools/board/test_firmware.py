"""Firmware that faults on native code, and firmware that is not MicroPython."""

import pytest

from bench.needs import convolutional
from boards.repl import Repl
from tools.board import models
from umlp_tools import builder, connect
from umlp_tools.board import console


def test_a_board_that_faults_on_native_code_gets_plain_python(
    start_board, umlp, small, tmp_path, caplog
):
    board = start_board("rv32noasm", faults_on_native_code=True)
    port = ("--port", board.port)
    flashed = umlp("flash", small.path, *port)
    assert "faults on native code" in caplog.text
    assert "plain kernels" in flashed.stderr and "match the host's" in flashed.stdout

    before = board.files()
    caplog.clear()
    with connect(board.port) as connected:  # which does not make it fault again
        rows = small.x[:2]
        assert (connected.open(small.path).forward(rows) == small.model.forward(rows)).all()
    assert not caplog.text

    convolutional(side=8, channels=[4]).save(tmp_path / "images.umlp")
    assert "no kernel for" in umlp("flash", tmp_path / "images.umlp", *port, fails=True).stderr
    assert "Kernels:    plain" in umlp("boards", *port).stdout
    assert board.files() == before


def test_an_esp8266_has_heap_enough_to_be_flashed(start_board, umlp, tmp_path):
    made = models.make(tmp_path / "m.umlp", [4, 5, 3])
    port = start_board("lx106", heap=38 * 1024).port
    assert "match the host's" in umlp("flash", made.path, "--port", port).stdout


def test_a_small_heap_lists_more_files_than_the_library_has(start_board):
    files = {f"many/file_{number}.mpy": bytes(1500) for number in range(140)}
    with connect(start_board("lx106", files=files, heap=38 * 1024).port) as board:
        assert len(board._session.files.listing("/many", 140 * 1500)) == 1 + len(files)


def test_a_fault_is_found_though_main_starts_and_prints(start_board, monkeypatch):
    monkeypatch.setattr(console, "REPLY_SECONDS", 1)
    main = {"main.py": b"while True: print(1)"}
    with connect(start_board("rv32noasm", files=main, faults_on_native_code=True).port) as board:
        board.try_native_code()
        assert board.facts.target.kernel == "plain"


@pytest.mark.parametrize("cpu", ["m0", "rv32noasm", "xtensawin"])
def test_sound_firmware_passes_the_trial(start_board, monkeypatch, cpu):
    heard, listen = [], console.Console._listen
    monkeypatch.setattr(
        console.Console, "_listen", lambda *given: heard.append(listen(*given)) or heard[-1]
    )
    with connect(start_board(cpu).port) as board:
        board.try_native_code()
        assert board.facts.target.kernel != "plain"
    assert b"\x04\x04>" in heard  # the trial ended with no exception


def test_an_esp32s3_gets_mac16_by_its_name_and_an_s2_refuses_a_copy(start_board, umlp, small):
    board = start_board("xtensawin")
    board.rename_chip("ESP32S3")
    flashed = umlp("flash", small.path, "--port", board.port)
    assert "mac16 kernels" in flashed.stderr and "match the host's" in flashed.stdout

    copy = start_board("xtensawin", files=board.files())
    repl = Repl(copy.serial)
    copy.rename_chip("ESP32-S2")
    for call in "load('model.umlp')", "create(2, 2)":
        assert "for an ESP32 or S3" in repl.execute(f"import umlp; umlp.{call}", timeout=30)[1]


def test_a_board_that_hangs_is_told_of_plain_which_lasts_until_the_next_flash(
    start_board, umlp, small, monkeypatch
):
    board = start_board("m0")
    port = ("--port", board.port)
    with monkeypatch.context() as patch:
        patch.setattr(console, "WAKE_SECONDS", 1)
        patch.setattr(
            "umlp_tools.board.firmware._MODULE",
            b"@micropython.viper\ndef twice(x):\n while 1: pass",
        )
        assert "--plain" in umlp("flash", small.path, *port, fails=True).stderr
        assert not board.files()
        board.reset()
        assert "plain kernels" in umlp("flash", small.path, *port, "--plain").stderr
        with connect(board.port) as connected:
            connected.open(small.path)
            assert connected.facts.target.kernel == "plain"
    assert "thumb1 kernels" in umlp("flash", small.path, *port).stderr


CIRCUITPYTHON = b"""
import sys
class circuit:
    path = sys.path
    class implementation:
        name = "circuitpython"
sys.modules["sys"] = circuit
"""


def test_circuitpython_is_named_with_what_works_there(folder, umlp, small):
    models.put(folder, {"boot.py": CIRCUITPYTHON})
    refusal = umlp("flash", small.path, "--port", "virtual", fails=True).stderr
    assert "runs CircuitPython" in refusal and str(builder.sources.DEVICE) in refusal
    assert models.files_in(folder).keys() == {"boot.py"}
