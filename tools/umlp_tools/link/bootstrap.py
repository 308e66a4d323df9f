"""The program that lets a board with no umlp receive files: device modules, joined and shrunk."""

import ast
import re
from importlib.resources import files

_MODULES = ("checksum", "frames", "storage")
_STRING = r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""


def program() -> str:
    source = "".join((files("umlp") / f"{name}.py").read_text("utf-8") for name in _MODULES)
    # The import finishes any flash that was cut, before its files can be taken for leftovers.
    source += "try: import umlp\nexcept Exception: pass\nStorage().on_console()"
    code = _squeezed(ast.unparse(_Essentials().visit(ast.parse(source))))
    # The raw REPL has no checksum, and damaged code must not run.
    return f's=r"""{code}"""\nassert sum(s.encode())=={sum(code.encode())}\nexec(s)'


class _Essentials(ast.NodeTransformer):
    """Drops docstrings, annotations and the imports between the modules."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if node.level else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        return None if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        return None if ast.unparse(node.targets[0]) == "TYPE_CHECKING" else node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.copy_location(ast.Assign([node.target], node.value), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        for argument in node.args.args:
            argument.annotation = None
        return self.generic_visit(node)


def _squeezed(code: str) -> str:
    lines = []
    for line in filter(str.strip, code.splitlines()):
        parts = re.split(_STRING, line.lstrip())
        parts[::2] = [re.sub(r" (?=[^\w])|(?<=[^\w]) ", "", part) for part in parts[::2]]
        lines.append(" " * ((len(line) - len(line.lstrip())) // 4) + "".join(parts))
    return "\n".join(lines)
