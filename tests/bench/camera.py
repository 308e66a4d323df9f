"""What `Frame.convert` costs: PYTHONPATH=tests python -m bench.camera"""

import numpy as np

from boards import open_device
from boards.cost import cost
from camera_frames import PIXEL_SIZES, image_model

BOARDS = "m4", "m0", "rv32"
_CASES = (  # the frame's format and size, and the image's
    *((form, (320, 240), (96, 96, 3)) for form in PIXEL_SIZES if form != "gray"),
    *((form, (320, 240), (96, 96, 1)) for form in ("gray", "yuyv", "rgb565be")),
    ("rgb565be", (320, 240), (32, 32, 3)),
    ("rgb565be", (320, 240), (47, 41, 3)),
    ("rgb565be", (176, 144), (96, 96, 3)),
    ("rgb565be", (96, 96), (96, 96, 3)),
)
_SETUP = """
import umlp
from umlp.camera import Frame
frame = Frame(umlp.load("m.umlp"), {}, {}, {!r})
with open("row", "rb") as file:
    buffer = file.read() * {}
"""


def frame_cost(device, form, size, image, **options):
    """With random colours that are near grey, as a scene's mostly are."""
    row = np.random.default_rng(0).integers(96, 160, size[0] * PIXEL_SIZES[form], np.uint8)
    device.install().put({"m.umlp": image_model(*image).to_bytes(), "row": row.tobytes()})
    setup = _SETUP.format(*size, form, size[1])
    return cost(device, setup, "frame.convert(buffer)", heap=500_000, **options)


def main():
    for cpu in BOARDS:
        with open_device(cpu) as device:
            for case in _CASES:
                spent = frame_cost(device, *case)
                print(f"{cpu}: {case}: {spent.cycles or spent.instructions:,}", flush=True)


if __name__ == "__main__":
    main()
