"""What the best other engines cost, and the most that umlp may. docs/performance.md has the method.

Costs are in thousands, for nets A, B, C and D: modelled cycles on the M4 and M0+, and otherwise
instructions.
"""


def _cells(*thousands):
    return {net: round(1000 * cost) for net, cost in zip("ABCD", thousands, strict=False)}


INFERENCE = {
    "m4": _cells(61, 10, 7.5, 470),
    "m0": _cells(135, 18, 12, 1170),
    "rv32": _cells(116, 13, 8, 840),
    "xtensawin": _cells(125, 14, 9, 900),
}
FOUR_BIT_ALLOWANCE = 1.25
VIPER_ON_M4 = _cells(400, 45, 25, 3200)  # instructions
FLOAT_LIST_ON_M4 = {"B": 45_000, "C": 22_000}  # instructions

# Instructions for one step.
TRAINING = {"m4": _cells(280, 45, 30)} | dict.fromkeys(
    ("m0", "rv32", "xtensawin"), _cells(600, 70, 40)
)

LIBRARY_HEAP = 12_000
HEAP_BEYOND_FILE = 6_000  # net A
TRAINER_HEAP_BEYOND_WEIGHTS = 8_000  # net A

C_PEERS = {
    "m4": {"CMSIS-NN": _cells(122, 8.29, 4.74, 707), "TinyMaix": _cells(144, 9.2, 4.98, 804)},
    "m0": {
        "CMSIS-NN": _cells(420, 26, 13.5, 2352),
        "TinyMaix": _cells(405, 48.4, 37.9, 2989),
        "BitNetMCU": _cells(480, 24.4, 10, 2546),
    },
    "rv32": {
        "CMSIS-NN": _cells(276, 14.8, 6.36, 1473),
        "TinyMaix": _cells(232, 31, 25.2, 1839),
        "BitNetMCU": _cells(282, 14.4, 5.9, 1494),
    },
}
TRAINING_PEERS = {
    "m4": {"ulab": _cells(2803, 190, 105), "AIfES": _cells(5318, 257, 96.5)},
    "m0": {"ulab": _cells(17317, 1140, 488)},
}


def best_peer(peers, cpu, net):
    """(cost, name), or None where no peer was measured."""
    costs = [(cells[net], name) for name, cells in peers.get(cpu, {}).items() if net in cells]
    return min(costs, default=None)
