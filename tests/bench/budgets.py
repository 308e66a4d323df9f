"""What the best other engines cost, and the most that umlp may. docs/performance.md has the method.

Costs are in thousands, for nets A, B, C and D: modelled cycles on the M4 and M0+, and otherwise
instructions.
"""


def _cells(*thousands):
    return {net: round(1000 * cost) for net, cost in zip("ABCD", thousands, strict=False)}


# D's leave room for how many of its units training happens to leave active.
INFERENCE = {
    "m4": _cells(51.3, 7.0, 4.7, 520),
    "m0": _cells(108, 13, 8.0, 1100),
    "rv32": _cells(87.3, 9.5, 5.2, 870),
}
INFERENCE["xtensawin"] = {net: round(1.15 * cost) for net, cost in INFERENCE["rv32"].items()}
FOUR_BIT_ALLOWANCE = 1.25
FLOAT_LIST_ALLOWANCE = {"B": 1.6, "C": 1.15}
VIPER_ON_M4 = _cells(326, 41.9, 24.5)  # instructions

# Instructions for one step.
TRAINING = {"m4": _cells(280, 45, 30)} | dict.fromkeys(
    ("m0", "rv32", "xtensawin"), _cells(600, 70, 40)
)

LIBRARY_HEAP = 14_000
LIBRARY_PEAK = 22_000
HEAP_BEYOND_FILE = 9_000  # net A
TRAINER_HEAP_BEYOND_WEIGHTS = 12_000  # net A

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
