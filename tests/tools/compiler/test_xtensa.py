"""Scheduling, zero-overhead loops and MAC16, as the model of Xtensa's cycles sees them."""

import pytest

from boards import on
from boards.cost import xtensa_cost
from boards.xtensa_cycles import decode
from umlp_tools.builder import Target
from umlp_tools.builder.sources import KERNELS
from umlp_tools.compiler import CPUS, machine_module
from umlp_tools.compiler.family import Family
from umlp_tools.compiler.machine import machine_code
from umlp_tools.compiler.ops import Op, Register
from umlp_tools.compiler.schedule import schedule

from .running import BOARDS, PRELUDE, in_machine_code, in_python

LOOP = """
@method
def repeat(function: int, count: int, keywords: int, arguments: int) -> int:
    at, total = arguments, 0
    for _ in range(load_word(arguments) >> 1):
        {}
    return total | 1
"""
XTENSAWIN = 6 | 3 << 8 | 10 << 10


@pytest.mark.parametrize(
    ("device", "body", "cycles"),
    [
        # The count fills one wait, and the other stays: five instructions, a stall and a branch.
        ("xtensawin", "total += load_i32(at) * count", 5 + 1 + 2),
        ("xtensawin", "total += load_i32(at) * count + load_i32(at, 1) * count", 8 + 2),
        ("esp32", "total += load_u8(at) * count + load_u8(at, 1)", 5 + 1),
        # Three to start, three loads, the loop and its padding, the products, and the total.
        ("esp32", "total = dot_i16(at, at, total, 5)", 3 + 3 + 2 + 20 + 1 + 4),
    ],
    indirect=["device"],
)
def test_cycles_of_a_known_loop(device, tmp_path, body, cycles):
    (path := tmp_path / "family.py").write_text(PRELUDE + LOOP.format(body))
    device.put({"lib/family.mpy": machine_module(path, BOARDS[device.name], "xtensawin")})
    few, many = (
        xtensa_cost(device, "from family import repeat", f"repeat({count})").cycles
        for count in (20_000, 30_000)
    )
    assert round((many - few) / 10_000) == cycles


@pytest.mark.parametrize("cpu", ["xtensa", "rv32"])
@pytest.mark.parametrize(
    ("stored_at", "loaded_from", "may_pass"),
    [("p", "q", False), ("stack", "stack", False), ("stack", "q", True), ("p", "stack", True)],
)
def test_a_load_passes_a_store_only_if_they_cannot_overlap(cpu, stored_at, loaded_from, may_pass):
    """The store waits for the product, and only the load could fill that wait."""
    product, loaded, p, q, stack = map(Register, (10, 11, 12, 13, CPUS[cpu].stack_pointer))
    addresses = {"p": p, "q": q, "stack": stack}
    ops = [
        Op("mul", (product,), (product, product)),
        Op("store", (), (product, addresses[stored_at], 0)),
        Op("load", (loaded,), (addresses[loaded_from], 0)),
        Op("leave", (), (loaded,)),
    ]
    assert schedule(ops, CPUS[cpu])[1].name == ("load" if may_pass else "store")


def instructions(path, cpu):
    """Yield each one's offset in its step, and its code."""
    source = Family(path, 4, cpu)
    for entry in source.entries():
        code, at = machine_code(source, entry, CPUS[cpu]), 0
        while at < len(code):
            size = decode(code[at:] + b"\0").size
            yield at, code[at : at + size]
            at += size


def test_an_s2_gets_no_instruction_that_it_lacks():
    for _, code in instructions(KERNELS / "convolution.py", "xtensa"):
        assert code[0] != 0x76 and code[0] & 15 != 4


def test_a_loops_first_instruction_lies_in_one_word(tmp_path):
    """A chip demands that, and QEMU does not. Each store moves the loop on by three bytes."""
    source = "".join(
        f"""
@step
def after{stores}(arguments: Arguments) -> int:
    data = arguments.data
    for index in unrolled({stores}):
        store_8(data, data, index)
    return dot_i16(data, data, 0, 1)
"""
        for stores in range(1, 5)
    )
    (path := tmp_path / "family.py").write_text(PRELUDE + source)
    starts = [at + 3 for at, code in instructions(path, "mac16") if code[0] == 0x76]
    assert sorted(start % 4 for start in starts) == [0, 0, 1, 1]


@on("esp32")
def test_loops_that_are_long_or_end_in_a_branch(device, tmp_path):
    """The longest zero-overhead loop has 256 bytes, and these lie on both sides of that."""
    source = "".join(
        f"""
@step
def sum{terms}(arguments: Arguments) -> int:
    data, total = arguments.data, 0
    for _ in range(load_u8(data) & 7):
        for index in unrolled({terms}):
            total += load_u8(data, index)
        if total & 1:
            total += 77
    return total
"""
        for terms in range(44, 54)
    )
    assert in_machine_code(source, device, tmp_path) == in_python(source)


@pytest.mark.parametrize(
    ("machine", "kernel"),
    [
        ("Generic ESP32 module with ESP32", "mac16"),
        ("Generic ESP32 module with SPIRAM with ESP32", "mac16"),
        ("Generic ESP32 module with ESP32-D2WD", "mac16"),
        ("Generic ESP32 module with ESP32-UNICORE", "mac16"),
        ("M5Stack ATOM with ESP32-PICO-D4", "mac16"),
        ("Silicognition ManT1S with ESP32-PICO-V3-02", "mac16"),
        ("Arduino Nano ESP32 with ESP32-S3", "mac16"),
        ("Generic ESP32S3 module with Octal-SPIRAM with ESP32S3", "mac16"),
        ("TinyS3 with ESP32-S3-FN8", "mac16"),
        ("Generic ESP32S2 module with ESP32S2", "xtensa"),
        ("LOLIN_S2_PICO with ESP32-S2FN4R2", "xtensa"),
        ("My S2 board with ESP32", "xtensa"),
        ("Module with ESP32-S9", "xtensa"),
        ("ESP32", "xtensa"),
        ("", "xtensa"),
    ],
)
def test_mac16_is_only_for_a_chip_that_is_sure_to_have_it(machine, kernel):
    assert Target.reported(XTENSAWIN, "esp32", machine).kernel == kernel
    assert Target.reported(XTENSAWIN + (1 << 10), "esp32", machine).kernel == "rv32"
