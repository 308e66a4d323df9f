"""Makes the `machine` and `machine_train` kernels: the viper steps as one native function each."""

import ast
from pathlib import Path

from . import mpy
from .allocate import allocate
from .cpus.cpu import Cpu
from .cpus.rv32 import Rv32
from .cpus.thumb1 import Thumb1
from .cpus.thumb2 import Dsp, Thumb2
from .cpus.xtensa import Xtensa
from .library import DEVICE
from .lower import lower
from .simplify import Functions, read_functions, simplify
from .target import Target

CPUS: dict[str, Cpu] = {
    "thumb1": Thumb1(),
    "thumb2": Thumb2(),
    "dsp": Dsp(),
    "rv32": Rv32(),
    "xtensa": Xtensa(),
}
_SOURCE = Path(__file__).with_name("source")

# Runs a program from source/machine.py's `link`.
# MicroPython passes (function, n_args, n_kw, args), and takes an object as the result.
_RUN = """
def run(arguments):
    step = ptr32(ptr32(arguments)[0])[3]
    work = ptr32(step)[0]
    ptr32(work)[0] = ptr32(arguments)[1]
    step += 4
    result = 0
    while result >= 0:
        number = ptr32(step)[0]
{dispatch}
    return result + result + 1
"""


def modules(target: Target) -> dict[str, bytes]:
    cpu = CPUS[target.kernel]
    files = {}
    for name, steps in kernel_steps(cpu).items():
        numbers = "".join(f"{step} = {number}\n" for number, step in enumerate(steps, 1))
        source = numbers.encode() + (_SOURCE / f"{name}.py").read_bytes()
        compiled = mpy.compile_source(source, f"{name}.py", target.arch)
        files[f"kernels/{name}.mpy"] = mpy.replace_last_function(compiled, machine_code(steps, cpu))
    return files


def kernel_steps(cpu: Cpu) -> dict[str, Functions]:
    """Each module's steps: the viper ones, with any that `cpu` has of its own."""
    steps = {}
    for suffix in ("", "_train"):
        paths = [DEVICE / "kernels" / f"viper{suffix}.py"]
        paths += [_SOURCE / f"{cpu.own_steps}{suffix}.py"] if cpu.own_steps else []
        steps["machine" + suffix] = read_functions(paths, cpu.idioms)
    steps["machine_train"] |= {name: steps["machine"][name] for name in ("list_wide", "softmax")}
    return steps


def machine_code(steps: Functions, cpu: Cpu) -> bytes:
    cases = ["break", *(_call(name, steps) for name in steps)]
    (run,) = ast.parse(_RUN.format(dispatch=_dispatch(cases, 0, "        "))).body
    assert isinstance(run, ast.FunctionDef)
    return cpu.assemble(*allocate(lower(simplify(run, {}, {}), steps, cpu), cpu))


def _call(name: str, steps: Functions) -> str:
    def stored(step: str) -> list[str]:
        return [each.arg for each in steps[step].args.args if each.arg != "work"]

    def size(step: str) -> int:
        return 4 + 4 * len(stored(step))

    places = {each: f"ptr32(step)[{index}]" for index, each in enumerate(stored(name), 1)}
    arguments = ", ".join(places.get(each.arg, "work") for each in steps[name].args.args)
    call = f"result = {name}({arguments})\nstep += {size(name)}"
    if name == "locate":
        call += f"\nif result == -2:\n    result = 0\n    step += {size('scale') + size('narrow')}"
    return call


def _dispatch(cases: list[str], first: int, indent: str) -> str:
    """A binary search for the case with the step's number."""
    if len(cases) == 1:
        return "\n".join(indent + line for line in cases[0].splitlines())
    half = len(cases) // 2
    lower_half = _dispatch(cases[:half], first, indent + "    ")
    upper_half = _dispatch(cases[half:], first + half, indent + "    ")
    return f"{indent}if number < {first + half}:\n{lower_half}\n{indent}else:\n{upper_half}"
