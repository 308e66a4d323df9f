"""`mpremote mip install` of package.json gives a working library, with no host package."""

import json
import subprocess
import sys
import tomllib

from boards import CHECKOUT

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
    board = start_board("m0")
    mpremote = [sys.executable, "-m", "mpremote", "connect", board.port]
    install = [*mpremote, "mip", "install", "package.json"]
    subprocess.run(install, cwd=CHECKOUT, check=True, capture_output=True, timeout=300)
    printed = subprocess.check_output([*mpremote, "exec", XOR], text=True, timeout=60)
    assert printed.strip() == "[0, 1, 1, 0]"
