"""The library in threads, on the Pico's own firmware with both cores.

A thread's stack lies in the heap there, so whatever overflows it damages other objects.
"""

import ast

import pytest

from boards import CHECKOUT
from random_models import random_rows
from umlp_host import load
from umlp_tools import builder

STORED = CHECKOUT / "tests" / "stored_models" / "version_2"
MODELS = {name: load(STORED / f"{name}.umlp") for name in ("added_class", "images", "mel")}
DEFAULT_STACK, ROOMY_STACK = 4096, 8192

# `both` runs a job on each core, and gives what each returned or raised.
BOTH = """
import _thread, time, umlp
from array import array
_thread.stack_size(0)  # the default, since a soft reset keeps what an earlier test chose
def attempt(job, results):
    try:
        results.append(job())
    except Exception as error:
        results.append(error)
def both(in_thread, in_main=int):
    theirs, ours = [], []
    _thread.start_new_thread(attempt, (in_thread, theirs))
    attempt(in_main, ours)
    while not theirs:
        time.sleep_ms(1)
    return [repr(r) if isinstance(r, Exception) else r for r in theirs + ours]
"""
LOADED = "net = umlp.load('added_class')\n"
JOBS = {
    "load": ("", "list(umlp.load('added_class').forward(x))"),
    "load of convolutions": ("", "umlp.load('images').inputs"),
    "save": (LOADED, "net.save('saved') or open('saved', 'rb').read()[-4:]"),  # its checksum
    "Trainer": (LOADED + "from umlp.train import Trainer", "Trainer(net).step(x, 0)"),
    "first score": (LOADED, "net.score(x)"),
    "Window": (
        "net = umlp.load('mel')\nfrom umlp.window import Window",
        "Window(net).extend(array('H', bytes(2 * net.inputs)))",
    ),
    "calls": (LOADED, "net.classify(x), list(net.predict(x)), list(net.forward(x))"),
}


@pytest.fixture(scope="module")
def pico(start_pico):
    library = builder.library(builder.Target.reported(6 | 3 << 8 | 4 << 10, "rp2"))
    files = {f"lib/{path}": code for path, code in library.files(library.parts).items()}
    return start_pico(files | {name: model.to_bytes() for name, model in MODELS.items()})


def row(name):
    return random_rows(MODELS[name], 3)[2].round()


def run(pico, setup, expression):
    x = row("added_class").tolist()
    printed = pico.run(f"{BOTH}x = {x}\n{setup}\nprint(repr({expression}))")
    assert printed.startswith("["), printed
    return ast.literal_eval(printed)


@pytest.mark.parametrize("job", JOBS)
def test_a_job_fits_a_default_thread_or_is_refused_before_any_harm(pico, job):
    setup, expression = JOBS[job]
    setup += f"\ndef job(): return {expression}"
    [expected] = run(pico, setup, "[job()]")
    result, _ = run(pico, setup, "both(job)")
    assert pico.thread_stack() <= DEFAULT_STACK
    if result != expected:
        assert job != "calls" and "stack_size" in result
        assert run(pico, f"{setup}\n_thread.stack_size({ROOMY_STACK})", "both(job)")[0] == expected


@pytest.mark.parametrize("name", MODELS)
def test_each_core_runs_a_network_of_its_own(pico, name):
    setup = f"""
x = array('f', {row(name).tolist()})
def calls(net):
    return lambda: [list(net.forward(x)) for _ in range(3)]
first, second = calls(umlp.load({name!r})), calls(umlp.load({name!r}))
"""
    expected = MODELS[name].forward(row(name)).tolist()
    assert run(pico, setup, "both(first, second)") == [[expected] * 3] * 2


def test_cores_that_share_a_network_get_the_right_answer_or_are_told_that_it_is_busy(pico):
    rows = random_rows(MODELS["added_class"], 50).round()
    classes = MODELS["added_class"].classify(rows)
    other = (classes != classes[0]).argmax()
    setup = f"""{LOADED}
def calls(x):
    def job():
        answers = set()
        for pause in range(150):
            time.sleep_us(pause * 37 % 200)
            try:
                answers.add(net.classify(x))
            except RuntimeError as error:
                answers.add(str(error)[:4])
        return answers
    return job
"""
    jobs = f"calls({rows[0].tolist()}), calls({rows[other].tolist()})"
    assert other
    assert run(pico, setup, f"both({jobs})") == [{classes[0], "busy"}, {classes[other], "busy"}]


def test_both_cores_load_at_once(pico):
    setup = f"_thread.stack_size({ROOMY_STACK})\ndef job(): return {JOBS['load'][1]}"
    expected = MODELS["added_class"].forward(row("added_class")).tolist()
    assert run(pico, setup, "both(job, job)") == [expected] * 2
