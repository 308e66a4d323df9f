"""`make demo`, then the README's commands, in a fresh clone."""

import os
import re
import shlex

import numpy as np
import pytest
from platformdirs import user_cache_path

pytestmark = pytest.mark.network

# These have run, run the tests themselves or need a sensor; mip has a test of its own.
PASSED_OVER = r"git clone|cd |make (demo|test|boards|bench|lint)|\.ci/run|mpremote|umlp record"


@pytest.fixture(scope="module")
def newcomer(clone, shell, tmp_path_factory):
    """Runs a script in the clone, as someone whose cache holds no MicroPython."""
    variables = {
        "XDG_CACHE_HOME": tmp_path_factory.mktemp("cache"),
        "PIP_CACHE_DIR": user_cache_path("pip"),
        "PATH": f"{clone}/.venv/bin:{os.environ['PATH']}",
    }
    return lambda script: shell(script, clone, **variables)


@pytest.fixture(scope="module")
def demo_output(newcomer):
    return newcomer("make demo")


def test_demo_reads_digits_and_names_sounds_over_serial(demo_output, newcomer):
    right, rows = re.search(r"board read (\d+) of (\d+) unseen", demo_output).groups()
    assert int(right) >= 0.95 * int(rows)
    assert "The board named 6 of 6 unheard sounds" in demo_output
    assert newcomer("git status --porcelain") == ""


def test_make_shortcuts(demo_output, newcomer):
    newcomer("make train DATA=build/demo/train.csv OPTIONS='--hidden 16 --epochs 3'")
    newcomer("make flash PORT=virtual")
    on_board = newcomer("make predict DATA=build/demo/unseen.csv PORT=virtual")
    assert on_board == newcomer("make predict DATA=build/demo/unseen.csv")
    assert len(on_board.splitlines()) == 201


def test_readme_commands_succeed(demo_output, newcomer, clone):
    lines = commands((clone / "README.md").read_text())
    assert any(line.startswith("umlp train") for line in lines)
    for line in lines:
        supply_tables(line, clone)
    newcomer("\n".join(map(on_virtual_board, lines)))


def commands(markdown):
    blocks = re.findall(r"^ *```sh\n(.*?)^ *```", markdown, re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    parts = (part for line in lines for part in re.sub(r"(^|\s)#.*", "", line).split("&&"))
    return [part for part in map(str.strip, parts) if part and not re.match(PASSED_OVER, part)]


def on_virtual_board(line):
    line, named = re.subn(r"(--port[ =]|PORT=)\S+", r"\1virtual", line)
    if not named and re.match("umlp (flash|learn|bench)", line):
        return line + " --port virtual"
    if not named and line.startswith("make flash"):
        return line + " PORT=virtual"
    return line


def supply_tables(line, clone):
    """Stand in for the tables that the README expects its reader to have."""
    names = [word.removeprefix("DATA=") for word in shlex.split(line.split(">")[0])]
    for index, name in enumerate(names):
        if not name.endswith(".csv") or (clone / name).exists():
            continue
        if "--label-from-file" in line:
            readings = np.random.default_rng(index).normal(index, 1, (2400, 6))
            np.savetxt(clone / name, readings, fmt="%.3f", delimiter=",")
        else:
            rows = [f"{at % 2 + at / 100},{at % 7},{'ab'[at % 2]}" for at in range(40)]
            (clone / name).write_text("\n".join(["heat,damp,label", *rows]))
