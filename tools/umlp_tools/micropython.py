"""Finds MicroPython's unix port, which runs the virtual board.

`python -m umlp_tools.micropython [VERSION...]` installs conda-forge's build, with no need for root.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from platformdirs import user_cache_path

from umlp_host.errors import UmlpError

VERSION = "1.29.0"
OLDEST = (1, 27)  # the first whose unix port has a raw REPL


def find() -> Path:
    """The one on PATH if it is recent enough, or else the one that `install` got."""
    _require_unix()
    on_path = shutil.which("micropython")
    if on_path and _version(on_path) >= OLDEST:
        return Path(on_path).absolute()
    return installed(VERSION)


def installed(version: str) -> Path:
    """The one that `install` got."""
    _require_unix()
    executable = _prefix(version) / "bin" / "micropython"
    if not executable.exists():
        raise UmlpError(
            "the virtual board needs MicroPython's unix port, {}.{} or later. ".format(*OLDEST)
            + f"Put it on PATH, or get it with `{sys.executable} -m umlp_tools.micropython`. "
            "Without --port, eval and predict give the same results as a board."
        )
    return executable


def install(version: str = VERSION) -> Path:
    """Put conda-forge's build in the user's cache, unless it is there already."""
    _require_unix()
    prefix = _prefix(version)
    if not prefix.exists():
        click.echo(f"Installing MicroPython {version} in {prefix}", err=True)
        prefix.parent.mkdir(parents=True, exist_ok=True)
        # Renamed once complete, so that an interrupted download is never taken for an installation.
        with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
            _download(version, Path(scratch))
            Path(scratch, "prefix").rename(prefix)
    return installed(version)


def _download(version: str, scratch: Path) -> None:
    import asyncio

    async def download() -> None:
        import rattler

        records = await rattler.solve(
            ["conda-forge"],
            [f"micropython =={version}"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, scratch / "prefix", show_progress=False)

    try:
        asyncio.run(download())
    except Exception as error:  # rattler's errors share no base class
        raise UmlpError(
            f"could not get MicroPython {version} from conda-forge: {error}\n"
            "Check the network, or build the unix port and put it on PATH."
        ) from error


def _prefix(version: str) -> Path:
    return user_cache_path("umlp") / f"micropython-{version}"


def _version(executable: str) -> tuple[int, ...]:
    code = "import sys; print(sys.implementation.version)"
    reply = subprocess.run([executable, "-c", code], capture_output=True, text=True, timeout=10)
    return tuple(map(int, re.findall(r"\d+", reply.stdout)))


def _require_unix() -> None:
    if os.name != "posix":
        raise UmlpError(
            "the virtual board needs Linux, macOS or WSL. Use a real board, or leave out --port: "
            "eval and predict then give the same results on this computer."
        )


def _main(versions: list[str]) -> None:
    try:
        click.echo(find())
    except UmlpError:
        click.echo(install())
    for version in versions:
        click.echo(install(version))


if __name__ == "__main__":
    try:
        _main(sys.argv[1:])
    except UmlpError as error:
        sys.exit(f"Error: {error}")
