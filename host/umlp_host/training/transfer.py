"""Transfer learning: a new head on the pooled values of a frozen backbone.

The backbone runs once for each picture, as integers. The head is then an ordinary small model of
those bytes, so the two join with no change to either.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..data import Dataset, from_arrays
from ..data.dataset import Array
from ..data.images import to_grey
from ..data.shapes import are_bytes, shape_of, shape_text, shaped
from ..errors import UmlpError
from ..importers.backbone import Backbone
from ..model.description import DataFormat, Task
from ..model.float_model import Dense, FloatModel, Scaling
from ..model.heads import joined, values_for_head
from ..model.integer_model import Model
from ..quantization.build import rescaled
from . import select
from .pipeline import fit
from .result import Trial
from .settings import Settings

# Weight decay times the number of pictures. A few hundred of them, with as many pooled values each,
# need more than a linear model of a table is tried with.
_STRENGTHS, _MOST_DECAY = (800, 400), 5.0


class Transfer(NamedTuple):
    model: Model
    """The backbone and the head together."""
    backbone: Backbone
    """As it was resized and cut."""
    head: Trial


def transfer(
    backbone: str | os.PathLike[str],
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    *,
    task: Task | None = None,
    labels: Sequence[str] | None = None,
    budget: int | None = None,
    input_mean: ArrayLike | None = None,
    input_std: ArrayLike | None = None,
    **settings: Any,
) -> Model:
    """Train a new head on another tool's image model, and return both as one integer model.

    `x` holds pixels from 0 to 255, shaped (pictures, height, width, channels). The other keywords
    are as in `Backbone.read`, and the fields of `Settings`.
    """
    data = x if isinstance(x, Dataset) else from_arrays(x, y, task, labels)
    frozen = Backbone.read(backbone, input_mean, input_std)
    return fit_head(frozen, as_pictures(data, frozen), Settings(**settings), budget=budget).model


def as_pictures(data: Dataset, backbone: Backbone) -> Dataset:
    """Return the data as bytes with the backbone's channels, or refuse it."""
    about, wanted = data.description, backbone.shape[2]
    has_shape = about.format.image or about.format.shape or data.sample_shape
    shape = shape_of(data := shaped(data)) if has_shape else None
    if not shape or min(shape[:2]) < 2 or shape[2] not in (1, 3) or not are_bytes(data.x, 2):
        raise UmlpError(
            "a backbone takes image files, or arrays of grey or colour pictures, such as"
            f" {shape_text(backbone.shape)}, with whole pixels from 0 to 255"
        )
    height, width, channels = shape
    pictures = data.x.astype(np.uint8, copy=False).reshape(-1, *shape)
    if channels != wanted:
        pictures = pictures.repeat(3, axis=3) if wanted == 3 else to_grey(pictures)
    image = about.format.image and (width, height, wanted)
    about = about.with_format(shape=(height, width, wanted), image=image)
    x = pictures.reshape(len(data), -1)
    return replace(data, x=x, description=about, sample_shape=pictures.shape[1:])


def fit_head(
    backbone: Backbone,
    data: Dataset,
    settings: Settings,
    validate: Dataset | None = None,
    budget: int | None = None,
) -> Transfer:
    """Train a head on what `as_pictures` gave. A `budget`, in bytes, may shorten the backbone."""
    settings = _head_settings(data, settings)
    height, width, channels = data.description.format.shape
    backbone = backbone.resized((height, width, channels))
    if budget is not None:
        usual = 16 if data.description.task == "regress" else 8
        settings = replace(settings, bits=settings.bits or usual)
        backbone = _longest_within(budget, backbone, data, settings)
    frozen = backbone.pooled(data.x)

    def pooled(pictures: Dataset) -> Dataset:
        return _with_values(pictures, values_for_head(frozen, pictures.x))

    head = _head(pooled(data), settings, None if validate is None else pooled(validate))
    return Transfer(joined(frozen, head.choice.model, data.description), backbone, head)


def _head_settings(data: Dataset, settings: Settings) -> Settings:
    if data.y is None:
        raise UmlpError("a backbone needs labels: its classifier can then also say 'unknown'")
    if settings.conv or settings.front or settings.augment or settings.features != "auto":
        raise UmlpError("a backbone is frozen: leave out --conv, --augment and --features")
    # With no hidden layer, the class statistics are of the backbone's own values, which also tell
    # apart the classes that a board has yet to see.
    is_linear = settings.hidden is None and settings.activation is None
    hidden = () if is_linear else settings.hidden
    return replace(settings, hidden=hidden, augment=False, extremes="keep")


def _longest_within(budget: int, backbone: Backbone, data: Dataset, settings: Settings) -> Backbone:
    """Return the longest cut of the backbone that fits, measured with an untrained head."""
    untrained = replace(settings, epochs=1, rate=1e-9, weight_decay=0, validation=0, progress=False)
    cuts = list(backbone.cuts())
    for cut in cuts:
        if cut is not cuts[-1] and sum(a.sizes.weights for a in cut.network.layers) > budget:
            continue
        frozen = cut.pooled(data.x[:1])
        noise = np.random.default_rng(0).integers(256, size=(len(data), frozen.outputs), dtype="u1")
        head = _head(_with_values(data, noise), untrained, None).choice.model
        if (size := len(joined(frozen, head, data.description).to_bytes())) <= budget:
            return cut
    raise UmlpError(f"no cut of this backbone fits {budget:,} bytes: the shortest takes {size:,}")


def _with_values(data: Dataset, pooled: Array) -> Dataset:
    """Return the samples as pictures of one pixel, so that their channels share one scaling."""
    about = replace(data.description, format=DataFormat(image=(1, 1, pooled.shape[1])))
    return replace(data, x=pooled, description=about, sample_shape=())


def _head(pooled: Dataset, settings: Settings, validate: Dataset | None) -> Trial:
    run = fit(pooled, settings, validate)
    if settings.leaves_decay_open and len(run.held_out):
        decays = (min(strength / len(run.training), _MOST_DECAY) for strength in _STRENGTHS)
        run = select.best_of([*(run.using(weight_decay=decay) for decay in decays), run])
    run = run.on_all_rows()
    for fold in (*run.folds, run.final or run.fold(0)):
        fold.network = _reading_bytes(fold.network)
    return Trial.of(run)


def _reading_bytes(network: FloatModel) -> FloatModel:
    """Return the same network, scaled so that its first tensor is just what a pool writes."""
    first, *rest = network.layers
    assert isinstance(first, Dense)
    ones = np.ones(first.sizes.inputs)
    inputs = Scaling(0 * ones, 256 * ones)
    layers = [rescaled(first, network.inputs, inputs), *rest]
    return replace(network, layers=layers, inputs=inputs, low=0 * ones, high=255 * ones)
