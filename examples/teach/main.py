"""Names each gesture, and learns a new one when its owner presses a button.

It needs a gesture model, and sampler.py from examples/gestures. Wire a button from pin 15 to
ground. Press it, and make the new gesture twenty times.
"""

from machine import Pin
from sampler import readings

import umlp
from umlp.train import Trainer
from umlp.window import Window

MODEL = "model.umlp"
REPEATS = 20

button = Pin(15, Pin.IN, Pin.PULL_UP)
net = umlp.load(MODEL)
trainer = Trainer(net, last=1)
window = Window(net, trigger=2.5, watch=(0, 1, 2), hold_off=60)
lesson, repeats_left = None, 0

for reading in readings():
    if button.value() == 0 and not repeats_left:
        lesson, repeats_left = trainer.add_class(f"gesture {net.outputs + 1}"), REPEATS
        print("Show me", net.labels[lesson])
    if not window.add(reading):
        continue
    if repeats_left:
        # The trainer rehearses the other gestures by itself, so they are not forgotten.
        trainer.step(window.sample, net.labels[lesson])
        repeats_left -= 1
        print(repeats_left, "to go")
        if not repeats_left:
            net.save(MODEL)  # until now, a reset would have dropped the lesson
            print("Learned", net.labels[lesson])
    elif net.score(window.sample) > net.threshold:
        print("unknown")
    else:
        print(net.labels[net.classify(window.sample)])
