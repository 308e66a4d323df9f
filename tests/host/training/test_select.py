import numpy as np

from umlp_host.data import from_arrays
from umlp_host.training import Settings, fit
from umlp_host.training.select import held_out_costs, simplest_good

NOISE = np.random.default_rng(0).normal(size=(5, 400, 1))
NOISE -= NOISE.mean(axis=1, keepdims=True)


def winner(levels, slack=0.0, tried=None):
    """`levels` has each candidate's mean cost in each block. Only "best" is free of noise."""

    def costs_of(name, block):
        if tried is not None:
            tried.append(name)
        if levels[name] is None:
            return None
        return np.resize(levels[name], 5)[block] + NOISE[block] * (name != "best")

    return simplest_good(list(levels), 5, costs_of, slack)


def test_the_simplest_wins_unless_it_is_over_a_standard_error_behind():
    assert winner({"simple": 0.02, "best": 0}) == "simple"  # the standard error is 0.022
    assert winner({"simple": 0.03, "middle": 0.01, "best": 0}) == "middle"
    assert winner({"simple": 0.03, "best": 0}, slack=0.01) == "simple"


def test_blocks_that_disagree_show_nothing_clearly():
    assert winner({"simple": [1, -0.5, 0.5, -0.5, 0], "best": 0}) == "simple"
    assert winner({"simple": 0.1, "best": 0}) == "best"


def test_candidates_that_cannot_win_are_not_tried_further():
    tried = []
    assert winner({"hopeless": 5, "failed": None, "best": 0, "large": 0.01}, tried=tried) == "best"
    assert [tried.count(name) for name in ("hopeless", "failed", "large")] == [2, 1, 2]


def test_among_few_samples_a_confident_miss_counts_for_little():
    x = np.random.default_rng(0).normal(size=(250, 2))
    y = (x[:, 0] > 0) & (x[:, 0] < 2)
    run = fit(from_arrays(x, y), Settings(hidden=[], weight_decay=0, epochs=20))
    assert held_out_costs(run, 0)[:, 0].max() == 1.5 < run.fold(0).losses.max()
