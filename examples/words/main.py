"""Prints each spoken command once. docs/guides/sound.md shows the steps."""

from array import array

from microphone import RATE_HZ, microphone

import umlp
from umlp.spotter import Spotter
from umlp.window import Window

net = umlp.load("model.umlp")
assert net.sample_rate == RATE_HZ, f"set RATE_HZ in microphone.py to {net.sample_rate}"
window, spotter = Window(net), Spotter(net)
block = array("h", bytes(2 * 256))

while True:
    microphone.readinto(block)
    if window.extend(block) and (word := spotter.add(window.sample)):
        print(word)
