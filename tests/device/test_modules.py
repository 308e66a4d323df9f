"""Borrowed code comes and goes safely, whatever else the board's program does."""

import re
import subprocess
import sys

import pytest

from boards import CHECKOUT, DeviceError, on
from boards.cost import peak_stack
from random_graphs import streaming, with_heads
from umlp_host import Model, load

STORED = CHECKOUT / "tests" / "stored_models" / "version_2"
FILES = {name: (STORED / f"{name}.umlp").read_bytes() for name in ("added_class", "images", "mel")}
FILES |= {"streaming": streaming()[1].to_bytes(), "heads": with_heads()[1].to_bytes()}
MODEL = load(STORED / "added_class.umlp")
X = [14, 0, 0, 1, 40]
EXPECTED = MODEL.forward(X).tolist()
LOADED = "import umlp\nnet = umlp.load('added_class')"
STREAMED = "import umlp\nnet = umlp.load('added_class', True)"

# Each job's setup, and its statement.
JOBS = {
    "load": ("import umlp", "umlp.load('added_class')"),
    "load of convolutions": ("import umlp", "umlp.load('images')"),
    "load of features, streamed": ("import umlp", "umlp.load('mel', True)"),
    "load with state": ("import umlp", "umlp.load('streaming')"),
    "load of several outputs": ("import umlp", "umlp.load('heads')"),
    "Trainer with state": (
        "import umlp\nnet = umlp.load('streaming')\nfrom umlp.train import Trainer",
        "Trainer(net)",
    ),
    "Trainer behind features": (
        "import umlp\nnet = umlp.load('mel')\nfrom umlp.train import Trainer",
        "Trainer(net)",
    ),
    "save of convolutions": ("import umlp\nnet = umlp.load('images')", "net.save('saved')"),
    "save": (LOADED, "net.save('saved')"),
    "save over a stream": (STREAMED, "net.save('added_class')"),
    "first score": (LOADED, f"net.score({X})"),
    "weights": (LOADED, "net.weights(0)"),
    "create": ("import umlp", "umlp.create([3, 4, 2], input_range=(0, 1))"),
    "Window": (f"{LOADED}\nfrom umlp.window import Window", "Window(net, rows=1)"),
    "Trainer": (f"{LOADED}\nfrom umlp.train import Trainer", "Trainer(net, last=1)"),
}
# The callback runs at every branch, which is also where Ctrl-C can strike.
CTRL_C = """
import emulator, micropython
def count(_):
    global left
    if is_on:
        left -= 1
        micropython.schedule(count if left else emulator.ctrl_c, None)
def interrupted(job, branches):
    global left, is_on
    left, is_on = branches, True
    micropython.schedule(count, None)
    try:
        job()
        is_on = False
        for _ in range(3): pass  # in case it is on its way
    except KeyboardInterrupt:
        return True
    return False
"""


