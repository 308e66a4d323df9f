"""Runs on the PC: writes made-up sounds in place of spoken words: python write_words.py [FOLDER]

`up` is a rising whistle, `down` a falling one, and `other` a knock. The folder words gets 12 clips
of each, as `umlp record --audio` would save them, and the folder later gets two more.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile

RATE_HZ = 16000
CLIP = 12800  # samples, as in record.py

random = np.random.default_rng(0)


def whistle(octaves):
    progress = np.linspace(0, 1, int(RATE_HZ * random.uniform(0.3, 0.45)))
    hertz = random.uniform(900, 1300) * 2 ** (octaves * (progress - 0.5))
    return np.sin(2 * np.pi * np.cumsum(hertz) / RATE_HZ) * np.sin(np.pi * progress)


def knock():
    seconds = np.arange(RATE_HZ // 4) / RATE_HZ
    return random.uniform(-1, 1, len(seconds)) * np.exp(-seconds * random.uniform(10, 40))


def in_a_room(sound):
    clip, start = random.normal(0, 0.001, CLIP), RATE_HZ // 5
    clip[start : start + len(sound)] += sound * random.uniform(0.1, 0.4)
    return clip


SOUNDS = {"up": lambda: whistle(1.5), "down": lambda: whistle(-1.5), "other": knock}

for part, clips in (("words", 12), ("later", 2)):
    for label, sound in SOUNDS.items():
        folder = Path(*sys.argv[1:], part, label)
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(1, clips + 1):
            soundfile.write(folder / f"{number:03}.wav", in_a_room(sound()), RATE_HZ)
