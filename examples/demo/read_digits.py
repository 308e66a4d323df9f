"""Has a board read digits over its serial port: python read_digits.py MODEL CSV PORT"""

import sys

import numpy as np

import umlp_tools

SHADES = np.array(list(" .:-=+*#@"))
SHOWN = 8

model_path, table, port = sys.argv[1:]
rows = np.loadtxt(table, np.uint8, delimiter=",", skiprows=1)
pixels, written = rows[:, :-1], rows[:, -1].astype(str)

with umlp_tools.connect(port) as board:
    net = board.open(model_path)
    read = np.array(net.model.description.labels)[net.classify(pixels)]

print()
for line in pixels[:SHOWN].reshape(SHOWN, 8, 8).swapaxes(0, 1):
    print("  ".join("".join(SHADES[part // 2]) for part in line))
print("  ".join(f"read: {label} " for label in read[:SHOWN]))
print(f"\nThe board read {(read == written).sum()} of {len(read)} unseen digits correctly.")
