"""`mpremote mip install` of package.json gives a working library, with no host package."""

import json
import subprocess
import sys
import tomllib

from boards import CHECKOUT, MAX_HEAP

# In blocks of 4 kB the source outgrows an emulated board's flash, so /lib is a disk in its RAM.
MOUNT = """
import vfs
class Disk:
    data = memoryview(bytearray(512 * 900))
    def readblocks(self, block, buffer, at=0):
        buffer[:] = self.data[512 * block + at :][: len(buffer)]
    def writeblocks(self, block, buffer, at=0):
        self.data[512 * block + at :][: len(buffer)] = buffer
    def ioctl(self, request, _):
        return {4: 900, 5: 512}.get(request, 0)
vfs.VfsLfs2.mkfs(Disk())
vfs.mount(vfs.VfsLfs2(Disk()), "/lib")
"""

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


def test_package_has_the_projects_version():
    package = json.loads((CHECKOUT / "package.json").read_text())
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert package["version"] == project["version"]


def test_installed_library_learns_xor(start_board):
    board = start_board("m0", heap=MAX_HEAP)
    mpremote = [sys.executable, "-m", "mpremote", "connect", board.port, "resume"]
    subprocess.run([*mpremote, "exec", MOUNT], check=True, timeout=60)
    install = [*mpremote, "mip", "install", "package.json"]
    subprocess.run(install, cwd=CHECKOUT, check=True, capture_output=True, timeout=300)
    printed = subprocess.check_output([*mpremote, "exec", XOR], text=True, timeout=60)
    assert printed.strip() == "[0, 1, 1, 0]"
