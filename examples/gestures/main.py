"""Prints the name of each gesture. docs/guides/motion.md shows the steps."""

from sampler import readings

import umlp
from umlp.window import Window

net = umlp.load("model.umlp")
# A gesture starts as each recording did: when the three accelerations add up to 2.5 g.
window = Window(net, trigger=2.5, watch=(0, 1, 2), hold_off=60)

for reading in readings():
    if window.add(reading):
        print(net.labels[net.classify(window.sample)])
