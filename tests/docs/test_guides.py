"""Each guide, followed block by block on the virtual board.

An `sh` block is run, and a `text` block is part of what the one before printed, with `...` for
anything. A `python` block quotes an example. A block that needs a sensor or a download is checked
without being run: the examples' own tests stand in for the sensor.
"""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir
from unittest import mock

import pytest
from click.testing import CliRunner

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

    def __init__(self, folder, log):
        self.folder, self.log = folder, log

    def enter(self, line):
        match shlex.split(line):
            case ["pip", "install", *packages]:
                check_installed(packages)
            case ["cd", folder]:
                self.folder /= folder
            case ["python", "-m", "umlp_tools.micropython"]:
                pass  # the fixture has fetched it, and the README's test does so afresh
            case ["python", script]:
                with chdir(self.folder), mock.patch("sys.argv", [script]):
                    runpy.run_path(script, run_name="__main__")
            case ["umlp", *arguments]:
                return self.umlp(arguments)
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

    def umlp(self, arguments):
        """Run the command in this process, which has paid for its imports already."""
        self.log.clear()
        with chdir(self.folder):
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return "\n".join([*self.log.messages, result.output])

    def python(self, *arguments):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.folder,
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
def test_guide_runs_as_written(guide, tmp_path, caplog):
    made = shutil.ignore_patterns("*.bin", "*.csv", "*.jpg", "*.onnx", "*.png", "*.umlp", "*.wav")
    examples = shutil.copytree(CHECKOUT / "examples", tmp_path / "examples", ignore=made)
    programs = [path.read_text("utf-8") for path in examples.glob("*/main.py")]
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", guide.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    reader, has_seen_a_board_answer = Reader(tmp_path, caplog), False
    commands = printed = ""
    for language, block in blocks:
        if language == "sh" and re.search("umlp record|--backbone|alexa.json", block):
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
