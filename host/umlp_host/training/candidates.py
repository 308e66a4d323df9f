"""The networks and weight decays that are worth trying, and on how many blocks."""

import math
from dataclasses import replace
from typing import get_args

import numpy as np

from ..data import Dataset
from ..model.float_model import Floats
from . import convolutions, defaults
from .recipe import Folds, Recipe
from .settings import Pooling, Settings

_SMALL = (16,)

# Weight decay times the number of rows, strongest first. Few noisy rows need a hundred times the
# decay of few exact ones, and only a trial tells.
_STRENGTHS = (1500, 400, 100, 10)
_LINEAR_STRENGTHS = (100, 10, 1)
_MIDDLE_STRENGTH = 100
_MOST_DECAY = 5.0
_UNTRIED_DECAY = 0.01  # with nothing held out
_WIDE_DECAY, _WIDE = 0.15, 64  # for many rows of that many inputs or more
_CONVOLVED_DECAY = 0.1

_MOST_BLOCKS = 5
_WORK_FOR_BLOCKS = 20_000  # steps of a small network, for each candidate
_CONVOLVED_WORK_FOR_BLOCKS = 4e11  # multiply-adds, likewise
_BYTES_FOR_BLOCKS = 1 << 26  # each has its own copy of the samples
_FEW_ROWS = 5000
_TOO_FEW_TO_TELL = 200  # samples to classify; among fewer, a miss or two decides every trial
_LUCKY_MISSES = 2

# Decay makes a classifier less sure but more often right, which is worth this much cross-entropy.
_CAUTION = 0.05


def affordable_blocks(training: Dataset, settings: Settings) -> int:
    """By the work and not the clock, so that the same seed gives the same model anywhere."""
    plan, (rows, inputs) = defaults.plan(training, settings), training.x.shape
    steps = plan.epochs * math.ceil(rows / plan.batch)
    weights = inputs * max(settings.hidden or [64])
    # A step's time against the shortest: numpy's calls, then the batch's rows, then the products.
    step = 1 + plan.batch / 256 + weights * (plan.batch + 100) / 3e6
    turns = _WORK_FOR_BLOCKS / (steps * step)
    if settings.conv:
        work = plan.epochs * rows * convolutions.work(training, settings)
        turns = _CONVOLVED_WORK_FOR_BLOCKS / work
    blocks = min(int(turns), _BYTES_FOR_BLOCKS // training.x.nbytes)
    return min(max(blocks, 1), _MOST_BLOCKS)


def candidates(base: Recipe, training: Dataset, folds: Folds) -> list[Recipe]:
    """From the simplest. What the user has set stays as it is in all of them."""
    settings = base.settings
    if settings.conv:
        return _convolved(base, training, folds)
    is_thorough = len(training) <= _FEW_ROWS or len(folds) > _MOST_BLOCKS // 2
    tries_decays = is_thorough and _leaves_decay_open(settings)
    # Stopping at a block's best epoch flatters its figure, and the right decay makes it needless.
    base = replace(base, stops_early=settings.patience is not None or not tries_decays)

    def with_decays(hidden: tuple[int, ...] | None) -> list[Recipe]:
        recipe = base if hidden is None else base.changed(hidden=hidden)
        if not tries_decays or hidden == _SMALL:
            return [with_usual_decay(recipe, training)]
        strengths = _LINEAR_STRENGTHS if recipe.settings.hidden == () else _STRENGTHS
        decays = dict.fromkeys(_decay(strength, training) for strength in strengths)
        return [recipe.changed(weight_decay=decay) for decay in decays]

    sizes: list[tuple[int, ...] | None] = [None]
    has_one_width = not isinstance(settings.bits, tuple) or len(settings.bits) == 1
    if settings.hidden is None and has_one_width and training.y is not None:
        sizes = [_SMALL, None] if is_thorough else [None]
        if settings.activation is None:  # naming one asks for a hidden layer
            sizes.insert(0, ())
    recipes = [recipe for hidden in sizes for recipe in with_decays(hidden)]
    if _is_too_few_to_tell(folds.data):
        # The others would win by default, and the most decayed network is the safer guess.
        recipes = list(dict.fromkeys([with_decays(None)[0], *recipes]))
    return recipes


def _convolved(base: Recipe, training: Dataset, folds: Folds) -> list[Recipe]:
    """Only a trial tells whether a pattern's place matters. With many images it does no harm."""
    recipe, settings = with_usual_decay(base, training), base.settings
    if training.description.task == "classify":  # its loss rises while its accuracy still does
        recipe = replace(recipe, stops_early=settings.patience is not None)
    if settings.pooling or (convolutions.canvas(training, settings).is_2d and len(folds) == 1):
        return [recipe]
    return [recipe.changed(pooling=pooling) for pooling in get_args(Pooling)]


def with_usual_decay(recipe: Recipe, training: Dataset) -> Recipe:
    if not _leaves_decay_open(recipe.settings):
        return recipe
    if recipe.settings.conv:
        return recipe.changed(weight_decay=_CONVOLVED_DECAY)
    rows, inputs = training.x.shape
    is_large = rows > _FEW_ROWS and inputs >= _WIDE
    decay = _WIDE_DECAY if is_large else _decay(_MIDDLE_STRENGTH, training)
    return recipe.changed(weight_decay=decay)


def untried(recipe: Recipe) -> Recipe:
    """For when nothing is held out to try anything on."""
    is_open = _leaves_decay_open(recipe.settings)
    decay = _CONVOLVED_DECAY if recipe.settings.conv else _UNTRIED_DECAY
    return recipe.changed(weight_decay=decay) if is_open else recipe


def slack(data: Dataset, settings: Settings) -> Floats | float:
    """How far a simpler candidate may be behind in each of a fold's costs, beyond luck."""
    if data.y is None or defaults.loss(data, settings) != "cross_entropy" or data.y.ndim > 1:
        return 0.0
    shares = np.unique(data.y, return_counts=True)[1] / len(data)
    bits = -(shares * np.log2(shares)).sum()  # under 1 if a class is rare, and losses are small
    caution = _CAUTION * min(bits, 1)
    if _is_too_few_to_tell(data):
        return np.array([2 * caution, _LUCKY_MISSES / len(data)])
    return np.array([caution, 0])


def _is_too_few_to_tell(data: Dataset) -> bool:
    return data.description.task == "classify" and len(data) < _TOO_FEW_TO_TELL


def _leaves_decay_open(settings: Settings) -> bool:
    return settings.weight_decay is None and settings.optimizer == "adam"


def _decay(strength: float, training: Dataset) -> float:
    return min(strength / len(training), _MOST_DECAY)
