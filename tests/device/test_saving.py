"""`net.save` leaves a whole model, the earlier or the new, whenever power fails."""

import json
from dataclasses import replace

import pytest

from boards import CHECKOUT, DeviceError, on
from random_models import random_model
from umlp_host import Model

DISK = """
import os, vfs, umlp

class Disk:
    '''After `writes` more writes, power is gone and nothing else reaches the medium.'''

    def __init__(self, data):
        self.data, self.writes = bytearray(data), -1

    def readblocks(self, block, buffer, offset=0):
        buffer[:] = self.data[block * 512 + offset :][: len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        for done in range(0, len(buffer), 512):
            if self.writes == 0:
                return -5  # EIO
            self.writes -= 1
            piece, at = buffer[done : done + 512], block * 512 + offset + done
            self.data[at : at + len(piece)] = piece

    def ioctl(self, request, argument):
        return {{4: len(self.data) // 512, 5: 512}}.get(request, 0)

def mounted(data):
    disk = Disk(data)
    if "disk" in [name for name in os.listdir("/")]:
        vfs.umount("/disk")
    vfs.mount(vfs.{filesystem}(disk), "/disk")
    return disk

def cut_short(net, data, writes):
    '''The medium after a save with that many writes, and whether they sufficed.'''
    disk = mounted(data)
    disk.writes = writes
    try:
        net.save("/disk/m.umlp")
    except OSError:
        return bytes(disk.data), False
    return bytes(disk.data), True

def on_disk(data):
    disk = mounted(data)
    return umlp.load("/disk/m.umlp").outputs, bytes(disk.data)

nets = [umlp.load("%d.umlp" % outputs) for outputs in (2, 3, 4)]
blank = Disk(bytes(512 * {blocks}))
vfs.{filesystem}.mkfs(blank)
start, _ = cut_short(nets[0], blank.data, -1)
"""


def models():
    return {f"{n}.umlp": random_model(n, [40, 9, n], 8, "classify").to_bytes() for n in (2, 3, 4)}


@on("unix")
@pytest.mark.parametrize("filesystem", ["VfsFat", "VfsLfs2"])
def test_power_cuts(device, filesystem):
    device.install().put(models())
    script = """
done, writes = False, 0
while not done:
    cut, done = cut_short(nets[1], start, writes)
    # A second save, cut at once, must not spoil what the first cut left.
    print([on_disk(cut)[0]] + [on_disk(cut_short(nets[2], cut, more)[0])[0] for more in (1, 3, 5)])
    writes += 1
"""
    printed = device.run(DISK.format(filesystem=filesystem, blocks=100) + script)
    # Files left open on a dead disk complain when they are collected.
    found = [json.loads(line) for line in printed.splitlines() if line.startswith("[")]
    firsts = [outputs[0] for outputs in found]
    assert firsts == sorted(firsts)
    assert (firsts[0], firsts[-1]) == (2, 3)
    assert all(set(outputs) <= {outputs[0], 4} for outputs in found)


@on("unix")
@pytest.mark.parametrize("filesystem", ["VfsFat", "VfsLfs2"])
def test_a_full_disk_keeps_the_earlier_model(device, filesystem):
    device.install().put(models())
    script = """
after, done = cut_short(umlp.create([400, 100, 7], input_range=(0, 1)), start, -1)
print((done, on_disk(after)[0], os.listdir("/disk")))
"""
    assert device.values(DISK.format(filesystem=filesystem, blocks=100) + script) == [
        (False, 2, ["m.umlp"])
    ]


@on("unix", "m4")
@pytest.mark.parametrize("stream", [False, True])
def test_an_untrained_model_is_saved_unchanged_and_still_runs(device, stream):
    originals = {f"{seed}.umlp": random_model(seed).to_bytes() for seed in range(8)}
    device.install().put(originals)
    device.run(f"""
import umlp
for seed in range(8):
    net = umlp.load("%d.umlp" % seed, stream={stream})
    before = list(net.forward([1] * net.inputs))
    net.save("%d.umlp" % seed)
    assert list(net.forward([1] * net.inputs)) == before
""")
    for name, original in originals.items():
        saved = Model.from_bytes(device.get(name))
        assert replace(saved, origin=0).to_bytes() == original


@on("unix")
@pytest.mark.parametrize("length", [0, 10, 100])
def test_a_first_save_that_was_cut_leaves_no_model(device, length):
    device.install().put({"m.umlp.new": models()["2.umlp"][:length]})
    with pytest.raises(DeviceError, match="ENOENT"):
        device.run("import umlp; umlp.load('m.umlp')")


@on("unix", "m0")
@pytest.mark.parametrize(
    "before",
    ["os.rename('m.umlp', 'old.umlp')", "other.threshold = 9; other.save('m.umlp')"],
)
def test_statistics_are_saved_whatever_has_become_of_the_file(device, before):
    stored = (CHECKOUT / "tests/stored_models/version_2/text_columns.umlp").read_bytes()
    device.install().put({"m.umlp": stored})
    loaded = "import os, umlp\nnet, other = umlp.load('m.umlp'), umlp.load('m.umlp')"
    device.run(f"{loaded}\n{before}\nnet.save('m.umlp')")
    saved = Model.from_bytes(device.get("m.umlp"))
    assert saved.statistics
    assert replace(saved, origin=0).to_bytes() == Model.from_bytes(stored).to_bytes()
