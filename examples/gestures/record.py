"""Prints each gesture as one recording, for `umlp record`. Run it as main.py."""

from sampler import readings

ROWS = 119
stream = readings()

for reading in stream:
    if sum(abs(value) for value in reading[:3]) >= 2.5:
        # Printing waits until the end, since a slow serial port would hold up the readings.
        recording = [reading] + [next(stream) for _ in range(ROWS - 1)]
        for row in recording:
            print(*row, sep=",")
        print()
