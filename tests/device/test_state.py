"""State lasts from call to call, each call is one step, and only `reset` clears it."""

from functools import cache

import numpy as np
import pytest

from boards import on
from boards.cost import costs
from random_graphs import streaming

ROWS = 12
_made = cache(streaming)


def started(device, stream=False):
    _, model, x = _made()
    device.install().put({"m": model.to_bytes()})
    start = "import umlp\nfrom array import array\nfrom umlp.train import Trainer\n"
    return model, x[:ROWS], f"{start}net = umlp.load('m', {stream})\nrows = {x[:ROWS].tolist()}\n"


@on("unix", "m0", "m4", "rv32", "xtensawin")
@pytest.mark.parametrize("stream", [False, True])
def test_rows_are_consecutive_steps_from_each_reset(device, stream):
    model, x, start = started(device, stream)
    twice = "for _ in 1, 2:\n print([list(net.forward(x)) for x in rows])\n net.reset()"
    assert device.values(start + twice) == 2 * [model.forward(x).tolist()]


# Each is done halfway, and takes that many rows.
BETWEEN = {
    "predict": ("net.predict(rows[6])", 1),
    "classify": ("net.classify(tuple(rows[6]))", 1),
    "score": ("net.score(rows[6])", 1),
    "save": ("net.save('m')", 0),
    "weights and shapes": ("net.weights(0), net.shapes", 0),
    "a short sample": ("net.forward([1, 2])", 0),
    "a sample with NaN": ("net.forward([1, 2, 3, float('nan')])", 0),
    "a short answer": ("net.predict(rows[0], array('f', [0]))", 0),
    "a Trainer": ("Trainer(net)", 0),
    "a training step": ("Trainer(net, rate=0).step(rows[6], 1)", 1),
    "a bad target": ("Trainer(net).step(rows[6], 7)", 0),
    "add_class": ("Trainer(net).add_class('new')", 0),
    "a short answer after add_class": (
        "Trainer(net).add_class('new'); net.predict(rows[0], array('f', [0, 0, 0]))",
        0,
    ),
}


@on("unix", "m0")
@pytest.mark.parametrize("job", BETWEEN)
def test_nothing_else_clears_the_state_or_moves_it_on(device, job):
    model, x, start = started(device)
    statement, taken = BETWEEN[job]
    *errors, later, anew = device.values(f"""{start}
for x in rows[:6]:
    net.forward(x)
try:
    {statement}
except ValueError:
    print(True)
print([list(net.predict(x) and net.forward(x))[:3] for x in rows[{6 + taken}:]])
net.reset()
print(list(net.forward(rows[0]))[:3])
""")
    steps = [*range(6 + taken), *(at for at in range(6 + taken, ROWS) for _ in "12")]
    expected = model.forward(x[steps]).tolist()
    assert bool(errors) == job.startswith(("a short", "a sample", "a bad"))
    # A Trainer gives weights another scale, which may change the last bit.
    np.testing.assert_allclose([*later, anew], [*expected[7 + taken :: 2], expected[0]], atol=1)


@on("m4")
def test_a_step_and_a_reset_allocate_nothing(device):
    setup = started(device)[2] + "x, out = array('f', rows[0]), array('f', [0, 0, 0])"
    calls = ["net.predict(x, out)", "net.classify(x)", "net.reset()"]
    assert [cost.allocated for cost in costs(device, setup, calls, cycles=False)] == [0, 0, 0]


@on("unix")
def test_a_network_with_no_state_can_be_reset_too(device):
    code = "import umlp\nnet = umlp.create([3, 2], input_range=(0, 1))\nnet.reset()\n"
    assert device.install().values(code + "print(net.shapes)") == [[(2,)]]
