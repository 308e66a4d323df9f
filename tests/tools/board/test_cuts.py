"""Flashes cut short. UMLP_CUT_FLASHES sets how many on the emulated board."""

import os
import random
import shutil
from contextlib import suppress
from dataclasses import replace

import pytest

from tools.board import models
from tools.board.relay import Relay
from umlp_host import UmlpError
from umlp_tools import builder, connect
from umlp_tools.builder.parts import CORE, FEATURES
from umlp_tools.compiler.cross import compile_source

USE = """
import os, sys
if sys.platform != "qemu":  # a folder of the unix port stands for the root
    root = os.VfsPosix(os.getcwd())
    os.umount("/")
    os.mount(root, "/")
    os.chdir("/")
    sys.path[:] = ["", "/lib"]
import umlp
from umlp import edition
from umlp.train import Trainer
print((edition.NAME, list(umlp.load("m.umlp").forward(list(range(16))))))
"""


def with_edition(library, name):
    """The library, with a module that tells it from another."""
    module = {"edition.mpy": compile_source(b"NAME = %r" % name, "edition.py", None)}
    parts = library.parts | {CORE: [*library.parts[CORE], "edition"]}
    return replace(library, modules=library.modules | module, parts=parts)


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    """`pairs(device)` gives the old pair's files, the new model, and what USE prints for each."""

    def make(device, is_old_packed=True, is_new_packed=True):
        old_library = with_edition(builder.library(device.target, is_old_packed), "old")
        new_library = with_edition(builder.library(device.target, is_new_packed), "new")
        old = models.make(tmp_path / "m.umlp", [16, 12, 3])
        files = {f"lib/{path}": code for path, code in old_library.files(FEATURES).items()}
        files |= {"m.umlp": old.path.read_bytes(), "main.py": b"pass"}
        new = models.make(tmp_path / "m.umlp", [16, 20, 3], seed=1)
        monkeypatch.setattr(builder, "library", lambda _: new_library)
        answers = [made.model.forward(range(16)).tolist() for made in (old, new)]
        return files, new, dict(zip(["old", "new"], answers, strict=True))

    return make


def used(device, files):
    """The library's edition and the model's outputs, on a board that starts with `files`."""
    assert files["main.py"] == b"pass"
    device.erase()
    device.put(files)
    return device.values(USE)[0]


def test_a_cut_cable_and_power_leave_the_old_pair_or_the_new(start_board, devices, pairs):
    device = devices("m0")
    files, new, answers = pairs(device)
    board = start_board("m0", files=files)
    with Relay(board.port) as relay, connect(relay.port) as connected:
        connected.flash(new.path)
        total = relay.to_board.carried
    complete = board.files()
    chance, survivors = random.Random(1), []
    for cut in range(int(os.environ.get("UMLP_CUT_FLASHES", 6))):
        board.close()
        board = start_board("m0", files=files)
        with Relay(board.port) as relay:
            # Every other cut falls near the end, where the files change places.
            relay.to_board.faults = {chance.randrange(total - 600 if cut % 2 else 0, total): "cut"}
            with suppress(UmlpError), connect(relay.port) as connected:
                connected.flash(new.path)
        assert relay.to_board.is_cut
        board.reset()
        edition, outputs = used(device, board.files())
        assert outputs == answers[edition]
        survivors.append(edition)
        with connect(board.port) as connected:
            connected.flash(new.path)
        assert board.files() == complete
    print({edition: survivors.count(edition) for edition in answers})
    assert set(survivors) == {"old", "new"}


# Loses power before its Nth rename, and renames in two steps as FAT does.
FAILING_BOOT = """\
import os, sys
def spend():
    left = int(open("/power").read())
    if not left:
        raise KeyboardInterrupt
    with open("/power", "w") as file:
        file.write(str(left - 1))
class Os:
    def __getattr__(self, name):
        return getattr(os, name)
    def rename(self, source, target):
        if target.rsplit("/")[-1] in os.listdir(target.rsplit("/", 1)[0] + "/"):
            spend()
            os.remove(target)
        spend()
        os.rename(source, target)
sys.modules["os"] = sys.modules["uos"] = Os()
"""


@pytest.mark.parametrize(
    "changes", ["file to file", "folder to file", "file to folder", "shadowed folder", "model"]
)
def test_power_lost_at_each_rename_leaves_a_pair(folder, devices, pairs, changes):
    device = devices("unix")
    files, new, answers = pairs(device, changes.startswith("file"), changes != "file to folder")
    if changes == "model":
        files = models.flashed(device) | {name: files[name] for name in ("m.umlp", "main.py")}
    if changes == "shadowed folder":
        files |= {name[4:]: content for name, content in files.items() if name.startswith("lib/")}
    survivors = []
    for power in range(1000):
        shutil.rmtree(folder)
        models.put(folder, files | {"boot.py": FAILING_BOOT.encode(), "power": b"%d" % power})
        with suppress(UmlpError), connect("virtual") as board:
            board.flash(new.path)
        left = models.files_in(folder)
        edition, outputs = used(device, left)
        survivors.append(next(name for name in answers if answers[name] == outputs))
        assert changes == "model" or edition == survivors[-1]
        if left["power"] != b"0":
            break
    assert survivors == sorted(survivors, reverse=True)
    assert set(survivors) == {"old", "new"}
