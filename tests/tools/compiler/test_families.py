"""A family's files, a CPU's replacements, and the modules that come of them."""

import subprocess
import sys

import pytest

import boards
from umlp_tools.compiler import CompileError, machine_module, viper_module

from .random_programs import program
from .running import PRELUDE, in_machine_code, in_viper

COMMON = """
SIZE = 2
def inner() -> int:
    return 10
def outer() -> int:
    return inner() + SIZE
"""
FAMILY = """
from .common import outer
def own() -> int:
    return 100
@step
def total(arguments: Arguments) -> int:
    return outer() + own()
"""
REPLACEMENTS = """
from .family import own as portable_own
SIZE = 3
def inner() -> int:
    return 20
def own() -> int:
    return 2 * portable_own()
"""


@pytest.mark.parametrize(
    ("device", "run", "total"),
    [("m4", in_machine_code, 223), ("m3", in_machine_code, 112), ("m4", in_viper, 112)],
    indirect=["device"],
)
def test_a_cpus_file_replaces_names_throughout_the_family(device, tmp_path, run, total):
    (tmp_path / "common.py").write_text(COMMON)
    (tmp_path / "family_dsp.py").write_text(REPLACEMENTS)
    assert run(FAMILY, device, tmp_path)["total"][0][0] == total


@boards.on("m4")
def test_a_module_holds_only_its_steps_and_methods(device, tmp_path):
    path = tmp_path / "family.py"
    method = "@method\ndef count(f: int, n: int, k: int, a: int) -> int:\n    return 2 * n + 1\n"
    path.write_text(PRELUDE + method + "@step\ndef first(a: int) -> int:\n    return 1\n")
    extra = "from .intrinsics import step\n@step\ndef second(a: int) -> int:\n    return 2\n"
    (tmp_path / "family_dsp.py").write_text(extra)
    device.put({"lib/family.mpy": machine_module(path, "dsp", device.target.arch)})
    names, is_shared, count = device.values("""
        import family
        print(sorted(name for name in dir(family) if not name.startswith("__")))
        print(family.first[0] is family.second[0])
        print(family.count(7, 8, 9))
    """)
    assert (names, is_shared, count) == (["count", "first", "second"], True, 3)


def test_a_replacement_keeps_its_decorator(tmp_path):
    path = tmp_path / "family.py"
    path.write_text(PRELUDE + "@step\ndef first(a: int) -> int:\n    return 1\n")
    (tmp_path / "family_rv32.py").write_text("def first(a: int) -> int:\n    return 2\n")
    with pytest.raises(CompileError, match=r"family_rv32\.py:1: .*decorator"):
        machine_module(path, "rv32", "rv32imc")


def test_viper_says_where_it_came_from(tmp_path):
    path = tmp_path / "family.py"
    path.write_text(PRELUDE + program(1, 4, machine=False))
    first, *rest = viper_module(path, 4).splitlines()
    assert first.startswith("# Generated from") and "family.py" in first
    assert [line for line in rest if "import" in line] == ["import micropython"]


def test_output_is_the_same_in_every_process(tmp_path, monkeypatch):
    path = tmp_path / "family.py"
    path.write_text(PRELUDE + "".join(program(seed, 8, machine=False) for seed in range(12)))
    script = (
        "import pathlib, sys, umlp_tools.compiler as c; path = pathlib.Path(sys.argv[1]);"
        "print(c.viper_module(path, 4), c.machine_module(path, 'thumb1', 'armv6m'))"
    )
    outputs = set()
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        outputs.add(subprocess.check_output([sys.executable, "-c", script, path]))
    assert len(outputs) == 1
