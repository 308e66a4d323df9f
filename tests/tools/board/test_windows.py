"""The host under what Windows does differently."""

import os
import subprocess
import sys

import mpy_cross
import pytest

from tools.board import models
from umlp_tools import builder

TEXT_MODE = """#!{python} -IS
import subprocess, sys
source = sys.stdin.buffer.read() if "-" in sys.argv else b""
source = source.partition(b"\\x1a")[0].replace(b"\\r\\n", b"\\n")
done = subprocess.run([{real!r}, *sys.argv[1:]], input=source, stdout=subprocess.PIPE)
sys.stdout.buffer.write(done.stdout.replace(b"\\n", b"\\r\\n"))
sys.exit(done.returncode)
"""


@pytest.fixture
def text_mode_compiler(tmp_path):
    """mpy-cross with its standard input and output in text mode, as on Windows."""
    program = tmp_path / "mpy-cross"
    program.write_text(TEXT_MODE.format(python=sys.executable, real=mpy_cross.mpy_cross))
    program.chmod(0o755)
    return str(program)


def test_the_library_compiles_to_the_same_bytes(text_mode_compiler, devices, tmp_path, monkeypatch):
    piped = subprocess.run([text_mode_compiler, "-"], input=b'x = "a\\nb"', capture_output=True)
    assert b"a\r\nb" in piped.stdout
    target = devices("m0").target
    expected = builder.library(target)
    monkeypatch.setattr(
        sys.modules["umlp_tools.builder.library"], "user_cache_path", tmp_path.joinpath
    )
    monkeypatch.setattr(mpy_cross, "mpy_cross", text_mode_compiler)
    assert builder.library(target) == expected
    assert any((tmp_path / "umlp").iterdir()), "it came from the cache"


def test_a_name_outside_the_code_page_is_printed(folder, tmp_path):
    made = models.make(tmp_path / "波.umlp", [4, 5, 3])
    command = [sys.executable, "-m", "umlp_tools", "flash", made.path, "--port", "virtual"]
    redirected = os.environ | {"PYTHONIOENCODING": "cp1252", "XDG_DATA_HOME": str(tmp_path)}
    assert "/波.umlp is loaded" in subprocess.check_output(command, env=redirected).decode()
