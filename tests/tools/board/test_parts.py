"""The library as one file: each part works with no other, and a missing one says how to get it."""

import numpy as np
import pytest
from mpremote.romfs import VfsRomWriter

from boards import DeviceError, on
from kind_examples import quantized
from umlp_tools import builder
from umlp_tools.board.plan import parts_for
from umlp_tools.builder.parts import FEATURES
from umlp_tools.builder.sources import kinds

START = "import umlp\nnet = umlp.load('model.umlp')\nx = [1.5] * 16\n"
USES = {
    "server": "from umlp.server import serve",
    "window": "from umlp.window import Window\nw = Window(net, rows=4)\nassert w.extend(x)",
    "categories": "from umlp.categories import Encoder",
    "spotter": "from umlp.spotter import Spotter\nSpotter(net)",
    "camera": "from umlp.camera import Frame",
    "detector": "from umlp.detector import Detector",
    "cores": "import umlp.cores",
    "saving": "net.save('copy')",
    "scoring": "net.score(x)",
    "streaming": "umlp.load('model.umlp', True).predict(x)",
    "train": "from umlp.train import Trainer\nTrainer(net, batch=2).step(x, 1)\nnet.save('copy')",
    "rows": "net.weights(0), net.biases(1)",
    "creating": "umlp.create([2, 3, 2], input_range=(0, 1)).save('copy')",
}


def install(device, parts, deflates=False):
    device.erase()
    files = builder.library(device.target).files(parts, deflates)
    device.put({f"lib/{path}": content for path, content in files.items()})


@pytest.mark.parametrize("feature", FEATURES)
@on("m4", "unix", "unix-1.19")
def test_a_feature_needs_its_part_and_no_other(device, small, feature):
    install(device, [feature], deflates=True)
    device.put({"model.umlp": small.path.read_bytes()})
    assert device.values(f"{START}{USES[feature]}\nprint(net.classify(x))") == [
        small.model.classify([1.5] * 16)
    ]
    install(device, [])
    device.put({"model.umlp": small.path.read_bytes()})
    twice = f"{START}try: exec({USES[feature]!r})\nexcept ImportError: pass\n{USES[feature]}"
    with pytest.raises(DeviceError, match=f"ImportError: .* umlp flash MODEL --with {feature}"):
        device.run(twice)


@pytest.mark.parametrize("kind", kinds())
@on("m4")
def test_a_kind_needs_its_part_and_no_other(device, kind):
    for _, model, x in quantized(kind, 8, seeds=range(2)):
        row = np.float32(x[0])
        code = f"import umlp; print(list(umlp.load('m').forward({row.tolist()})))"
        install(device, parts_for(model))
        device.put({"m": model.to_bytes()})
        assert device.values(code) == [model.forward(row).tolist()]
    if kind != "dense":
        install(device, parts_for(model) - {kind})
        device.put({"m": model.to_bytes()})
        with pytest.raises(DeviceError, match=f"ValueError: {kind} needs umlp flash"):
            device.run(code)


@on("m0", "unix")
def test_a_program_can_walk_and_sync_its_files_and_import_again(device, small):
    device.install().put({"model.umlp": small.path.read_bytes()})
    code = f"""{START}
import os, sys
for name in os.listdir("/"):
    if name.startswith(".u") and os.stat("/" + name)[0] & 0x4000:
        print(os.listdir("/" + name))
getattr(os, "sync", int)()
for name in list(sys.modules):
    del sys.modules[name]
import umlp.train
print(umlp.train.Trainer(umlp.load("model.umlp")).rate > 0)
"""
    assert device.values(code) == [[], True]


@on("m0", "unix")
def test_a_program_that_takes_the_mount_for_a_folder_harms_nothing(device):
    device.install()
    before = device.files()
    code = """
import gc, os, umlp
for call in (
    "open('/.u/log.csv', 'w')", "open('/.u/train.mpy', 'wb')", "open('/.u', 'rb')",
    "os.remove('/.u')", "os.rmdir('/.u')", "os.mkdir('/.u/a')", "os.chdir('/.u')",
    "os.rename('/.u/a', '/.u/b')",
):
    try:
        print(repr((call, str(eval(call)))))
    except OSError:
        gc.collect()
print(os.statvfs("/.u")[2])  # as `mpremote df` asks of each mount
"""
    assert device.values(code) == [0]
    assert device.files() == before


@pytest.mark.parametrize("deflates", [False, True])
@on("m0")
def test_the_file_can_be_copied_to_romfs(device, small, deflates):
    image = VfsRomWriter()
    image.mkfile("umlp.mpy", builder.library(device.target).files([], deflates)["umlp.mpy"])
    device.put({"model.umlp": small.path.read_bytes()})
    device.put_romfs(image.finalise())
    assert device.values(START + "print(net.classify(x))") == [small.model.classify([1.5] * 16)]
