"""Encodings and the choice of instructions, as capstone reads them.

Capstone has no Xtensa; that back end is checked by running it.
"""

import capstone
import pytest

from umlp_tools.compiler import CPUS
from umlp_tools.compiler.family import Family
from umlp_tools.compiler.machine import machine_code
from umlp_tools.compiler.ops import Register, Shift
from umlp_tools.compiler.tree import Item

from .random_programs import program
from .running import PRELUDE

THUMB = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)
RISC_V = capstone.Cs(capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV32 | capstone.CS_MODE_RISCVC)
DSP_ONLY = {
    *("smlabb", "smlatb", "smlad", "smlald", "smulwb", "smlawb", "smmul", "smmla"),
    *("qadd16", "ssub16", "uqsub8", "pkhtb", "pkhbt", "uxtb16", "sxtb16"),
}
RANDOM = "".join(program(seed, 8, machine=True) for seed in range(30))
RANDOM += "@step\ndef rare(a):\n    return a + multiply_q16(low_halves(a, a), load_i16(a))\n"
r = [Register(number) for number in range(32)]

COMPUTING = [
    ("thumb1", ("mul", r[1], r[2], r[1]), "muls r1, r2, r1"),
    ("thumb1", ("add", r[9], r[3], r[9]), "add sb, r3"),
    ("thumb1", ("add", r[1], r[2], -200), "mov r1, r2; subs r1, #0xc8"),
    ("thumb1", ("and", r[1], r[2], 0xFFFF), "uxth r1, r2"),
    ("thumb1", ("low_i16", r[1], r[2]), "sxth r1, r2"),
    ("thumb2", ("and", r[9], r[2], 0x7F007F), "and sb, r2, #0x7f007f"),
    ("thumb2", ("and", r[1], r[2], 0x7FFFFF), "ubfx r1, r2, #0, #0x17"),
    ("thumb2", ("xor", r[1], r[2], 0x8000), "eor r1, r2, #0x8000"),
    ("thumb2", ("mla", r[1], r[2], r[3], r[4]), "mla r1, r2, r3, r4"),
    ("thumb2", ("saturate_unsigned", r[1], r[2], 7), "usat r1, #7, r2"),
    ("thumb2", ("saturate_signed", r[1], r[2], 16), "ssat r1, #0x10, r2"),
    ("dsp", ("smlad", r[1], r[2], r[3], r[4]), "smlad r1, r2, r3, r4"),
    ("dsp", ("smlabb", r[1], r[2], r[3], r[4]), "smlabb r1, r2, r3, r4"),
    ("dsp", ("smlatb", r[1], r[2], r[3], r[4]), "smlatb r1, r2, r3, r4"),
    ("dsp", ("smlald", r[1], r[2], r[1], r[2], r[3], r[4]), "smlald r1, r2, r3, r4"),
    ("dsp", ("multiply_q16", r[1], r[2], r[3]), "smulwb r1, r2, r3"),
    ("dsp", ("qadd16", r[1], r[2], r[3]), "qadd16 r1, r2, r3"),
    ("dsp", ("ssub16", r[1], r[2], r[3]), "ssub16 r1, r2, r3"),
    ("dsp", ("top_halves", r[1], r[2], r[3]), "pkhtb r1, r2, r3, asr #0x10"),
    ("dsp", ("uxtb16", r[1], r[2], 8), "uxtb16 r1, r2, ror #8"),
    ("rv32", ("sar", r[5], r[6], 16), "srai t0, t1, 0x10"),
    ("rv32", ("and", r[10], r[11], r[10]), "c.and a0, a1"),
    ("rv32", ("add", r[5], r[6], -72), "addi t0, t1, -0x48"),
    ("thumb1", ("rev16", r[1], r[2]), "rev16 r1, r2"),
    ("thumb2", ("mls", r[1], r[2], r[3], r[4]), "mls r1, r2, r3, r4"),
    ("thumb2", ("rsb", r[1], r[2], 30), "rsb.w r1, r2, #0x1e"),
    ("thumb2", ("and", r[1], r[2], -4), "bic r1, r2, #3"),
    ("thumb2", ("leading_zeros", r[1], r[2]), "clz r1, r2"),
    ("thumb2", ("multiply_high", r[1], r[2], r[3], r[4]), "smull r2, r1, r3, r4"),
    ("dsp", ("multiply_high", r[1], r[2], r[3]), "smmul r1, r2, r3"),
    ("dsp", ("smlad", r[1], r[2], r[3], r[4]), "smlad r1, r2, r3, r4"),
    ("dsp", ("smlawb", r[1], r[2], r[3], r[4]), "smlawb r1, r2, r3, r4"),
    ("dsp", ("low_halves", r[1], r[2], r[3]), "pkhbt r1, r3, r2, lsl #0x10"),
    ("dsp", ("sxtb16", r[1], r[2], 0), "sxtb16 r1, r2"),
    ("rv32", ("multiply_high", r[5], r[6], r[7]), "mulh t0, t1, t2"),
]
SHIFTING = [
    ("thumb2", ("add", Shift("shr", 16), r[1], r[2], r[3]), "add.w r1, r2, r3, lsr #16"),
    ("thumb2", ("and", Shift("shr", 12), r[1], r[3], r[2]), "and.w r1, r3, r2, lsr #12"),
    ("thumb2", ("saturate_unsigned", Shift("sar", 15), r[1], r[2], 8), "usat r1, #8, r2, asr #0xf"),
]
ACCESSING = [
    ("thumb1", ("load", Item(2), r[1], r[2], r[3]), "ldrsh r1, [r2, r3]"),
    ("thumb1", ("load", Item(1), r[1], r[2], 31), "ldrb r1, [r2, #0x1f]; sxtb r1, r1"),
    ("thumb2", ("load", Item(2), r[1], r[2], r[3], 1), "ldrsh.w r1, [r2, r3, lsl #1]"),
    ("thumb2", ("store", Item(1), r[1], r[2], -255), "strb r1, [r2, #-0xff]"),
    ("rv32", ("load", Item(1), r[5], r[6], -2048), "lb t0, -0x800(t1)"),
    ("rv32", ("store", Item(4), r[10], r[11], 128), "sw a0, 0x80(a1)"),
]


