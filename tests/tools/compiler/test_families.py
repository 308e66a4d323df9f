"""A family's files, a CPU's own code, derived records,, and the modules that come of them."""

import subprocess
import sys

import pytest

import boards
from umlp_tools.compiler import machine_module, viper_module
from umlp_tools.compiler.layouts import layouts_module

from .random_programs import program
from .running import PRELUDE, in_machine_code, in_viper

COMMON = """
from .intrinsics import DSP
SIZE = 3 if DSP else 2
def outer() -> int:
    if DSP:
        return 20 + SIZE
    return 10 + SIZE
"""
FAMILY = """
from .common import outer
def portable() -> int:
    return 100
def special() -> int:
    return 200
@step
def total(arguments: Arguments) -> int:
    return outer() + (special if DSP else portable)()
"""
DERIVED = """
class First(Record):
    a: i16
class Second(Record):
    b: i32
class Both(First, Second):
    c: i32
def b_of(second: Second) -> int:
    return second.b
@step
def total(arguments: Arguments) -> int:
    both = Both(address_of(arguments))
    both.a, both.b, both.c = 1, 20, 300
    return both.a + b_of(both) + load_i32(address_of(both), 2) + 1000 * size_of(Both)
"""


@pytest.mark.parametrize(
    ("device", "run", "total"),
    [("m4", in_machine_code, 223), ("m3", in_machine_code, 112), ("m4", in_viper, 112)],
    indirect=["device"],
)
def test_each_cpu_takes_its_own_branch(device, tmp_path, run, total):
    (tmp_path / "common.py").write_text(COMMON)
    assert run(FAMILY, device, tmp_path)["total"][0][0] == total


@pytest.mark.parametrize(
    ("device", "run"), [("m0", in_machine_code), ("unix", in_viper)], indirect=["device"]
)
def test_a_record_begins_with_its_bases(device, tmp_path, run):
    assert run(DERIVED, device, tmp_path)["total"][0][0] == 12321


@boards.on("m4")
def test_a_module_holds_only_its_steps_and_methods(device, tmp_path):
    path = tmp_path / "family.py"
    method = "@method\ndef count(f: int, n: int, k: int, a: int) -> int:\n    return 2 * n + 1\n"
    first = "@step\ndef first(a: int) -> int:\n    return 1\n"
    only = "if {}:\n    @step\n    def {}(a: int) -> int:\n        return 2\n"
    others = only.format("DSP", "second") + only.format("RV32", "third")
    path.write_text(PRELUDE + method + first + others)
    device.put({"lib/family.mpy": machine_module(path, "dsp", device.target.arch)})
    names, is_shared, count = device.values("""
        import family
        print(sorted(name for name in dir(family) if not name.startswith("__")))
        print(family.first[0] is family.second[0])
        print(family.count(7, 8, 9))
    """)
    assert (names, is_shared, count) == (["count", "first", "second"], True, 3)


def test_python_is_given_only_the_layouts_that_it_imports(tmp_path):
    source = tmp_path / "kernels" / "source"
    source.mkdir(parents=True)
    fields = "class PlanA(Record):\n    rows: int\n    last_row: int\n"
    (source / "family.py").write_text(PRELUDE + "MOST = 7\nLEAST = 1\nSIZE = WORD\n" + fields)
    user, found = tmp_path / "user.py", {}
    user.write_text("from .layouts import MOST, PLAN_A_BYTES, PLAN_A_LAST_ROW, PLAN_A_WORDS")
    exec(layouts_module(source), {}, found)
    del found["__doc__"]
    assert found == {"MOST": 7, "PLAN_A_BYTES": 16, "PLAN_A_LAST_ROW": 1, "PLAN_A_WORDS": 2}
    user.write_text("from .layouts import SIZE")
    with pytest.raises(ValueError, match="SIZE one value on every machine"):
        layouts_module(source)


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
