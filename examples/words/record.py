"""Prints a clip of each sound, for `umlp record --audio`. Run it as main.py."""

import binascii
from array import array

from microphone import BUFFER_SAMPLES, RATE_HZ, microphone

LOUD = 600  # the swing that starts a clip: lower it if words are missed, and raise it in noise
BLOCK = RATE_HZ // 20
BEFORE, AFTER = 4, 12  # blocks before the loud one, and from it on: 0.8 s in all

blocks = [array("h", bytes(2 * BLOCK)) for _ in range(BEFORE + AFTER)]


def listen():
    """Fill the oldest block, which becomes the newest."""
    block = blocks.pop(0)
    microphone.readinto(block)
    blocks.append(block)
    return block


def send():
    for at, block in enumerate(blocks):
        samples = binascii.b2a_base64(block).decode().strip()
        line = f"pcm {RATE_HZ} {at * BLOCK} {len(blocks) * BLOCK} {samples}"
        print(line, binascii.crc32(line.encode()))


while True:
    # The microphone's buffer overflowed during printing, so pass over what it holds.
    for _ in range(BUFFER_SAMPLES // BLOCK + 1 + BEFORE):
        listen()
    while max(block := listen()) - min(block) < LOUD:
        pass
    for _ in range(AFTER - 1):
        listen()
    send()  # only now, since a slow serial port would make the microphone lose samples