def decoded(cpu, code):
    instructions = list((RISC_V if cpu == "rv32" else THUMB).disasm(code, 0))
    assert sum(each.size for each in instructions) == len(code)
    return instructions


def text(instructions):
    return "; ".join(f"{each.mnemonic} {each.op_str}" for each in instructions)


def compiled(cpu, source, folder):
    (folder / "family.py").write_text(PRELUDE + source)
    family = Family(folder / "family.py", 4, cpu)
    codes = (machine_code(family, entry, CPUS[cpu]) for entry in family.entries())
    return [each for code in codes for each in decoded(cpu, code)]


@pytest.mark.parametrize(
    ("encoder", "cpu", "operation", "expected"),
    [
        *(("compute", *row) for row in COMPUTING),
        *(("compute_shifted", *row) for row in SHIFTING),
        ("extract", "thumb1", (r[1], r[2], 4, 8), "lsls r1, r2, #0x14; lsrs r1, r1, #0x18"),
        *(("access", *row) for row in ACCESSING),
    ],
)
def test_encoding(encoder, cpu, operation, expected):
    assert text(decoded(cpu, getattr(CPUS[cpu], encoder)(*operation))) == expected


@pytest.mark.parametrize(
    ("cpu", "expected"),
    [
        ("thumb1", "dsb sy; sev ; wfe "),
        ("dsp", "dsb sy; sev ; wfe "),
        ("rv32", "fence ; sgtz zero, ra; sltz zero, zero"),  # slt x0, x0, x1; slt x0, x0, x0
    ],
)
def test_events(cpu, expected):
    assert text(decoded(cpu, CPUS[cpu].send_event + CPUS[cpu].wait_for_event)) == expected


def test_thumb1_has_only_what_a_cortex_m0_runs(tmp_path):
    instructions = compiled("thumb1", RANDOM, tmp_path)
    assert {each.mnemonic for each in instructions if each.size == 4} <= {"bl", "dmb"}
    assert not [each for each in instructions if each.mnemonic.startswith(("it", "cb"))]


def test_only_the_dsp_back_end_has_dsp_instructions(tmp_path):
    def used(cpu):
        names = {each.mnemonic for each in compiled(cpu, RANDOM, tmp_path)}
        return {name for name in DSP_ONLY if any(each.startswith(name) for each in names)}

    assert (used("dsp"), used("thumb2")) == (DSP_ONLY, set())


def test_rv32_needs_no_extension_but_m_and_c(tmp_path):
    allowed = """
        add addi addi16sp sub neg not mul mulh and andi or ori xor xori sll slli srl srli sra srai
        lui li mv j jr jalr fence lb lbu lh lhu lw lwsp sb sh sw swsp
        beq bne blt bge bltu bgeu beqz bnez bltz bgez bgtz blez
    """
    used = {each.mnemonic.removeprefix("c.") for each in compiled("rv32", RANDOM, tmp_path)}
    assert used <= set(allowed.split())


DOT = """
class Dot(Record):
    left: int
    right: int
    count: int
@step
def dot(job: Dot) -> int:
    left, right, total = job.left, job.right, 0
    for _ in range(job.count):
        total += load_i32(left) * load_i32(right)
        left, right = left + 4, right + 4
    return total
"""


@pytest.mark.parametrize(
    ("cpu", "loop"),
    [
        ("thumb1", ["ldm", "ldm", "muls", "adds", "subs", "bne"]),
        ("thumb2", ["ldr", "ldr", "mla", "subs", "bne"]),
        ("rv32", ["c.lw", "c.lw", "c.addi", "mul", "c.addi", "c.add", "c.addi", "c.bnez"]),
    ],
)
def test_a_plain_loop_wastes_nothing(tmp_path, cpu, loop):
    names = [each.mnemonic for each in compiled(cpu, DOT, tmp_path)]
    end = names.index(loop[-1]) + 1
    assert names[end - len(loop) : end] == loop


@pytest.mark.parametrize(
    ("cpu", "expected"),
    [("thumb1", "ldr r0, [r0]; bx lr"), ("rv32", "c.lw a0, 0(a0); c.jr ra")],
)
def test_a_small_step_saves_nothing_and_folds_constant_arguments(tmp_path, cpu, expected):
    helper = "def get(at, flag):\n    if flag:\n        return 5\n    return load_i32(at)\n"
    source = helper + "@step\ndef f(at):\n    return get(at, False)\n"
    assert text(compiled(cpu, source, tmp_path)) == expected
