"""A new kind of operation takes three files: those of examples/operation."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from boards import CHECKOUT

HERE = Path(__file__).parent
EXAMPLE = CHECKOUT / "examples" / "operation"
PACKAGES = ("device", "host", "tools")


def test_a_copy_of_umlp_with_three_more_files_has_a_new_kind(tmp_path, devices):
    devices("unix"), devices("m0")  # skips if either is missing
    for folder in PACKAGES:
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    added = [path.relative_to(EXAMPLE) for path in EXAMPLE.rglob("*.py")]
    assert len(added) == 3
    for path in added:
        assert not (tmp_path / path).exists()
        shutil.copy(EXAMPLE / path, tmp_path / path)
    paths = os.pathsep.join(str(tmp_path / folder) for folder in PACKAGES)
    on_two_devices = "not a_board or total-unix] or total-m0] or unix-total] or m0-total]"
    done = subprocess.run(
        [
            *(sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"),
            *(f"--basetemp={tmp_path / 'tests'}", "-k", f"total and ({on_two_devices})"),
            *(HERE / "test_kinds.py", HERE / "with_total.py"),
        ],
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr
