"""The files that go to /lib/umlp on a board."""

import hashlib
import io
import zipfile
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

import umlp
from umlp_host.files import write_atomically

from .target import Target

DEVICE = Path(umlp.__file__).parent


def library(target: Target) -> dict[str, bytes]:
    """Each file by its path in the package: only the kernel that `target` runs, compiled."""
    if not target.compiles:
        return _sources(target)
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


def _sources(target: Target) -> dict[str, bytes]:
    # Plain Python goes along with viper, which the firmware may turn out not to take.
    compiled = ("plain", "viper.", "viper_run", "viper_train")
    unused = {"plain": ("viper", "native"), "viper": ()}.get(target.kernel, compiled)
    return {
        path.relative_to(DEVICE).as_posix(): path.read_bytes()
        for path in sorted(DEVICE.rglob("*.py"))
        if not (path.parent.name == "kernels" and path.name.startswith(unused))
        and path.parent != DEVICE / "kernels" / "source"
    }


def _compile(target: Target) -> dict[str, bytes]:
    from . import machine, mpy

    arch = None if target.kernel == "plain" else target.arch
    files = {
        name.removesuffix("py") + "mpy": mpy.compile_source(source, name, arch)
        for name, source in _sources(target).items()
    }
    if target.kernel in machine.CPUS:
        files |= machine.modules(target)
    return files


@cache
def _fingerprint() -> str:
    digest = hashlib.sha256(version("mpy-cross").encode())
    for folder in (DEVICE, Path(__file__).parent):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
