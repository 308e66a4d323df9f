"""Reads a family's files, and finds what each global name stands for."""

import ast
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from .tree import Item

# The package is found and not imported, since it may need layouts that are yet to be made.
_PACKAGE = find_spec("umlp")
assert _PACKAGE and _PACKAGE.origin
INTRINSICS = Path(_PACKAGE.origin).parent / "kernels" / "source" / "intrinsics.py"
ITEMS = {
    "i32": Item(4),
    "u16": Item(2, signed=False),
    "i16": Item(2),
    "u8": Item(1, signed=False),
    "i8": Item(1),
}
_BUILT_IN = {"int", "bool", "range", "min", "max", "abs"}
# The back ends for which each flag is true.
_CPU_FLAGS = {
    "THUMB1": ("thumb1",),
    "DSP": ("dsp",),
    "RV32": ("rv32",),
    "XTENSA": ("xtensa", "mac16"),
    "MAC16": ("mac16",),
}
_MARKERS = {"Record", *ITEMS}
_ONLY_FOR_ANNOTATIONS = {"typing", "collections.abc", "__future__"}
_UNARY: dict[type, Callable[[int], int]] = {ast.USub: operator.neg, ast.Invert: operator.invert}
CONSTANT_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
CONSTANT_COMPARISONS: dict[type, Callable[[int, int], int]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class CompileError(Exception):
    """The source asks for something that the dialect does not have."""

    def __init__(self, path: Path, line: int, message: str) -> None:
        super().__init__(f"{path}:{line}: {message}")
        self.path, self.line = path, line


@dataclass(eq=False)
class Definition:
    """A function, record or constant, as written."""

    path: Path
    name: str
    node: ast.FunctionDef | ast.ClassDef | ast.expr


@dataclass(eq=False)
class Helper:
    """Any function. An entry point that another function calls is inlined like the rest."""

    path: Path
    node: ast.FunctionDef
    is_part: bool = False

    @cached_property
    def assigned(self) -> set[str]:
        return names_in(self.node.body, ast.Store)

    @cached_property
    def read(self) -> set[str]:
        augmented = (each for each in ast.walk(self.node) if isinstance(each, ast.AugAssign))
        updated = {each.target.id for each in augmented if isinstance(each.target, ast.Name)}
        return names_in(self.node.body, ast.Load) | updated


class Field(NamedTuple):
    offset: int
    item: Item
    record: "Layout | None"
    """What the field points to, if it is annotated with a record."""


@dataclass(eq=False)
class Layout:
    name: str
    size: int = 0
    fields: dict[str, Field] = field(default_factory=dict)
    bases: "dict[Layout, int]" = field(default_factory=dict)
    """The offset of each record that it derives from."""


@dataclass(frozen=True)
class BuiltIn:
    name: str


Global = int | tuple[int, ...] | Helper | Layout | BuiltIn


class Entry(NamedTuple):
    name: str
    kind: str
    """The decorator: step, method or part."""
    helper: Helper


class _Import(NamedTuple):
    path: Path
    name: str
    line: int


def names_in(statements: list[ast.stmt], context: type[ast.expr_context]) -> set[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is context}


class Family:
    """A file of kernels with all that it imports, and one CPU's replacements."""

    def __init__(self, source: Path, word: int, cpu: str | None = None) -> None:
        self.source, self.word, self.cpu = source, word, cpu
        self._files: dict[Path, dict[str, Definition | _Import]] = {}
        self._values: dict[Definition, Global] = {}
        self._unfinished: set[Definition] = set()
        self.called_parts: dict[Helper, str] = {}
        """The parts that viper code has called so far, each with a name that no other has."""

    def entries(self) -> list[Entry]:
        """Return the steps and methods that the file defines or imports."""
        names = self._names(self.source)
        imported = {name: self._find(self.source, name) for name in names}
        own = {name: each for name, each in imported.items() if each and each.path != INTRINSICS}
        found = []
        for name, definition in own.items():
            value, kind = self._value(definition), self._kind(definition)
            if kind in ("step", "method") and isinstance(value, Helper):
                found.append(Entry(name, kind, value))
        return found

    def look_up(self, path: Path, node: ast.Name) -> Global:
        definition = self._find(path, node.id)
        if definition is None:
            if node.id in _BUILT_IN:
                return BuiltIn(node.id)
            raise CompileError(path, node.lineno, f"`{node.id}` is not defined")
        return self._value(definition)

    def own_values(self) -> dict[str, Global]:
        """What each name that the file itself defines stands for."""
        return {name: self._value(each) for name, each in self._own(self.source).items()}

    def intrinsic(self, name: str) -> Global:
        return self.look_up(INTRINSICS, ast.Name(name))

    def record_named(self, path: Path, annotation: ast.expr | None) -> Layout | None:
        match annotation:
            case ast.Name(name) | ast.Constant(str(name)):
                definition = self._find(path, name)
                if definition and isinstance(definition.node, ast.ClassDef):
                    value = self._value(definition)
                    return value if isinstance(value, Layout) else None
        return None

    def _find(self, path: Path, name: str) -> Definition | None:
        found = self._names(path).get(name)
        seen = set()
        while isinstance(found, _Import):
            importer, (path, name, line) = path, found
            found = self._names(path).get(name)
            if found is None or found in seen:
                raise CompileError(importer, line, f"{path.name} does not define `{name}`")
            seen.add(found)
        return found

    def _own(self, path: Path) -> dict[str, Definition]:
        names = self._names(path)
        return {name: each for name, each in names.items() if isinstance(each, Definition)}

    def _names(self, path: Path) -> dict[str, Definition | _Import]:
        if path not in self._files:
            self._files[path] = _read(path, self.cpu)
        return self._files[path]

    def _kind(self, definition: Definition) -> str:
        match definition.node:
            case ast.FunctionDef(decorator_list=[first, *others]):
                found = self.look_up(definition.path, first) if type(first) is ast.Name else None
                for kind in ("step", "method", "part"):
                    if found is self.intrinsic(kind) and not others:
                        return kind
                message = "a function may have one decorator: @step, @method or @part"
                raise CompileError(definition.path, first.lineno, message)
        return ""

    def _value(self, definition: Definition) -> Global:
        if definition in self._values:
            return self._values[definition]
        path, name, node = definition.path, definition.name, definition.node
        if definition in self._unfinished:
            raise CompileError(path, node.lineno, f"`{name}` depends on itself")
        self._unfinished.add(definition)
        value: Global
        if path == INTRINSICS and name == "WORD":
            value = self.word
        elif path == INTRINSICS and name in _CPU_FLAGS:
            value = int(self.cpu in _CPU_FLAGS[name])
        elif path == INTRINSICS and name in _MARKERS:
            value = BuiltIn(name)
        elif isinstance(node, ast.FunctionDef):
            value = Helper(path, node, self._kind(definition) == "part")
        elif isinstance(node, ast.ClassDef):
            value = self._values[definition] = Layout(name)  # a field may point back to it
            self._lay_out(path, node, value)
        elif isinstance(node, ast.Tuple):
            value = tuple(self._constant(path, each) for each in node.elts)
        elif isinstance(node, ast.Name):
            value = self.look_up(path, node)
        else:
            value = self._constant(path, node)
        self._values[definition] = value
        return value

    def _lay_out(self, path: Path, node: ast.ClassDef, layout: Layout) -> None:
        bases = [self.look_up(path, each) for each in node.bases if isinstance(each, ast.Name)]
        records = [each for each in bases if isinstance(each, Layout)]
        is_derived = bases == [BuiltIn("Record")] or 0 < len(records) == len(node.bases)
        if not is_derived or node.decorator_list or node.keywords:
            raise CompileError(
                path, node.lineno, "a class must derive from Record, or from records"
            )
        end, alignment = 0, 1
        for base in records:
            if twice := base.fields.keys() & layout.fields.keys():
                raise CompileError(path, node.lineno, f"two bases have `{min(twice)}`")
            largest = max((each.item.size for each in base.fields.values()), default=1)
            start = end + (-end % largest)
            layout.bases |= {each: start + at for each, at in ({base: 0} | base.bases).items()}
            for name, each in base.fields.items():
                layout.fields[name] = each._replace(offset=start + each.offset)
            end, alignment = start + base.size, max(alignment, largest)
        for statement in node.body:
            match statement:
                case ast.Expr(ast.Constant(str())) | ast.Pass():
                    continue
                case ast.AnnAssign(ast.Name(name), annotation, None) if name not in layout.fields:
                    record = self.record_named(path, annotation)
                    item = Item(self.word) if record else self._item(path, annotation)
                case _:
                    message = "a record holds only fields, each once, as `name: type`"
                    raise CompileError(path, statement.lineno, message)
            offset = end + (-end % item.size)
            layout.fields[name] = Field(offset, item, record)
            end, alignment = offset + item.size, max(alignment, item.size)
        layout.size = end + (-end % alignment)

    def _item(self, path: Path, annotation: ast.expr) -> Item:
        match self.look_up(path, annotation) if isinstance(annotation, ast.Name) else None:
            case BuiltIn("int"):
                return Item(self.word)
            case BuiltIn(name) if name in ITEMS:
                return ITEMS[name]
        message = f"a field's type must be int, {', '.join(ITEMS)} or a record"
        raise CompileError(path, annotation.lineno, message)

    def _constant(self, path: Path, node: ast.expr) -> int:
        """Work out a constant exactly as Python does, with no wrapping."""
        match node:
            case ast.Constant(int(number)):
                return int(number)
            case ast.Name() if isinstance(value := self.look_up(path, node), int):
                return value
            case ast.UnaryOp(op, operand) if type(op) in _UNARY:
                return _UNARY[type(op)](self._constant(path, operand))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                if function := (CONSTANT_OPERATORS | CONSTANT_COMPARISONS).get(type(op)):
                    operands = self._constant(path, left), self._constant(path, right)
                    try:
                        return int(function(*operands))
                    except (ArithmeticError, ValueError) as error:
                        raise CompileError(path, node.lineno, str(error)) from None
            case ast.IfExp(test, yes, no):
                return self._constant(path, yes if self._constant(path, test) else no)
            case ast.Call(ast.Name() as function_name, [argument], []):
                record = self.record_named(path, argument)
                if record and self.look_up(path, function_name) is self.intrinsic("size_of"):
                    return record.size
        raise CompileError(path, node.lineno, f"`{ast.unparse(node)}` is not a constant number")


def _read(path: Path, cpu: str | None) -> dict[str, Definition | _Import]:
    try:
        statements = _parse(path.read_text("utf-8"))
    except SyntaxError as error:
        raise CompileError(path, error.lineno or 1, error.msg) from None
    names: dict[str, Definition | _Import] = {}
    for node in _for_cpu(statements, cpu):
        found: dict[str, Definition | _Import] = {}
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                found[name] = Definition(path, name, node)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ):
                if not _is_type_alias(value):
                    found[name] = Definition(path, name, value)
            case ast.ImportFrom(str(module), aliases, 1):
                other = INTRINSICS if module == "intrinsics" else path.with_stem(module)
                if not other.exists():
                    raise CompileError(path, node.lineno, f"there is no {other.name} beside this")
                for alias in aliases:
                    found[alias.asname or alias.name] = _Import(other, alias.name, node.lineno)
            case ast.ImportFrom(module, _, 0) if module in _ONLY_FOR_ANNOTATIONS:
                pass
            case ast.Expr(ast.Constant(str())):
                pass
            case _ if path != INTRINSICS:
                message = "a file holds only constants, records, functions and `from .x import`"
                raise CompileError(path, node.lineno, message)
        if twice := names.keys() & found.keys():
            raise CompileError(path, node.lineno, f"`{twice.pop()}` is defined twice")
        names |= found
    return names


def _for_cpu(statements: list[ast.stmt], cpu: str | None) -> Iterator[ast.stmt]:
    """Yield a file's statements, with those under an `if DSP:` or the like only for that CPU."""
    for node in statements:
        match node:
            case ast.If(ast.Name(flag), body, []) if flag in _CPU_FLAGS:
                yield from body if cpu in _CPU_FLAGS[flag] else ()
            case _:
                yield node


def _is_type_alias(value: ast.expr) -> bool:
    match value:
        case ast.Subscript(ast.Name("Callable")):
            return True
    return False


@cache
def _parse(text: str) -> list[ast.stmt]:
    return ast.parse(text).body
