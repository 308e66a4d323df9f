"""16-32-10 learns one 4x4 drawing of a 4, a sample at a time, and is shown another."""

import umlp
from umlp.train import Trainer


def drawing(rows):
    return [int(pixel) for pixel in rows.replace(" ", "")]


net = umlp.create([16, 32, 10], hidden="sigmoid", output="sigmoid", input_range=(0, 1), bias=False)
trainer = Trainer(net, rate=0.5, loss="squared_error")
four = drawing("1010 1110 0010 0010")
for _ in range(1000):
    trainer.step(four, 4)

print(list(net.predict(drawing("1001 1111 0001 0001"))))
