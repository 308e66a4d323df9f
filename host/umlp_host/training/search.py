"""Picks the simplest candidate that is not clearly worse than the best, on held-out blocks.

It knows nothing of networks: a candidate is anything that can be tried on a block.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from ..model.float_model import Floats

Candidate = TypeVar("Candidate")

_BLOCKS_FOR_ALL = 2  # after these, only the candidates that may still win go on
_CLEARLY, _HOPELESSLY = 1.0, 3.0  # in standard errors


def simplest_good(
    candidates: Sequence[Candidate],
    blocks: int,
    costs_of: Callable[[Candidate, int], Floats | None],
    slack: Floats | float = 0.0,
) -> Candidate:
    """The winner among `candidates`, which are in order from the simplest.

    `costs_of(candidate, block)` has a row for each held-out sample of that block, and a column for
    each measure of how badly it went. The best has the lowest sum. Another may be as much as
    `slack` behind in each measure, and a standard error more. One whose costs are None has failed,
    and drops out.
    """
    running = list(range(len(candidates)))
    costs: list[list[Floats]] = [[] for _ in candidates]
    for block in range(blocks):
        if len(running) == 1:
            break
        tried = {at: costs_of(candidates[at], block) for at in running}
        if all(found is None for found in tried.values()):
            break
        for at, found in tried.items():
            if found is None:
                running.remove(at)
            else:
                costs[at].append(found)
        is_last = block + 1 == blocks
        if is_last or block + 1 >= _BLOCKS_FOR_ALL:
            best = min(running, key=lambda at: float(np.concatenate(costs[at]).sum()))
            errors = _CLEARLY if is_last else _HOPELESSLY
            running = [
                at
                for at in running
                if at <= best and not _is_worse(costs[at], costs[best], slack, errors)
            ]
    return candidates[running[0]]


def _is_worse(own: list[Floats], best: list[Floats], slack: Floats | float, errors: float) -> bool:
    """Whether it is behind in any measure by over `slack` and that many standard errors."""
    blocks = [mine - theirs for mine, theirs in zip(own, best, strict=True)]
    excess = np.concatenate(blocks)
    error = excess.std(axis=0) / math.sqrt(len(excess))
    if len(blocks) > 1:
        # A log's neighbours succeed and fail together, which only whole blocks show.
        means = np.array([block.mean(axis=0) for block in blocks])
        error = np.maximum(error, means.std(axis=0, ddof=1) / math.sqrt(len(blocks)))
    return bool((excess.mean(axis=0) > slack + errors * error).any())
