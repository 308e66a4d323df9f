"""Prints two seconds of vibration at a time, for `umlp record`. Run it as main.py."""

from array import array

from accelerometer import AXES, read_into

ROWS = 1024
recording = array("h", bytes(2 * AXES * ROWS))

while True:
    # Printing waits until the end, since a slow serial port would let the sensor's queue overflow.
    read_into(recording)
    print("x,y,z")
    for at in range(0, len(recording), AXES):
        print(*recording[at : at + AXES], sep=",")
    print()
