"""The kernel compiler's encodings against capstone, and its choice of kernel for each board.

Capstone has no Xtensa; that back end is checked by running it.
"""

import io

import capstone
import pytest

from umlp_tools.kernels import Target, library, machine, mpy
from umlp_tools.kernels.ops import Register

THUMB = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)
RISC_V = capstone.Cs(capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV32 | capstone.CS_MODE_RISCVC)
DSP_ONLY = {"smlabb", "smlatb", "smladx", "smlald", "smulwb", "qadd16", "ssub16", "pkhtb", "uxtb16"}
r = [Register(number) for number in range(32)]


def instructions(kernel):
    cpu = machine.CPUS[kernel]
    for steps in machine.kernel_steps(cpu).values():
        code = machine.machine_code(steps, cpu)
        decoded = list((RISC_V if kernel == "rv32" else THUMB).disasm(code, 0))
        assert sum(instruction.size for instruction in decoded) == len(code)
        yield from decoded


def test_thumb1_has_only_what_a_cortex_m0_runs():
    assert {each.mnemonic for each in instructions("thumb1") if each.size == 4} <= {"bl"}


def test_only_the_dsp_kernel_has_dsp_instructions():
    assert {each.mnemonic for each in instructions("dsp")} >= DSP_ONLY
    assert not {each.mnemonic for each in instructions("thumb2")} & DSP_ONLY


def test_rv32_needs_no_extension_but_m_and_c():
    base = "add addi sub neg mul and andi or ori xor xori sll slli srl srli sra srai lui li mv j jr"
    memory = "lbu lh lhu lw sb sh sw beq bne blt bge bltu bgeu beqz bnez bltz bgez"
    used = {each.mnemonic.removeprefix("c.") for each in instructions("rv32")}
    assert used <= {*base.split(), *memory.split()}


@pytest.mark.parametrize(
    ("kernel", "operation", "text"),
    [
        ("thumb1", ("mul", r[1], r[2], r[1]), "muls r1, r2, r1"),
        ("thumb1", ("add", r[9], r[3], r[9]), "add sb, r3"),
        ("thumb1", ("add", r[1], r[2], -200), "mov r1, r2; subs r1, #0xc8"),
        ("thumb1", ("and", r[1], r[2], 0xFFFF), "uxth r1, r2"),
        ("thumb1", ("sxth", r[1], r[2]), "sxth r1, r2"),
        ("thumb2", ("and", r[9], r[2], 0x7F007F), "and sb, r2, #0x7f007f"),
        ("thumb2", ("and", r[1], r[2], 0x7FFFFF), "ubfx r1, r2, #0, #0x17"),
        ("thumb2", ("xor", r[1], r[2], 0x8000), "eor r1, r2, #0x8000"),
        ("thumb2", ("mla", r[1], r[2], r[3], r[4]), "mla r1, r2, r3, r4"),
        ("thumb2", ("usat", r[1], r[2], 7), "usat r1, #7, r2"),
        ("thumb2", ("ssat16", r[1], r[2]), "ssat r1, #0x10, r2"),
        ("thumb2", ("add_top", r[1], r[2], r[3]), "add.w r1, r2, r3, lsr #16"),
        ("thumb2", ("masked", r[1], r[2], 12, r[3]), "and.w r1, r3, r2, lsr #12"),
        ("dsp", ("smladx", r[1], r[2], r[3], r[4]), "smladx r1, r2, r3, r4"),
        ("dsp", ("smlabb", r[1], r[2], r[3], r[4]), "smlabb r1, r2, r3, r4"),
        ("dsp", ("smlatb", r[1], r[2], r[3], r[4]), "smlatb r1, r2, r3, r4"),
        ("dsp", ("smlald", r[1], r[2], r[1], r[2], r[3], r[4]), "smlald r1, r2, r3, r4"),
        ("dsp", ("smulwb", r[1], r[2], r[3]), "smulwb r1, r2, r3"),
        ("dsp", ("qadd16", r[1], r[2], r[3]), "qadd16 r1, r2, r3"),
        ("dsp", ("ssub16", r[1], r[2], r[3]), "ssub16 r1, r2, r3"),
        ("dsp", ("top_halves", r[1], r[2], r[3]), "pkhtb r1, r2, r3, asr #0x10"),
        ("dsp", ("uxtb16", r[1], r[2], 8), "uxtb16 r1, r2, ror #8"),
        ("rv32", ("sar", r[5], r[6], 16), "srai t0, t1, 0x10"),
        ("rv32", ("and", r[10], r[11], r[10]), "c.and a0, a1"),
        ("rv32", ("add", r[5], r[6], -72), "addi t0, t1, -0x48"),
    ],
)
def test_encoding(kernel, operation, text):
    code = machine.CPUS[kernel].compute(*operation)
    decoded = (RISC_V if kernel == "rv32" else THUMB).disasm(code, 0)
    assert "; ".join(f"{each.mnemonic} {each.op_str}" for each in decoded) == text


@pytest.mark.parametrize(
    ("arch", "version", "kernel", "suffix"),
    [
        (4, (6, 3), "thumb1", ".mpy"),
        (6, (6, 3), "thumb2", ".mpy"),  # armv7em, which a Cortex-M3 reports
        (7, (6, 3), "dsp", ".mpy"),
        (9, (6, 3), "plain", ".mpy"),  # ESP8266
        (10, (6, 3), "xtensa", ".mpy"),
        (11, (6, 3), "rv32", ".mpy"),
        (2, (6, 3), "viper", ".mpy"),
        (0, (6, 3), "plain", ".mpy"),
        (4, (6, 2), "plain", ".mpy"),
        (4, (7, 0), "viper", ".py"),
        (0, (0, 0), "plain", ".py"),
    ],
)
def test_what_a_board_gets(arch, version, kernel, suffix):
    target = Target.reported(version[0] | version[1] << 8 | arch << 10, "any")
    assert target.kernel == kernel
    assert bool(target.note) == (version != (6, 3))
    files = library(target)
    assert all(name.endswith(suffix) for name in files)
    stem = "machine" if kernel in machine.CPUS else kernel
    assert {f"kernels/{stem}{suffix}", f"kernels/{stem}_train{suffix}"} <= files.keys()


def test_no_module_keeps_its_neighbour_in_the_heap_alive():
    # py/bc.h puts a module's constants after its names. With none, that is past the allocation.
    for path, compiled in library(Target("armv6m", 0x306, "rp2")).items():
        file = io.BytesIO(compiled[4:])
        names, constants = mpy._read_number(file), mpy._read_number(file)
        assert constants or (names + 1) // 2 % 4, f"give {path} a constant, as checksum.py has"
