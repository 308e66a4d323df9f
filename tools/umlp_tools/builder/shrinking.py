"""Takes out of device modules what only their readers need, since a board pays for it in heap.

MicroPython keeps every global's and parameter's name for good, at some 18 bytes each, and a slot
in a module's table for each constant and import.
"""

import ast
import itertools
import re
import string
from collections.abc import Iterator

Constants = dict[str, ast.Constant]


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


def short_names() -> Iterator[str]:
    """Device code has no name that starts with an underscore and a digit."""
    characters = string.digits + string.ascii_letters
    return ("_" + first + second for first, second in itertools.product(string.digits, characters))


def shorten_private_names(module: ast.Module, names: Iterator[str]) -> None:
    """Rename the module's own functions, classes and variables that start with an underscore."""
    renamed = {}
    for statement in module.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            if _is_private(statement.name):
                renamed[statement.name] = next(names)
                statement.name = renamed[statement.name]
            continue
        for node in ast.walk(statement):
            match node:
                case ast.Name(name, ast.Store()) if _is_private(name) and name not in renamed:
                    renamed[name] = next(names)
    substitute(module, renamed)


def shorten_private_methods(module: ast.Module) -> None:
    """Give private methods the names that parameters get. Nothing outside a module calls them."""
    classes = [statement for statement in module.body if isinstance(statement, ast.ClassDef)]
    members = (member for each in classes for member in each.body)
    methods = [m for m in members if isinstance(m, ast.FunctionDef) and _is_private(m.name)]
    renamed = dict(zip((method.name for method in methods), _letters(), strict=False))
    for method in methods:
        method.name = renamed[method.name]
    for node in ast.walk(module):
        if isinstance(node, ast.Attribute):
            node.attr = renamed.get(node.attr, node.attr)


def shorten_parameters(module: ast.Module, is_documented: bool) -> None:
    """Rename the parameters that no caller names: those with no default, outside the API."""
    classes = [statement for statement in module.body if isinstance(statement, ast.ClassDef)]
    for function in itertools.chain(module.body, *(each.body for each in classes)):
        if not isinstance(function, ast.FunctionDef) or function.decorator_list:
            continue
        if is_documented and not _is_private(function.name):
            continue
        parameters = function.args.args
        required = [
            each.arg for each in parameters[: len(parameters) - len(function.args.defaults)]
        ]
        letters = _letters()
        renamed = {name: next(letters) for name in required if name != "self"}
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


def _letters() -> Iterator[str]:
    return ("_" + letter for letter in string.ascii_letters)


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.startswith("__")


def _parameters(function: ast.FunctionDef) -> list[ast.arg]:
    arguments = function.args
    return [each for each in (*arguments.args, arguments.vararg, arguments.kwarg) if each]
