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


def with_best_transforms(run: Run) -> Run:
    """Return the run with shifts and harmless flips, or only those, if it then gets more right.

    Losses do not count: a flip that changes the class lowers them, by making a network unsure.
    Many images get no trial, as it would be slow, and they vary enough by themselves.
    """
    settings, shape = run.settings, image_shape(run.data, run.settings)
    if not (shape and settings.conv and len(run.held_out)) or settings.augment is False:
        return run
    if select.affordable_blocks(run.training, settings) == 1:
        return run
    # The next trial needs this network too. Local pooling is the more sensitive to a flip.
    plain = run.using(max(select.candidates(run), key=lambda each: each.pooling == "local"))
    hits = _hits(plain, shape)
    flips = tuple(
        flip
        for flip, axis in FLIPPED_AXES.items()
        if not _is_ahead(hits, _hits(plain, shape, axis), _HARMS)
    )
    with_shifts: tuple[Transform, ...] = ("shifts", *flips)
    choices = [with_shifts, flips] if flips else [with_shifts]
    for transforms in choices[:-1] if settings.augment else choices:  # --augment shifts anyway
        if _is_ahead(_hits(plain.using(transforms=transforms), shape), hits, _HELPS):
            return run.using(transforms=transforms)
    return run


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
