"""Flashing and upgrading on 64 kB of littlefs and 92 kB of FAT."""

import os
import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
import serial

from boards import NANO_33_BLE, NO_FILESYSTEM, PYBOARD
from boards.repl import Repl
from sounds import save_machines
from tools.board import models
from tools.board.relay import Relay
from umlp_host import UmlpError, load
from umlp_tools import builder, connect
from umlp_tools.board.files import Files

SIX_KB = [64, 64, 10]
MAIN = {"main.py": b"# a program\n" * 30}
FLASHED = {}  # each filesystem's files after a first flash
BOTH = pytest.mark.parametrize("filesystem", [NANO_33_BLE, PYBOARD], ids=["littlefs", "FAT"])


def run(board, code):
    """What `code` prints, and then the last line of its traceback."""
    board.reset()
    printed, traceback = Repl(board.serial).execute(code, 30)
    return printed.strip() or traceback.splitlines()[-1]


def answer(board):
    return run(board, "import umlp; print(list(umlp.load('m.umlp').forward(range(64))))")


def flash(port, path, **options):
    with connect(port) as board:
        return board.flash(path, **options)


@pytest.fixture
def six_kb(tmp_path):
    """`six_kb(seed)` saves a model under the one name."""

    def make(seed):
        made = models.make(tmp_path / "m.umlp", SIX_KB, seed=seed)
        assert 6000 < made.path.stat().st_size < 8000
        return made

    return make


@pytest.fixture
def flashed_board(start_board, six_kb):
    """`flashed_board(filesystem)` has `six_kb(0)`. Only the first waits for its files."""

    def start(filesystem):
        board = start_board("m4", filesystem=filesystem, files=FLASHED.get(filesystem, MAIN))
        flash(board.port, six_kb(0).path)
        FLASHED[filesystem] = board.files()
        return board

    return start


@pytest.fixture
def next_version(devices, monkeypatch):
    """From the call on, the host has a library that differs from any on a board."""

    def release():
        library = builder.library(devices("m4").target)
        modules = library.modules | {"records.mpy": library.modules["records.mpy"] + b"newer"}
        monkeypatch.setattr(builder, "library", lambda _: replace(library, modules=modules))

    return release


@BOTH
def test_a_six_kb_model_is_flashed_replaced_and_upgraded(
    start_board, six_kb, next_version, filesystem
):
    board = start_board("m4", filesystem=filesystem, files=MAIN)
    first = flash(board.port, six_kb(0).path)
    assert first.sent.keys() == {"/flash/lib/umlp.mpy", "/flash/m.umlp"}
    assert bool(first.left_out) == (filesystem is NANO_33_BLE)
    assert not flash(board.port, six_kb(0).path).sent

    flash(board.port, six_kb(1).path)
    assert board.files()["m.umlp"] == six_kb(1).path.read_bytes()
    next_version()
    made = six_kb(2)
    upgraded = flash(board.port, made.path)
    assert (upgraded.sent.keys(), upgraded.left_out) == (first.sent.keys(), first.left_out)
    assert board.files().keys() == {"main.py", "m.umlp", "lib/umlp.mpy"}
    with connect(board.port) as connected:
        assert (
            connected.open(made.path).forward(made.x[:3]) == made.model.forward(made.x[:3])
        ).all()
        assert connected.free_flash() >= 4096  # for editing main.py


def test_a_pyboard_is_upgraded_from_a_folder_of_modules(start_board, six_kb, caplog, monkeypatch):
    """As the first release left it, in size and in number."""
    files = {f"lib/umlp/{name}.mpy": bytes(2000) for name in ("__init__", *range(32))}
    made = six_kb(0)
    board = start_board("m4", filesystem=PYBOARD, files=files | {"m.umlp": made.path.read_bytes()})
    removed, remove = [], Files.remove

    def watched(self, *paths):
        exchange = self._channel.exchange
        with monkeypatch.context() as patch:
            record = lambda each: removed.append(each) or each  # noqa: E731
            patch.setattr(self._channel, "exchange", lambda r, *s: exchange(map(record, r), *s))
            remove(self, *paths)

    monkeypatch.setattr(Files, "remove", watched)
    assert set(flash(board.port, made.path).left_out) <= {"camera", "detector"}
    assert board.files().keys() == {"m.umlp", "lib/umlp.mpy"}
    assert "side by side" in caplog.text and "Keep the board powered" in caplog.text
    assert sum(name == "remove" for name, _ in removed) > len(files)


