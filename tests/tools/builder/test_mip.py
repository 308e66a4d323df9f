"""`mpremote mip install` gives a working library, with no host package."""

import json
import subprocess
import sys
import tomllib
import zlib

import numpy as np
import pytest

from boards import CHECKOUT, PYBOARD, DeviceError, on
from camera_frames import image_model
from kind_examples import quantized
from tools.board import models
from umlp_tools import builder, connect
from umlp_tools.board.plan import parts_for
from umlp_tools.builder import mip
from umlp_tools.builder.packing import DIGITS
from umlp_tools.builder.sources import kinds

XOR = """
import umlp
from umlp.train import Trainer
net = umlp.create([2, 6, 2], hidden="tanh", input_range=(0, 1))
trainer = Trainer(net, rate=0.1)
for step in range(1200):
    trainer.step([step & 1, step >> 1 & 1], (step ^ step >> 1) & 1)
net.save("xor.umlp")
net = umlp.load("xor.umlp")
print([net.classify(x) for x in ([0, 0], [0, 1], [1, 0], [1, 1])])
"""
# What is left of an install from source, as the first release's was.
STALE = {
    f"lib/umlp/{name}.py": b"raise OSError('stale')"
    for name in ("__init__", "train", "reading", "kernels/__init__", "kernels/plain")
}


def files_of(package):
    """What mip would copy, for a test that need not wait for it."""
    urls = json.loads((CHECKOUT / package).read_text())["urls"]
    return {f"lib/{path}": (CHECKOUT / source).read_bytes() for path, source in urls}


def mpremote(board, *arguments):
    command = [sys.executable, "-m", "mpremote", "connect", board.port, *arguments]
    return subprocess.check_output(command, cwd=CHECKOUT, text=True, timeout=300)


def test_package_has_the_projects_version():
    package = json.loads((CHECKOUT / "package.json").read_text())
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert package["version"] == project["version"]


def test_the_packs_are_current():
    for name, modules in mip.packed_modules().items():
        content = (CHECKOUT / name).read_bytes()
        note, *lines, _ = content[int(content[-DIGITS:]) :].decode().split("\n")
        assert note == mip.note(), "install the mpy-cross of the dev extra, or run make kernels"
        stored = {
            path[1:]: zlib.decompress(content[int(start) :][: int(size)])
            for path, start, size, _ in map(str.split, lines)
        }
        is_current = stored == modules  # pytest would print them whole
        assert is_current, f"{name} is stale: run make kernels"


def test_installed_library_learns_xor_and_is_replaced_by_a_flash(start_board, tmp_path, caplog):
    board = start_board("m0", files=STALE)
    mpremote(board, "mip", "install", "package.json")
    assert mpremote(board, "exec", XOR).strip() == "[0, 1, 1, 0]"
    with connect(board.port) as connected:
        connected.flash(models.make(tmp_path / "m.umlp", [4, 5, 3]).path)
    assert board.files().keys() == {"lib/umlp.mpy", "m.umlp", "xor.umlp"}
    assert not caplog.text


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_command_over_mip_keeps_what_another_model_needs(
    start_board, devices, tmp_path, is_finished
):
    [(_, model, x)] = quantized("convolution", 8, seeds=[0])
    row = np.float32(x[0])
    files = files_of("package-pyboard.json") | {"other": model.to_bytes()}
    if not is_finished:  # it ran out of room, on a board that had been flashed
        del files["lib/umlp/__init__.py"]
        [flashed] = builder.library(devices("m4").target).files(parts_for(model)).values()
        files["lib/umlp.mpy"] = flashed
    board = start_board("m4", files=files)
    with connect(board.port) as connected:
        connected.open(models.make(tmp_path / "m.umlp", [4, 5, 3]).path)
    code = f"import umlp; print(list(umlp.load('other').forward({row.tolist()})))"
    assert mpremote(board, "exec", code).strip() == str(model.forward(row).tolist())


def test_a_pyboard_has_room_for_its_package_and_a_six_kb_model(start_board, tmp_path):
    made = models.make(tmp_path / "m.umlp", [64, 64, 10])
    files = files_of("package-pyboard.json") | {"m.umlp": made.path.read_bytes()}
    board = start_board("m4", filesystem=PYBOARD, files=files | {"main.py": b"#" * 2000})
    code = "import umlp; print(umlp.load('m.umlp').classify(range(64)))"
    assert int(mpremote(board, "exec", code)) == made.model.classify(range(64))


def test_each_board_gets_the_fastest_kernels_that_it_runs(device, tmp_path):
    made = models.make(tmp_path / "m.umlp", [16, 12, 3])
    device.put(STALE | files_of("package.json") | {"m.umlp": made.path.read_bytes()})
    code = """
        import sys, umlp
        from umlp.train import Trainer
        net = umlp.load("m.umlp")
        print(list(net.forward(range(16))))
        Trainer(net).step(range(16), 1)
        print("umlp.kernels.dense" in sys.modules)
    """
    is_native = device.target.kernel not in ("plain", "viper")
    for _ in ("the first import may unpack", "and the second finds that done"):
        assert device.values(code) == [made.model.forward(range(16)).tolist(), is_native]


@on("m0")
def test_the_package_takes_a_cameras_frames(device):
    device.put(files_of("package.json") | {"m": image_model(2, 1, 1).to_bytes()})
    code = """
        import umlp
        from umlp.camera import Frame
        from umlp.detector import Detector
        net = umlp.load("m")
        print(list(Frame(net, 4, 1, "gray").convert(bytes([0, 2, 10, 20]))))
    """
    assert device.values(code) == [[1, 15]]


@on("m4", "m0plain")
def test_every_kind_runs_or_says_what_it_needs(device):
    device.put(files_of("package.json"))
    for kind in kinds():
        [(_, model, x)] = quantized(kind, 8, seeds=[0])
        row = np.float32(x[0])
        device.put({"m": model.to_bytes()})
        code = f"import umlp; print(list(umlp.load('m').forward({row.tolist()})))"
        if kind == "dense" or device.name == "m4":
            assert device.values(code) == [model.forward(row).tolist()]
        else:
            with pytest.raises(DeviceError, match="firmware with native code"):
                device.run(code)


@on("m0")
def test_the_package_for_another_cpu_names_the_right_one(device):
    device.put(files_of("package-pyboard.json"))
    with pytest.raises(DeviceError, match=r"needs thumb1\.pack: mip install package\.json"):
        device.run("import umlp")


@on("unix")
def test_the_source_package_learns_xor(device):
    device.put(files_of("package-source.json"))
    assert device.values(XOR) == [[0, 1, 1, 0]]
