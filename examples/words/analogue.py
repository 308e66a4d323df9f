"""Prints each spoken command once, from an analogue microphone on a Pico's GP26."""

from array import array
from time import ticks_add, ticks_diff, ticks_us

from machine import ADC

import umlp
from umlp.spotter import Spotter
from umlp.window import Window

net, adc = umlp.load("model.umlp"), ADC(26)
rate_hz = int(net.sample_rate)
window, spotter = Window(net), Spotter(net)
block, period_us = array("H", bytes(2 * 256)), 1_000_000 // rate_hz

while True:
    due = ticks_us()
    for index in range(len(block)):
        while ticks_diff(due, ticks_us()) > 0:
            pass
        block[index], due = adc.read_u16(), ticks_add(due, period_us)
    if window.extend(block) and (word := spotter.add(window.sample)):
        print(word)
