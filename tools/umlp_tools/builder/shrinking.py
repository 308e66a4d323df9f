"""Takes out of device modules what only their readers need, since a board pays for it in heap.

MicroPython keeps every global's and parameter's name for good, at some 18 bytes each, and a slot
in a module's table for each constant and import. Modules, public functions and whatever raises
an error keep their names, so a traceback still says where it came from.
"""

import ast
import itertools
import re
import string
from collections.abc import Iterator, Mapping
from importlib.util import resolve_name
from typing import TypeGuard

Constants = dict[str, ast.Constant]

# Users may name the parameters of these functions, and of these classes' public methods.
_DOCUMENTED = "create load serve Detector Encoder Frame Network Spotter Trainer Window"
# Every firmware has these names in ROM, and no device code has a variable that is called so.
_FOR_PARAMETERS = "isalpha isdigit islower isspace isupper lstrip rstrip"
_FOR_VARIABLES = "bytecode little popitem rfind rindex rsplit setdefault startswith endswith throw"
# Each `import struct` first searches the filesystem, for about 2 ms. `import ustruct` does not.
_EXTENSIBLE = ("array", "binascii", "collections", "json", "os", "struct")


def shrunk(sources: Mapping[str, str], is_compiled: bool) -> dict[str, str]:
    """The same modules, by their paths in the package, less those that held only constants."""
    trees = {path: Essentials().visit(ast.parse(text)) for path, text in sources.items()}
    constants = {module_name(path): take_constants(tree) for path, tree in trees.items()}
    nodes = (node for tree in trees.values() for node in ast.walk(tree))
    keywords = {"self", *(node.arg for node in nodes if isinstance(node, ast.keyword))}
    for path, tree in trees.items():
        inlined = dict(constants[module_name(path)])
        _Imports(path, constants, inlined, is_compiled).visit(tree)
        substitute(tree, inlined)
        list_fields(tree)
        formats_as_bytes(tree)
        shorten_parameters(tree, keywords)
        shorten_private_names(tree)
    return {
        path: _with_a_constant(tree)
        for path, tree in trees.items()
        if any(type(each) is not ast.Pass for each in tree.body)
    }


def module_name(path: str) -> str:
    """Such as "ops.mel" for ops/mel.mpy, and "" for the package's __init__."""
    return path.rpartition(".")[0].replace("/", ".").removesuffix("__init__").rstrip(".")


def imported_module(node: ast.ImportFrom, path: str) -> str:
    """The `module_name` of what an import from umlp in the file at `path` reads from."""
    package = ".".join(["umlp", *path.split("/")[:-1]])
    name = resolve_name("." * node.level + (node.module or ""), package)
    return name.removeprefix("umlp").lstrip(".")


class _Imports(ast.NodeTransformer):
    """Moves the constants that a module imports to `inlined`, and makes the rest quick to find."""

    def __init__(
        self, path: str, constants: dict[str, Constants], inlined: Constants, is_compiled: bool
    ) -> None:
        self.path, self.constants, self.inlined = path, constants, inlined
        self.renamed = _EXTENSIBLE if is_compiled else ()  # other firmware may lack the u names

    def visit_Import(self, node: ast.Import) -> ast.AST:
        for alias in node.names:
            if alias.name in self.renamed:
                alias.name, alias.asname = "u" + alias.name, alias.asname or alias.name
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if not node.level:
            node.module = f"u{node.module}" if node.module in self.renamed else node.module
            return node
        home = imported_module(node, self.path)
        offered = self.constants.get(home, {})
        for alias in node.names:
            if alias.name in offered:
                self.inlined[alias.asname or alias.name] = offered[alias.name]
        names = [alias for alias in node.names if alias.name not in offered]
        return ast.ImportFrom(f"umlp.{home}".rstrip("."), names, 0) if names else ast.Pass()


