"""Reads an MPU-6050 motion sensor at a fixed rate. Change the marked parts for another sensor.

Run as main.py, it prints its readings for `umlp record`.
"""

import struct
import time

from machine import I2C, Pin

RATE_HZ = 119

# The sensor: its bus, and its set-up.
i2c = I2C(0, sda=Pin(4), scl=Pin(5))
ADDRESS = 0x68
i2c.writeto_mem(ADDRESS, 0x6B, b"\x00")  # wake up
i2c.writeto_mem(ADDRESS, 0x1B, b"\x18\x08")  # ranges of 2000 degrees a second, and 4 g


def read():
    """The sensor: acceleration in g, then rotation in degrees a second."""
    ax, ay, az, _, gx, gy, gz = struct.unpack(">7h", i2c.readfrom_mem(ADDRESS, 0x3B, 14))
    return ax / 8192, ay / 8192, az / 8192, gx / 16.4, gy / 16.4, gz / 16.4


def readings():
    """One reading every period, however long the caller's work takes within it."""
    period_us = 1_000_000 // RATE_HZ
    due = time.ticks_us()
    while True:
        yield read()
        due = time.ticks_add(due, period_us)
        spare_us = time.ticks_diff(due, time.ticks_us())
        if spare_us > 0:
            time.sleep_us(spare_us)
        elif spare_us < -period_us:
            due = time.ticks_us()  # catching up would bunch the next readings together


if __name__ == "__main__":
    for reading in readings():
        print(*reading, sep=",")
