"""Runs on the PC: writes made-up readings of three rooms, as rooms.csv and later.csv."""

import numpy as np

# Degrees Celsius, percent humidity and lux.
USUAL = {"office": (21.5, 42, 350), "kitchen": (23, 55, 250), "cellar": (14, 72, 30)}
DEVIATIONS = (1.2, 5, 60)

random = np.random.default_rng(0)
for path, rows in (("rooms.csv", 200), ("later.csv", 2)):
    with open(path, "w") as file:
        print("temperature,humidity,light,room", file=file)
        for room, usual in USUAL.items():
            for temperature, humidity, light in abs(random.normal(usual, DEVIATIONS, (rows, 3))):
                print(f"{temperature:.1f},{humidity:.0f},{light:.0f},{room}", file=file)
