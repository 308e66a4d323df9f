"""Says what an ESP32's camera sees. docs/guides/images.md shows the steps."""

from camera import Camera, FrameSize, PixelFormat

import umlp
from umlp.camera import Frame

net = umlp.load("model.umlp")
camera = Camera(pixel_format=PixelFormat.RGB565, frame_size=FrameSize.QQVGA)
frame = Frame(net, 160, 120, "rgb565be")
while True:
    if buffer := camera.capture():
        print(net.labels[net.classify(frame.convert(buffer))])