def test_only_flash_takes_the_first_releases_trainer_away_and_it_says_so(
    start_board, umlp, small, caplog
):
    # Its modules and a log, on a board that has room for the new server but not to train.
    files = {"lib/umlp/__init__.mpy": bytes(20_000), "lib/umlp/train.mpy": bytes(20_000)}
    board = start_board("m4", filesystem=PYBOARD, files=files | {"log": bytes(51_000)})
    before, port = board.files(), ("--port", board.port)
    assert "train" in umlp("bench", small.path, *port, fails=True).stderr
    assert board.files() == before
    umlp("flash", small.path, *port)
    assert "gives up these parts of the library: train" in caplog.text


def test_a_vibration_model_and_its_window_fit_64_kb(start_board, umlp, tmp_path):
    path, logs = tmp_path / "m.umlp", save_machines(tmp_path / "logs", 3000, seed=0)
    options = ("--window", 256, "--features", "spectrum", "--hidden", 96, "--epochs", 2)
    umlp("train", logs, "-o", path, *options)
    assert 4096 < path.stat().st_size < 8000
    board = start_board("m4", filesystem=NANO_33_BLE, files=MAIN)
    umlp("flash", path, "--port", board.port)
    model = load(path)
    code = f"""
import umlp
from umlp.window import Window
net = umlp.load("m.umlp")
window = Window(net)
assert window.extend([at % 50 for at in range({model.inputs})])
print(list(net.forward(window.sample)))"""
    assert run(board, code) == str(model.forward(np.arange(model.inputs) % 50).tolist())


