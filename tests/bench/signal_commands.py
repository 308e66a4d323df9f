"""The figures of docs/performance.md: `PYTHONPATH=tests python -m bench.signal_commands [FOLDER]`.

With no argument, the CPU time of the commands on made-up signals. FOLDER has `spoken_digits` and
`bearings`, each with `train` and `test`, whose accuracy is measured instead.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import umlp_host
from boards import open_device
from sounds import loaded, save_machines, save_words, umlp
from streams import spotted, stream_of, tally

SEEDS = range(3)


def timed(*arguments):
    """The CPU seconds of a command, and of the virtual board if it starts one."""
    before = os.times()
    printed = umlp(*arguments).stdout
    return printed, sum(os.times()[:4]) - sum(before[:4])


def accuracy(folder, model):
    for name, options in (("spoken_digits", ()), ("bearings", ("--window", 512))):
        for seed in SEEDS:
            _, seconds = timed(
                "train", folder / name / "train", "-o", model, "--seed", seed, *options
            )
            figures = json.loads(umlp("eval", model, folder / name / "test", "--json").stdout)
            size = model.stat().st_size
            print(
                f"{name}, seed {seed}: {figures['accuracy']:.2%}, {size:,} bytes, {seconds:.0f} s"
            )
            if not options:
                stream(sorted(folder.glob(f"{name}/test/*/*.wav")), model, seed)


def stream(paths, model, seed):
    rate = umlp_host.load(model).description.sample_rate
    clips, labels = [loaded(path)[0] for path in paths], [path.parent.name for path in paths]
    for noise_db in (-40, -30, -20):
        samples, spans = stream_of(clips, rate, np.random.default_rng(seed), noise_db)
        with open_device("unix") as device:
            found, others = tally(spotted(device, model, samples), spans, labels, rate)
        false = len(others) * 60 * rate / len(samples)
        print(f"  noise at {noise_db} dB: {found:.1%} found, {false:.2f} false a minute")


def speed(scratch, model):
    cases = (
        ("mel", save_words(scratch / "words", 60, 44100, 0), ("--clip", 1)),
        ("spectrum", save_machines(scratch / "short", 50_000, 0), ("--window", 300)),
        ("spectrum", save_machines(scratch / "long", 200_000, 0), ("--window", 6000)),
    )
    for kind, data, options in cases:
        _, training = timed("train", data, "--features", kind, "-o", model, *options)
        printed, on_host = timed("predict", model, data)
        umlp("flash", model, "--port", "virtual")
        _, on_board = timed("predict", model, data, "--port", "virtual")
        samples, inputs = len(printed.splitlines()) - 1, umlp_host.load(model).inputs
        print(
            f"{kind}, {samples:,} samples of {inputs:,}:"
            f" train {training:.1f} s, predict {on_host:.2f} s, with --port {on_board:.2f} s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UMLP_VIRTUAL_BOARD"] = str(Path(scratch, "board"))
        if len(sys.argv) > 1:
            accuracy(Path(sys.argv[1]), Path(scratch, "model.umlp"))
        else:
            speed(Path(scratch), Path(scratch, "model.umlp"))
