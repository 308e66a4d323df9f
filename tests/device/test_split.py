"""`load(path, cores=2)`: the same integers, and a second core that stays sound."""

import ast
import os

import numpy as np
import pytest

from bench import budgets, mlperf
from boards import DeviceError, on
from random_graphs import convolution, dense, depthwise, quantized, tall_graph, tightest_arenas
from umlp.ops import layers_of
from umlp_host.ops.add import Add
from umlp_host.ops.pool import Pool
from umlp_host.ops.shared.sliding import Sliding
from umlp_tools import builder

GRAPHS = int(os.environ.get("UMLP_GRAPHS", "60")) // 5
THREAD_STACK = 2048

START = """
import _thread, gc, time, umlp
def is_free():
    ran = []
    try:
        _thread.start_new_thread(ran.append, (1,))
    except OSError:
        return False
    time.sleep_ms(2)
    return ran == [1]
"""


def each_kind():
    random, shape = np.random.default_rng(0), (24, 4, 8)
    layers = [
        convolution(random, Sliding((24, 4, 3), (3, 3)).same(), 8),
        depthwise(random, Sliding(shape, (3, 3)).same()),
        convolution(random, Sliding(shape, (1, 1)), 8, "linear"),
        Add(shape, sources=(2, 3)),
        convolution(random, Sliding(shape, (1, 1)), 32),
        Pool(Sliding((24, 4, 32), (2, 2), (2, 2)), is_max=True),
        dense(random, 768, 12),
    ]
    return quantized(random, layers)


def wide_and_tiny():
    """A dense model with three blocks of weights in a layer, and one too small to split."""
    random = np.random.default_rng(1)
    wide = [dense(random, 256, 44, "relu"), dense(random, 44, 3, "softmax")]
    return quantized(random, wide), quantized(random, [dense(random, 8, 3)])


CASES = dict(zip(("kinds", "wide", "tiny"), (each_kind(), *wide_and_tiny()), strict=True))


def answers(name):
    model, rows = CASES[name]
    return model.forward(rows).tolist()


def library_files():
    library = builder.library(builder.Target.reported(6 | 3 << 8 | 4 << 10, "rp2"))
    return {f"lib/{path}": code for path, code in library.files(library.parts).items()}


@pytest.fixture(scope="module")
def pico(start_pico):
    with tightest_arenas():
        files = {name: model.to_bytes() for name, (model, _) in CASES.items()}
    rows = {f"{name}.rows": rows.tobytes() for name, (_, rows) in CASES.items()}
    return start_pico(library_files() | files | rows)


def run(pico, name, code):
    """What `code` leaves in `seen`. Its `forward(net)` gives the answers to that case's rows."""
    printed = pico.run(f"""{START}
seen, rows = [], open("{name}.rows", "rb").read()
rows = rows[: len(rows) // 2], rows[len(rows) // 2 :]
def forward(net):
    return [list(net.forward(row)) for row in rows]
{code}
print(seen)""")
    assert printed.startswith("["), printed
    return ast.literal_eval(printed)


@on("m0", "m4", "rv32noasm")
def test_halves_give_the_hosts_integers(device):
    """With no second core, the later half runs first, so it must spare what the other reads."""
    graphs = [tall_graph(seed) for seed in range(GRAPHS)] + [CASES["kinds"], CASES["wide"]]
    with tightest_arenas():
        files = {f"{index}.umlp": model.to_bytes() for index, (model, _) in enumerate(graphs)}
    device.install().put(files | {"rows": b"".join(rows.tobytes() for _, rows in graphs)})
    results = device.values(
        f"""
        import umlp
        from umlp.cores import mailbox
        with open("rows", "rb") as file:
            for index in range({len(graphs)}):
                net = umlp.load("%d.umlp" % index, stream=index % 4 == 2 and index < {GRAPHS})
                with umlp.borrowing:
                    from umlp.runtime.split import link_split
                    is_split = link_split(net.runner, mailbox)
                print([is_split, [list(net.forward(file.read(net.inputs))) for _ in range(2)]])
        """,
        heap=800_000,
        timeout=300,
    )
    assert [found for _, found in results] == [m.forward(rows).tolist() for m, rows in graphs]
    assert np.mean([is_split for is_split, _ in results]) > 0.6


@on("m0")
def test_linking_again_imports_near_the_top_of_the_stack_and_minds_a_short_heap(device):
    """MicroPython does not check the stack in an import."""
    with tightest_arenas():
        device.install().put({"m": CASES["kinds"][0].to_bytes()})
    code = """
        import micropython, umlp, umlp.cores
        class Rp2:
            platform = "rp2"
        def noting(self, path, mode, real=umlp.Packs.open):
            global deepest
            deepest = max(deepest, micropython.stack_use())
            return real(self, path, mode)
        umlp.sys, umlp.cores._start, umlp.Packs.open, deepest = Rp2, bool, noting, 0
        print((umlp.load("m", cores={}).cores, deepest))
    """
    [(_, usual)] = device.values(code.format(1))
    for heap in range(102_000, 111_000, 2000):
        [(cores, deepest)] = device.values(code.format(2), heap=heap)
        assert cores == 2 and deepest <= usual + 256


