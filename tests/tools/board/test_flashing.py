import numpy as np
import pytest

from boards.flash import ROOMY
from tools.board import models
from tools.board.models import files_in, put
from tools.board.relay import Relay
from umlp_host import UmlpError
from umlp_tools import builder, connect
from umlp_tools.board import files, firmware
from umlp_tools.board.virtual import VirtualBoard

USERS = {"main.py": b"pass", "boot.py": b"pass", "lib/other.py": b"x = 1", "log.csv": b"1,2"}


def flash(path, **options):
    with connect("virtual") as board:
        return board.flash(path, **options)


def test_only_what_differs_is_sent_and_nothing_else_is_touched(folder, devices, small):
    put(folder, USERS)
    complete = USERS | models.flashed(devices("unix"), small)
    assert flash(small.path).sent.keys() == {"/" + name for name in complete.keys() - USERS.keys()}
    assert files_in(folder) == complete
    assert not flash(small.path).sent

    put(
        folder,
        {"lib/umlp.mpy": complete["lib/umlp.mpy"][:-99], "model.umlp": complete["model.umlp"][:-9]},
    )
    assert flash(small.path).sent.keys() == {"/lib/umlp.mpy", "/model.umlp"}
    assert files_in(folder) == complete

    # Of equal size, and so with an equal CRC over the whole file.
    models.make(small.path, [16, 12, 3], seed=1)
    assert flash(small.path).sent == {"/model.umlp": len(complete["model.umlp"])}
    assert files_in(folder) == complete | {"model.umlp": small.path.read_bytes()}


@pytest.mark.parametrize(
    "stale",
    [
        "lib/umlp/network.py",
        "lib/umlp/server.py",
        "lib/umlp/layer/__init__.py",
        "lib/umlp/kernels/machine.mpy",
        "lib/umlp.py",
        "lib/umlp.new/network.py",
    ],
)
def test_stale_library_files_are_removed(folder, devices, small, stale):
    complete = models.flashed(devices("unix"), small)
    put(folder, complete | {stale: b"raise OSError('stale')"})
    assert "/model.umlp" not in flash(small.path).sent
    assert files_in(folder) == complete


def test_a_library_copied_beside_main_is_moved_aside(folder, devices, small, caplog):
    source = devices("unix").library("source")
    put(folder, {f"umlp/{name}": content for name, content in source.items()} | {"umlp.old": b""})
    flash(small.path)
    assert files_in(folder / "umlp.old1") == source
    assert not (folder / "umlp").exists()
    assert "/umlp.old1" in caplog.text


@pytest.mark.parametrize("name", ["umlp.py", "umlp/notes.txt"])
def test_a_users_file_that_would_hide_the_library_is_named(folder, small, name):
    put(folder, {name: b"pass"})
    with pytest.raises(UmlpError, match="hide the library"):
        flash(small.path)
    assert files_in(folder) == {name: b"pass"}


@pytest.mark.parametrize("name", ["main.py", "boot.py", "log.csv", "lib"])
def test_a_model_never_takes_the_place_of_another_file(folder, small, name):
    put(folder, USERS)
    with pytest.raises(UmlpError, match="name"):
        flash(small.path.rename(small.path.with_name(name)))
    assert files_in(folder) == USERS


def test_awkward_names_stay_text(start_board, devices, umlp, tmp_path):
    labels = ("it's", 'a "b", c', "été\\n")
    name = """l'été "x") + 1 #\\ {0}.umlp"""
    made = models.make(tmp_path / name, [4, 5, 3], labels=labels)
    # A stale file sends the name through the script that completes a library's flash.
    board = start_board("m0", files=models.flashed(devices("m0")) | {"lib/umlp/old.py": b""})
    np.savetxt(tmp_path / "rows.csv", made.x[:9], delimiter=",")
    on_board = umlp("predict", made.path, tmp_path / "rows.csv", "--port", board.port)
    assert on_board.stdout == umlp("predict", made.path, tmp_path / "rows.csv").stdout
    assert board.files()[name] == made.path.read_bytes()


def test_a_model_too_large_for_flash_is_refused_before_copying(start_board, small):
    others = {"log.bin": bytes(ROOMY.size - 40_000)}
    board = start_board("m0", files=others)
    refusal = r"needs [\d,]+ bytes of flash, and the board has [\d,]+ free.*--bits 4"
    with connect(board.port) as connected, pytest.raises(UmlpError, match=refusal):
        connected.flash(small.path)
    assert board.files() == others


def test_a_filesystem_that_fills_keeps_the_old_pair(start_board, devices, tmp_path, monkeypatch):
    old = models.make(tmp_path / "m.umlp", [16, 12, 3])
    before = models.flashed(None, old, devices("m0").library("compiled"))
    board = start_board("m0", files=before)
    with connect(board.port) as connected:
        free = connected.free_flash()
    before["log.bin"] = bytes(free - 40_000)
    board = start_board("m0", files=before)
    monkeypatch.setattr(files.Files, "space", lambda *_: (4096, 1000))
    new = models.make(tmp_path / "m.umlp", [784, 64, 10], pixels=True)
    with connect(board.port) as connected, pytest.raises(UmlpError, match="filesystem is full"):
        connected.flash(new.path)
    assert board.files() == before


