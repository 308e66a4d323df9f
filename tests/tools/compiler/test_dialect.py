"""Programs whose right answers are written down, on every back end."""

import struct

import pytest

import boards

from .running import BOARDS, FILLINGS, in_machine_code, in_python, in_viper

HELPERS = """
def add(a: int, b: int) -> int:
    return a + b

def stored(at: int, value: int) -> int:
    store_32(at, value)
    return 1

def find(at: int, wanted: int) -> int:
    for row in range(3):
        for column in range(3):
            if load_u8(at, 3 * row + column) == wanted:
                return 10 * row + column
    return -1

def twice(function, x: int) -> int:
    return function(function(x, x), x)
"""
# The body of a step, and its result. `x` is 1, but the compiler cannot know that.
CASES = {
    "nested_calls": ("return add(x + 1, add(x + 100, 5))", 108),
    "for_variable_set_later": ("for i in range(3):\n    x += 0\ni = 50\nreturn i + x", 51),
    "unrolled_variable_set_later": ("for i in unrolled(2):\n    pass\ni = 50\nreturn i + x", 51),
    "for_variable_set_inside": ("for i in range(4):\n    x += i\n    i = 9\nreturn x + i", 16),
    "stop_is_read_once": ("n = x + 2\nfor i in range(n):\n    n += i\nreturn n", 6),
    "break_in_for_in_while": (
        "while x < 5:\n    for i in range(3):\n        break\n    x += 1\nreturn x",
        5,
    ),
    "break_in_unrolled_in_while": (
        "while x < 5:\n    for i in unrolled(3):\n        break\n    x += 1\nreturn x",
        5,
    ),
    "unsigned_shift": ("u = -x\nreturn shift_right_unsigned(u, 28)", 15),
    "signed_shift": ("u = -x\nreturn u >> 28", -1),
    "product_by_halves": (
        "a, m = x * 0x12344321, x * 40000\nreturn (a >> 16) * m + ((a & 0xFFFF) * m >> 16)",
        0x12344321 * 40000 >> 16,
    ),
    **{
        f"byte_{offset}": (
            f"store_8(data + {offset} * x, 200)\nreturn load_u8(data, {offset})",
            200,
        )
        for offset in (32, 300, 4100)
    },
    "far_store": ("store_16(data, -7, 2050)\nreturn load_i16(data + 4100 * x)", -7),
    "far_behind": ("store_8(data, -9)\nreturn load_i8(data + 4100 * x, -4100)", -9),
    "range_of_a_variable": ("for i in range(x + 3):\n    x += i\nreturn x", 7),
    "negation": ("y = -x\nreturn y * 10 + ~x + x", -11),
    "variable_index": ("store_32(data, 77, 3)\nreturn load_i32(data, x + 2)", 77),
    "load_before_later_store": ("store_32(data, 5)\nreturn load_i32(data) + stored(data, 9)", 6),
    "load_again_after_store": ("store_8(data + x, 1)\nreturn x + load_i32(data)", 258),
    "load_again_after_step": ("store_32(data, 6, 1)\ndata += 4 * x\nreturn x + load_i32(data)", 7),
    "short_circuit": (
        "store_32(data, 5)\nif x or stored(data, 9):\n    x = 2\nreturn load_i32(data)",
        5,
    ),
    "return_from_nested_loops": (
        "for i in range(9):\n    store_8(data, i + 40, i)\nreturn find(data, 46 + x)",
        21,
    ),
    "helper_as_argument": ("return twice(add, x + 4)", 15),
    "swap": ("y = 7\nx, y = y, x\nreturn 10 * x + y", 71),
    "layout": (
        "view = Inner(data)\nview.tiny = -x\nreturn size_of(Inner) * 1000 + load_u8(data, 4)",
        16255,
    ),
}


def step(name, body):
    lines = ["data = arguments.data", "store_32(data, 1)", "x = load_i32(data)", *body.split("\n")]
    indented = "".join(f"    {line}\n" for line in lines)
    return f"@step\ndef {name}(arguments: Arguments) -> int:\n{indented}"


def results(outcomes):
    return {name: [result for result, _ in each] for name, each in outcomes.items()}


def each_tier(device):
    return [in_viper] if device.name == "unix" else [in_machine_code, in_viper]


