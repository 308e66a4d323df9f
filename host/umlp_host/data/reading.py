"""Reads the files that a user names."""

from dataclasses import replace

import numpy as np

from .dataset import Dataset, encode_targets, from_arrays, samples


def _load(path):
    if str(path).endswith(".npz"):
        with np.load(path) as arrays:
            return arrays["x"], arrays.get("y")
    rows = np.loadtxt(path, str, delimiter=",", ndmin=2)
    rows = rows[int(rows[0, 0][:1].isalpha()) :]
    y = rows[:, -1]
    return rows[:, :-1], y if y[0][:1].isalpha() else y.astype(float)


def read_training(paths, *, label=None, label_from_file=False, ignore=None, task=None, window=0, hop=None):
    return from_arrays(*_load(paths[0]), task)


def read_for(description, inputs, paths, *, labelled):
    x, y = _load(paths[0])
    if labelled and description.task != "anomaly":
        y, labels = encode_targets(y, description.task, description.labels)
        return Dataset(samples(x), y, replace(description, labels=labels))
    return Dataset(samples(x), None, description)
