"""Joins the device package's many small modules into the few that go to a board.

There, each module takes some 300 bytes of heap.
"""

import ast
from importlib.util import resolve_name

from . import renaming, shrinking

# What goes into each joined module, in the order of importing. Code that a board needs at the same
# time belongs together, and a small module may go into several. Any other module stays alone.
JOINED = {
    "": "memory modules model.records runtime.runner network .",
    "opening": "opening",
    "ops": "model.queries ops",
    "curves": "model.curves",
    "kernels": "kernels.native kernels.machine kernels.tier kernels",
    "kernels.plain.calls": "kernels.plain.inputs kernels.plain.outputs kernels.plain.calls",
    "reading": "model.checksum files.recovery files.damage files.parts files.version1"
    " files.reading",
    "checking": "files.damage files.checking",
    "planning": "runtime.planning",
    "footprint": "runtime.footprint",
    "weights": "runtime.weights",
    "linking": "runtime.arena runtime.linking",
    "assembling": "runtime.arena runtime.endings assembling",
    "profiling": "runtime.profiling",
    "stream": "runtime.stream",
    "streaming": "files.recovery runtime.streaming",
    "saving": "model.checksum files.recovery files.writing runtime.bringing runtime.saving",
    "rows": "learn.scales learn.rows",
    "creating": "model.sections learn.create",
    "lesson": "learn.rates learn.targets learn.lesson",
    "widen": "model.sections model.statistics learn.rarity learn.widen learn.growing",
    "aiming": "model.sections learn.aiming",
    "preparing": "learn.backward learn.batching learn.preparing",
    "scoring": "model.statistics runtime.arena runtime.endings runtime.bringing learn.scoring",
    "rehearsing": "model.statistics learn.rarity learn.rehearsing",
    "rehearsal": "learn.rehearsal",
    "ops.mel": "model.bands ops.mel",
    "ops.spectrum": "model.bands ops.spectrum",
    "windowing": "windows.linking",
    "features": "windows.features",
    "server": "model.checksum remote.frames remote.storage server",
}
_MOUNTING = ["umlp.packs.mounting", "umlp.packs.flashed"]  # they come first, if at all


def joined(sources: dict[str, str]) -> dict[str, str]:
    """The source of each module for a board, by its path in the package."""
    package = _Package(sources)
    modules = {package.path_of(home): package.join(home) for home in package.members}
    renaming.shorten_shared_names(modules.values())
    return {path: _source_of(body) for path, body in modules.items()}


def _source_of(body: list[ast.stmt]) -> str:
    # Without any constant, MicroPython would point the module's table of them at the next
    # object in the heap, which could then never be freed.
    has_constant = any(_is_long_text(node) for each in body for node in ast.walk(each))
    return shrinking.source_of(body) + ("\n" if has_constant else "\n_ = (0,)\n")


def _full(name: str) -> str:
    return f"umlp.{name}".rstrip(".")


class _Package:
    def __init__(self, sources: dict[str, str]) -> None:
        self.sources, self.packages = {}, set()
        for path, text in sources.items():
            name = _full(path.removesuffix(".py").removesuffix("__init__").replace("/", "."))
            self.sources[name] = text
            if path.endswith("__init__.py"):
                self.packages.add(name)
        trees = {name: self._parsed(name) for name in self.sources}
        self.constants = {name: shrinking.take_constants(tree) for name, tree in trees.items()}
        self.members = {
            _full(home): parts
            for home, listed in JOINED.items()
            if set(parts := [_full(part) for part in listed.split()]) <= self.sources.keys()
        }
        self.members["umlp"][:0] = [name for name in _MOUNTING if name in self.sources]
        listed = {part for parts in self.members.values() for part in parts}
        for name, tree in trees.items():
            has_code = any(not isinstance(statement, ast.Pass) for statement in tree.body)
            if name not in listed and has_code:
                self.members[self._home_alone(name)] = [name]

    def path_of(self, home: str) -> str:
        path = home.replace(".", "/") + ("/__init__.py" if home in self.packages else ".py")
        return path.removeprefix("umlp/")

    def join(self, home: str) -> list[ast.stmt]:
        body: list[ast.stmt] = []
        names = shrinking.short_names()
        for member in self.members[home]:
            tree = self._parsed(member)
            constants = shrinking.take_constants(tree)
            _Imports(self, home, member, constants).visit(tree)
            shrinking.substitute(tree, constants)
            shrinking.list_fields(tree)
            shrinking.formats_as_bytes(tree)
            shrinking.shorten_parameters(tree, member in renaming.DOCUMENTED)
            shrinking.shorten_private_methods(tree)
            shrinking.shorten_private_names(tree, names)
            body += tree.body
        _refuse_clashes(home, body)
        return body

    def home_of(self, name: str, seen_from: str) -> str:
        homes = [home for home, parts in self.members.items() if name in parts]
        return seen_from if seen_from in homes else (*homes, name)[0]

    def _home_alone(self, name: str) -> str:
        """A board has only the folders whose modules are imported by a computed name."""
        if name.startswith(("umlp.ops.", "umlp.kernels")):
            return name
        home = _full(name.rpartition(".")[2])
        if home in self.members or (home != name and home in self.sources):
            raise NameError(f"{name} needs a line in JOINED, since there is another {home}")
        return home

    def _parsed(self, name: str) -> ast.Module:
        tree: ast.Module = shrinking.Essentials().visit(ast.parse(self.sources[name]))
        return tree


class _Imports(ast.NodeTransformer):
    """Points a module's imports at the joined modules, and gathers the constants among them."""

    def __init__(
        self, package: _Package, home: str, member: str, constants: shrinking.Constants
    ) -> None:
        self.package, self.home, self.constants = package, home, constants
        self.folder = member if member in package.packages else member.rpartition(".")[0]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if not node.level:
            return node
        source = resolve_name("." * node.level + (node.module or ""), self.folder)
        constants, names = self.package.constants.get(source, {}), []
        for alias in node.names:
            if alias.name in constants:
                self.constants[alias.asname or alias.name] = constants[alias.name]
            else:
                names.append(alias)
        home = self.package.home_of(source, self.home)
        return ast.ImportFrom(home, names, 0) if names and home != self.home else ast.Pass()

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        """A module that is named in a string, as for `borrow`."""
        if isinstance(node.value, str) and "." in node.value:
            if node.value in self.package.sources:
                return ast.Constant(self.package.home_of(node.value, self.home))
            if _full(node.value) in self.package.sources and not node.value.endswith("."):
                home = self.package.home_of(_full(node.value), self.home)
                return ast.Constant(home.removeprefix("umlp."))
        return node


def _is_long_text(node: ast.AST) -> bool:
    """MicroPython keeps shorter strings among the names."""
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) > 24


def _refuse_clashes(home: str, body: list[ast.stmt]) -> None:
    meanings: dict[str, str] = {}
    for statement in body:
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                bound = {name: ast.dump(statement)}
            case ast.Assign(targets, value):
                nodes = (node for target in targets for node in ast.walk(target))
                bound = {node.id: ast.dump(value) for node in nodes if isinstance(node, ast.Name)}
            case ast.ImportFrom(_, aliases) | ast.Import(aliases):
                bound = {alias.asname or alias.name: alias.name for alias in aliases}
            case _:
                bound = {}
        for name, meaning in bound.items():
            if meanings.setdefault(name, meaning) != meaning:
                raise NameError(f"two modules that are joined in {home} each have their own {name}")
