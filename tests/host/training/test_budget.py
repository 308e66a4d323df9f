import re

import numpy as np
import pytest

from umlp_host import UmlpError
from umlp_host.data import from_arrays
from umlp_host.training import Settings, best, trials

QUICK = {"epochs": 1, "weight_decay": 0, "rate": 1e-4}


def dataset(task, inputs=5, seed=0):
    x = np.random.default_rng(seed).normal(size=(60, inputs))
    y = {"classify": np.arange(60) % 3, "regress": x[:, :2], "anomaly": None}[task]
    return from_arrays(x, y, task, features=[f"température {at}" for at in range(inputs)])


def shapes(trial):
    return [(layer.shape.outputs, layer.shape.bits) for layer in trial.choice.model.layers]


@pytest.mark.parametrize("task", ["classify", "regress", "anomaly"])
@pytest.mark.parametrize("seed", range(4))
def test_every_trial_fits_and_one_nearly_fills_the_budget(task, seed):
    random = np.random.default_rng(seed)
    data, budget = dataset(task, random.integers(2, 20), seed), int(random.integers(1500, 4000))
    sizes = [len(t.choice.model.to_bytes()) for t in trials(data, budget, Settings(**QUICK))]
    assert 0.93 * budget < max(sizes) <= budget


def test_a_refusal_names_the_smallest_budget_that_works():
    with pytest.raises(UmlpError, match="smallest takes") as refusal:
        best(trials(dataset("classify"), 100, Settings(**QUICK)))
    least = int(re.search(r"takes (\d+)", str(refusal.value))[1])
    assert best(trials(dataset("classify"), least, Settings(**QUICK))).size == least


def test_what_the_user_fixes_is_kept():
    data = dataset("classify")
    (only,) = trials(data, 1500, Settings(hidden=[30, 20], **QUICK))
    assert shapes(only) == [(30, 4), (20, 4), (3, 8)]
    (only,) = trials(data, 1500, Settings(bits=[4, 16], **QUICK))
    assert [bits for _, bits in shapes(only)] == [4, 16]


@pytest.mark.parametrize("bits", [3, [8] * 5])
def test_widths_that_no_network_takes_are_refused(bits):
    with pytest.raises(UmlpError, match="bits must be"):
        best(trials(dataset("classify"), 5000, Settings(bits=bits, **QUICK)))
