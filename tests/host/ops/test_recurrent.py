"""LSTM and GRU over long sequences, and on boards. test_kinds.py has what all kinds must pass."""

import os
import threading
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from bench import budgets
from bench.recurrent import BOARDS, step_cost
from boards import on
from boards.repl import Repl
from recurrent_models import classifier, network, rows_for
from umlp_host import Dense, Model, export, quantize
from umlp_host.ops.recurrent import GRU_RESET_AFTER, GRU_RESET_BEFORE, LSTM, Recurrence, Recurrent
from umlp_host.quantization.build import Builder

CELLS = LSTM, GRU_RESET_AFTER, GRU_RESET_BEFORE
LOAD = """
import gc, micropython, umlp
from array import array
with open("x", "rb") as file:
    x = array("f", file.read())
net = umlp.load("m.umlp", stream={})
"""


def with_long_memories(recurrence):
    """Its units forget over 2 to 20,000 readings."""
    layer = Recurrent.at_random(recurrence, np.random.default_rng(0))
    gates, times = layer.bias.reshape(-1, recurrence.units), np.geomspace(2, 2e4, recurrence.units)
    if recurrence.cell == LSTM:
        gates[:2] = -np.log(times), np.log(times)
    else:
        gates[0] = np.log(times)
    return layer


def put(device, floats, bits=8, library="compiled"):
    x = rows_for(floats, 8)
    model = Builder(floats, x, None).build([bits] * len(floats.layers))
    device.install(library).put({"m.umlp": model.to_bytes(), "x": x[0].tobytes()})
    return model, x[0]


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize(("bits", "most"), [(8, 0.005), (16, 0.0005)])
def test_thousands_of_readings_do_not_drift(cell, bits, most):
    floats = network(with_long_memories(Recurrence(cell, 3000, 3, 12, gives_sequence=True)))
    waves = 0.7 * np.sin(np.arange(3000)[:, None] / [5, 70, 900]).ravel()
    x = waves + 0.1 * rows_for(floats, 2)
    expected, found = floats.predict(x), Builder(floats, x, None).build([bits]).predict(x)
    assert expected[:, -6000:].std() > 0.15
    assert np.sqrt(np.square(found - expected)[:, -6000:].mean()) < most


def test_a_memory_fades_at_the_right_rate():
    """One reading is stored, and 5,000 later it has shrunk by the forget gate's 5,000th power."""
    forget = np.array([7.0, 8.5, 10, 11.5, 13, 16])
    weights = np.repeat([[32.0], [0], [1], [0]], 6, axis=0)
    bias = np.concatenate([np.full(6, -20), forget, np.zeros(6), np.full(6, 12)])
    feedback = Dense(np.zeros((24, 6)), np.zeros(24), "linear")
    floats = network(Recurrent(weights, bias, feedback, Recurrence(LSTM, 5001, 1, 6)))
    x = np.eye(1, 5001)
    expected = np.tanh(np.tanh(1) * (1 + np.exp(-forget)) ** -5000)
    assert Builder(floats, x, None).build([16]).predict(x[0]) == pytest.approx(expected, abs=0.004)


def test_saturation_is_computed_and_exported(tmp_path):
    layer = with_long_memories(Recurrence(LSTM, 9, 3, 5, gives_sequence=True, is_reversed=True))
    free, x = network(layer), rows_for(network(layer), 50)
    for limits in ({"memory_limit": 0.05}, {"hidden_limits": (-0.02, 0.04)}):
        floats = network(replace(layer, **limits))
        model = Model.from_bytes(quantize(floats, x, bits=16).to_bytes())
        export(model, tmp_path / "m.onnx")
        (exported,) = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"input": x})
        assert np.abs(free.predict(x) - floats.predict(x)).max() > 0.05
        assert model.predict(x) == pytest.approx(floats.predict(x), abs=5e-4)
        assert exported == pytest.approx(floats.predict(x), abs=5e-4)


@on("unix", "m0", "m4", "xtensawin")
@pytest.mark.parametrize("cell", CELLS)
def test_weights_in_several_blocks_streamed_or_not(device, cell):
    layer = with_long_memories(Recurrence(cell, 5, 41, 45, gives_sequence=True))
    model, x = put(device, network(replace(layer, memory_limit=0.25, hidden_limits=(-0.1, 0.2))))
    for stream in (False, True):
        code = LOAD.format(stream) + "print(list(net.forward(x)))"
        assert device.values(code) == [model.forward(x).tolist()]


