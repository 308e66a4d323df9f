"""Divides the library into a core and parts, by following what each module imports or names."""

import ast
from collections.abc import Iterable, Mapping

from .shrinking import imported_module, module_name
from .sources import kinds

CORE = ""
"""Loading a dense model, and predicting."""
AUDIO = "audio"
"""The kernel that takes a microphone's samples for a model with no `mel` operation."""
STATE = "lasting"
"""What resets a model's state, named after its kernel."""

# What each gives users. Where flash is short, the earlier ones go first.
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
    "camera": "Frame",
    "detector": "Detector",
    "cores": "umlp.load with cores=2, on an RP2040 or RP2350",
}
_COMES_WITH = {"train": ["saving"], "creating": ["train", "saving"]}
# The module that starts a feature, where that has another name.
_STARTS = {
    "saving": "format.write",
    "scoring": "learn.score",
    "streaming": "stream",
    "rows": "learn.weights",
    "creating": "learn.create",
}
_CALLERS_OF_PARTS = ("", "network", "runtime.load", "server")


def features_for(platform: str) -> list[str]:
    """Those of use on a board with this `sys.platform`."""
    return [feature for feature in FEATURES if feature != "cores" or platform == "rp2"]


def starts() -> dict[str, str]:
    """The module that starts each part: a feature, or a kind of operation."""
    others = {kind: f"ops.{kind}" for kind in kinds() if kind != "dense"}
    return {feature: _STARTS.get(feature, feature) for feature in FEATURES} | others


def divided(sources: Mapping[str, str], native: Iterable[str]) -> dict[str, list[str]]:
    """The modules that the core and each part need. A kind whose kernel is not there is no part.

    `sources` has each module's source by its path, and `native` the paths of those in machine code.
    """
    graph, begins = _Graph(sources, native), starts()
    parts = {
        part: graph.reached(begins[each] for each in (part, *_COMES_WITH.get(part, ())))
        for part in begins
    }
    parts[AUDIO] = graph.kernels(AUDIO)
    parts[STATE] = graph.reached(["state"])
    for kind in ("mel", "summary"):
        parts[kind] |= graph.kernels("listening")
    core = graph.reached(["", "ops.dense"])
    core |= graph.modules.difference(*parts.values())  # whatever is imported by a computed name
    runnable = {part: parts[part] for part in parts if part in FEATURES or graph.kernels(part)}
    return {part: sorted(modules) for part, modules in ({CORE: core} | runnable).items()}


class _Graph:
    """What each module needs: its package, its imports, and the kernels that it names."""

    def __init__(self, sources: Mapping[str, str], native: Iterable[str]) -> None:
        self.modules = set(map(module_name, [*sources, *native]))
        self._needs = {name: {name.rpartition(".")[0]} for name in self.modules}
        for path, source in sources.items():
            self._needs[module_name(path)] |= self._needed_by(path, ast.parse(source))

    def reached(self, first: Iterable[str]) -> set[str]:
        found, waiting = set(), list(first)
        while waiting:
            if (name := waiting.pop()) in self.modules and name not in found:
                found.add(name)
                waiting += self._needs[name]
        return found

    def kernels(self, family: str) -> set[str]:
        """The family's module in each tier that has it."""
        folders = ("kernels.", "kernels.viper.", "kernels.plain.")
        return {folder + family for folder in folders} & self.modules

    def _needed_by(self, path: str, tree: ast.Module) -> set[str]:
        needs, name = set(), module_name(path)
        # What only some models use comes only with those.
        elsewhere = {*kinds(), AUDIO, "listening"} - {"dense", name.removeprefix("ops.")}
        # A function of the core may import another part, which is then an option and no need.
        options = set(starts().values()) if name in _CALLERS_OF_PARTS else set()
        if not name.startswith("ops."):
            options |= {"state", *(f"ops.{kind}" for kind in elsewhere)}
        for node in ast.walk(tree):
            match node:
                case ast.ImportFrom(str(source), aliases) if source.startswith("umlp"):
                    home = imported_module(node, path)
                    members = {f"{home}.{alias.name}".lstrip(".") for alias in aliases}
                    needs |= ({home} | members) - options
                case ast.Call(ast.Name("kernel"), [first]):
                    named = {str(c.value) for c in ast.walk(first) if isinstance(c, ast.Constant)}
                    needs.update(*map(self.kernels, named - elsewhere))
        return needs
