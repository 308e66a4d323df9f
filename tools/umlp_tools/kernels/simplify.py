"""Reads viper functions, folds their constants, unrolls their `for` loops and applies idioms."""

import ast
import copy
import operator
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

Functions = dict[str, ast.FunctionDef]
Idioms = dict[str, str]
"""Source patterns and what to compile instead. A capital letter stands for any expression."""

_FOLDS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_IDENTITIES: Idioms = {
    "A + 0": "A",
    "A - 0": "A",
    "A << 0": "A",
    "A >> 0": "A",
    "A | A": "A",
    "int(A)": "A",
    "2 * A": "A << 1",
    "4 * A": "A << 2",
    "8 * A": "A << 3",
    "16 * A": "A << 4",
}


def read_functions(paths: list[Path], idioms: Idioms) -> Functions:
    """The functions of `paths`. A later file replaces functions and keeps earlier constants."""
    constants = {"PAD": 0}
    functions: Functions = {}
    originals: Functions = {}
    for path in paths:
        for node in ast.parse(path.read_text("utf-8")).body:
            match node:
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"), [value])):
                    constants[name] = ast.literal_eval(_Fold(constants, Counter()).visit(value))
                case ast.FunctionDef(
                    decorator_list=[ast.Call(ast.Name("inner_loop"), [ast.Constant(str(step))])]
                ):
                    functions[node.name] = _with_inner_loop(originals[step], node)
                case ast.FunctionDef():
                    originals[node.name] = copy.deepcopy(node)
                    functions[node.name] = node
    return {name: simplify(each, constants, idioms) for name, each in functions.items()}


def simplify(
    function: ast.FunctionDef, constants: dict[str, int], idioms: Idioms
) -> ast.FunctionDef:
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    stores = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
    stores.update(argument.arg for argument in function.args.args)
    _Rewrite(idioms).visit(_Fold(dict(constants), stores).visit(function))
    return function


def _with_inner_loop(step: ast.FunctionDef, loop: ast.FunctionDef) -> ast.FunctionDef:
    class Splice(ast.NodeTransformer):
        def visit_While(self, node: ast.While) -> Any:
            return (
                loop.body if ast.unparse(node.test) == "entry != end" else self.generic_visit(node)
            )

    result: ast.FunctionDef = Splice().visit(copy.deepcopy(step))
    result.name = loop.name
    return result


class _Fold(ast.NodeTransformer):
    def __init__(self, constants: dict[str, int], stores: Counter[str]) -> None:
        self.constants, self.stores = constants, stores
        self.identities = _Rewrite(_IDENTITIES)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        known = node.id in self.constants and isinstance(node.ctx, ast.Load)
        return ast.Constant(self.constants[node.id]) if known else node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        return ast.Constant(ast.literal_eval(self.generic_visit(node)))

    def visit_Call(self, node: ast.Call) -> Any:
        return self.identities.replace(self.generic_visit(node))

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        match self.generic_visit(node):
            case ast.BinOp(ast.Constant(int(left)), op, ast.Constant(int(right))):
                return ast.Constant(_FOLDS[type(op)](left, right))
        return self.identities.replace(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        assert isinstance(node.target, ast.Name)
        value = ast.BinOp(ast.Name(node.target.id, ast.Load()), node.op, node.value)
        return self.visit(ast.Assign([node.target], value))

    def visit_Assign(self, node: ast.Assign) -> ast.stmt | None:
        match self.generic_visit(node):
            case ast.Assign([ast.Name(name)], ast.Constant(int(value))) if self.stores[name] == 1:
                self.constants[name] = value
                return None
        return node

    def visit_If(self, node: ast.If) -> ast.stmt | list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.test, ast.Constant):
            return node.body if node.test.value else node.orelse
        return node

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        assert isinstance(node.target, ast.Name)
        match self.visit(node.iter):
            case ast.Call(ast.Name("range"), [ast.Constant(int(count))]):
                values = tuple(range(count))
            case listed:
                values = ast.literal_eval(listed)
        statements = []
        for value in values:
            self.constants[node.target.id] = value
            statements += self.visit(ast.Module(copy.deepcopy(node.body), [])).body
        return statements


class _Rewrite(ast.NodeTransformer):
    def __init__(self, idioms: Idioms) -> None:
        self.idioms = [(_parse(pattern), result) for pattern, result in idioms.items()]

    def visit(self, node: ast.AST) -> ast.AST:
        return self.generic_visit(self.replace(node))

    def replace(self, node: ast.AST) -> ast.AST:
        for pattern, result in self.idioms:
            found: dict[str, ast.AST] = {}
            if _matches(pattern, node, found):
                parts = {letter: f"({ast.unparse(part)})" for letter, part in found.items()}
                return _parse("".join(parts.get(letter, letter) for letter in result))
        return node


def _parse(source: str) -> ast.AST:
    (statement,) = ast.parse(source).body
    return statement.value if isinstance(statement, ast.Expr) else statement


def _matches(pattern: object, node: object, found: dict[str, ast.AST]) -> bool:
    if isinstance(pattern, ast.Name) and pattern.id.isupper() and isinstance(node, ast.expr):
        return ast.unparse(found.setdefault(pattern.id, node)) == ast.unparse(node)
    if isinstance(pattern, ast.AST):
        fields = (
            field for field in pattern._fields if field not in ("ctx", "kind", "type_comment")
        )
        return type(node) is type(pattern) and all(
            _matches(getattr(pattern, field), getattr(node, field), found) for field in fields
        )
    if isinstance(pattern, list) and isinstance(node, list):
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(_matches(*pair, found) for pair in pairs)
    return pattern == node
