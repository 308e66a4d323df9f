"""Adding a class on a board, and calling one unknown: `PYTHONPATH=tests python -m bench.teaching`.

Each class in turn is left out of training, with default settings, and then taught from 20 samples:
once by a program that steps through them a single time, and once by `umlp learn --add`. Both run
on MicroPython's unix port. Every figure is of the saved file, on the test set.
"""

import argparse
import logging
import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import fashion_mnist
import umlp_host
from bench import measure, networks
from boards import CHECKOUT, open_device
from umlp_host.data import Dataset, read_for, read_training
from umlp_host.data.dataset import from_arrays
from umlp_host.training import Settings, Trial, fit
from umlp_tools import connect
from umlp_tools.board import learning

SAMPLES = 20
SHARED = CHECKOUT.parent / "shared" / "data"

_ONE_PASS = """
import umlp
from array import array
from umlp.train import Trainer
net = umlp.load("m.umlp")
trainer, x = Trainer(net, last=1), array("f", bytes(4 * net.inputs))
trainer.add_class("new")
with open("rows", "rb") as rows:
    while rows.readinto(x):
        trainer.step(x, "new")
net.save("m.umlp")
"""
_EVERY_CLASS = """
import umlp
from umlp.train import Trainer
net = umlp.load("m.umlp")
trainer, x = Trainer(net), bytearray(net.inputs)
with open("rows", "rb") as rows:
    while rows.readinto(x):
        trainer.step(x, rows.read(1)[0])
net.save("m.umlp")
"""


class Case(NamedTuple):
    name: str
    model: umlp_host.Model
    """It has never seen the new class, whose index is one past its last."""
    new: np.ndarray
    """Samples to teach it from."""
    test_x: np.ndarray
    test_y: np.ndarray


def taught_in_one_pass(device, case):
    device.put({"m.umlp": case.model.to_bytes(), "rows": case.new.astype("<f4").tobytes()})
    device.run(_ONE_PASS)
    return umlp_host.Model.from_bytes(device.get("m.umlp"))


def taught_by_learn(case):
    about = replace(case.model.description, labels=(*case.model.description.labels, "new"))
    dataset = Dataset(case.new, np.full(len(case.new), case.model.outputs), about)
    return after_learn(case.model, dataset, learning.LearnOptions(add=("new",)))


def after_learn(model, dataset, settings):
    """The model that the board is left with."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UMLP_VIRTUAL_BOARD"] = folder + "/board"
        model.save(path := Path(folder, "m.umlp"))
        with connect("virtual") as board:
            network = board.open(path)
            learning.learn(network, dataset, settings, str)
        return network.model


def gains(case, taught):
    """The new class's accuracy, and the change in that of the old ones."""
    is_new = case.test_y == case.model.outputs
    before, after = (model.classify(case.test_x) == case.test_y for model in (case.model, taught))
    return after[is_new].mean(), after[~is_new].mean() - before[~is_new].mean()


def unknowns(case):
    """The unseen class caught at 5% false alarms; then both at the model's own threshold."""
    scores, is_new = case.model.score(case.test_x), case.test_y == case.model.outputs
    new, old, threshold = scores[is_new], scores[~is_new], case.model.threshold
    return (new > np.quantile(old, 0.95)).mean(), (new > threshold).mean(), (old > threshold).mean()


def some_of(x, seed):
    return x[np.random.default_rng(seed).choice(len(x), SAMPLES, replace=False)]


def trained(data, **settings):
    return Trial.of(fit(data, Settings(**settings)).on_all_rows()).choice.model


def fashion_cases(classes=range(10), rows=None, **settings) -> Iterator[Case]:
    data = fashion_mnist.load()
    for new in classes:
        y, test_y = (np.where(y == new, 9, y - (y > new)) for y in (data.y[:rows], data.test_y))
        x = data.x[:rows]
        model = trained(from_arrays(x[y < 9], y[y < 9]), **settings)
        yield Case(str(new), model, some_of(x[y == 9], new), data.test_x, test_y)


