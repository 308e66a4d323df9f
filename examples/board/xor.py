# The smallest network that needs a hidden layer. Install umlp on the board, then paste this into
# its REPL.
import umlp
from umlp.train import Trainer

samples = [([0, 0], 0), ([0, 1], 1), ([1, 0], 1), ([1, 1], 0)]
net = umlp.create([2, 8, 1], hidden="tanh", output="sigmoid", input_range=(0, 1))
trainer = Trainer(net, rate=0.2)
for x, y in samples * 300:
    trainer.step(x, y)

print([net.classify(x) for x, _ in samples])
