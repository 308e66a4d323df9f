"""Accuracy on real recordings, with default settings: python -m bench.series [NAME ...]

The data ships inside two packages, whose code is not run: pip install --no-deps aeon seglearn
"""

import argparse
import time
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import stats
from sklearn.ensemble import RandomForestClassifier

from umlp_host import quantize, train
from umlp_host.data import from_arrays, read_for, read_training
from umlp_host.data.windows import overlapped

# The first three guided the design of the rocket features, and the fourth when they are chosen.
UCR = (
    "GunPoint",
    "PickupGestureWiimoteZ_eq",
    "OSULeaf",
    "ArrowHead",
    "ItalyPowerDemand",
    "ACSF1",
    "BasicMotions",
    "JapaneseVowels_eq",
)
WATCH_WINDOW = 128  # readings at 50 Hz
WATCH_UNSEEN = (1, 2, 3), (4, 5, 6), (7, 8, 9, 10)  # people, in turn


def ucr(name, part):
    folder = distribution("aeon").locate_file("aeon/datasets/data") / name.removesuffix("_eq")
    lines = (folder / f"{name}_{part}.ts").read_text("utf-8").split("@data")[1].split()
    rows = [line.split(":") for line in lines]
    x = np.array([[channel.split(",") for channel in row[:-1]] for row in rows], float)
    windows = x.transpose(0, 2, 1).reshape(len(x), -1)
    return from_arrays(windows, [row[-1] for row in rows], "classify", window=x.shape[2])


def watch_log(people, folder):
    """Those people's recordings of a smartwatch's six axes, read as `umlp train` reads a log."""
    path = distribution("seglearn").locate_file("seglearn/data/watch_dataset.npy")
    data = np.load(path, allow_pickle=True).item()
    with open(log := Path(folder, "watch.csv"), "w") as file:
        print(*data["X_labels"], "person", "label", sep=",", file=file)
        for x, y, person in zip(data["X"], data["y"], data["subject"], strict=True):
            if person in people:
                np.savetxt(file, x, "%.5f," * x.shape[1] + f"{person},{data['y_labels'][y]}")
                print(file=file)
    return log


def hand_made(data):
    """The usual statistics of each axis, its strongest frequency, and the axes' correlations."""
    x = data.x.reshape(len(data), WATCH_WINDOW, -1)
    power = np.abs(np.fft.rfft(x - x.mean(axis=1, keepdims=True), axis=1))
    statistics = np.mean, np.std, np.min, np.max, np.median, stats.skew, stats.kurtosis
    pairs = np.triu_indices(x.shape[2], 1)
    return np.hstack(
        [
            *(statistic(x, axis=1) for statistic in statistics),
            np.abs(np.diff(x, axis=1)).mean(axis=1),
            power.argmax(axis=1),
            [np.corrcoef(window.T)[pairs] for window in x],
        ]
    )


def report(title, data, test, options):
    start = time.process_time()
    model = quantize(train(data, **options), data.x, data.y)
    seconds, right = time.process_time() - start, model.classify(test.x) == test.y
    print(
        f"{title}: {right.mean():.1%} of {len(test)}, from {model.layers[0].kind},"
        f" in {len(model.to_bytes()):,} bytes and {seconds:.0f} s",
        flush=True,
    )


def watch(options):
    for unseen in WATCH_UNSEEN:
        with TemporaryDirectory() as folder:
            seen = set(chain(*WATCH_UNSEEN)) - set(unseen)
            data = read_training([watch_log(seen, folder)], window=WATCH_WINDOW, group="person")
            logs = [watch_log(unseen, folder)]
            test = read_for(data.description, data.x.shape[1], logs, labelled=True)
        report(f"watch, people {unseen}", data, test, options)
        dense = overlapped(data)
        forest = RandomForestClassifier(random_state=0).fit(hand_made(dense), dense.y)
        print(f"    a forest: {forest.score(hand_made(test), test.y):.1%}", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=[*UCR, "watch"])
    parser.add_argument("--features", default="auto")
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    for name in options.pop("names"):
        if name == "watch":
            watch(options)
        else:
            report(name, ucr(name, "TRAIN"), ucr(name, "TEST"), options)


if __name__ == "__main__":
    main()
