"""The packages that `mip` installs. It copies files as they are, and knows nothing of CPUs.

So the code that all CPUs share is one pack, each CPU has a pack of its own, and the board picks
its own on import: see device/umlp/packs/starting.py.
"""

import json
from collections.abc import Collection, Iterable
from importlib.metadata import version

from .library import library
from .packing import pack
from .parts import AUDIO
from .sources import sources
from .target import MPY_VERSION, Target

# Each pack's architecture. An ARM core also loads the code of those before it.
_ARCHS = {
    "thumb1": "armv6m",
    "dsp": "armv7emsp",
    "rv32": "rv32imc",
    "xtensa": "xtensawin",
    "plain": None,
}
# A pyboard's 92 kB hold only these parts, beside a small model. `umlp flash` sends it any other.
_PYBOARD_PARTS = (
    *("window", "categories", "spotter", "scoring", "streaming", "rows", "creating"),
    *(AUDIO, "mel", "cepstrum", "spectrum", "relative", "standardize", "rocket"),
)
_STARTING = {"mounting.py": "mounting.py", "__init__.py": "starting.py"}


def packages(viper: Collection[str]) -> dict[str, str]:
    """Each package's text, by its path in a checkout. `viper` names the generated sources."""
    source = sorted({*sources("viper", "plain"), *viper})
    for_any = _packed("mip", _ARCHS, {"unpacking.py": "unpacking.py"} | _STARTING)
    return {
        "package.json": _package(for_any),
        "package-pyboard.json": _package(_packed("mip/pyboard", ["dsp"], _STARTING)),
        "package-source.json": _package({name: f"device/umlp/{name}" for name in source}),
    }


def packed_modules() -> dict[str, dict[str, bytes]]:
    """The modules of each pack, by its path in a checkout."""
    needs = {cpu: _modules(arch) for cpu, arch in _ARCHS.items()}
    first, *others = (modules for cpu, modules in needs.items() if _ARCHS[cpu])
    common = {
        path: code for path, code in first.items() if all(each.get(path) == code for each in others)
    }
    found = {"mip/common.pack": common}
    for cpu, modules in needs.items():
        found[f"mip/{cpu}.pack"] = _unlike(modules, common)
    few = _modules(_ARCHS["dsp"], _PYBOARD_PARTS)
    own = found["mip/pyboard/dsp.pack"] = _unlike(few, common)
    return found | {"mip/pyboard/common.pack": _unlike(few, own)}


def _modules(arch: str | None, parts: Collection[str] = ()) -> dict[str, bytes]:
    """The modules of those parts of the library, or of all."""
    built = library(Target(arch, MPY_VERSION[0] | (MPY_VERSION[1] << 8), ""), may_pack=False)
    modules = built.chosen(parts or built.parts)
    modules["core.mpy"] = modules.pop("__init__.mpy")
    return modules


def _unlike(modules: dict[str, bytes], others: dict[str, bytes]) -> dict[str, bytes]:
    return {path: code for path, code in modules.items() if others.get(path) != code}


def packs() -> dict[str, bytes]:
    return {path: pack(modules, True, note=note()) for path, modules in packed_modules().items()}


def note() -> str:
    return f"mpy-cross {version('mpy-cross')}"


def _packed(folder: str, cpus: Iterable[str], code: dict[str, str]) -> dict[str, str]:
    packs = {f"{name}.pack": f"{folder}/{name}.pack" for name in ("common", *cpus)}
    return packs | {name: f"device/umlp/packs/{file}" for name, file in code.items()}


def _package(files: dict[str, str]) -> str:
    """`files` gives each one's path in the checkout, by its path in the package."""
    pairs = ([f"umlp/{name}", path] for name, path in files.items())
    urls = ",\n".join(f"    {json.dumps(pair)}" for pair in pairs)
    return f'{{\n  "version": "{version("umlp")}",\n  "urls": [\n{urls}\n  ]\n}}\n'