@on("m4")
@pytest.mark.parametrize("job", ["load", "save", "save over a stream", "first score", "Window"])
def test_ctrl_c_is_a_keyboard_interrupt_and_the_next_call_works(device, job):
    setup, statement = JOBS[job]
    device.install().put(FILES)
    start = f"{CTRL_C}{setup}\ndef job(): {statement}\n"
    [branches] = device.values(f"{start}interrupted(job, -1)\nprint(-left)")
    # A fresh interpreter has yet to import the kernels. Later tries meet what earlier ones left.
    for first in range(1, branches, branches // 5):
        assert device.values(f"""{start}
for branches in range({first}, {first + branches // 5}, 11):
    assert interrupted(job, branches) or left > 0, branches
    if branches % 3 == 0:
        job()
job()
print(list(globals().get("net", umlp.load("added_class")).forward({X})))
print([name for name in __import__("sys").modules if name.startswith("umlp.format")])
""") == [EXPECTED, []]


@on("unix", "m0")
def test_a_job_that_cannot_allocate_leaves_the_lock_free(device):
    """The heap is locked, as in a hard interrupt."""
    device.install().put(FILES)
    assert device.values(f"""{LOADED}
import gc, micropython
micropython.heap_lock()
try:
    net.save("saved")
except MemoryError:
    pass
micropython.heap_unlock()
net.save("saved")
print(gc.threshold())
""") == [-1]


@on("unix", "unix-1.19")
def test_a_load_that_ran_out_of_heap_says_so_and_can_be_tried_again(device):
    """Before 1.21, a module whose import has failed stays, half made."""
    device.install().put(FILES)
    for free in range(6000, 54000, 750):
        [error, outputs] = device.values(
            f"""
import gc, umlp
gc.collect()
ballast, failure = [bytearray(gc.mem_free() - {free + 2000})], None
try:
    umlp.load("added_class")
except MemoryError as error:
    failure = error
ballast.clear()
print(repr(failure and str(failure)))
print(list(umlp.load("added_class").forward({X})))
""",
            heap=400_000,
        )
        assert outputs == EXPECTED and (error is None or error.startswith("needs")), (free, error)


@on("unix")
@pytest.mark.parametrize("module", ["window", "categories"])
def test_an_import_waits_for_a_module_that_another_threads_load_has_half_made(device, module):
    device.install().put(FILES)
    assert device.values(f"""
import _thread, time, umlp
results = []
def importer():
    try:
        import umlp.{module}
        results.append("imported")
    except Exception as error:
        results.append(repr(error))
def slowly(self, path, mode, real=umlp.Packs.open):
    if path == "/network.mpy":
        _thread.start_new_thread(importer, ())
        time.sleep(0.3)
    return real(self, path, mode)
umlp.Packs.open = slowly
umlp.load("added_class")
while not results:
    time.sleep(0.01)
print(results)
""") == [["imported"]]


@on("m0", "m4", "rv32", "xtensawin")
@pytest.mark.parametrize("job", JOBS)
def test_a_job_takes_no_more_stack_than_it_has_made_sure_of(device, job):
    """Ports keep at least this margin below the limit that a Python call checks, in a thread."""
    device.install().put(FILES)
    checked = peak_stack(device, "from umlp.modules import borrowing", "with borrowing: pass")
    margin = 1024 if device.name == "xtensawin" else 768  # an ESP32's, or an RP2's
    assert peak_stack(device, *JOBS[job]) <= checked + margin


@on("m0")
def test_too_little_stack_is_a_clear_error(device):
    device.install().put(FILES)
    with pytest.raises(DeviceError, match=r"RuntimeError: .*_thread\.stack_size"):
        device.run(f"{LOADED}\n(lambda: (lambda: net.save('saved'))())()", stack=3900)
    assert "saved" not in device.files()


@on("unix", "m0", "m0plain")
@pytest.mark.parametrize("kind", ["compiled", "source"])
def test_the_library_beside_main_py_outlasts_a_change_of_folder(device, kind):
    beside = {path.removeprefix("lib/"): code for path, code in device.library_files(kind).items()}
    device.put(beside | {"data/m": FILES["added_class"]})
    code = f"import os, umlp\nos.chdir('data')\nprint(list(umlp.load('m').forward({X})))"
    assert device.values(code) == [EXPECTED]


@on("unix", "m0")
def test_unmounting_the_library_is_refused_whole(device):
    device.install().put(FILES)
    assert device.values(f"""
import umlp, vfs
try:
    vfs.umount("/.u")
except OSError:
    print(list(umlp.load("added_class").forward({X})))
""") == [EXPECTED]


@pytest.mark.parametrize("stream", [False, True])
def test_a_model_under_mpremote_mount(start_board, devices, tmp_path, stream):
    board = start_board("m4", files=devices("m4").library_files())
    (tmp_path / "m").write_bytes(FILES["added_class"])
    code = f"import umlp; net = umlp.load('m', {stream}); net.save('m'); print(net.forward({X}))"
    command = [sys.executable, "-m", "mpremote", "connect", board.port, "mount", tmp_path]
    printed = subprocess.run([*command, "exec", code], capture_output=True, text=True, timeout=120)
    assert str(EXPECTED) in printed.stdout, printed
    assert Model.from_bytes((tmp_path / "m").read_bytes()).statistics == MODEL.statistics


@on("xtensawin")
@pytest.mark.parametrize("family", ["calls", "dense", "convolution", "pool"])
def test_a_lack_of_executable_ram_is_named_before_the_model_takes_its_heap(device, family):
    """This fails an import as `esp_native_code_commit` of ports/esp32/main.c does."""
    device.install().put(FILES)
    with pytest.raises(
        DeviceError, match=r"MemoryError: no executable RAM.*before .*Wi-Fi"
    ) as info:
        device.run(f"""
import umlp
def refusing(self, path, mode, real=umlp.Packs.open):
    if path == "/kernels/{family}.mpy":
        raise MemoryError("memory allocation failed, allocating 2000 bytes")
    return real(self, path, mode)
umlp.Packs.open = refusing
umlp.load("images")
""")
    assert "umlp.runtime" not in info.value.traceback


@on("m0")
def test_a_traceback_names_real_modules_and_functions(device):
    device.install().put({"m": FILES["added_class"][:-1] + b"?"})
    with pytest.raises(DeviceError) as info:
        device.run("import umlp; umlp.load('m')")
    assert re.findall(r'"(umlp.*)", line \d+, in (\w+)', info.value.traceback)[-3:] == [
        ("umlp.format.read", "read"),
        ("umlp.format.read", "_read_checksum"),
        ("umlp.format", "require"),
    ]
