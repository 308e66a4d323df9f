"""The program that lets a board with no umlp receive files: device modules, joined and shrunk."""

import ast
import re
import string
from collections import Counter
from importlib.resources import files

_MODULES = ("format/checksum", "remote/frames", "remote/storage")
_STRING = r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_NAME_FIELDS: dict[type, str] = {ast.Name: "id", ast.arg: "arg"} | dict.fromkeys(
    (ast.FunctionDef, ast.ExceptHandler), "name"
)


def program() -> str:
    source = "".join((files("umlp") / f"{name}.py").read_text("utf-8") for name in _MODULES)
    # The import finishes any flash that was cut, before its files can be taken for leftovers.
    source += "try: import umlp\nexcept Exception: pass\nStorage().on_console()"
    tree = _Essentials().visit(ast.parse(source))
    _shorten_names(tree)
    code = _squeezed(ast.unparse(tree))
    # The raw REPL has no checksum, and damaged code must not run.
    return f'_=r"""{code}"""\nassert sum(_.encode())=={sum(code.encode())}\nexec(_)'


class _Essentials(ast.NodeTransformer):
    """Drops docstrings, annotations and the imports between the modules."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if node.level else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        return None if ast.unparse(node.test) == "False" else self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.copy_location(ast.Assign([node.target], node.value), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        for argument in node.args.args:
            argument.annotation = None
        return self.generic_visit(node)


def _shorten_names(tree: ast.Module) -> None:
    """Rename what the program binds, but for attributes and imports. It has no keyword calls."""
    nodes = list(ast.walk(tree))
    bodies = [node for kind in nodes if isinstance(kind, ast.ClassDef) for node in kind.body]
    members = [node.targets[0] if isinstance(node, ast.Assign) else node for node in bodies]
    places = [
        (node, _NAME_FIELDS[type(node)])
        for node in nodes
        if type(node) in _NAME_FIELDS and node not in members
    ]
    uses = Counter(getattr(node, field) for node, field in places)
    bound = {
        getattr(node, field)
        for node, field in places
        if not isinstance(getattr(node, "ctx", None), ast.Load)
    }
    bound -= {None, *(node.name for node in nodes if isinstance(node, ast.alias))}
    letters = (letter + digit for digit in ("", *string.digits) for letter in string.ascii_letters)
    short = {name: next(letters) for name, _ in uses.most_common() if name in bound}
    for node, field in places:
        setattr(node, field, short.get(getattr(node, field), getattr(node, field)))
    for node in nodes:
        if isinstance(node, ast.Nonlocal):
            node.names = [short[name] for name in node.names]


def _squeezed(code: str) -> str:
    lines = []
    for line in filter(str.strip, code.splitlines()):
        parts = re.split(_STRING, line.lstrip())
        parts[::2] = [re.sub(r" (?=[^\w])|(?<=[^\w]) ", "", part) for part in parts[::2]]
        lines.append(" " * ((len(line) - len(line.lstrip())) // 4) + "".join(parts))
    return "\n".join(lines)
