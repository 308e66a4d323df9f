"""Random programs give what Python gives. UMLP_COMPILER_CASES says how many each back end runs."""

import os
from functools import cache

import boards

from .random_programs import program
from .running import BOARDS, in_machine_code, in_python, in_viper

CASES = int(os.environ.get("UMLP_COMPILER_CASES", 100))
IN_A_MODULE = 50


def modules(count):
    return [range(first, min(first + IN_A_MODULE, count)) for first in range(0, count, IN_A_MODULE)]


@cache
def case(seeds, size, machine, word):
    # Now and then a program is long enough for far branches.
    sizes = {seed: size * 8 if machine and seed % 25 == 0 else size for seed in seeds}
    programs = {f"p{seed}": program(seed, sizes[seed], machine) for seed in seeds}
    return programs, in_python("".join(programs.values()), word)


def check(run, device, folder, programs, expected):
    found = run("".join(programs.values()), device, folder)
    wrong = sorted((programs[name] for name in programs if found[name] != expected[name]), key=len)
    assert not wrong, f"{len(wrong)} are wrong, and this is the shortest:\n{wrong[0]}"


@boards.on(*BOARDS)
def test_machine_code(device, tmp_path):
    for seeds in modules(CASES):
        check(in_machine_code, device, tmp_path, *case(seeds, 6, True, 4))


@boards.on("unix", "m4", "rv32noasm", "xtensawin")
def test_viper(device, tmp_path):
    word = 8 if device.name == "unix" else 4
    for seeds in modules(CASES):
        check(in_viper, device, tmp_path, *case(seeds, 4, False, word))
