"""No ordinary program corrupts memory or gets a stale answer: it is right, or refused."""

import os
import threading

import numpy as np
import pytest

from boards import DeviceError, on
from boards.repl import Repl
from random_models import random_model, random_rows
from umlp_host import Model

MODEL = random_model(4, [24, 12, 5], 8, "classify", pixels=True)
X, OTHER = (bytes(row) for row in np.random.default_rng(0).integers(0, 256, (2, 24), np.uint8))
START = f"import gc, micropython, os, umlp\nfrom array import array\nx, other = {X}, {OTHER}\n"
EVERY_TIER = on("unix", "m0", "m4", "rv32", "xtensawin", "m0plain")


def forward(x, model=MODEL):
    return model.forward(list(x)).tolist()


@pytest.fixture
def board(device):
    device.install().put({"m.umlp": MODEL.to_bytes()})
    return device


@EVERY_TIER
@pytest.mark.parametrize(
    "change", ["row.append(2)", "row[1:] = array('h')", "row.extend(bytes(400))"]
)
def test_a_resized_result_is_made_whole_again(board, change):
    outputs, neighbours = board.values(f"""{START}
net = umlp.load("m.umlp")
row = net.forward(other)
{change}
gc.collect()
neighbours = [bytearray(size) for size in (10, 16, 32) * 30]
print(list(net.forward(x)))
print(sum(map(sum, neighbours)))
""")
    assert (outputs, neighbours) == (forward(X), 0)


@EVERY_TIER
def test_a_resized_window_is_refused(board):
    with pytest.raises(DeviceError, match=r"ValueError: window\.sample has been resized"):
        board.run(f"""{START}
from umlp.window import Window
window = Window(umlp.load("m.umlp"), rows=8)
window.sample[2:] = array("f")
window.add([1.0, 2.0, 3.0])
""")


@EVERY_TIER
def test_only_forward_overwrites_its_result(board):
    [row] = board.values(f"""{START}
net = umlp.load("m.umlp")
row = net.forward(x)
net.classify(other)
net.predict(other)
print(list(row))
""")
    assert row == forward(X)


# The callback schedules itself again, so it runs at every chance that the interpreter gives it.
INTERRUPTED = """
answers, is_on = set(), True

def interrupt(_):
    try:
        answers.add(net.classify(other))
    except RuntimeError as error:
        answers.add(str(error)[:4])
    if is_on:
        micropython.schedule(interrupt, None)
"""


@on("unix", "m0", "m4")
@pytest.mark.parametrize("stream", [False, True])
def test_a_callback_gets_its_own_answer_or_is_told_to_wait(board, stream):
    *results, answers = board.values(f"""{START}{INTERRUPTED}
net = umlp.load("m.umlp", {stream})
micropython.schedule(interrupt, None)
results = [(list(net.forward(x)), list(net.predict(form))) for form in (x, range(24))]
is_on = False
for result in results:
    print(result)
print(answers)
""")
    for (outputs, predictions), x in zip(results, (X, range(24)), strict=True):
        assert outputs == forward(X)
        np.testing.assert_allclose(predictions, MODEL.predict(list(x)), 1e-6)
    assert answers == {int(MODEL.classify(list(OTHER))), "busy"}


@on("unix", "m0", "m4")
@pytest.mark.parametrize(("batch", "y"), [(1, 3), (1, [0, 0, 1, 0, 0]), (2, 3)])
def test_training_does_not_learn_a_callbacks_input(board, batch, y):
    board.run(f"""{START}{INTERRUPTED}
from umlp.train import Trainer
for name in ("calm", "interrupted"):
    net = umlp.load("m.umlp")
    trainer = Trainer(net, batch={batch})
    if name == "interrupted":
        micropython.schedule(interrupt, None)
    for _ in range(4):
        trainer.step(x, {y})
    is_on = name == "calm"
    net.save(name)
assert answers
""")
    assert board.get("calm") == board.get("interrupted")


