"""Runs on the PC: writes made-up gestures, as `umlp record` would save them from record.py.

gestures.csv and later.csv hold punches and flexes, and twist.csv holds a third gesture.
"""

import numpy as np

RATE_HZ = ROWS = 119
AT_REST = (0, 0, 1, 0, 0, 0)  # acceleration in g, then rotation in degrees a second
NOISE = (0.03, 0.03, 0.03, 3, 3, 3)
SWINGS = {
    "punch": (2.5, 0.3, 0.4, 20, 60, -40),
    "flex": (0.5, -0.3, 2, -30, 250, 30),
    "twist": (-1, 2, -0.5, 300, -80, 60),
}

random = np.random.default_rng(0)


def gesture(name):
    """A swing that dies away. No two have the same speed, strength or direction."""
    seconds = np.arange(ROWS) / RATE_HZ * random.uniform(0.85, 1.15)
    fading = np.cos(10 * seconds) * np.exp(-3 * seconds)
    swing = np.multiply(SWINGS[name], random.uniform(0.75, 1.25, len(AT_REST)))
    return random.normal(AT_REST + np.outer(fading, swing), NOISE)


def write(path, names):
    with open(path, "w") as file:
        print("ax,ay,az,gx,gy,gz,label", file=file)
        for name in names:
            for reading in gesture(name).round(3):
                print(*reading, name, sep=",", file=file)
            print(file=file)


write("gestures.csv", ["punch"] * 20 + ["flex"] * 20)
write("later.csv", ["punch", "flex", "flex", "punch"])
write("twist.csv", ["twist"] * 20)