@on("m4", "unix", "m0plain")
def test_other_boards_run_on_one_core(device):
    model, rows = CASES["wide"]
    device.install().put({"m": model.to_bytes()})
    code = "import umlp; net = umlp.load('m', cores={}); print([net.cores, list(net.forward({}))])"
    assert device.values(code.format(2, rows[0].tolist())) == [[1, answers("wide")[0]]]
    for cores in (0, 3, None, "'2'"):
        with pytest.raises(DeviceError, match="ValueError: cores must be 1 or 2"):
            device.run(code.format(cores, 0))


@pytest.mark.parametrize("stream", [False, True])
def test_both_cores_work_on_results_that_lie_on_their_sources(pico, stream):
    with tightest_arenas():
        layers = list(layers_of(CASES["kinds"][0].planned()))
    overlapping = [each for each in layers if any(map(each.overwrites, each.operation.sources))]
    assert {"convolution", "pool"} <= {layer.operation.kind for layer in overlapping}
    code = f"net = umlp.load('kinds', {stream}, 2)\nseen = [net.cores, forward(net)]"
    assert run(pico, "kinds", code) == [2, answers("kinds")]
    assert 100 < pico.thread_stack() < THREAD_STACK // 2


def test_the_core_is_taken_only_when_free_and_of_use_and_the_last_close_frees_it(pico):
    code = """
_thread.stack_size(6000)
seen += umlp.load("tiny", cores=2).cores, is_free()
lock = _thread.allocate_lock()
lock.acquire()
_thread.start_new_thread(lock.acquire, ())
net = umlp.load("wide", cores=2)
seen += net.cores, forward(net)
lock.release()
first, second = umlp.load("wide", cores=2), umlp.load("wide", cores=2)
first.close()
first.close()
seen += first.cores, second.cores, is_free(), forward(second)
second.close()
seen += is_free(), forward(second), _thread.stack_size()
"""
    right = answers("wide")
    assert run(pico, "wide", code) == [1, True, 1, right, 1, 2, False, right, True, right, 6000]


def test_errors_ctrl_c_garbage_and_flash_leave_both_cores_sound(pico):
    code = """
import machine, micropython
def disturb(_):
    gc.collect()
    with open("log", "a") as file:
        file.write("x")
def use(net):
    try:
        net.forward([1, 2])
    except ValueError:
        seen.append(forward(net))
    for _ in range(3):
        try:
            print("press Ctrl-C")
            while True:
                net.forward(rows[0])
        except KeyboardInterrupt:
            seen.append(forward(net))
    for _ in range(3):
        machine.Timer(mode=machine.Timer.ONE_SHOT, freq=4000, callback=disturb)
        seen.append(forward(net))
    net.save("saved")
    micropython.heap_lock()
    net.classify(rows[0])
    micropython.heap_unlock()
    seen.append(net.cores)
    gc.collect()
    return gc.mem_alloc()
held = use(umlp.load("wide", cores=2))
gc.collect()
seen += held - gc.mem_alloc() > 8000, open("log").read()
"""
    assert run(pico, "wide", code) == [answers("wide")] * 7 + [2, True, "xxx"]
    # That left the thread to a soft reset.
    code = "open('log', 'w').close()\nseen = [is_free(), forward(umlp.load('saved'))]"
    assert run(pico, "wide", code) == [True, answers("wide")]


def test_ctrl_c_at_the_end_of_a_load_gives_the_core_back(pico):
    code = """
def interrupted(prefix, real=umlp.borrowing.drop):
    if prefix == "umlp.":
        del umlp.borrowing.drop
        raise KeyboardInterrupt
    real(prefix)
umlp.borrowing.drop = interrupted
try:
    umlp.load("wide", cores=2)
except KeyboardInterrupt:
    seen.append(is_free())
"""
    assert run(pico, "wide", code) == [True]


def test_a_trainer_gives_the_core_back(pico):
    code = """
from umlp.train import Trainer
net = umlp.load("wide", cores=2)
Trainer(net, last=1).step(rows[0], 1)
seen = [net.cores, net.learned, is_free()]
"""
    assert run(pico, "wide", code) == [1, 1, True]


def test_keyword_spotting_is_within_its_budgets(start_pico, shared_data):
    model, rows, _ = mlperf.budgeted("keyword spotting")
    pico = start_pico(library_files() | {"m": model.to_bytes(), "x": np.float32(rows[0]).tobytes()})
    printed = pico.run("""
        import gc, time, umlp
        from array import array
        x, net = array("f", open("x", "rb").read()), umlp.load("m", cores=2)
        gc.collect()
        heap, start = gc.mem_alloc(), time.ticks_us()
        answer = net.forward(x)
        print([time.ticks_diff(time.ticks_us(), start), heap, list(answer)])
    """)
    microseconds, heap, answer = ast.literal_eval(printed)
    assert answer == model.forward(rows[0]).tolist()
    assert microseconds <= budgets.TWO_CORES_MICROSECONDS
    assert heap <= budgets.TWO_CORES_HEAP
