"""Has a board name sounds from their raw samples: python hear_whistles.py MODEL FOLDER PORT"""

import sys
from pathlib import Path

import numpy as np
import soundfile

import umlp_tools

BARS = "_.:-=+*#"
SLICES = 32
QUIET = 300  # of 32,767
LOWEST_HZ, HIGHEST_HZ = 500, 2200


def pitch_line(clip, rate):
    """A mark for each slice of the clip: blank if it is quiet, and heavier for a higher pitch."""
    marks = ""
    for part in np.array_split(clip, SLICES):
        hertz = abs(np.fft.rfft(part)).argmax() * rate / len(part)
        height = np.interp(hertz, (LOWEST_HZ, HIGHEST_HZ), (0, len(BARS) - 1))
        marks += BARS[round(height)] if part.max() > QUIET else " "
    return marks


model_path, folder, port = sys.argv[1:]
paths = sorted(Path(folder).glob("*/*.wav"))
clips = np.array([soundfile.read(path, dtype="int16")[0] for path in paths])

with umlp_tools.connect(port) as board:
    net = board.open(model_path)
    about = net.model.description
    heard = [about.labels[index] for index in net.classify(clips)]

print("\nPitch over time")
for clip, label in zip(clips, heard, strict=True):
    print(f"|{pitch_line(clip, about.sample_rate)}|  heard: {label}")
right = sum(label == path.parent.name for label, path in zip(heard, paths, strict=True))
print(f"\nThe board named {right} of {len(paths)} unheard sounds correctly.")
