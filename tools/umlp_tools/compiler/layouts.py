"""Writes kernels/layouts.py, which gives Python the kernels' constants and their records' layouts.

Kernels check no bounds, so a number that was copied by hand could corrupt memory.
"""

import ast
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from .family import INTRINSICS, ITEMS, Family, Layout

KERNELS = INTRINSICS.parent
LAYOUTS = KERNELS.parent / "layouts.py"
_BOARD_WORD, _PC_WORD = 4, 8
_CODES = {
    ITEMS["i32"]: "i",
    ITEMS["u16"]: "H",
    ITEMS["i16"]: "h",
    ITEMS["u8"]: "B",
    ITEMS["i8"]: "b",
}
_HEADING = '''\
# Generated from kernels/source by umlp's compiler. Do not edit.
"""The kernels' constants and layouts. Import a name, and `make kernels` adds it here.

A record `Plan` has PLAN_WORDS words, of which PLAN_ROWS is the index of its field `rows`.
PLAN_BYTES is room for one on any machine, and PLAN_FORMAT is its format for `struct`.
"""

if False:
    from typing import Any

    Step = tuple[Any, ...]  # a kernel, and then the fields of its record
'''


def layouts_module(kernels: Path = KERNELS) -> str:
    """Return the module's text. It has only the names that the package around it imports."""
    wanted, lines = _imported_names(kernels.parents[1]), [_HEADING]
    found: set[str] = set()
    for path in sorted(set(kernels.glob("*.py")) - {INTRINSICS}):
        own = [(name, value) for name, value in _numbers(path) if name in wanted]
        for name, _ in own:
            if name in found:
                raise ValueError(f"{name} has two meanings, one of them in {path.name}")
            found.add(name)
        if own:
            lines += [f"# {path.name}", *(f"{name} = {value}" for name, value in own), ""]
    if missing := wanted - found - {"Step"}:
        raise ValueError(f"no kernel gives {min(missing)} one value on every machine")
    return "\n".join(lines)


def _imported_names(package: Path) -> set[str]:
    trees = (ast.parse(path.read_text("utf-8")) for path in package.rglob("*.py"))
    return {
        alias.name
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and (node.module or "").endswith("layouts")
        for alias in node.names
    }


def _numbers(path: Path) -> Iterator[tuple[str, int | str]]:
    on_a_pc = Family(path, _PC_WORD).own_values()
    for name, value in Family(path, _BOARD_WORD).own_values().items():
        wide = on_a_pc[name]
        if isinstance(value, int) and value == wide:
            yield name, value
        elif isinstance(value, Layout) and isinstance(wide, Layout):
            prefix = re.sub("(?<=.)(?=[A-Z])", "_", name).upper()
            yield f"{prefix}_BYTES", wide.size
            codes = "".join(_CODES[field.item] for field in value.fields.values())
            if struct.calcsize(f"<{codes}") == wide.size:  # so it has no padding, and no words
                yield f"{prefix}_FORMAT", f'"<{codes}"'
            # Python fills a record as 32-bit numbers, or as a step's words, but never as a mixture.
            if wide.size in (value.size, 2 * value.size):
                yield f"{prefix}_WORDS", value.size // _BOARD_WORD
                for field, (offset, _, _) in value.fields.items():
                    if offset % _BOARD_WORD == 0:
                        yield f"{prefix}_{field.upper()}", offset // _BOARD_WORD


if __name__ == "__main__":  # apart from the builder, which imports code that needs the new names
    LAYOUTS.write_text(layouts_module(), "utf-8")
