"""Goes to the board as umlp.kernels.machine_train, after a line that numbers each step."""

import micropython


@micropython.viper
def run(program: object, x: object) -> int:
    """The machine code replaces this body."""
    return 0
