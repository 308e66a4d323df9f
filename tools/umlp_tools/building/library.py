"""The files that go to /lib/umlp on a board."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from umlp_host.files import write_atomically

from .sources import DEVICE, families, sources
from .target import Target

_OFFERED_BY_A_TIER = "folder, shortcut_for, address, link_steps, new_state, running"
_FOR_LIVE_FEATURES = {"features", "listening"}

_Content = TypeVar("_Content")


def library(target: Target) -> dict[str, bytes]:
    """Each file by its path in the package: only the kernel that `target` runs, compiled."""
    if not target.compiles:
        return _as_source(target)
    name = f"{target.arch}-{target.kernel}-{_fingerprint()}.zip"
    cached = user_cache_path("umlp") / "libraries" / name
    try:
        with zipfile.ZipFile(cached) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except (OSError, zipfile.BadZipFile):
        files = _compile(target)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(cached, packed.getvalue())
    except OSError:
        pass  # the cache only saves time
    return files


def without_extras(files: Mapping[str, _Content]) -> dict[str, _Content]:
    """The files that dense models need. Each of the others would take a block of flash."""
    kinds = {path.stem for path in (DEVICE / "ops").glob("[a-z]*.py")}
    extras = (kinds - {"dense"}) | _FOR_LIVE_FEATURES
    return {name: content for name, content in files.items() if Path(name).stem not in extras}


def _as_source(target: Target) -> dict[str, bytes]:
    # Plain Python goes along with viper, which the firmware may turn out not to take.
    tiers = ("plain",) if target.kernel == "plain" else ("viper", "plain")
    return {name: text.encode() for name, text in sources(*tiers).items()}


def _compile(target: Target) -> dict[str, bytes]:
    from ..compiler import CPUS, machine_module
    from ..compiler.cross import compile_source
    from .generating import viper_files
    from .joining import joined

    arch = None if target.kernel == "plain" else target.arch
    tier = "machine" if target.kernel in CPUS else target.kernel
    modules = sources(tier) | {"kernels/tier.py": f"from .{tier} import {_OFFERED_BY_A_TIER}"}
    if target.kernel == "viper":
        modules |= viper_files(target.word)
    files = {
        name.removesuffix("py") + "mpy": compile_source(text.encode(), name, arch)
        for name, text in joined(modules).items()
    }
    if arch and target.kernel in CPUS:
        for path in families():
            files[f"kernels/{path.stem}.mpy"] = machine_module(path, target.kernel, arch)
    return files


@cache
def _fingerprint() -> str:
    digest = hashlib.sha256(version("mpy-cross").encode())
    for folder in (DEVICE, Path(__file__).parent, Path(__file__).parents[1] / "compiler"):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
