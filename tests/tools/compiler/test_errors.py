"""Whatever the dialect lacks is an error that names its file and line."""

import pytest

from umlp_tools.compiler import CompileError, machine_module, viper_module

from .running import PRELUDE

HELPERS = """
def same(x: int) -> int:
    return x
def flag_of(view: Inner) -> int:
    return view.flag
"""
# Lines of a step, with `#!` on the one to blame, and words of the message.
IN_A_STEP = {
    "if x:\n    y = 1\nreturn y  #!": "before it is set",
    "for i in range(x):\n    pass\nreturn i  #!": "before it is set",
    "y += 1  #!": "before it is set",
    "return missing  #!": "not defined",
    "return x // 3  #!": "only between constants",
    "return 1 // 0  #!": "only between constants",
    "return x ** 2  #!": "no /, **",
    "return 1.5  #!": "no `1.5`",
    "return x[0]  #!": "no `x[0]`",
    "return (y := x)  #!": "no `",
    "return x is x  #!": "no `is`",
    "return 0x100000000  #!": "32 bits",
    "return x << 32  #!": "0 to 31",
    "return x >> -1  #!": "0 to 31",
    "return shift_right_unsigned(x, 32)  #!": "0 to 31",
    "return multiply_q16(x, 40000)  #!": "-32768 to 32767",
    "return saturate_signed(x, x)  #!": "must be a constant",
    "return saturate_unsigned(x, 32)  #!": "1 to 31",
    "return uxtb16(x, 16)  #!": "0 or 8",
    "return (1 +\n        load_u8())  #!": "needs a value for `address`",
    "return load_u8(x, 1, 2)  #!": "takes (address, index)",
    "return load_u8(x, index=x)  #!": "the dialect has no",
    "return load_u8(*x)  #!": "no `*x`",
    "return min(x)  #!": "cannot be called like this",
    "return x(1)  #!": "cannot call a number",
    "return size_of(x)  #!": "cannot take a number",
    "return store_8(x, 1)  #!": "not None",
    "return arguments  #!": "a number is needed",
    "return arguments.nothing  #!": "no field `nothing`",
    "return x.data  #!": "no field `data`",
    "return flag_of(arguments)  #!": "not annotated",
    "return same(arguments)  #!": "not annotated",
    "arguments.inner = x  #!": "cannot hold a number",
    "x = Inner(x)  #!": "another type",
    "y = x if x else arguments  #!": "one path gives",
    "a, b = x  #!": "cannot assign",
    "a, b = 1, 2, 3  #!": "cannot assign",
    "for i in range(0, 9, x):  #!\n    pass": "constant step",
    "for i in range(0, 9, 0):  #!\n    pass": "constant step",
    "for i in unrolled(x):  #!\n    pass": "takes a constant",
    "for i in unrolled(100000):  #!\n    pass": "takes a constant",
    "for i in (1, 2):  #!\n    pass": "no `for",
    "while x:  #!\n    pass\nelse:\n    pass": "no `while",
    "break  #!": "no `break`",
    "assert x  #!": "no `assert",
    "x + 1  #!": "no `x + 1`",
    "x = = 1  #!": "syntax",
}
IN_A_FILE = {
    "import os  #!": "a file holds only",
    "from .nowhere import X  #!": "no nowhere.py",
    "from .intrinsics import X  #!\nY = X": "does not define `X`",
    "X = 1\nX = 2  #!": "defined twice",
    "X = load_u8(0)  #!": "not a constant",
    "X = X + 1  #!": "depends on itself",
    "X = 1 << -1  #!": "negative shift",
    "class A:  #!\n    x: int": "derive from Record",
    "class A(Record):\n    x: bool  #!": "a field's type",
    "class A(Record):\n    x: int = 3  #!": "only fields",
    "@Inner  #!\ndef f(): pass": "one decorator",
    "@step\ndef f(a: int, b: int) -> int:  #!\n    return 0": "exactly 1",
    "@step\ndef f(*a: int) -> int:  #!\n    return 0": "*arguments",
    "@step\ndef f(a: int) -> int:  #!\n    if a:\n        return 0": "without returning",
    "@step\ndef f(a: int) -> int:\n    return f(a - 1) if a else 0  #!": "recursion",
    "def g(a):\n    return f(a)  #!\n@step\ndef f(a):\n    return g(a)": "recursion",
    "def g(a):\n    if a: return 1\n    return 1, 2  #!\n@step\ndef f(a): return g(a)": "one path",
    "@part\ndef g(a):\n    pass\n@step\ndef f(a):\n    g(a)  #!\n    return 0": "one record",
    "def g(a=load_u8(0)):  #!\n    return a\n@step\ndef f(a):\n    return g()": "default must be",
}


def as_step(body):
    lines = "".join(f"    {line}\n" for line in ["x = arguments.data", *body.split("\n")])
    return f"@step\ndef f(arguments: Arguments) -> int:\n{lines}    return 0\n"


def check(path, source, words, compile_it):
    path.write_text(source)
    [line] = [number for number, text in enumerate(source.split("\n"), 1) if "#!" in text]
    with pytest.raises(CompileError) as raised:
        compile_it()
    assert str(raised.value).startswith(f"{path}:{line}: ")
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("source", "words"), [*((as_step(k), v) for k, v in IN_A_STEP.items()), *IN_A_FILE.items()]
)
def test_error(tmp_path, source, words):
    path, source = tmp_path / "family.py", PRELUDE + HELPERS + source
    check(path, source, words, lambda: machine_module(path, "dsp", "armv7emsp"))
    check(path, source, words, lambda: viper_module(path, 4))


@pytest.mark.parametrize("call", ["fence()", "call(x, 1)"])
def test_viper_lacks_what_only_machine_code_has(tmp_path, call):
    path = tmp_path / "family.py"
    check(path, PRELUDE + as_step(f"{call}  #!"), "viper has no", lambda: viper_module(path, 4))


def test_error_in_a_sibling_names_that_file(tmp_path):
    path = tmp_path / "family.py"
    path.write_text(PRELUDE + "from .common import half\n" + as_step("return half(x)"))
    source = "def half(x):\n    return x / 2  #!\n"
    check(tmp_path / "common.py", source, "no /", lambda: viper_module(path, 4))


def test_too_many_live_variables(tmp_path):
    path, names = tmp_path / "family.py", [f"v{index}" for index in range(200)]
    loads = "".join(f"{name} = load_i32(x, {name[1:]})\n" for name in names)
    source = PRELUDE + as_step(f"{loads}return {' ^ '.join(names)}").replace("int:", "int:  #!")
    check(path, source, "too many variables", lambda: machine_module(path, "rv32", "rv32imc"))


def test_loop_too_long_for_viper_on_a_board(tmp_path):
    path = tmp_path / "family.py"
    loop = "while x:\n    for k in unrolled(99):\n        x = 3 * x + load_u8(x, k)"
    source = PRELUDE + as_step(loop).replace("int:", "int:  #!")
    check(path, source, "too long", lambda: viper_module(path, 4))
