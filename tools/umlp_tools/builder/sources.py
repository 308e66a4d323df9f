"""The device package's files, and which of them each tier of kernels needs."""

from pathlib import Path

import umlp

DEVICE = Path(umlp.__file__).parent
KERNELS = DEVICE / "kernels" / "source"
PACKS = DEVICE / "packs"
_IN_CALLS = ("inputs", "outputs")

# What only some tiers use, by the start of its path in kernels/.
_OWN_FILES = {
    "machine": ("machine.py", "native.py"),
    "viper": ("viper/", "native.py", "interpreter.py"),
    "plain": ("plain/", "interpreter.py"),
}


def sources(*tiers: str) -> dict[str, str]:
    """The source of each module that a board with these tiers needs, by its path in the package."""
    wanted = tuple("kernels/" + start for tier in tiers for start in _OWN_FILES[tier])
    optional = tuple("kernels/" + start for starts in _OWN_FILES.values() for start in starts)
    found = {}
    for path in sorted(DEVICE.rglob("*.py")):
        name = path.relative_to(DEVICE).as_posix()
        is_wanted = name.startswith(wanted) or not name.startswith(optional)
        if is_wanted and path.parent not in (KERNELS, PACKS):
            found[name] = path.read_text("utf-8")
    return found


def families() -> list[Path]:
    """The kernel sources that have steps. One for a single CPU has its name after an underscore."""
    paths = (path for path in sorted(KERNELS.glob("*.py")) if "_" not in path.stem)
    with_steps = [path for path in paths if "\n@step\n" in path.read_text("utf-8")]
    return [KERNELS / "calls.py", *(path for path in with_steps if path.stem not in _IN_CALLS)]


def kinds() -> list[str]:
    """The kinds of operation. A module with an underscore in its name is code that kinds share."""
    return sorted(path.stem for path in (DEVICE / "ops").glob("*.py") if "_" not in path.stem)
