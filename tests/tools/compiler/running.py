"""Runs a family's steps in three ways: as Python, as machine code and as viper.

Every step takes `Arguments`, whose `data` is the address of DATA_BYTES bytes. Its outcome is its
result and a checksum of those bytes, for each of a few random fillings.
"""

import ast
import random
import sys
import types
import zlib
from unittest import mock

from boards import MAX_HEAP
from umlp.kernels.source import intrinsics
from umlp_tools.compiler import machine_module, viper_module
from umlp_tools.compiler.cross import compile_source

BOARDS = {"m0": "thumb1", "m3": "thumb2", "m4": "dsp", "rv32noasm": "rv32", "xtensawin": "xtensa"}
BOARDS["esp32"] = "mac16"
DATA_BYTES = 5120
_DATA_AT = 64
_EDGES = (0, 1, -1, 2, 127, -128, 255, 32767, -32768, 65535, 65536, 2**31 - 1, -(2**31))
_NAMES = [name for name in vars(intrinsics) if not name.startswith("_")]

PRELUDE = f"""from .intrinsics import {", ".join(_NAMES[_NAMES.index("WORD") :])}
class Inner(Record):
    flag: u8
    span: u16
    tiny: i8
    base: i32
    level: i16
class Arguments(Record):
    data: int
    callee: int
    inner: Inner
    outer: "Arguments"
"""

# `invoke` keeps enough values across its call to notice any register that a step fails to restore.
_HARNESS = f"""
@method
def invoke(function: int, count: int, keywords: int, arguments: int) -> int:
    words = load_word(load_word(arguments), 3)
    record = Arguments(load_word(load_word(arguments, 1), 3))
    record.data = address_of(record) + {_DATA_AT}
    record.callee = load_word(load_word(arguments, 2), 3) | load_word(words, 2)
    {", ".join(f"k{n}" for n in range(12))} = {", ".join(f"words + {n}" for n in range(12))}
    store_32(words, call(load_word(words) + load_word(words, 1), address_of(record)), 3)
    return 2 * ({" + ".join(f"(k{n} ^ (words + {n}))" for n in range(12))}) + 1

@method
def mix(a: int, b: int, c: int, d: int) -> int:
    return a - 3 * b + (c ^ 5)
"""
_ON_DEVICE = """
import binascii, family, struct
from array import array
block = bytearray({at} + {size})
def outcomes(run):
    for name in {names}:
        found = []
        for filling in fillings:
            block[{at}:] = filling
            found.append((run(getattr(family, name)), binascii.crc32(memoryview(block)[{at}:])))
        print(found)
with open("fillings", "rb") as file:
    fillings = [file.read({size}) for _ in range({count})]
"""
_RUN_MACHINE_CODE = """
def run(step):
    code, words[1] = step
    code(words)
    assert family.invoke(words, block, family.mix) == 0, "a saved register changed"
    return words[3]
words = array("i", [0, 0, {thumb_bit}, 0])
outcomes(run)
"""
_RUN_VIPER = """
import uctypes
address = uctypes.addressof(block) & ((1 << 8 * struct.calcsize("P")) - 1)
struct.pack_into("P", block, 0, address + {at})
outcomes(lambda step: step(address))
"""


def _filling(seed):
    rng = random.Random(seed)
    choices = (lambda: rng.choice(_EDGES), lambda: rng.randint(-9, 9), lambda: rng.getrandbits(32))
    words = (rng.choice(choices)() % 2**32 for _ in range(DATA_BYTES // 4))
    return b"".join(word.to_bytes(4, "little") for word in words)


FILLINGS = [_filling(seed) for seed in range(3)]


def steps_in(source):
    nodes = ast.parse(source).body
    decorated = (node for node in nodes if getattr(node, "decorator_list", None))
    return [node.name for node in decorated if node.decorator_list[0].id != "part"]


class _Wrapping(ast.NodeTransformer):
    """Passes every number that a function computes through `_wrap`."""

    def wrapped(self, node):
        return ast.Call(ast.Name("_wrap", ast.Load()), [self.generic_visit(node)], [])

    visit_BinOp = visit_UnaryOp = visit_Call = visit_Constant = wrapped

    def visit_Name(self, node):
        return self.wrapped(node) if node.id.isupper() else node

    def visit_AugAssign(self, node):
        target = ast.unparse(node.target)
        [again] = ast.parse(f"{target} = {target}").body
        return [self.generic_visit(node), ast.Assign(again.targets, self.wrapped(again.value))]


def in_python(source, word=4):
    """Each step's outcomes when CPython runs the source, with words that wrap."""
    half = 1 << (8 * word - 1)

    def wrap(value):
        return (value + half) % (2 * half) - half if isinstance(value, int) else value

    tree = ast.parse((PRELUDE + source).replace("from .", "from umlp.kernels.source."))
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            node.body = _Wrapping().visit(ast.Module(node.body, [])).body
    module = types.ModuleType("family")
    module._wrap = wrap
    memory = bytearray(_DATA_AT + DATA_BYTES)
    callees = {1: lambda a, b, c: a - 3 * b + (c ^ 5)}
    with (
        mock.patch.multiple(intrinsics, WORD=word, memory=memory, functions=callees),
        mock.patch.dict(sys.modules, family=module),
    ):
        exec(compile(ast.fix_missing_locations(tree), "family", "exec"), vars(module))
        arguments = module.Arguments(0)
        arguments.data, arguments.callee = _DATA_AT, 1

        def outcome(name, filling):
            memory[_DATA_AT:] = filling
            return int(getattr(module, name)(arguments)), zlib.crc32(memory[_DATA_AT:])

        return {name: [outcome(name, each) for each in FILLINGS] for name in steps_in(source)}


def in_machine_code(source, device, folder):
    cpu, path = BOARDS[device.name], folder / "family.py"
    path.write_text(PRELUDE + source + _HARNESS)
    files = {"family.mpy": machine_module(path, cpu, device.target.arch)}
    run = _RUN_MACHINE_CODE.format(thumb_bit=1 if device.target.arch.startswith("arm") else 0)
    return _on_device(device, files, steps_in(source), run)


def in_viper(source, device, folder):
    """A board compiles the text itself, and a PC gets it through mpy-cross."""
    path = folder / "family.py"
    path.write_text(PRELUDE + source)
    if device.name == "unix":
        text = viper_module(path, 8).encode()
        files = {"family.mpy": compile_source(text, "family.py", device.target.arch)}
    else:
        files = {"family.py": viper_module(path, 4).encode()}
    return _on_device(device, files, steps_in(source), _RUN_VIPER.format(at=_DATA_AT))


def _on_device(device, files, names, run):
    device.erase()
    device.put({f"lib/{name}": content for name, content in files.items()})
    device.put({"fillings": b"".join(FILLINGS)})
    setup = _ON_DEVICE.format(at=_DATA_AT, size=DATA_BYTES, names=names, count=len(FILLINGS))
    heap = None if device.name == "unix" else MAX_HEAP
    return dict(zip(names, device.values(setup + run, heap=heap), strict=True))
