"""A stand-in for an ESP32's camera driver, cnadler86/micropython-camera-API.

It plays the file frames.bin, and then ends the program.
"""

import sys
from array import array


class FrameSize:
    QQVGA = 160, 120


class PixelFormat:
    RGB565 = 2  # bytes


class Camera:
    def __init__(self, *, pixel_format, frame_size):
        width, height = frame_size
        self._frame = memoryview(array("b", bytes(width * height * pixel_format)))
        self._file = open("frames.bin", "rb")  # noqa: SIM115

    def capture(self):
        """Like the driver, give a view of signed bytes, which the next call overwrites."""
        if not self._file.readinto(self._frame):
            sys.exit()
        return self._frame
