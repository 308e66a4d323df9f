"""One back end for each family of CPUs."""

from .cpu import Cpu
from .dsp import Dsp
from .mac16 import Mac16
from .rv32 import Rv32
from .thumb1 import Thumb1
from .thumb2 import Thumb2
from .xtensa import Xtensa

CPUS: dict[str, Cpu] = {
    "thumb1": Thumb1(),
    "thumb2": Thumb2(),
    "dsp": Dsp(),
    "rv32": Rv32(),
    "xtensa": Xtensa(),
    "mac16": Mac16(),
}
