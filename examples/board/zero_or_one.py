"""784-9-1 tells a handwritten 0 from a 1, after full-batch gradient descent on twenty images.

First run write_zeros_and_ones.py on the PC, and copy its two files to the board.
"""

import umlp
from umlp.train import Trainer


def read(path):
    with open(path, "rb") as file:
        return [(file.read(784), file.read(1)[0]) for _ in range(20)]


net = umlp.create([784, 9, 1], hidden="relu", output="sigmoid", input_range=(0, 255), spread=0.01)
trainer = Trainer(net, rate=0.65, batch=20)
seen = read("seen.bin")
for _ in range(200):
    for image, digit in seen:
        trainer.step(image, digit)

print(sum(net.classify(image) == digit for image, digit in read("unseen.bin")), "of 20 right")
