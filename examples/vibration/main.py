"""Says when a machine stops vibrating normally. docs/guides/motion.md shows the steps."""

from array import array

from accelerometer import read_into

import umlp

IN_A_ROW = 3  # windows that must agree, since a normal window now and then looks odd

net = umlp.load("model.umlp")
sample = array("h", bytes(2 * net.inputs))
is_faulty, disagreeing = False, 0

while True:
    read_into(sample)
    looks_faulty = net.score(sample) > net.threshold
    disagreeing = disagreeing + 1 if looks_faulty != is_faulty else 0
    if disagreeing == IN_A_ROW:
        is_faulty, disagreeing = looks_faulty, 0
        print("fault" if is_faulty else "normal")