@on("m0")
def test_a_callback_cannot_load_within_a_load(board):
    [outcomes, outputs] = board.values(f"""{START}
outcomes, count = set(), 0
def interrupt(_):
    global count
    count += 1
    if count % 150 == 0:
        try:
            outcomes.add(umlp.load("m.umlp").outputs)
        except RuntimeError as error:
            outcomes.add(str(error)[:4])
    if count < 600:
        micropython.schedule(interrupt, None)
micropython.schedule(interrupt, None)
net = umlp.load("m.umlp")
print(outcomes)
print(list(net.forward(x)))
""")
    assert "busy" in outcomes and outcomes <= {"busy", 5}
    assert outputs == forward(X)


THREADS = """
import _thread, time
results, ended = [], []

def run(count, work):
    def thread(number):
        try:
            results.append(work(number))
        except Exception as error:
            results.append(repr(error))
        ended.append(number)
    for number in range(count):
        _thread.start_new_thread(thread, (number,))
    while len(ended) < count:
        time.sleep_ms(5)
"""


@on("unix")
@pytest.mark.parametrize("stream", [False, True])
def test_two_threads_on_one_network(board, stream):
    [found] = board.values(f"""{START}{THREADS}
net = umlp.load("m.umlp", {stream})
def work(number):
    sample, out, seen = (x, other)[number], array("f", bytes(20)), set()
    for _ in range(4000):
        try:
            seen.add(tuple(round(1000 * share) for share in net.predict(sample, out)))
        except RuntimeError:
            pass
    return number, seen
run(2, work)
print(dict(results))
""")
    for number, x in enumerate((X, OTHER)):
        assert found[number] <= {tuple(np.rint(1000 * MODEL.predict(list(x)).astype(float)))}
    assert found[0] or found[1]


@on("unix")
def test_each_thread_loads_its_own(board):
    [results] = board.values(f"""{START}{THREADS}
run(3, lambda _: {{tuple(umlp.load("m.umlp").forward(x)) for _ in range(30)}})
print(results)
""")
    assert results == [{tuple(forward(X))}] * 3


@on("m0", "rv32", "xtensawin")
def test_machine_code_respects_the_other_cores_flag(board):
    """No emulated board has two cores, so this raises the flag as the other would."""
    printed = board.values(f"""{START}
net = umlp.load("m.umlp")
for flags in (0x10000, 0):
    net.runner.state[6] = flags >> 1
    try:
        print(list(net.forward(x)))
    except RuntimeError:
        print(None)
""")
    assert printed == [None, forward(X)]


@pytest.mark.parametrize("cpu", ["m4", "m0plain"])
def test_ctrl_c_does_not_leave_a_network_busy(start_board, devices, cpu):
    files = devices(cpu).library_files()
    board = start_board(cpu, files=files | {"m.umlp": MODEL.to_bytes()})
    repl = Repl(board.serial)
    repl.soft_reset()
    repl.execute(f"{START}net = umlp.load('m.umlp', True)", 30)
    for wait in np.random.default_rng(0).uniform(0.15, 0.2, 12):
        threading.Timer(wait, os.write, (board.serial, b"\3")).start()
        _, traceback = repl.execute("while True: net.forward(x)", 30)
        assert "KeyboardInterrupt" in traceback
    assert repl.execute("print(list(net.forward(x)))", 30)[0].strip() == str(forward(X))


@EVERY_TIER
def test_a_method_kept_from_before_training_gives_what_was_learned(board):
    kept, fresh = board.values(f"""{START}
from umlp.train import Trainer
net = umlp.load("m.umlp")
kept = net.forward
Trainer(net, rate=1).step(x, 2)
gc.collect()
print(list(kept(x)))
print(list(net.forward(x)))
""")
    assert kept == fresh != forward(X)


LARGE = random_model(5, [24, 400, 5], 8, "classify", pixels=True)
CHURN = """
try:  # fill a board's flash, so that the old file's blocks are used again
    with open("log", "wb") as file:
        for count in range(600):
            file.write(bytes([count % 256]) * 4000)
except OSError:
    pass
"""


