"""What the best other engines cost, and the most that umlp may. See docs/developers/benchmarks.md.

Costs are in thousands, for nets A, B, C and D: modelled cycles on the M4 and M0+, and otherwise
instructions. Each budget is a guard about 10% above what was measured, and no target.
"""


def _cells(*thousands):
    return {net: round(1000 * cost) for net, cost in zip("ABCD", thousands, strict=False)}


INFERENCE = {
    "m4": _cells(51.3, 7.1, 5.1, 520),
    "m0": _cells(115, 13.9, 8.4, 1130),
    "rv32": _cells(93.5, 10.4, 5.6, 895),
}
INFERENCE["xtensawin"] = {net: round(1.15 * cost) for net, cost in INFERENCE["rv32"].items()}
FOUR_BIT_ALLOWANCE = 1.25
FLOAT_LIST_ALLOWANCE = {"B": 1.4, "C": 1.1}
VIPER_ON_M4 = _cells(326, 41.9, 24.5)  # instructions

# Instructions for one step.
TRAINING = {
    "m4": _cells(173, 28.5, 18.3),
    "m0": _cells(455, 61.7, 32.9),
    "rv32": _cells(376, 49.7, 25.2),
    "xtensawin": _cells(353, 48.5, 26.3),
}

LIBRARY_HEAP = 22_000  # in the benchmark, whose own names double MicroPython's table of them
LIBRARY_ALONE = 22_000
LEAST_HEAP = 43_000  # for net C
# Millions of M0+ instructions to import umlp and load net C, and the same beside 3,000 objects.
LOAD = {0: 14.6, 3000: 20.2}
HEAP_BEYOND_FILE = 9_000  # net A
# On the M0+, to make every layer of net A trainable, with its statistics.
TRAINER_INSTRUCTIONS = 53_000_000
TRAINER_HEAP = 184 * 1024  # so that it fits a Pico with room to spare
SMALL_TRAINER_HEAP = 70 * 1024  # net C
TRAINER_HEAP_BEYOND_WEIGHTS = 14_700  # net A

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


def _by_network(*millions):
    names = "keyword spotting", "ResNet-8", "wake words", "activity"
    return {name: round(1e6 * cost) for name, cost in zip(names, millions, strict=True)}


CONVOLUTIONS = {
    "m4": _by_network(4.0, 16.5, 7.8, 0.52),
    "m0": _by_network(6.9, 28.5, 18.8, 1.05),
    "rv32": _by_network(5.2, 22.3, 13.1, 0.78),
    "xtensawin": _by_network(6.05, 24.5, 14.6, 0.83),
}
XTENSA_KEYWORD_CYCLES = {"xtensawin": 6_850_000, "esp32": 6_100_000}  # modelled
# CMSIS-NN's. For wake words it is given the same network, with the dead channels removed.
CONVOLUTION_PEER = {
    "m4": _by_network(9.12, 35.2, 19.9, 1.03),
    "m0": _by_network(39.7, 137, 79.6, 3.71),
    "rv32": _by_network(16.2, 65.3, 29.6, 1.68),
}
ARENAS = {"keyword spotting": 21_000, "ResNet-8": 44_700, "wake words": 44_700, "activity": 5_088}
HEAP_TO_RUN_FROM_RAM = {"keyword spotting": 124_000, "ResNet-8": 214_000}
FAMILY_HEAP = 6_000
TWO_CORES_MICROSECONDS = 30_700  # for keyword spotting, by the emulated Pico's clock
TWO_CORES_HEAP = 106_000  # in use once it is loaded

# For each reading, by its channels and the layer's units, at 8 bits.
LSTM_STEP = {
    "m4": {(28, 20): 17_000, (40, 64): 70_500},
    "m0": {(28, 20): 29_700, (40, 64): 141_000},
    "rv32": {(28, 20): 20_200, (40, 64): 106_000},
}
