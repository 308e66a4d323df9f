"""Each guide, followed block by block on the virtual board.

An `sh` block is run, and a `text` block is part of what the one before printed, with `...` for
anything. A `python` block quotes an example. A block that needs a sensor is checked without being
run: the examples' own tests stand in for the sensor.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from boards import CHECKOUT
from umlp_tools.board.virtual import VirtualBoard
from umlp_tools.cli import main

GUIDES = sorted((CHECKOUT / "docs" / "guides").glob("*.md"))
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]


def quotes(excerpt, text):
    """Whether the pieces of the excerpt lie in the text in order, however they are spaced."""
    pieces = (re.escape(" ".join(piece.split())) for piece in excerpt.split("..."))
    return re.search(".*?".join(pieces), " ".join(text.split())) is not None


class Reader:
    """Someone at a terminal, in a folder that holds the examples."""

    def __init__(self, folder):
        self.folder = folder

    def enter(self, line):
        match shlex.split(line):
            case ["pip", "install", *packages]:
                check_installed(packages)
            case ["cd", folder]:
                self.folder /= folder
            case ["python", *arguments]:
                return self.python(*arguments)
            case ["umlp", *arguments]:
                return self.python("-m", "umlp_tools", *arguments)
            case ["mpremote", *arguments]:
                with VirtualBoard() as board:
                    return self.python("-m", "mpremote", "connect", board.port, *arguments)
            case _:
                pytest.fail(f"not a command that a guide may use: {line}")
        return ""

    def check(self, line):
        """That the files and options which it names exist."""
        program, name, *arguments = shlex.split(line)
        if program == "umlp":
            options = {word for each in main.get_command(None, name).params for word in each.opts}
            assert {word for word in arguments if word.startswith("-")} <= options, line
        for source in re.findall(r"\bcp (\S+)", line):
            assert (self.folder / source).is_file(), line

    def python(self, *arguments):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.folder,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout


def check_installed(packages):
    """The tests' own environment has whatever a guide installs."""
    extras = PROJECT["optional-dependencies"]
    project, *others = packages
    assert set(re.findall(r"\w+", project)) <= set(extras)
    assert set(others) <= set(extras["dev"])


@pytest.mark.usefixtures("unix_micropython")
@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_guide_runs_as_written(guide, tmp_path):
    made = shutil.ignore_patterns("*.csv", "*.onnx", "*.png", "*.umlp", "*.wav")
    examples = shutil.copytree(CHECKOUT / "examples", tmp_path / "examples", ignore=made)
    programs = [path.read_text("utf-8") for path in examples.glob("*/main.py")]
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", guide.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    reader, has_seen_a_board_answer = Reader(tmp_path), False
    commands = printed = ""
    for language, block in blocks:
        if language == "sh" and "umlp record" in block:
            for line in block.splitlines():
                reader.check(line)
        elif language == "sh":
            commands, printed = block, "".join(map(reader.enter, block.splitlines()))
        elif language == "text":
            assert quotes(block, printed), printed
            has_seen_a_board_answer |= "--port virtual" in commands
        else:
            assert any(quotes(block, program) for program in programs), block
    assert has_seen_a_board_answer
