"""The library for one board, and the files that hold some of its parts."""

import hashlib
import io
import json
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from umlp_host.files import write_atomically

from .packing import pack
from .parts import CORE, FEATURES, divided, starts
from .shrinking import module_name, shrunk
from .sources import DEVICE, PACKS, families, sources
from .target import Target

PACKED = "umlp.mpy"
PARTS_NOTE = "umlp/parts.txt"

_PARTS_IN_CACHE = "parts.json"

# What stands in for the first module of a part that was left out. Before 1.21, a module whose
# import has failed stays imported.
_STAND_IN = """\
import sys
del sys.modules[__name__]
name = __name__[5:]
name = {parts}.get(name, name.split(".")[-1])
raise {error}
"""
_NO_FEATURE, _NO_KIND, _EMPTY = "no_feature", "no_kind", "empty"
_STAND_INS = {
    _NO_FEATURE: 'ImportError(name + " was left out: umlp flash MODEL --with " + name)',
    _NO_KIND: 'ValueError(name + " needs umlp flash of this model, and firmware with native code")',
}
# MicroPython would load `mac16` kernels that someone has copied to an S2, and the chip would fault.
_NOT_ON_AN_S2 = """\
import sys
if "S2" in sys.implementation._machine.upper():
    raise ImportError("this library is for an ESP32 or S3: run umlp flash on this board")
"""


@dataclass(frozen=True)
class Library:
    modules: dict[str, bytes]
    """By path in the package. It has only the kernels that the board runs."""
    parts: dict[str, list[str]]
    """The names of the modules that each part needs. A kind with no kernel here is no part."""
    is_packed: bool

    def completed(self, parts: Collection[str]) -> set[str]:
        """With each other part whose modules these bring along."""
        names = self._names(parts)
        return {part for part, needs in self.parts.items() if names.issuperset(needs)} - {CORE}

    def chosen(self, parts: Collection[str]) -> dict[str, bytes]:
        """The modules of the core and of `parts`, with a stand-in for each other part."""
        names = self._names(parts)
        paths = [path for path in self.modules if module_name(path) in names]
        # The core comes first, since a board reads a pack's index from its start for each import.
        paths.sort(key=lambda path: module_name(path) not in self.parts[CORE])
        found = {path: self.modules[path] for path in paths}
        suffix = Path(next(iter(found))).suffix
        for part, start in starts().items():
            stand_in = self.modules[(_NO_FEATURE if part in FEATURES else _NO_KIND) + suffix]
            found.setdefault(start.replace(".", "/") + suffix, stand_in)
        found.setdefault("learn/__init__" + suffix, self.modules[_EMPTY + suffix])  # for stand-ins
        return found

    def files(self, parts: Collection[str], deflates: bool = False) -> dict[str, bytes]:
        """What goes in a board's lib folder, by path."""
        modules, note = self.chosen(parts), " ".join(sorted(self.completed(parts)))
        if self.is_packed:
            head = modules.pop("__init__.mpy")
            return {PACKED: pack(modules, deflates, head, note)}
        loose = {f"umlp/{path}": code for path, code in modules.items()}
        return loose | {PARTS_NOTE: note.encode()}

    def _names(self, parts: Collection[str]) -> set[str]:
        return {name for part in (CORE, *parts) for name in self.parts[part]}


def library(target: Target, may_pack: bool = True) -> Library:
    """Compiled once, and then kept in the user's cache."""
    is_packed = may_pack and target.mounts_packs
    form = "packed" if is_packed else "loose" if target.compiles else "source"
    name = f"{target.arch}-{target.kernel}-{form}-{_fingerprint()}.zip"
    cached = user_cache_path("umlp") / "libraries" / name
    try:
        with zipfile.ZipFile(cached) as archive:
            modules = {name: archive.read(name) for name in archive.namelist()}
        parts = json.loads(modules.pop(_PARTS_IN_CACHE))
        return Library(modules, parts, is_packed)
    except (OSError, zipfile.BadZipFile):
        built = _build(target, is_packed)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(_PARTS_IN_CACHE, json.dumps(built.parts))
        for name, content in built.modules.items():
            archive.writestr(name, content)
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(cached, packed.getvalue())
    except OSError:
        pass  # the cache only saves time
    return built


def _build(target: Target, is_packed: bool) -> Library:
    from ..compiler import CPUS, machine_module

    texts, native = shrunk(_sources_for(target, is_packed), target.compiles), {}
    if target.arch and target.kernel in CPUS:
        for path in families():
            native[f"kernels/{path.stem}.mpy"] = machine_module(path, target.kernel, target.arch)
    parts = divided(texts, native)
    renamed = {start: part for part, start in starts().items() if not start.endswith(part)}
    for name, error in _STAND_INS.items():
        texts[f"{name}.py"] = _STAND_IN.format(parts=renamed, error=error)
    texts[f"{_EMPTY}.py"] = ""
    modules = dict(_module(target, path, text) for path, text in texts.items())
    return Library(modules | native, parts, is_packed)


def _sources_for(target: Target, is_packed: bool) -> dict[str, str]:
    from .viper import viper_files

    if not target.compiles:
        # Plain Python goes along with viper, which the firmware may turn out not to take.
        return sources("plain") if target.kernel == "plain" else sources("viper", "plain")
    tier = target.kernel if target.kernel in ("plain", "viper") else "machine"
    found = sources(tier)
    found["kernels/__init__.py"] = found["kernels/__init__.py"].replace(
        'TIER = ""', f"TIER = {tier!r}"
    )
    if target.kernel == "mac16":
        found["kernels/__init__.py"] = _NOT_ON_AN_S2 + found["kernels/__init__.py"]
    if tier == "viper":
        found |= viper_files(target.word)
    if is_packed:  # `import umlp` reads only the file's first module, which must mount the rest
        mounting = (PACKS / "mounting.py").read_text("utf-8")
        found["__init__.py"] = f"{mounting}__path__ = mount(__file__)\n{found['__init__.py']}"
    return found


def _module(target: Target, path: str, text: str) -> tuple[str, bytes]:
    from ..compiler.cross import compile_source

    if not target.compiles:
        return path, text.encode()
    name = f"umlp.{module_name(path)}".rstrip(".")
    arch = None if target.kernel == "plain" else target.arch
    return path.removesuffix("py") + "mpy", compile_source(text.encode(), name, arch)


@cache
def _fingerprint() -> str:
    digest = hashlib.sha256(version("mpy-cross").encode())
    for folder in (DEVICE, Path(__file__).parent, Path(__file__).parents[1] / "compiler"):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
