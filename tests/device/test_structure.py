"""The packages as a whole: one-way imports, generated files, and what each board gets."""

import ast
import graphlib
import importlib
import inspect
import re
from importlib.util import resolve_name

import pytest

from boards import CHECKOUT
from umlp import records
from umlp.format import sections
from umlp.kernels import native
from umlp.kernels.source import calls, learning, state, statistics
from umlp.packs import mounting
from umlp_tools.builder import Target, library
from umlp_tools.builder.generating import generated
from umlp_tools.builder.shrinking import Essentials, shrunk
from umlp_tools.builder.sources import DEVICE, KERNELS, families, sources
from umlp_tools.compiler import CPUS
from umlp_tools.compiler.layouts import LAYOUTS, layouts_module


def modules():
    """Each module's name, the package that its relative imports start from, and its tree."""
    for root in (CHECKOUT / "device", CHECKOUT / "host", CHECKOUT / "tools"):
        for path in sorted(root.glob("umlp*/**/*.py")):
            parts = path.relative_to(root).with_suffix("").parts
            name = ".".join(parts).removesuffix(".__init__")
            yield name, ".".join(parts[:-1]), ast.parse(path.read_text("utf-8"))


def test_no_import_cycle_even_through_lazy_or_borrowed_ones():
    names = {name for name, _, _ in modules()}
    graph = {}
    for name, package, tree in modules():
        needs = graph[name] = set()
        for node in ast.walk(Essentials().visit(tree)):
            match node:
                case ast.ImportFrom(module, aliases, level):
                    source = resolve_name("." * level + (module or ""), package)
                    inner = (f"{source}.{alias.name}" for alias in aliases)
                    needs |= {each if each in names else source for each in inner}
                case ast.Import(aliases):
                    needs |= {alias.name for alias in aliases}
        needs &= names - {package} if name.startswith("umlp.kernels.") else names  # its tiers
    graphlib.TopologicalSorter(graph).prepare()
    assert "umlp.format.write" in graph["umlp.network"]


def test_a_pack_shows_the_packages_as_the_builder_makes_them():
    given = sources("machine", "viper", "plain")
    built, packs = shrunk(given, is_compiled=True), mounting.Packs()
    for path in (path for path in given if path.endswith("/__init__.py")):
        assert packs.stat("/" + path.removesuffix("/__init__.py"))[0] == 0x4000
        assert (f"/{path[:-2]}mpy" in mounting._WITHOUT_CODE) == (path not in built)
    for path in built:
        with pytest.raises(OSError):
            packs.stat("/" + path.removesuffix(".py"))  # or it would be taken for a folder


def test_generated_files_are_current():
    for name, text in generated().items():
        assert (CHECKOUT / name).read_text("utf-8") == text, f"{name} is stale: run make kernels"
    made = {path.name for path in (DEVICE / "kernels" / "viper").glob("[a-z]*.py")}
    assert made == {name.rpartition("/")[2] for name in generated() if "/viper/" in name}


def test_the_layouts_are_current():
    assert LAYOUTS.read_text("utf-8") == layouts_module(), "run make kernels"


def test_numbers_that_cannot_be_imported_agree_with_the_kernels():
    """A kernel imports only from kernels, and viper folds only a `const` of a literal."""
    for name in ("LEAKY_RELU", "SIGMOID", "TANH"):
        assert getattr(learning, f"_{name}") == getattr(records, name)
    assert statistics.MOST_COUNT == sections.MOST_COUNT
    in_tuple = ("type", "length")
    assert len(native.KNOWN) == len(state.Known._fields) - len(in_tuple)
    viper = (KERNELS.parent / "viper" / "__init__.py").read_text("utf-8")
    found = dict(re.findall(r"^_(\w+) = const\((\d+)\)", viper, re.MULTILINE))
    parts = [name for name in calls.Shortcut._fields if name not in in_tuple]
    for name, index in found.items():
        field = name.lower().replace("method", "fallback")
        assert (parts if field in parts else list(state.State._fields))[int(index)] == field
    assert found


def test_nothing_returns_from_a_block_that_must_clean_up():
    """Compiled by today's mpy-cross, such a return skips the clean-up on MicroPython 1.19."""
    for name, _, tree in modules():
        for node in ast.walk(tree) if name.split(".")[0] == "umlp" else ():
            if isinstance(node, ast.With) or (isinstance(node, ast.Try) and node.finalbody):
                inner = (each for statement in node.body for each in ast.walk(statement))
                assert not any(isinstance(each, ast.Return) for each in inner), name


def test_plain_steps_take_as_many_arguments_as_their_records_have_fields():
    compared, in_plain = 0, [p for p in families() if (KERNELS.parent / "plain" / p.name).exists()]
    for path in in_plain:
        source = importlib.import_module(f"umlp.kernels.source.{path.stem}")
        plain = importlib.import_module(f"umlp.kernels.plain.{path.stem}")
        for name, function in inspect.getmembers(source, inspect.isfunction):
            if inspect.getsource(function).startswith("@step"):
                fields = function.__annotations__["job"]._fields
                assert len(inspect.signature(getattr(plain, name)).parameters) == len(fields), name
                compared += 1
    assert compared > 4 * len(in_plain)


@pytest.mark.parametrize(
    ("arch", "version", "platform", "kernel", "path"),
    [
        (4, (6, 3), "rp2", "thumb1", "kernels/dense.mpy"),
        (6, (6, 3), "any", "thumb2", "kernels/dense.mpy"),  # armv7em, which a Cortex-M3 reports
        (7, (6, 3), "pyboard", "dsp", "kernels/dense.mpy"),
        (7, (6, 3), "linux", "viper", "kernels/viper/dense.mpy"),
        (9, (6, 3), "esp8266", "plain", "kernels/plain/dense.mpy"),
        (10, (6, 3), "esp32", "xtensa", "kernels/dense.mpy"),
        (11, (6, 3), "esp32", "rv32", "kernels/dense.mpy"),
        (2, (6, 3), "linux", "viper", "kernels/viper/dense.mpy"),
        (0, (6, 3), "any", "plain", "kernels/plain/dense.mpy"),
        (4, (6, 2), "rp2", "plain", "kernels/plain/dense.mpy"),
        (4, (7, 0), "rp2", "viper", "kernels/viper/dense.py"),
        (0, (0, 0), "any", "plain", "kernels/plain/dense.py"),
    ],
)
def test_what_a_board_gets(arch, version, platform, kernel, path):
    target = Target.reported(version[0] | (version[1] << 8) | (arch << 10), platform)
    assert target.kernel == kernel
    assert bool(target.note) == (version != (6, 3))
    files = library(target).modules
    assert path in files
    assert {name.rpartition(".")[2] for name in files} == {path.rpartition(".")[2]}
    assert kernel not in CPUS or not any("plain" in name or "viper" in name for name in files)
