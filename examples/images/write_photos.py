"""Runs on the PC: writes pictures of four things, as a stand-in for your own photos.

They are random views of scikit-learn's two sample photographs, by danielbuechele and vultilion on
Flickr, under CC BY 2.0. The folder photos is for training, and later has other views. The file
frames.bin has one more of each, as a camera gives it, for camera.py.
"""

from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_image

SIZE = 160, 120
THINGS = {  # the photograph, and where in it
    "flower": ("flower.jpg", 310, 230),
    "lake": ("china.jpg", 510, 240),
    "leaves": ("flower.jpg", 540, 110),
    "temple": ("china.jpg", 190, 210),
}

random = np.random.default_rng(0)


def view(photograph, x, y):
    x, y = random.uniform(-30, 30, 2) + np.array([x, y])
    half = random.uniform(40, 70)
    return photograph.resize(SIZE, box=(x - half, y - 0.75 * half, x + half, y + 0.75 * half))


def rgb565be(picture):
    red, green, blue = np.moveaxis(np.asarray(picture, np.uint16), -1, 0)
    return ((red >> 3) << 11 | (green >> 2) << 5 | blue >> 3).astype(">u2").tobytes()


frames = b""
for thing, (name, x, y) in THINGS.items():
    photograph = Image.fromarray(load_sample_image(name))
    for number in range(40):
        folder = Path("photos" if number < 30 else "later", thing)
        folder.mkdir(parents=True, exist_ok=True)
        view(photograph, x, y).save(folder / f"{number:02}.jpg")
    frames += rgb565be(view(photograph, x, y))
Path("frames.bin").write_bytes(frames)
