"""A user's machine: a copy of the repository, with nothing installed and no ../shared."""

import os
import shutil
import subprocess

import pytest

from boards import CHECKOUT


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """`shell(script, folder)` returns stdout. It sees nothing of the environment under test."""
    left_out = ("PYTHON", "PYTEST", "MAKE", "MFLAGS", "VIRTUAL_ENV", "GIT_", "UMLP_")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(left_out)}
    environment |= {
        "UMLP_VIRTUAL_BOARD": str(tmp_path_factory.mktemp("virtual")),
        "PIP_NO_COMPILE": "0",  # pip reads this one back to front: 0 turns compiling off
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }

    def run(script, folder, **variables):
        done = subprocess.run(
            ["sh", "-exc", script],
            cwd=folder,
            env=environment | {key: str(value) for key, value in variables.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def clone(tmp_path_factory, shell):
    """What a clone would hold, were the working tree committed."""
    if not (CHECKOUT / ".git").exists():
        pytest.skip("not a git checkout")
    copy = tmp_path_factory.mktemp("clone") / "umlp"
    listed = shell("git ls-files -z --cached --others --exclude-standard", CHECKOUT)
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    commit = "git -c user.name=test -c user.email=test@example.org commit -qm copy"
    shell(f"git init -q; git add -A; {commit}", copy, GIT_CONFIG_GLOBAL=os.devnull)
    return copy
