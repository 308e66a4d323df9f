"""Chooses, on held-out images, whether training shifts and flips its images."""

import math

import numpy as np

from ..data.dataset import Array
from ..data.shapes import Shape
from . import select
from .result import Run
from .settings import Transform
from .transforms import FLIPPED_AXES, image_shape

# In standard errors. A flip that changes a class shows plainly, and a doubtful one must still help.
_HELPS, _HARMS = 1, 3
_BEATS_GUESSING = 2


def with_best_transforms(run: Run) -> Run:
    """Return the run with shifts and harmless flips, or only those, if it then gets more right.

    Losses do not count: a flip that changes the class lowers them, by making a network unsure.
    Many images get no trial, as it would be slow, and they vary enough by themselves.
    """
    settings, shape = run.settings, image_shape(run.data, run.settings)
    if not (shape and len(run.held_out)) or settings.augment is False:
        return run
    if select.affordable_blocks(run.training, settings) == 1:
        return run
    plain = _most_sensitive(run)
    hits = _hits(plain, shape)
    flips = _harmless_flips(plain, shape, hits)
    with_shifts: tuple[Transform, ...] = ("shifts", *flips)
    choices = [with_shifts, flips] if flips else [with_shifts]
    for transforms in choices[:-1] if settings.augment else choices:  # --augment shifts anyway
        if _is_ahead(_hits(plain.using(transforms=transforms), shape), hits, _HELPS):
            return run.using(transforms=transforms)
    return run


def _most_sensitive(run: Run) -> Run:
    """Return the candidate that a shift or flip affects most. The next trial needs it too.

    That is the one with local pooling, or else the largest, at the usual weight decay.
    """
    largest_first = reversed(select.candidates(run))
    settings = max(largest_first, key=lambda each: each.pooling == "local")
    return select.pilot(run.using(settings, weight_decay=run.settings.weight_decay))


def _harmless_flips(plain: Run, shape: Shape, hits: Array) -> tuple[Transform, ...]:
    """Return the flips that cost the network little. One that only guesses cannot tell."""
    truth = np.concatenate(
        [np.asarray(split.held_out.y) for split in plain.splits[: select.trial_blocks(plain)]]
    )
    if not _is_ahead(hits, truth == np.bincount(truth).argmax(), _BEATS_GUESSING):
        return ()
    return tuple(
        flip
        for flip, axis in FLIPPED_AXES.items()
        if not _is_ahead(hits, _hits(plain, shape, axis), _HARMS)
    )


def _hits(run: Run, shape: Shape, axis: int | tuple[()] = ()) -> Array:
    """Return 1 for each held-out image that is classified right, once flipped along `axis`."""
    hits = []
    for fold in map(run.fold, range(select.trial_blocks(run))):
        x, y = fold.split.held_out.x, fold.split.held_out.y
        flipped = np.flip(x.reshape(-1, *shape), axis).reshape(x.shape)
        hits.append(fold.network.classify(flipped) == y)
    return np.concatenate(hits, dtype=int)


def _is_ahead(hits: Array, others: Array, errors: float) -> bool:
    lead = hits - others
    return bool(lead.mean() > errors * lead.std() / math.sqrt(len(lead)))
