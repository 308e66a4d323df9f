"""Runs mpy-cross."""

import subprocess
import tempfile
from pathlib import Path

import mpy_cross


def compile_source(source: bytes, name: str, arch: str | None) -> bytes:
    # -O3 drops line numbers, which would take a tenth of the library's heap. A traceback shows
    # `name`, which costs nothing if it is the module's, since a board keeps that anyway.
    options = ["-O3", "-s", name, *([f"-march={arch}"] if arch else [])]
    # On Windows mpy-cross treats its pipes as text, which damages the code. It may also fail to
    # open a path with accents, as in a user's name, so it runs in the folder.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "module.py").write_bytes(source)
        command = [mpy_cross.mpy_cross, *options, "-o", "module.mpy", "module.py"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
        if done.returncode:
            raise RuntimeError(
                f"mpy-cross failed on {name}: {done.stderr.decode(errors='replace')}"
            )
        return Path(folder, "module.mpy").read_bytes()
