"""Random programs give what Python gives. UMLP_COMPILER_CASES says how many each back end runs."""

import os
import tempfile
from functools import cache, lru_cache
from pathlib import Path

import boards
from umlp_tools.compiler import CompileError, viper_module

from .random_programs import program
from .running import BOARDS, PRELUDE, in_machine_code, in_python, in_viper

CASES = int(os.environ.get("UMLP_COMPILER_CASES", 50))
IN_A_MODULE = 50


def modules(count):
    return [range(first, min(first + IN_A_MODULE, count)) for first in range(0, count, IN_A_MODULE)]


def written(seed, size, machine):
    # Now and then a program is long enough for far branches.
    return program(seed, size * 8 if seed % 25 == 24 else size, machine)


@lru_cache(maxsize=4)
def outcomes(source, word):
    return in_python(source, word)


def check(run, device, folder, programs):
    source = "".join(programs.values())
    expected = outcomes(source, 8 if device.name == "unix" else 4)
    found = run(source, device, folder)
    wrong = sorted((programs[name] for name in programs if found[name] != expected[name]), key=len)
    assert not wrong, f"{len(wrong)} are wrong, and this is the shortest:\n{wrong[0]}"


@cache
def fits_a_boards_viper(source):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "family.py")).write_text(PRELUDE + source)
        try:
            viper_module(path, 4)
        except CompileError as error:
            assert "too long for viper" in str(error)
            return False
    return True


@boards.on(*BOARDS)
def test_machine_code(device, tmp_path):
    for seeds in modules(CASES):
        programs = {f"p{seed}": written(seed, 6, machine=True) for seed in seeds}
        check(in_machine_code, device, tmp_path, programs)


@boards.on("unix", "m0", "m4", "rv32noasm", "xtensawin")
def test_viper(device, tmp_path):
    for seeds in modules(CASES):
        programs = {f"p{seed}": written(seed, 4, machine=False) for seed in seeds}
        if device.name != "unix":
            programs = {name: each for name, each in programs.items() if fits_a_boards_viper(each)}
        assert len(programs) > len(seeds) // 2
        check(in_viper, device, tmp_path, programs)
