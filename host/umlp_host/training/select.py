"""Model selection: the simplest features and network that are not clearly worse than the best."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar, get_args

import numpy as np

from ..data import Dataset
from ..data.windows import may_be_triggered, overlapped
from ..errors import UmlpError
from ..model.float_model import Floats
from .architecture import convolution_work, convolved_shape
from .augment import copies_of
from .forecast import forecasts_numbers
from .loop import hyperparameters, learned_inputs
from .result import Answers, Run
from .settings import Pooling, Settings
from .transforms import image_shape

Candidate = TypeVar("Candidate")

_BLOCKS_FOR_ALL = 2  # after these, only the candidates that may still win go on
_CLEARLY, _HOPELESSLY = 1.0, 3.0  # in standard errors
# Decay makes a classifier less sure but more often right, which is worth this much cross-entropy.
_CAUTION = 0.05
_TOO_FEW_TO_TELL = 200  # samples to classify; among fewer, a miss or two decides every trial
LUCKY_MISSES = 2
# Among few samples, a handful of confident misses would hide a larger network's gain on the rest.
_FEW_TO_CLASSIFY, _MOST_LOSS_AMONG_FEW = 400, 1.5
_WORTH_OF_LEVEL = 0.2  # of a forecast's loss, which is a tenth of its RMSE

_SMALL = (16,)
_FEW_ROWS = 5000
# Weight decay times the number of rows, strongest first. Few noisy rows need a hundred times the
# decay of few exact ones, and only a trial tells.
_STRENGTHS = (1500, 400, 100, 10)
_LINEAR_STRENGTHS = (100, 10, 1)
_MIDDLE_STRENGTH = 100
_MOST_DECAY = 5.0
_UNTRIED_DECAY = 0.01  # with nothing held out
_WIDE_DECAY, _WIDE = 0.15, 64  # for many rows of that many inputs or more
_CONVOLVED_DECAY = 0.1
_PHOTO_STRENGTH, _MOST_PHOTO_DECAY = 200, 0.5

_MOST_BLOCKS, _MOST_PHOTO_BLOCKS = 5, 3
_WORK_FOR_BLOCKS = 20_000  # steps of a small network, for each candidate
_CONVOLVED_WORK_FOR_BLOCKS = 4e11  # multiply-adds, likewise
_ANALYSED_FOR_BLOCKS = 4e8  # readings of long clips, likewise
_BYTES_FOR_BLOCKS = 1 << 26  # each has its own copy of the samples


def best_network(run: Run) -> Run:
    """Choose the overlap of windows, and then the sizes, weight decay and pooling."""
    if not len(run.held_out):
        return pilot(run.using(overlap=not may_be_triggered(run.data)))
    if may_be_triggered(run.data):
        ways = [pilot(run.using(overlap=overlap)) for overlap in (True, False)]
        run = run.using(overlap=best_of(ways).settings.overlap)
    if forecasts_numbers(run.data.description):
        run = run.using(sees_level=_needs_level(run))
    if run.settings.augments_clips(run.data):  # whose fresh copies leave little to overfit
        return pilot(run).using(stops_early=bool(run.settings.patience))
    return best_of([run.using(settings) for settings in candidates(run)])


def best_of(runs: Sequence[Run]) -> Run:
    """Return the first of these runs on the same splits that is not clearly worse than the best."""
    return simplest_good(runs, trial_blocks(runs[0]), held_out_costs, allowed_slack(runs[0]))


def trial_blocks(run: Run) -> int:
    """Count the blocks that a choice may use. Convolutions on images are too slow for many."""
    is_slow = run.settings.conv and image_shape(run.data, run.settings)
    return min(len(run.splits), _BLOCKS_FOR_ALL) if is_slow else len(run.splits)


def _needs_level(run: Run) -> bool:
    """Tell whether a forecast is far better with the level. Without it, drift changes nothing."""
    blind, seeing = (pilot(run.using(sees_level=each)) for each in (False, True))
    slack = _WORTH_OF_LEVEL * float(blind.fold(0).losses.mean())
    return simplest_good([blind, seeing], len(run.splits), held_out_costs, slack) is seeing


def pilot(run: Run) -> Run:
    """Return the run with the usual weight decay, which is enough to try any other choice."""
    settings = run.settings
    if not settings.leaves_decay_open:
        return run
    if settings.few_photos:
        return run.using(weight_decay=min(_PHOTO_STRENGTH / len(run.training), _MOST_PHOTO_DECAY))
    if settings.conv:
        return run.using(weight_decay=_CONVOLVED_DECAY)
    if not len(run.held_out):
        return run.using(weight_decay=_UNTRIED_DECAY)
    rows = _learned_rows(run.training, settings)
    if rows > _FEW_ROWS and learned_inputs(run.data, settings) >= _WIDE:
        return run.using(weight_decay=_WIDE_DECAY)
    return run.using(weight_decay=min(_MIDDLE_STRENGTH / rows, _MOST_DECAY))


def candidates(run: Run) -> list[Settings]:
    """List the networks to try, from the simplest. All keep what the user has set."""
    base, data = run.settings, run.data
    if base.conv:
        base = pilot(run).settings
        if data.description.task == "classify":  # its loss rises while its accuracy still does
            base = replace(base, stops_early=base.patience is not None)
        # Only a trial tells whether a pattern's place matters. With many images it does no harm.
        _, is_2d = convolved_shape(data, base)
        if base.pooling or (is_2d and len(run.splits) == 1):
            return [base]
        # On a coarse network, global pooling is so seldom better that it has to prove itself.
        poolings = get_args(Pooling)[:: -1 if base.few_photos else 1]
        return [replace(base, pooling=pooling) for pooling in poolings]
    rows = _learned_rows(run.training, base)
    is_thorough = rows <= _FEW_ROWS or len(run.splits) > _MOST_BLOCKS // 2
    tries_decays = is_thorough and base.leaves_decay_open
    # Stopping at a block's best epoch flatters its figure, and the right decay makes it needless.
    base = replace(base, stops_early=base.patience is not None or not tries_decays)

    def with_decays(hidden: Sequence[int] | None) -> list[Settings]:
        settings = base if hidden is None else replace(base, hidden=hidden)
        if not tries_decays or hidden == _SMALL:
            return [pilot(run.using(settings)).settings]
        strengths = _LINEAR_STRENGTHS if settings.hidden == () else _STRENGTHS
        decays = dict.fromkeys(min(strength / rows, _MOST_DECAY) for strength in strengths)
        return [replace(settings, weight_decay=decay) for decay in decays]

    sizes: list[Sequence[int] | None] = [None]
    if base.hidden is None and base.has_one_width and data.y is not None:
        sizes = [_SMALL, None] if is_thorough else [None]
        if base.activation is None:  # naming one asks for a hidden layer
            sizes.insert(0, ())
    networks = [settings for hidden in sizes for settings in with_decays(hidden)]
    if is_too_few_to_tell(data):
        # The others would win by default, and a well decayed usual network is the safer guess.
        safer = with_decays(None)[0], pilot(run.using(base)).settings
        return list(dict.fromkeys([*safer, *networks]))
    return networks


def affordable_blocks(training: Dataset, settings: Settings) -> int:
    """Count the blocks to try. The work decides and not the clock, so a seed repeats anywhere."""
    rows, inputs = _learned_rows(training, settings), learned_inputs(training, settings)
    batch, epochs, _, _ = hyperparameters(training, rows, settings)
    if settings.conv:
        turns = _CONVOLVED_WORK_FOR_BLOCKS / (epochs * rows * convolution_work(training, settings))
    else:  # a step takes numpy's calls, then the batch's rows, then the products
        step = 1 + batch / 256 + inputs * max(settings.hidden or [64]) * (batch + 100) / 3e6
        turns = _WORK_FOR_BLOCKS / (epochs * math.ceil(rows / batch) * step)
    if settings.summarizes:
        turns = min(turns, _ANALYSED_FOR_BLOCKS / (rows * training.x.shape[1]))
    size = rows * inputs * (4 if settings.fixed_front else training.x.itemsize)
    most = _MOST_PHOTO_BLOCKS if settings.few_photos else _MOST_BLOCKS
    return max(min(int(turns), _BYTES_FOR_BLOCKS // size, most), 1)


def _learned_rows(training: Dataset, settings: Settings) -> int:
    """Count the rows of an epoch, with any overlapping windows and augmented copies."""
    rows = len(overlapped(training) if settings.overlap else training)
    return rows * copies_of(rows, settings) if settings.augments_clips(training) else rows


def held_out_costs(run: Run, block: int) -> Floats | None:
    """Return each held-out sample's loss and, for a classifier, whether it was missed.

    The result is None if training fails, unless it does so at a rate that the user should hear of.
    """
    try:
        fold = run.fold(block)
    except UmlpError:
        if run.settings.rate:
            raise
        return None
    if run.data.description.task != "classify":
        return fold.losses[:, None]
    is_missed = Answers.of(fold.network, fold.split.held_out).classes != fold.split.held_out.y
    most = _MOST_LOSS_AMONG_FEW if len(run.data) < _FEW_TO_CLASSIFY else np.inf
    losses = np.minimum(fold.losses, most * fold.sample_weights)
    return np.column_stack([losses, np.where(is_missed, fold.sample_weights, 0)])


def allowed_slack(run: Run) -> Floats | float:
    """Return how far a simpler candidate may be behind in each of its costs, beyond luck."""
    data, task = run.data, run.data.description.task
    if task != "classify" or run.settings.loss_for(task) != "cross_entropy":
        return 0.0
    shares = np.unique(np.asarray(data.y), return_counts=True)[1] / len(data)
    bits = -(shares * np.log2(shares)).sum()  # under 1 if a class is rare, and losses are small
    caution = _CAUTION * min(bits, 1)
    if is_too_few_to_tell(data):
        return np.array([2 * caution, LUCKY_MISSES / len(data)])
    return np.array([caution, 0])


def is_too_few_to_tell(data: Dataset) -> bool:
    return data.description.task == "classify" and len(data) < _TOO_FEW_TO_TELL


def simplest_good(
    candidates: Sequence[Candidate],
    blocks: int,
    costs_of: Callable[[Candidate, int], Floats | None],
    slack: Floats | float = 0.0,
) -> Candidate:
    """Return the winner among `candidates`, which are in order from the simplest.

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
    """Tell whether `own` is behind in any measure by over `slack` and that many standard errors."""
    blocks = [mine - theirs for mine, theirs in zip(own, best, strict=True)]
    excess = np.concatenate(blocks)
    error = excess.std(axis=0) / math.sqrt(len(excess))
    if len(blocks) > 1:
        # A log's neighbours succeed and fail together, which only whole blocks show.
        means = np.array([block.mean(axis=0) for block in blocks])
        error = np.maximum(error, means.std(axis=0, ddof=1) / math.sqrt(len(blocks)))
    return bool((excess.mean(axis=0) > slack + errors * error).any())
