"""A Frame gives exactly the pixels that the host's reader gives."""

import numpy as np
import pytest
from PIL import Image

from bench.camera import frame_cost
from boards import DeviceError, on
from camera_frames import PIXEL_SIZES, decoded, image_model
from umlp_host.data import read_for

START = "import umlp\nfrom umlp.camera import Frame\n"
IMAGES = (5, 4, 3), (7, 9, 1), (1, 2, 3)
# Boxes of one pixel, a few, just what a packed sum holds, and too many for a reciprocal.
SIZES = (4, 3), (18, 11), (40, 16), (74, 45)


def cases():
    """Frames, each with a crop for each of the IMAGES."""
    random = np.random.default_rng(0)
    for form, pixel_size in PIXEL_SIZES.items():
        for width, height in SIZES:
            frame = random.integers(0, 256, width * height * pixel_size, np.uint8)
            frame[: frame.size // 2] = 255  # the largest sums
            left, top = int(random.integers(width // 2)), int(random.integers(height // 2))
            crops = None, (left, top, width - left - 1, height - top), (0, 1, width, height - 1)
            yield frame.tobytes(), width, height, form, crops


@pytest.fixture(scope="module")
def models():
    return {str(at): image_model(*image) for at, image in enumerate(IMAGES)}


@pytest.fixture(scope="module")
def expected(models, tmp_path_factory):
    path, found = tmp_path_factory.mktemp("frames") / "photo.png", []
    for frame, width, height, form, crops in cases():
        for model, (*_, channels), crop in zip(models.values(), IMAGES, crops, strict=True):
            if form == "yuyv" and channels == 1:  # its own grey
                pixels = decoded(frame[::2], width, height, "gray")
            else:
                pixels = decoded(frame, width, height, form)
            left, top, across, down = crop or (0, 0, width, height)
            Image.fromarray(pixels[top : top + down, left : left + across]).save(path)
            read = read_for(model.description, model.inputs, path, labelled=False)
            found.append(read.x[0].tolist())
    return found


def converted(device, models):
    device.put({name: model.to_bytes() for name, model in models.items()})
    device.put({"frames": b"".join(frame for frame, *_ in cases())})
    code = f"""{START}
nets, file = [umlp.load(name) for name in {list(models)}], open("frames", "rb")
for size, width, height, form, crops in {[(len(frame), *rest) for frame, *rest in cases()]}:
    frame = file.read(size)
    for net, crop in zip(nets, crops):
        print(list(Frame(net, width, height, form, crop).convert(frame)))
"""
    return device.values(code)


@on("unix", "m0", "m4", "rv32", "xtensawin")
def test_every_format_size_and_crop_gives_the_readers_pixels(device, models, expected):
    assert converted(device.install(), models) == expected


def test_the_tests_yuyv_is_jpegs():
    values = np.random.default_rng(0).integers(0, 256, (500, 3), np.uint8)
    ours = decoded(values[:, [0, 1, 0, 2]].tobytes(), 2, 500, "yuyv")[:, 0]
    jpeg = Image.frombytes("YCbCr", (1, 500), values.tobytes()).convert("RGB")
    assert np.abs(np.asarray(jpeg)[:, 0].astype(int) - ours).max() <= 1


@on("m0", "unix")
def test_bad_frames_and_options_are_refused_with_the_reason(device, models):
    faults = {
        "frame.convert(bytes(95))": "this 8x6 rgb565be frame should have 96 bytes, not 95",
        "frame.convert(None)": "must be bytes, a bytearray or a memoryview, not <class 'NoneType'>",
        "frame.convert([0] * 96)": "must be bytes",
        "frame.convert(memoryview(bytes(97))[1:])": "at an address that is a multiple of 2",
        "Frame(net, 8, 6, 'jpeg')": "format must be one of gray, rgb565be",
        "Frame(net, 7, 6, 'yuyv')": "even width",
        "Frame(net, 0, 6, 'gray')": "within the frame",
        "Frame(net, 8, 6, 'gray', (1, 0, 8, 6))": "within the frame",
        "Frame(net, 8, 6, 'gray', (-1, 0, 4, 4))": "within the frame",
        "Frame(net, 8, 6, 'gray', (0, 0, 8 / 2, 4))": "whole numbers",
        "Frame(net, 8, 6, 'gray', size=(3, 3))": "give size=",
        "Frame(net, 9000, 9000, 'gray')": "too large",
        "Frame(umlp.load('scaled'), 8, 6, 'gray')": "--input-std 255",
        "Frame(made, 8, 6, 'gray')": "give size=",
        "frame.convert(bytes(96)).append(0) or frame.convert(bytes(96))": "has been resized",
    }
    scaled = image_model(*IMAGES[0], high=1.0)
    device.install().put({"m": models["0"].to_bytes(), "scaled": scaled.to_bytes()})
    code = f"""{START}
from array import array
net, made = umlp.load("m"), umlp.create([6, 2], input_range=(0, 255))
frame = Frame(net, 8, 6, "rgb565be")
print(set(frame.convert(memoryview(array("b", [-1] * 96)))))  # as an ESP32's driver gives it
print(list(Frame(made, 3, 2, "gray", size=(3, 2)).convert(bytes(range(6)))))
for call in {list(faults)}:
    try:
        eval(call)
    except ValueError as error:
        print(repr(str(error)))
"""
    white, same, *messages = device.values(code)
    assert (white, same) == ({255}, [*range(6)])
    for message, reason in zip(messages, faults.values(), strict=True):
        assert reason in message


@on("m0plain")
def test_firmware_with_no_native_code_says_so(device):
    code = START + "Frame(umlp.create([4, 2], input_range=(0, 255)), 2, 2, 'gray', size=(2, 2))"
    with pytest.raises(DeviceError, match="firmware with native code"):
        device.install().run(code)


@on("m4", "m0", "rv32")
def test_a_frame_is_quick_and_allocates_nothing(device):
    most = {"m4": 1_370_000, "m0": 2_000_000, "rv32": 1_590_000}[device.name]
    spent = frame_cost(device, "rgb565be", (320, 240), (96, 96, 3), cycles=False)
    assert spent.allocated == 0
    assert spent.instructions <= most