def test_what_is_left_out_is_named_and_can_be_asked_for(start_board, devices, umlp, tmp_path):
    made = models.make(tmp_path / "m.umlp", [4, 5, 3])
    # Room for the code that trains, two folders, and the model twice.
    [packed] = builder.library(devices("m4").target).files(["train"], deflates=True).values()
    blocks = -(-len(packed) // 4088) + 6
    board = start_board("m4", filesystem=replace(NANO_33_BLE, size=4096 * blocks))
    port = ("--port", board.port)
    assert "  train " in umlp("flash", made.path, *port).stdout
    learn = (
        "import umlp; from umlp.train import Trainer; net = umlp.load('m.umlp');"
        "Trainer(net).step([1, 2, 3, 4], 0); net.save('m.umlp'); print(umlp.load('m.umlp').learned)"
    )
    assert run(board, learn).endswith("train was left out: umlp flash MODEL --with train")

    printed = umlp("flash", made.path, *port, "--with", "train").stdout
    assert "  train " not in printed and "  server " in printed
    assert run(board, learn) == "1"
    before = board.files()
    assert "Nothing to copy" in umlp("flash", made.path, *port).stdout
    assert "gives up a part" in umlp("bench", made.path, *port, fails=True).stderr
    # `learn` needs both parts, so it advises neither alone.
    np.savez(tmp_path / "rows.npz", x=made.x, y=np.arange(len(made.x)) % 3)
    refusal = umlp("learn", made.path, tmp_path / "rows.npz", *port, fails=True).stderr
    assert "--with server --with train" in refusal or (
        "bytes of flash" in refusal and "--with" not in refusal
    )
    assert board.files() == before


@BOTH
def test_a_cut_upgrade_keeps_a_model_and_is_mended_by_the_next(
    start_board, flashed_board, six_kb, next_version, kept, filesystem
):
    board = flashed_board(filesystem)
    before = board.files()
    next_version()
    new = six_kb(1)
    with Relay(board.port) as relay:
        flash(relay.port, new.path)
        total = relay.to_board.carried
    complete, chance = board.files(), random.Random(0)
    # While the model is sent, while the library is, and where the files change places.
    spans = [(1000, 8000), (8000, total - 1500), (total - 1500, total)]
    for cut in range(int(os.environ.get("UMLP_CUT_FLASHES", 6)) // 2):
        board.close()
        board = start_board("m4", filesystem=filesystem, files=before)
        with Relay(board.port) as relay:
            relay.to_board.faults = {chance.randrange(*spans[cut % 3]): "cut"}
            with suppress(UmlpError):
                flash(relay.port, new.path)
        assert relay.to_board.is_cut
        if filesystem is NANO_33_BLE:  # the power goes too, which FAT need not survive
            board.reset()
        left = board.files()
        assert (left.get("m.umlp") or left["m.umlp.new"]) in (before["m.umlp"], complete["m.umlp"])
        flash(board.port, new.path)
        assert board.files() == complete
    assert not kept()


def test_a_model_with_no_room_for_two_is_first_copied_to_the_host(start_board, tmp_path, kept):
    old = models.make(tmp_path / "m.umlp", [784, 64, 10], pixels=True).path.read_bytes()
    board = start_board("m4", filesystem=PYBOARD, files={"m.umlp": old})
    flash(board.port, tmp_path / "m.umlp")
    new = models.make(tmp_path / "m.umlp", [784, 64, 10], pixels=True, seed=1)
    assert flash(board.port, new.path).sent.keys() == {"/flash/m.umlp"}
    assert board.files()["m.umlp"] == new.path.read_bytes()
    assert kept() == [old]


def test_a_library_is_deflated_to_make_room_for_a_model(start_board, devices, six_kb):
    files = models.flashed(devices("m4"))
    size = len(files["lib/umlp.mpy"])
    files["log"] = bytes(92 * 1024 - size - 3000)
    board = start_board("m4", filesystem=PYBOARD, files=files)
    flashed = flash(board.port, six_kb(0).path)
    assert flashed.sent["/flash/lib/umlp.mpy"] < size and not flashed.left_out


def test_a_full_board_that_lacks_nothing_is_left_alone(start_board, devices, six_kb, caplog):
    made = six_kb(0)
    files = models.flashed(devices("m4"), made, deflates=True)
    board = start_board("m4", filesystem=PYBOARD, files=files)
    with connect(board.port) as connected:
        files["log"] = bytes(connected.free_flash())
    board = start_board("m4", filesystem=PYBOARD, files=files)
    with connect(board.port) as connected:
        connected.open(made.path)
        assert connected.free_flash() == 0
    assert board.files() == files and not caplog.text


def test_a_failed_upgrade_puts_the_earlier_model_back(
    flashed_board, six_kb, next_version, monkeypatch
):
    board, old = flashed_board(NANO_33_BLE), six_kb(0)
    next_version()

    def fail(*_):
        raise UmlpError("wrong answers")

    monkeypatch.setattr("umlp_tools.board.board.Board._try_out", fail)
    with pytest.raises(UmlpError, match="wrong answers\nThe earlier model was put back"):
        flash(board.port, six_kb(1).path)
    assert answer(board) == str(old.model.forward(range(64)).tolist())


def test_a_model_that_cannot_fit_changes_nothing(flashed_board, tmp_path):
    board = flashed_board(NANO_33_BLE)
    before = board.files()
    with pytest.raises(UmlpError, match="bytes of flash"):
        flash(board.port, models.make(tmp_path / "m.umlp", [784, 32, 10], pixels=True).path)
    assert board.files() == before


def test_a_heap_as_small_as_a_samd21s_is_named(start_board, umlp, small):
    port = start_board("m0", heap=24 * 1024).port
    assert (
        "needs 37 kB of free heap" in umlp("flash", small.path, "--port", port, fails=True).stderr
    )


def test_a_board_with_no_filesystem_is_told_so(start_board, umlp, small):
    port = ("--port", start_board("m4", filesystem=NO_FILESYSTEM).port)
    assert "no filesystem that can be" in umlp("flash", small.path, *port, fails=True).stderr
    assert "no filesystem that can be" in umlp("boards", *port).stdout


@pytest.mark.parametrize(
    ("filesystem", "kind", "promise"),
    [(NANO_33_BLE, "littlefs", "leaves the old"), (PYBOARD, "FAT", "can damage")],
    ids=["littlefs", "FAT"],
)
def test_boards_says_what_a_power_cut_does(start_board, umlp, filesystem, kind, promise):
    output = umlp("boards", "--port", start_board("m4", filesystem=filesystem).port).stdout
    assert kind in output and promise in output


# OpenMV's firmware has this module, and runs main.py only after a hard reset.
OPENMV = {"omv.py": b"board_type = None", "main.py": b"print(6 * 7)"}


def test_an_openmv_is_left_with_a_hard_reset(start_board):
    board = start_board("m4", files=OPENMV)
    with Relay(board.port) as relay:
        heard, take = bytearray(), relay.to_host.take
        with connect(relay.port):
            relay.to_host.take = lambda data, now: (heard.extend(data), take(data, now))
        with serial.Serial(relay.port, timeout=10) as port:
            port.write(b"\r")
            port.read_until(b">>> ")
    assert b"42" in heard and b"soft reboot" not in heard
