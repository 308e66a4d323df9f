"""The network that a MicroPython user would write by hand, as nested lists of floats."""

from boards import MAX_HEAP
from boards.cost import cost

_SETUP = """
import gc, random
random.seed(1)
gc.collect()
empty = gc.mem_alloc()
sizes = {sizes}
layers = [
    ([[random.random() - 0.5 for _ in range(n)] for _ in range(m)], [0.5] * m)
    for n, m in zip(sizes, sizes[1:])
]
gc.collect()
held = gc.mem_alloc() - empty
x = [random.random() for _ in range(sizes[0])]

def classify(x):
    for weights, biases in layers:
        outputs = []
        for row, total in zip(weights, biases):
            for index in range(len(row)):
                total += row[index] * x[index]
            outputs.append(total if total > 0 or biases is layers[-1][1] else 0.0)
        x = outputs
    return x.index(max(x))
"""


def measure(device, sizes):
    """Instructions for one call, bytes that it allocates, and bytes that the weights hold."""
    spent = cost(device, _SETUP.format(sizes=sizes), "classify(x)", heap=MAX_HEAP, cycles=False)
    return spent.instructions, spent.allocated, int(device.resume("print(held)"))