@on("m0", "xtensawin")
def test_a_board_compiles_it_from_source(device):
    cells = [with_long_memories(Recurrence(cell, 3, 5, 5, gives_sequence=True)) for cell in CELLS]
    model, x = put(device, network(*cells), library="source")
    code = LOAD.format(False) + "print(list(net.forward(x)))"
    assert device.values(code) == [model.forward(x).tolist()]


@on("m0")
def test_a_long_sequence_takes_no_more_program(device):
    sizes = []
    for readings in (2, 2000):
        model, x = put(device, classifier(Recurrence(LSTM, readings, 1, 4)))
        code = "print((list(net.forward(x)), [len(p[0]) for p in net.runner.programs['forward']]))"
        [(outputs, words)] = device.values(LOAD.format(False) + code)
        assert outputs == model.forward(x).tolist()
        sizes.append(words)
    assert sizes[0] == sizes[1]


@on("m4")
def test_a_callback_runs_at_each_reading(device):
    model, x = put(device, classifier(Recurrence(LSTM, 100, 2, 4)))
    turns, after = device.values(f"""{LOAD.format(False)}
seen = set()
def look(_):
    if seen is not None:
        seen.add(hash(bytes(net.runner.memory)))
        micropython.schedule(look, None)
micropython.schedule(look, None)
net.classify(x)
turns, seen = len(seen), None
print(turns)
print(list(net.forward(x)))
""")
    assert turns > 90 and after == model.forward(x).tolist()


def test_ctrl_c_within_a_sequence_leaves_the_next_call_right(start_board, devices):
    floats = classifier(Recurrence(LSTM, 4000, 1, 32))
    model = Builder(floats, rows_for(floats, 1), None).build([16, 16])
    board = start_board("m4", files=devices("m4").library_files() | {"m.umlp": model.to_bytes()})
    repl = Repl(board.serial)
    repl.soft_reset()
    repl.execute("import umlp; net, x = umlp.load('m.umlp'), bytes(4000)", 30)
    threading.Timer(0.3, os.write, (board.serial, b"\3")).start()
    assert "KeyboardInterrupt" in repl.execute("while True: net.forward(x)", 30)[1]
    assert repl.execute("print(list(net.forward(x)))", 60)[0].strip() == str(
        model.forward(np.zeros(4000)).tolist()
    )


@on("unix", "m0", "m4")
@pytest.mark.parametrize("cell", (LSTM, GRU_RESET_BEFORE))
def test_a_stateful_layer_goes_on_until_it_is_reset(device, cell):
    stateful = Recurrence(cell, 2, 3, 5, is_stateful=True)
    model, x = put(device, classifier(stateful), bits=16)
    code = "for call in range(5):\n    print(list(net.forward(x)))\n    call == 2 and net.reset()"
    expected = model.forward(np.tile(x, (3, 1))).tolist()
    assert device.values(LOAD.format(False) + code) == expected + expected[:2]
    whole = classifier(stateful._replace(readings=6, is_stateful=False))
    assert model.predict(np.tile(x, (3, 1)))[2] == pytest.approx(
        whole.predict(np.tile(x, 3)), abs=0.002
    )


@on("unix", "m4")
def test_a_board_tunes_the_dense_layer_behind_it(device):
    """The class is the channel that is highest in a sample's last readings."""
    floats = classifier(Recurrence(LSTM, 6, 3, 12), classes=3)
    y = np.arange(90) % 3
    x = 0.3 * rows_for(floats, 90) + 0.6 * np.tile(np.eye(3, dtype=np.float32)[y], 6)
    model = quantize(floats, x, bits=8)
    device.install().put({"m.umlp": model.to_bytes(), "x": x.tobytes()})
    [classes] = device.values(f"""{LOAD.format(False)}
from umlp.train import Trainer
trainer, rows = Trainer(net, rate=0.3), [x[18 * at : 18 * at + 18] for at in range(90)]
for at in range(360):
    trainer.step(rows[at % 60], at % 3)
net.save("tuned.umlp")
print([net.classify(row) for row in rows[60:]])
""")
    tuned = Model.from_bytes(device.get("tuned.umlp"))
    assert np.mean(model.classify(x[60:]) == y[60:]) < 0.7 < 0.95 < np.mean(classes == y[60:])
    assert tuned.classify(x[60:]).tolist() == classes
    assert tuned.layers[0].pack() == model.layers[0].pack()


@on(*BOARDS)
def test_a_step_stays_within_its_budget(device):
    for sizes, most in budgets.LSTM_STEP[device.name].items():
        assert step_cost(device, LSTM, *sizes, lengths=(1, 2)) <= most