def sound_cases(folder, classes=None, **reading) -> Iterator[Case]:
    names = sorted(path.name for path in (folder / "train").iterdir())
    for seed in classes or range(len(names)):
        others = [folder / "train" / name for name in names if name != names[seed]]
        model = trained(read_training(others, classes_by="folder", **reading))
        about = replace(model.description, labels=(*model.description.labels, names[seed]))
        train, test = (
            read_for(about, model.inputs, [folder / part], labelled=True)
            for part in ("train", "test")
        )
        new = some_of(train.x[train.y == model.outputs], seed)
        yield Case(names[seed], model, new, test.x, test.y)


def left_out_in_turn(cases):
    print(f"|Class|{_COLUMNS}|\n" + "|---" * 8 + "|")
    rows = []
    with open_device("unix") as device:
        device.install()
        for case in cases:
            one_pass, learned = taught_in_one_pass(device, case), taught_by_learn(case)
            rows.append([*gains(case, one_pass), *gains(case, learned), *unknowns(case)])
            _show(case.name, rows[-1])
    _show("Mean", np.mean(rows, axis=0))


def upside_down():
    """Fashion-MNIST's usual model learns from 1,000 flipped images, of every class."""
    data = fashion_mnist.load()
    start = trained(from_arrays(data.x, data.y))
    flipped = data.test_x.reshape(-1, 28, 28)[:, ::-1].reshape(-1, 784)
    x, y = flipped[1000:], data.test_y[1000:]
    rows = Dataset(flipped[:1000], data.test_y[:1000], start.description)
    models = {"Before": start, "`learn`": after_learn(start, rows, learning.LearnOptions())}
    with open_device("unix") as device:
        samples = np.column_stack([rows.x, rows.y]).astype(np.uint8).tobytes()
        device.install().put({"m.umlp": start.to_bytes(), "rows": samples * 3})
        device.run(_EVERY_CLASS)
        models["`Trainer`, three passes"] = umlp_host.Model.from_bytes(device.get("m.umlp"))
    print("|Model|Accuracy|Called unknown|\n|---|---|---|")
    for name, model in models.items():
        _show(name, [np.mean(model.classify(x) == y), np.mean(model.score(x) > model.threshold)])


def costs():
    print("|Board|Net|`classify`|`score`|Ordinary step|Rehearsed step|Bytes a step allocates|")
    print("|---" * 7 + "|")
    for cpu in ("m4", "m0"):
        with open_device(cpu) as device:
            for net in "ABC":
                model, rows = networks.byte_case(net)
                calls = [
                    measure.inference(device, model, rows[:4], call=call, cycles=False)
                    for call in ("classify(x)", "score(x)")
                ]
                steps = [
                    measure.training(device, model, rows[:1], 1, rehearse, cycles=False)
                    for rehearse in (False, True)
                ]
                cells = "".join(f"{each.instructions:,}|" for each in calls + steps)
                print(f"|{cpu}|{net}|{cells}{max(each.allocated for each in steps)}|")


_COLUMNS = "One pass: new|old|`learn`: new|old|Caught at 5%|At the threshold|False alarms"
_TABLES = {
    "fashion": lambda: left_out_in_turn(fashion_cases()),
    "bearings": lambda: left_out_in_turn(sound_cases(SHARED / "bearings", window=512)),
    "digits": lambda: left_out_in_turn(sound_cases(SHARED / "spoken_digits")),
    "upside-down": upside_down,
    "instructions": costs,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=list(_TABLES))
    logging.getLogger("umlp").setLevel(logging.ERROR)  # or each flash would break into a table
    for name in parser.parse_args().tables:
        print(f"\n{name}\n")
        _TABLES[name]()


def _show(name, shares):
    print(f"|{name}|" + "".join(f"{share:.1%}|" for share in shares), flush=True)


if __name__ == "__main__":
    main()
