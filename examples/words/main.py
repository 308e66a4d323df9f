"""Prints each spoken command once. docs/guides/sound.md shows the steps."""

from array import array

from microphone import RATE_HZ, microphone

import umlp
from umlp.spotter import Spotter
from umlp.window import Window

net = umlp.load("model.umlp")
window = Window(net, hop=RATE_HZ // 5)  # five looks a second
spotter = Spotter(net, ignore=[label for label in net.labels if label == "other"])
block = array("h", bytes(2 * 256))

while True:
    microphone.readinto(block)
    if window.extend(block) and (word := spotter.add(window.sample)):
        print(word)
