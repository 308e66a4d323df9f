"""Divides the library into a core and parts, by following what each module imports or names."""

import ast
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from .sources import families, kinds

CORE = ""
"""Loading a dense model, and predicting."""

# Each is named for the module that starts it. Where flash is short, the earlier ones go first.
FEATURES = {
    "server": "umlp predict, eval, learn and bench with --port",
    "window": "Window",
    "categories": "Encoder",
    "spotter": "Spotter",
    "saving": "net.save",
    "scoring": "a classifier's net.score",
    "streaming": "models that are larger than RAM",
    "train": "Trainer",
    "rows": "net.weights and net.biases",
    "creating": "umlp.create",
}
_COMES_WITH = {"train": ["saving"], "creating": ["train", "saving"]}


def starts() -> dict[str, str]:
    """The module that starts each part: a feature, or a kind of operation."""
    others = {kind: f"ops.{kind}" for kind in kinds() if kind != "dense"}
    return {feature: feature for feature in FEATURES} | others


def module_name(path: str) -> str:
    """Such as "ops.mel" for ops/mel.mpy, and "" for the package's __init__."""
    return ".".join(PurePosixPath(path).with_suffix("").parts).removesuffix("__init__").rstrip(".")


def divided(joined: Mapping[str, str], native: Iterable[str]) -> dict[str, list[str]]:
    """The modules that the core and each part need. A kind whose kernel is not there is no part.

    `joined` is each module's source by its path, and `native` the paths of those in machine code.
    """
    graph = _Graph({module_name(path): text for path, text in joined.items()}, native)
    begins = starts()
    parts = {
        part: graph.reached(begins[each] for each in (part, *_COMES_WITH.get(part, ())))
        for part in begins
    }
    core = graph.reached(["", "ops.dense"])
    core |= graph.modules.difference(*parts.values())  # whatever is imported by a computed name
    runnable = {part: parts[part] for part in parts if graph.has_kernels(begins[part])}
    return {part: sorted(modules) for part, modules in ({CORE: core} | runnable).items()}


class _Graph:
    def __init__(self, sources: Mapping[str, str], native: Iterable[str]) -> None:
        self.modules = {*sources, *map(module_name, native)}
        self._families = {path.stem for path in families()}
        self._starts = set(starts().values())
        self._other_kinds = set(kinds()) - {"dense"}
        self._imported: dict[str, set[str]] = {name: set() for name in self.modules}
        self._texts: dict[str, set[str]] = {name: set() for name in self.modules}
        for name, source in sources.items():
            for node in ast.walk(ast.parse(source)):
                match node:
                    case ast.ImportFrom(str(module)) if module.startswith("umlp."):
                        self._imported[name].add(module.removeprefix("umlp."))
                    case ast.Call(_, [first, *_]):  # as `borrow`, `module` and `kernel` take names
                        constants = (c for c in ast.walk(first) if isinstance(c, ast.Constant))
                        self._texts[name] |= {str(each.value) for each in constants}

    def reached(self, first: Iterable[str]) -> set[str]:
        found, waiting = set(), list(first)
        while waiting:
            if (name := waiting.pop()) in self.modules and name not in found:
                found.add(name)
                package = name.rpartition(".")[0]
                borrowed = self._texts[name] - self._starts  # another part is an option, no need
                kernels = [each for family in self._asked(name) for each in self._tiers(family)]
                waiting += [package, *self._imported[name], *borrowed, *kernels]
        return found

    def has_kernels(self, start: str) -> bool:
        return not start.startswith("ops.") or all(map(self._tiers, self._asked(start)))

    def _asked(self, name: str) -> set[str]:
        """The families of kernels that a module names. A kind's own comes only with that kind."""
        package, _, last = name.rpartition(".")
        if package == "ops":
            return (self._texts[name] | {last}) & self._families
        return (self._texts[name] & self._families) - self._other_kinds

    def _tiers(self, family: str) -> list[str]:
        """The family's module in each tier that has it."""
        folders = ("kernels.", "kernels.viper.", "kernels.plain.")
        return [folder + family for folder in folders if folder + family in self.modules]
