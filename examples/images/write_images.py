"""Runs on the PC: writes handwritten digits as PNG files, in a folder for each digit.

The folder digits is for training, and later has 200 others. The 8x8 images are Alpaydin and
Kaynak's, from the UCI repository, as scikit-learn ships them.
"""

from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

DARKEST = 16

digits = load_digits()
images = np.rint(digits.images * 255 / DARKEST).astype(np.uint8)
for place, number in enumerate(np.random.default_rng(0).permutation(len(images))):
    folder = Path("later" if place < 200 else "digits", str(digits.target[number]))
    folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray(images[number]).save(folder / f"{number:04}.png")
