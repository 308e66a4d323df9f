"""Reads an MPU-6050's three accelerations. Its clock spaces them evenly, as a spectrum needs."""

import struct

from machine import I2C, Pin

RATE_HZ = 500
AXES = 3

_ADDRESS = 0x68
_RATE_DIVIDER, _FILTER, _RANGE, _QUEUED_SENSORS = 0x19, 0x1A, 0x1C, 0x23
_CONTROL, _POWER, _QUEUE_LENGTH, _QUEUE = 0x6A, 0x6B, 0x72, 0x74
_CLEAR_QUEUE, _START_QUEUE = 0x04, 0x40
_QUEUE_BYTES = 1024
_READING_BYTES = 2 * AXES

_i2c = I2C(0, sda=Pin(4), scl=Pin(5), freq=400_000)


def _set(register, value):
    _i2c.writeto_mem(_ADDRESS, register, bytes([value]))


_set(_POWER, 0x01)  # awake, on the gyroscope's steadier clock
_set(_FILTER, 0x01)  # up to 184 Hz, sampled at 1 kHz
_set(_RATE_DIVIDER, 1000 // RATE_HZ - 1)
_set(_RANGE, 0x10)  # 8 g, so a reading of 4096 is 1 g
_set(_QUEUED_SENSORS, 0x08)  # the accelerometer only


def read_into(sample):
    """Fill an array('h') with consecutive readings, starting now."""
    _set(_CONTROL, _CLEAR_QUEUE)
    _set(_CONTROL, _START_QUEUE)
    at = 0
    while at < len(sample):
        (waiting,) = struct.unpack(">H", _i2c.readfrom_mem(_ADDRESS, _QUEUE_LENGTH, 2))
        if waiting >= _QUEUE_BYTES:
            raise OSError("the sensor's queue overflowed: lower RATE_HZ")
        count = min(waiting // _READING_BYTES * AXES, len(sample) - at)
        if count:
            queued = _i2c.readfrom_mem(_ADDRESS, _QUEUE, 2 * count)
            for value in struct.unpack(f">{count}h", queued):
                sample[at] = value
                at += 1