class Essentials(ast.NodeTransformer):
    """Drops docstrings, annotations, and what is there only for the type checker."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        return None if ast.unparse(node.test) == "False" else self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.copy_location(ast.Assign([node.target], node.value), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if "micropython.viper" not in map(ast.unparse, node.decorator_list):
            node.returns = None
            for parameter in _parameters(node):
                parameter.annotation = None
        return self.generic_visit(node)


def take_constants(module: ast.Module) -> Constants:
    """Remove and return each NAME that the module sets to a literal number, string or bytes."""
    constants = {}
    for statement in list(module.body):
        match statement:
            case ast.Assign([ast.Name(name)], value) if name.isupper():
                try:
                    literal = ast.literal_eval(value)
                except ValueError:
                    continue
                if isinstance(literal, int | str | bytes):
                    constants[name] = ast.Constant(literal)
                    module.body.remove(statement)
    return constants


def substitute(tree: ast.AST, replacements: Constants | dict[str, str]) -> None:
    """Put a constant, or another name, wherever a name is used or bound."""

    class Substitution(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            new = replacements.get(node.id, node.id)
            return ast.Name(new, node.ctx) if isinstance(new, str) else new

    Substitution().visit(tree)


def shorten_private_names(module: ast.Module) -> None:
    """Give the module's own variables names that cost no heap, and its helpers shared ones."""
    helpers = [each for each in module.body if _is_helper(each)]
    statements = (each for each in module.body if type(each) not in (ast.FunctionDef, ast.ClassDef))
    nodes = (node for statement in statements for node in ast.walk(statement))
    bound = (node.id for node in nodes if type(node) is ast.Name and type(node.ctx) is ast.Store)
    variables = dict.fromkeys(filter(_is_private, bound))
    numbered = (f"_{number}" for number in itertools.count())
    renamed = dict(zip(variables, itertools.chain(_FOR_VARIABLES.split(), numbered), strict=False))
    for helper in helpers:
        renamed[helper.name] = next(numbered)
        helper.name = renamed[helper.name]
    substitute(module, renamed)


def _is_helper(statement: ast.stmt) -> TypeGuard[ast.FunctionDef]:
    """Whether it is a private function that raises no error of its own."""
    is_private = isinstance(statement, ast.FunctionDef) and _is_private(statement.name)
    return is_private and not re.search(r"\b(raise|require)\b", ast.unparse(statement))


def shorten_parameters(module: ast.Module, keywords: set[str | None]) -> None:
    """Rename the parameters that no caller names: those outside the API, and not in `keywords`."""
    owners = (each for each in module.body if isinstance(each, ast.FunctionDef | ast.ClassDef))
    for owner in owners:
        members = owner.body if isinstance(owner, ast.ClassDef) else [owner]
        for function in (each for each in members if isinstance(each, ast.FunctionDef)):
            is_documented = owner.name in _DOCUMENTED.split() and not _is_private(function.name)
            if is_documented or function.decorator_list:
                continue
            named = (each.arg for each in function.args.args if each.arg not in keywords)
            renamed = dict(zip(named, _parameter_names(), strict=False))
            for node in ast.walk(function):
                if isinstance(node, ast.arg):
                    node.arg = renamed.get(node.arg, node.arg)
            substitute(function, renamed)


def list_fields(module: ast.Module) -> None:
    """Give a namedtuple its fields as names. As one string they would stay among the constants."""
    for node in ast.walk(module):
        match node:
            case ast.Call(ast.Name("namedtuple"), [_, ast.Constant(str(fields))]):
                node.args[1] = ast.List([ast.Constant(field) for field in fields.split()])


def formats_as_bytes(module: ast.Module) -> None:
    """Pass a format such as "<HI" as bytes, which go with their module. Short text is a name."""
    for call in (node for node in ast.walk(module) if isinstance(node, ast.Call)):
        for index, argument in enumerate(call.args):
            match argument:
                case ast.Constant(str(text)) if re.fullmatch(r"<\w+", text):
                    call.args[index] = ast.Constant(text.encode())


def source_of(statements: list[ast.stmt]) -> str:
    module = ast.fix_missing_locations(ast.Module(statements, []))
    for node in ast.walk(module):
        match node:
            case ast.Assign([ast.Tuple()], ast.Tuple(items)):
                # With the brackets that `unparse` adds, MicroPython would allocate a tuple.
                node.value = ast.Name(", ".join(map(ast.unparse, items)))
    return ast.unparse(module)


def _with_a_constant(module: ast.Module) -> str:
    """The module's source, with a constant that is too long to be kept among the names.

    Without one, MicroPython would point the module's table of constants at the next object in the
    heap, which could then never be freed.
    """
    texts = (node.value for node in ast.walk(module) if isinstance(node, ast.Constant))
    has_one = any(isinstance(text, str) and len(text) > 24 for text in texts)
    return source_of(module.body) + ("\n" if has_one else "\n_ = (0,)\n")


def _parameter_names() -> Iterator[str]:
    return itertools.chain(_FOR_PARAMETERS.split(), ("_" + each for each in string.ascii_letters))


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.startswith("__")


def _parameters(function: ast.FunctionDef) -> list[ast.arg]:
    arguments = function.args
    return [each for each in (*arguments.args, arguments.vararg, arguments.kwarg) if each]