def test_ram_decides_between_loading_streaming_and_refusing(folder, umlp, tmp_path):
    made = models.make(tmp_path / "m.umlp", [784, 200, 10], pixels=True)
    assert "loaded into RAM" in umlp("flash", made.path, "--port", "virtual").stdout
    huge = models.make(tmp_path / "huge.umlp", [16384, 4, 3], bits=16)
    with VirtualBoard(heap=130_000) as board:
        assert "streamed" in umlp("flash", made.path, "--port", board.port).stdout
        refusal = umlp("flash", huge.path, "--port", board.port, fails=True).stderr
    assert "bytes of RAM even when streamed" in refusal
    assert not (folder / "huge.umlp").exists()


WRONG_FORWARD = b"""
from umlp.network import Network
right = Network.forward
def wrong(self, x):
    outputs = right(self, x)
    outputs[0] += 1
    return outputs
Network.forward = wrong
"""


@pytest.mark.parametrize("was_packed", [True, False])
@pytest.mark.parametrize(
    ("fault", "message", "is_served"),
    [
        (WRONG_FORWARD, "forward differs", True),
        (WRONG_FORWARD, "forward differs", False),
        (b"raise OSError('broken')", "broken", True),
    ],
    ids=["wrong", "wrong with no server", "broken"],
)
def test_a_library_that_fails_its_check_is_undone(
    folder, devices, small, monkeypatch, fault, message, is_served, was_packed
):
    library = devices("unix").library("source")
    before = models.flashed(devices("unix"), small, None if was_packed else library)
    put(folder, before)
    faulty = library | {"__init__.py": library["__init__.py"] + fault}
    faulty = {f"umlp/{name}": code for name, code in faulty.items()}
    monkeypatch.setattr(builder.Library, "files", lambda *_: faulty)
    if not is_served:
        monkeypatch.setattr("umlp_tools.board.board.server_heap", lambda _: 1 << 30)
    models.make(small.path, [16, 12, 3], seed=1)
    with pytest.raises(UmlpError, match=f"{message}.*\n.*undone"):
        flash(small.path)
    assert files_in(folder) == before


@pytest.mark.parametrize("name", ["model.umlp", "other.umlp"])
def test_a_model_that_will_not_load_is_undone(folder, devices, small, monkeypatch, name):
    before = models.flashed(devices("unix"), small)
    put(folder, before)
    monkeypatch.setattr("umlp_tools.board.board._check_ram", lambda *_: None)
    huge = models.make(small.path.with_name(name), [16384, 4, 3], bits=16)
    with (
        VirtualBoard(heap=130_000) as virtual,
        connect(virtual.port) as board,
        pytest.raises(UmlpError, match=r"out of RAM.*\n.*undone"),
    ):
        board.flash(huge.path)
    assert files_in(folder) == before


def test_a_model_with_no_room_for_the_server_can_still_be_flashed(start_board, tmp_path):
    made = models.make(tmp_path / "m.umlp", [64, 32, 10], pixels=True)
    board = start_board("m0", heap=46 * 1024)
    with connect(board.port) as connected:
        with pytest.raises(UmlpError, match="fits without umlp's server"):
            connected.open(made.path)
        assert not board.files()
        assert connected.flash(made.path).heap > 0
    assert board.files()["m.umlp"] == made.path.read_bytes()


def test_a_first_flash_sends_little_more_than_its_files(virtual, small):
    with Relay(virtual.port) as relay, connect(relay.port) as board:
        sent = board.flash(small.path).sent
    assert relay.to_board.carried <= 1.15 * sum(sent.values())


@pytest.mark.parametrize(
    ("import_path", "current", "root"),
    [
        (["", ".frozen", "/rom", "/rom/lib", "/lib"], "/", ""),
        (["", "/flash", "/flash/lib", "/lib"], "/flash", "/flash"),
        (["", "/flash/lib", "/sd/lib", "/lib"], "/sd", "/sd"),
        (["", "/lib"], "/data", ""),
    ],
)
def test_the_root_is_where_the_firmware_looks_for_lib(import_path, current, root):
    assert firmware.Facts(0, "", (1,), "", import_path, current, 0, True, True, True).root == root


@pytest.mark.parametrize(
    ("kilobytes", "sizes"),
    [*((heap, [784, 64, 10]) for heap in range(72, 137, 16)), (83, [16, 8, 640])],
)
def test_a_model_leaves_room_for_requests(start_board, devices, tmp_path, kilobytes, sizes):
    made = models.make(tmp_path / "m.umlp", sizes, task="regress", pixels=True)
    board = start_board("m0", heap=kilobytes * 1024, files=models.flashed(devices("m0"), made))
    rows = made.x[:3] + np.float32(0.25)
    with connect(board.port) as connected:
        assert (connected.open(made.path).predict(rows) == made.model.predict(rows)).all()


@pytest.mark.parametrize(
    ("mpy", "module"),
    [
        (6 | (2 << 8) | (7 << 10), "kernels/plain/dense.mpy"),
        (7 | (7 << 10), "kernels/viper/dense.py"),
    ],
    ids=["before 1.23", "a later format"],
)
def test_firmware_that_mounts_no_pack_gets_a_folder(folder, small, monkeypatch, mpy, module):
    target = builder.Target.reported(mpy, "any")
    monkeypatch.setattr(builder.Target, "reported", lambda *_: target)
    with connect("virtual") as connected:
        assert f"/lib/umlp/{module}" in connected.flash(small.path).sent
        assert not connected.flash(small.path).sent
        assert (
            connected.open(small.path).forward(small.x[0]) == small.model.forward(small.x[0])
        ).all()
