"""Forecasts the temperature, and learns as it comes. docs/guides/forecast.md shows the steps.

It needs a DHT22 sensor on pin 15.
"""

import time
from array import array

from dht import DHT22
from machine import Pin

import umlp
from umlp.train import Trainer
from umlp.window import Window

MODEL = "model.umlp"
AHEAD = 3  # rows, as in `umlp train --ahead`
STEPS_BETWEEN_SAVES = 24

sensor = DHT22(Pin(15))
net = umlp.load(MODEL)
window, trainer = Window(net, hop=1), Trainer(net)
waiting = []  # the windows whose true temperature has yet to come

while True:
    try:
        sensor.measure()
    except OSError:  # no window may span a missed reading
        window.reset()
        waiting.clear()
    else:
        humidity, temperature = sensor.humidity(), sensor.temperature()
        if len(waiting) == AHEAD:
            trainer.step(waiting.pop(0), temperature)
            if net.learned % STEPS_BETWEEN_SAVES == 0:
                net.save(MODEL)
        if window.add((humidity, temperature)):
            print("Expect", net.predict(window.sample)[0])
            waiting.append(array("f", window.sample))
    time.sleep(1 / net.sample_rate)