@on("unix", "m0", "m0plain")
@pytest.mark.parametrize(
    "change",
    [
        "open('m.umlp', 'wb').write(open('new.umlp', 'rb').read())",
        "os.rename('new.umlp', 'm.umlp')",
        "os.remove('m.umlp')",
        "umlp.load('new.umlp').save('m.umlp')",
        "file = open('m.umlp', 'r+b'); file.seek(5000); file.write(b'abcd'); file.close()",
    ],
)
def test_a_stream_whose_file_is_replaced_is_right_or_says_so(device, change):
    new = random_model(6, [24, 400, 5], 8, "classify", pixels=True)
    device.install().put({"m.umlp": LARGE.to_bytes(), "new.umlp": new.to_bytes()})
    [outcome] = device.values(f"""{START}
net = umlp.load("m.umlp", stream=True)
{change}
gc.collect()
{CHURN}
try:
    print(list(net.forward(x)))
except ValueError as error:
    print(repr(str(error)))
""")
    changed = "the model's file has changed: load it again"
    # A PC keeps a removed file for whoever has it open.
    assert outcome == changed or (device.name == "unix" and outcome == forward(X, LARGE))


@on("unix", "m0")
@pytest.mark.parametrize(
    "change",
    [
        "net.save('copy'); os.remove('copy')",
        "net.save('./m.umlp')",
        "os.rename('m.umlp', 'old.umlp'); net.save('new.umlp'); os.remove('old.umlp')",
        "os.mkdir('other'); os.chdir('other'); net.save('m.umlp'); os.remove('m.umlp')",
        "file = open('m.umlp', 'rb').read(); os.remove('m.umlp'); open('m.umlp', 'wb').write(file)",
    ],
)
def test_a_stream_outlasts_what_leaves_its_model_in_place(device, change):
    device.install().put({"m.umlp": LARGE.to_bytes()})
    code = f"{START}net = umlp.load('m.umlp', True)\n{change}\ngc.collect(){CHURN}"
    assert device.values(code + "print(list(net.forward(x)))") == [forward(X, LARGE)]


@on("unix")
def test_a_closed_stream_says_so(board):
    with pytest.raises(DeviceError, match="ValueError: this network has been closed"):
        board.run(f"{START}net = umlp.load('m.umlp', True); net.close(); net.forward(x)")


def test_clipped_counts_the_last_calls_saturated_inputs(device):
    models = [random_model(seed, [9, 4, 3], pixels=seed == 0) for seed in range(4)]
    device.install().put({f"{n}.umlp": model.to_bytes() for n, model in enumerate(models)})
    for number, model in enumerate(models):
        rows = random_rows(model, 6)
        counts = device.values(f"""{START}
net = umlp.load("{number}.umlp")
for row in [array("f", raw) for raw in {[row.tobytes() for row in rows]}] + [bytes(range(9))]:
    net.forward(row)
    print(net.clipped)
""")
        assert counts == [*model.clipped(rows), model.clipped(range(9))]
        assert max(counts) > 0 == min(counts)


@on("unix", "m4")
def test_what_a_board_saves_says_where_it_came_from(board):
    board.run(f"{START}net = umlp.load('m.umlp'); net.threshold = 2.5; net.save('m.umlp')")
    saved = Model.from_bytes(board.get("m.umlp"))
    assert (saved.threshold, saved.learned) == (2.5, 0)
    assert saved.origin == int.from_bytes(MODEL.to_bytes()[-4:], "little")


@on("unix", "m4", "m0plain")
def test_a_subclass_keeps_its_own_methods(device):
    calls = device.install().values("""
import umlp
from umlp.train import Trainer
from umlp.window import Window

class Counting(Trainer):
    def step(self, x, y=None):
        print(repr("step"))
        super().step(x, y)

class Doubling(Window):
    def add(self, reading):
        return super().add([2 * value for value in reading])

net = umlp.create(sizes=[2, 2], input_range=(0, 4))
Counting(net).step([0, 1], 0)
window = Doubling(net, rows=1)
print(net.learned, window.add([1, 2]), list(window.sample), sep=",")
""")
    assert calls == ["step", (1, True, [2, 4])]


@on("unix")
def test_a_thread_can_import_the_trainer_while_another_loads(board):
    assert board.values(f"""{START}
import _thread, time
loaded = []
def load():
    for _ in range(20):
        loaded.append(list(umlp.load("m.umlp").forward(x)))
_thread.start_new_thread(load, ())
time.sleep_ms(2)
from umlp.train import Trainer
net = umlp.load("m.umlp")
Trainer(net).step(x, 0)
for _ in range(2000):
    time.sleep_ms(10 * (len(loaded) < 20))
print(net.learned, loaded, sep=",")
""") == [(1, [forward(X)] * 20)]
