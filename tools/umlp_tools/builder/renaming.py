"""Shortens the names that device modules share, since a board keeps every name that it has seen."""

import ast
import builtins
import itertools
import re
import string
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from .shrinking import Essentials, short_names
from .sources import DEVICE, KERNELS

DOCUMENTED = (
    "umlp",
    "umlp.categories",
    "umlp.learn.create",
    "umlp.network",
    "umlp.server",
    "umlp.spotter",
    "umlp.train",
    "umlp.window",
)
_NAME_FIELDS: dict[type, str] = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"} | {
    kind: "name" for kind in (ast.FunctionDef, ast.ClassDef, ast.alias, ast.ExceptHandler)
}


class _Names(NamedTuple):
    short: dict[str, str]
    only_global: set[str]
    """Those of them that are never an attribute."""


def shorten_shared_names(modules: Collection[list[ast.stmt]]) -> None:
    """Each is a joined module's statements."""
    names = _names()
    imported = {
        alias.name
        for node in _nodes(itertools.chain(*modules))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    for statements in modules:
        # What no other module imports can take a name that other modules use too.
        bound = set(_bound(statements))
        own = sorted((bound & names.only_global) - imported)
        taken = {node.id for node in _nodes(statements) if isinstance(node, ast.Name)} | bound
        unused = (name for name in short_names() if name not in taken)
        _rename(statements, names.short | dict(zip(own, unused, strict=False)))


def _nodes(statements: Iterable[ast.stmt]) -> Iterator[ast.AST]:
    return itertools.chain.from_iterable(map(ast.walk, statements))


def _rename(statements: list[ast.stmt], short: dict[str, str]) -> None:
    for node in _nodes(statements):
        if field := _NAME_FIELDS.get(type(node)):
            setattr(node, field, short.get(getattr(node, field), getattr(node, field)))
        if isinstance(node, ast.alias):
            node.asname = short.get(node.asname or "", node.asname)
        if isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [short.get(name, name) for name in node.names]


@cache
def _names() -> _Names:
    """The same for every tier, so that what the tiers have in common compiles to the same bytes."""
    at_top, members, attributes, fixed = set(), set(), set(), set(dir(builtins))
    for path in DEVICE.rglob("*.py"):
        if path.parent.name == "viper" and path.stem not in ("__init__", "addresses"):
            continue  # generated from the kernels' source
        tree = Essentials().visit(ast.parse(path.read_text("utf-8")))
        if path.parent == KERNELS:  # machine code offers these by name
            fixed |= {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
            continue
        nodes = list(ast.walk(tree))
        own_top, own_members = set(_bound(tree.body)), set(_members(nodes))
        name = ".".join(path.relative_to(DEVICE.parent).with_suffix("").parts)
        if name.removesuffix(".__init__") in DOCUMENTED:
            fixed |= own_top | own_members | set(_public_parameters(nodes))
        at_top |= own_top
        members |= own_members
        attributes |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        fixed |= set(_spelled_out(nodes))
    # An attribute of one word, such as `read`, may be MicroPython's own too.
    ours = (at_top - attributes) | {name for name in at_top | members if "_" in name}
    chosen = sorted(name for name in ours - fixed if not name.startswith("_"))
    pairs = map("".join, itertools.product(string.ascii_uppercase, string.ascii_lowercase))
    unused = (pair for pair in pairs if pair not in at_top | members | fixed)
    return _Names(dict(zip(chosen, unused, strict=False)), set(chosen) - attributes - members)


def _bound(body: Iterable[ast.stmt]) -> Iterator[str]:
    for statement in body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign):
            nodes = (node for target in statement.targets for node in ast.walk(target))
            yield from (node.id for node in nodes if isinstance(node, ast.Name))


def _members(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.ClassDef(body=body):
                yield from _bound(body)
            case ast.Attribute(attr=name, ctx=ast.Store()):
                yield name


def _public_parameters(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and not re.match("_[^_]", node.name):
            yield from (each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg))


def _spelled_out(nodes: list[ast.AST]) -> Iterator[str]:
    """Names that renaming would miss or break: in text, given as keywords, or not umlp's."""
    for node in nodes:
        match node:
            case ast.Constant(str(text)) if re.fullmatch(r"[\w ]+", text):
                yield from text.split()
            case ast.keyword(str(name)):
                yield name
            case ast.Import(aliases) | ast.ImportFrom(_, aliases, 0):
                yield from (alias.name for alias in aliases)
