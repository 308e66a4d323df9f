"""Runs on the PC: writes a made-up fan's vibration, as `umlp record` would save it.

normal.csv holds a minute of normal running. In later.csv the fan begins to rattle half-way.
"""

import numpy as np

RATE_HZ, ROWS = 500, 1024
GRAVITY = (0, 0, 4096)
HUM_HZ, RATTLE_HZ = 50, 170

random = np.random.default_rng(0)


def tone(hertz, strengths):
    turns = np.arange(ROWS) / RATE_HZ * hertz * random.uniform(0.98, 1.02) + random.uniform()
    return np.outer(np.sin(2 * np.pi * turns), strengths)


def recording(rattle=0):
    shaking = tone(HUM_HZ, (400, 250, 80)) + tone(RATTLE_HZ, (rattle, rattle, 0))
    return random.normal(GRAVITY + shaking, 30).astype(int)


def write(path, recordings):
    with open(path, "w") as file:
        print("x,y,z,label", file=file)
        for label, readings in recordings:
            for reading in readings:
                print(*reading, label, sep=",", file=file)
            print(file=file)


write("normal.csv", [("normal", recording()) for _ in range(30)])
write("later.csv", [("normal", recording()), ("rattle", recording(rattle=150))])
