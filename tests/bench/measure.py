"""Runs one model on an emulated board, checks its results, and says what a call costs."""

from statistics import mean
from typing import NamedTuple

import numpy as np

from boards import MAX_HEAP
from boards.cost import costs

# How each form of input is made from its bytes, and the numpy type of those bytes.
FORMS = {
    "bytes": ("raw", np.uint8),
    "array('h')": ("array('h', raw)", np.int16),
    "array('f')": ("array('f', raw)", np.float32),
    "list of ints": ("list(array('h', raw))", np.int16),
    "list of floats": ("list(array('f', raw))", np.float32),
}

_SETUP = """
import gc
from array import array
with open("rows", "rb") as file:
    {names}, = [{form} for raw in (file.read({size}) for _ in range({count}))]
out = array("f", bytes({out_size}))
umlp = net = Trainer = trainer = empty = imported = loaded = ready = trained = None
def used():
    gc.collect()
    return gc.mem_alloc()
empty = used()
import umlp
umlp.load("m.umlp", stream={stream})  # the first brings in the kernels, and every name
imported = used()
net = umlp.load("m.umlp", stream={stream})
loaded = used()
"""
_TRAINING = """
from umlp.train import Trainer
Trainer(umlp.create([1, 2], input_range=(0, 1)))  # the same for training
ready = used()
trainer = Trainer(net, last={last}, rehearse={rehearse})
trained = used()
"""
_START_UP = """
import gc, time
x = [[x] for x in range({objects} // 2)]
gc.collect()
first, start = gc.mem_alloc(), time.ticks_cpu()
import umlp
umlp.load("m")
start = time.ticks_diff(time.ticks_cpu(), start)
gc.collect()
print((start, gc.mem_alloc() - first))
"""


class StartUp(NamedTuple):
    instructions: int
    library: int


class Measured(NamedTuple):
    instructions: int
    cycles: int | None
    allocated: int
    held: int
    """The heap that the network holds, with its trainer if it has one."""
    library: int

    @property
    def cost(self):
        """In the unit of the CPU's budget."""
        return self.cycles or self.instructions


def inference(
    device, model, rows, form="bytes", call=None, stream=False, library="compiled", **options
):
    """The mean over `rows` of `classify`, or of `forward` for a model with no classes."""
    call = call or ("classify(x)" if model.description.task == "classify" else "forward(x)")
    device.install(library)
    rows, setup = prepare(device, model, rows, form, stream)
    statements = ["net." + call.replace("(x", f"(x{index}") for index in range(len(rows))]
    measured = _measure(device, setup, statements, "loaded - imported", **options)
    assert device.resume("print(list(net.forward(x0)))").strip() == str(
        model.forward(rows[0]).tolist()
    )
    return measured


def training(device, model, rows, last=None, rehearse=False, **options):
    """The mean over `rows` of one step, each towards a class that the network finds unlikely."""
    rows, setup = prepare(device.install(), model, rows, "bytes", False)
    classes = model.forward(rows).argmin(axis=1)
    statements = [f"trainer.step(x{index}, {y})" for index, y in enumerate(classes)]
    held = "loaded - imported + trained - ready"
    return _measure(
        device, setup + _TRAINING.format(last=last, rehearse=rehearse), statements, held, **options
    )


def prepare(device, model, rows, form, stream):
    expression, dtype = FORMS[form]
    rows = rows.astype(dtype)
    device.put({"m.umlp": model.to_bytes(), "rows": rows.tobytes()})
    sizes = {"count": len(rows), "size": rows[0].nbytes, "out_size": 4 * model.outputs}
    names = ", ".join(f"x{index}" for index in range(len(rows)))
    return rows, _SETUP.format(names=names, form=expression, stream=stream, **sizes)


def _measure(device, setup, statements, held, heap=MAX_HEAP, cycles=True):
    each = costs(device, setup, statements, heap=heap, cycles=cycles)
    held, library = map(int, device.resume(f"print({held}, imported - empty)").split())
    return Measured(
        round(mean(cost.instructions for cost in each)),
        each[0].cycles and round(mean(cost.cycles for cost in each)),
        max(cost.allocated for cost in each),
        held,
        library,
    )


def start_up(device, model, objects=0, heap=None):
    """What `import umlp` and a first `load` cost, beside that many live objects."""
    device.install().put({"m": model.to_bytes()})
    [figures] = device.values(_START_UP.format(objects=objects), heap=heap)
    return StartUp(*figures)