@boards.on("unix", *BOARDS)
def test_known_answers(device, tmp_path):
    source = HELPERS + "".join(step(name, body) for name, (body, _) in CASES.items())
    expected = {name: [result] * len(FILLINGS) for name, (_, result) in CASES.items()}
    for run in each_tier(device):
        assert results(run(source, device, tmp_path)) == expected


def clamped(value, least, most):
    return max(least, min(value, most))


def signed(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


# What the intrinsics with no one-line body must give, by Python's own long numbers.
MEANINGS = {
    "multiply_high(a, b)": lambda a, b: a * b >> 32,
    "multiply_q16(a, low_i16(b))": lambda a, b: a * signed(b, 16) >> 16,
    "leading_zeros(a)": lambda a, b: 32 - (a % 2**32).bit_length(),
    "uqsub8(a, b)": lambda a, b: sum(
        max((a >> at) % 256 - (b >> at) % 256, 0) << at for at in (0, 8, 16, 24)
    ),
    "saturate_signed(a, 1)": lambda a, b: clamped(a, -1, 0),
    "saturate_signed(a, 8)": lambda a, b: clamped(a, -128, 127),
    "saturate_signed(a, 16)": lambda a, b: clamped(a, -32768, 32767),
    "saturate_signed(a, 31)": lambda a, b: clamped(a, -(2**30), 2**30 - 1),
    "saturate_unsigned(a, 8)": lambda a, b: clamped(a, 0, 255),
    "saturate_unsigned(a, 31)": lambda a, b: max(a, 0),
}


@boards.on("unix", *BOARDS)
def test_intrinsics_mean_what_they_say(device, tmp_path):
    source, expected = "", {}
    for number, (call, meaning) in enumerate(MEANINGS.items()):
        walk = (
            "for at in range(data + 8, data + 2008, 8):\n    a, b = load_i32(at), load_i32(at, 1)"
        )
        source += step(f"s{number}", f"{walk}\n    x = low_i32(31 * x + {call})\nreturn x")
        expected[f"s{number}"] = []
        for filling in FILLINGS:
            total = 1
            for a, b in struct.iter_unpack("<ii", filling[8:2008]):
                total = signed(31 * total + meaning(a, b), 32)
            expected[f"s{number}"].append(total)
    assert results(in_python(source)) == expected
    for run in each_tier(device):
        assert results(run(source, device, tmp_path)) == expected


@pytest.mark.parametrize("rounds", [30, 180])
@boards.on(*(name for name in BOARDS if name != "esp32"))  # whose branches are those of xtensawin
def test_branches_reach_across_long_code(device, tmp_path, rounds):
    work = (
        f"for k in unrolled({rounds}):\n            x = x * 77 + load_i16(data, k * 9) + 0x1234567"
    )
    arms = f"    if i != 1:\n        {work}\n    elif x:\n        {work}"
    source = step("long", f"for i in range(3):\n{arms}\nreturn x")
    assert in_machine_code(source, device, tmp_path) == in_python(source)


@boards.on("m0")
def test_long_viper_compiles_on_a_cortex_m0(device, tmp_path):
    work = "    for k in unrolled(25):\n        x = x * 77 + load_i16(data, k + 2)\n"
    arms = "".join(
        f"if load_u8(data, {8 + arm}) & 1:\n{work}    if x & {2 << arm} == 0:\n        return x\n"
        for arm in range(6)
    )
    source = step("long", arms + "return -x")
    assert in_viper(source, device, tmp_path) == in_python(source)


@boards.on("unix", *BOARDS)
def test_parts_let_a_loop_be_longer_than_viper_can_jump(device, tmp_path):
    parts = """
@part
def inner(view: Arguments) -> None:
    for k in unrolled(40):
        store_32(view.data, low_i32(load_i32(view.data) * 77 + load_i16(view.data, k + 2)))
@part
def outer(view: Arguments) -> None:
    for _ in range(2):
        inner(view)
"""
    loop = "for _ in range(3):\n" + 4 * "    outer(arguments)\n"
    source = parts + step("long", loop + "return load_i32(data)")
    for run in each_tier(device):
        assert run(source, device, tmp_path) == in_python(source)
