"""Trains a forecast of numbers so that it holds when the readings drift.

The network learns the label's change from the steps between a window's readings, and if it must,
from the *level*. That is the newest reading, but it fades to the mean beyond what training saw. The
model is still plain dense layers, which take raw readings:

    window --> weighted sums of the steps --+--> the trained layers --> change --+--> forecast
           --> level -----------------------+                                    |
           --> newest label --> carried past each ReLU, as two units ------------+
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data import Dataset
from ..data.dataset import Array
from ..data.forecasts import last_labels
from ..data.holdout import Split
from ..errors import UmlpError
from ..model.description import Description
from ..model.float_model import Dense, FloatModel, Floats, Limits, Scaling
from ..ops.shared.operation import FloatOperation
from .preprocess import Preprocessor, readings_of, usual_values
from .settings import Settings

# Room for drift on either side. 16 bits must span it, and still show a usual step between readings.
_ROOM_IN_STEPS = 1000
_LEAST_ROOM, _MOST_ROOM = 2, 10  # in training ranges
_FADING = 2  # beyond what training saw, the level returns this many times as fast as it left
_HIDDEN_ROOM = 4  # times a layer's largest value in training
_ROWS_TO_MEASURE = 10_000
# The largest value of each kind of layer, which the quantizer rounds up to a power of two. A board
# tunes the last layer, and these suit its default rate and the range of its weights.
_FIRST_REACH, _HIDDEN_REACH, _OUTPUT_GAIN = 0.9, 7.0, 4.0


def forecasts_numbers(about: Description) -> bool:
    return bool(about.ahead) and about.task == "regress"


def check_changes(data: Dataset) -> None:
    """Refuse a label that has one value throughout, as a stuck sensor gives."""
    y, own = np.asarray(data.y), list(data.description.format.label_inputs)
    past = data.x.reshape(len(data), data.description.window, -1)[:, :, own]
    if (y == y[0]).all() and (past == y[0]).all():
        raise UmlpError("the label never changes, so there is nothing to forecast: check --label")


def checked_settings(settings: Settings) -> Settings:
    """Refuse the settings with which no layer could carry the newest reading."""
    unfit = {
        "--conv": settings.conv,
        "--features": settings.front or settings.features not in ("auto", "raw"),
        "--activation": settings.activation not in (None, "relu"),
        "--bits": settings.bits is not None and (np.asarray(settings.bits) != 16).any(),
        "output and scale": not settings.standardizes("regress"),
    }
    if options := [name for name, is_unfit in unfit.items() if is_unfit]:
        raise UmlpError(
            "a forecast of numbers has dense ReLU layers of 16 bits, on raw readings:"
            f" leave out {', '.join(options)}"
        )
    return replace(settings, bits=settings.bits and 16)


def layer_sizes(hidden: Sequence[int], inputs: int, about: Description) -> tuple[int, ...]:
    """Return the sizes of a forecaster's hidden layers, given those that are trained."""
    labels = len(about.format.label_inputs)
    first = [*hidden, labels][0] + 2 * inputs // about.window + labels
    return first, *(size + 2 * labels for size in hidden)


class ForecastPreprocessor(Preprocessor):
    """Gives the network steps and changes to learn, and then makes it a model of raw readings."""

    def __init__(self, split: Split, whole: Dataset, settings: Settings) -> None:
        self._about, self._sees_level = whole.description, settings.sees_level
        readings = readings_of(split.training)
        self._channels = channels = readings.shape[1]
        self._some = split.training.x[:: 1 + len(split.training) // _ROWS_TO_MEASURE].astype(float)
        mean, _, low, high = np.transpose([*map(usual_values, self._some.reshape(-1, channels).T)])
        usual = self._some.clip(*np.tile([low, high], self._about.window))
        steps = self._steps(usual).reshape(-1, channels)
        room = _ROOM_IN_STEPS * np.abs(steps).mean(axis=0) if len(steps) else np.inf
        room = np.clip(room, _LEAST_ROOM * (high - low), _MOST_ROOM * (high - low))
        seen = covered = np.array([low, high])
        if settings.extremes != "saturate":
            seen, covered = (_covering(seen, each) for each in (readings, readings_of(whole)))
        self._range = covered + np.array([-room, room])
        self._some = self._in_range(self._some)
        self._seen, self._faded = seen, seen + (seen - mean) / _FADING
        training, held_out = map(self._changes, split)
        super().__init__(Split(training, held_out), training, settings)
        self.split = split

    def model(self, layers: Sequence[FloatOperation]) -> FloatModel:
        learned, own = super().model(layers), list(self._about.format.label_inputs)
        (first, *rest), scaling = learned.dense_chain(), learned.inputs
        first = first.times_inputs(1 / scaling.std, -scaling.mean / scaling.std)
        on_steps, on_level = np.hsplit(first.weights, [-self._channels])
        weights = np.hstack([np.eye(len(on_steps)), (1 + _FADING) * on_level, -_FADING * on_level])
        *hidden, last = replace(first, weights=weights), *rest

        low, high = self._range[:, own]
        centre, reach = (low + high) / 2, (high - low) / 2
        built = [self._first_layer(on_steps, centre, reach)]
        values, carried = built[0](self._some)[:, : -len(own)], np.eye(len(own))
        for layer in hidden:
            values = layer(values)
            most = np.concatenate([_most(values), reach, reach])
            built.append(_carrying(layer, np.vstack([carried, -carried]), Limits(0 * most, most)))
            carried = np.hstack([np.eye(len(own)), -np.eye(len(own))])
        last = last.times_outputs(learned.outputs.std, learned.outputs.mean)
        weights = np.hstack([last.weights, carried])
        built.append(replace(last, weights=weights, limits=Limits(-reach, reach)))
        return self._rescaled(built, centre)

    def _first_layer(self, on_steps: Floats, centre: Floats, reach: Floats) -> Dense:
        """Return the layer that gives the steps' sums, the level's two parts and the label."""
        channels, own = self._channels, list(self._about.format.label_inputs)
        padded = np.pad(on_steps, ((0, 0), (channels, channels)))
        sums = padded[:, :-channels] - padded[:, channels:]  # the same, as weights of readings
        newest = np.eye(channels, sums.shape[1], sums.shape[1] - channels)
        most = _most(self._some @ sums.T)
        limits = Limits(*np.hstack([[-most, most], self._seen, self._faded, [-reach, reach]]))
        bias = np.append(np.zeros(len(sums) + 2 * channels), -centre)
        return Dense(np.vstack([sums, newest, newest, newest[own]]), bias, "linear", limits=limits)

    def _rescaled(self, layers: list[Dense], centre: Floats) -> FloatModel:
        """Make a model of layers in real units, with each unit's limits as its layer's reach."""
        low, high = (np.tile(end, self._about.window) for end in self._range)
        inputs = scaling = Scaling((low + high) / 2, (high - low) / 2)
        reaches = [_FIRST_REACH, *[_HIDDEN_REACH] * (len(layers) - 2)]
        for at, reach in enumerate([*reaches, reaches[-1] * _OUTPUT_GAIN]):
            layer = layers[at].times_inputs(scaling.std, scaling.mean)
            assert layer.limits
            least, most = layer.limits
            middle = least if layer.activation == "relu" else (least + most) / 2
            scaling = Scaling(middle, (most - middle) / reach)
            layers[at] = layer.times_outputs(1 / scaling.std, -middle / scaling.std)
        return FloatModel(layers, self._about, inputs, Scaling(centre, scaling.std), low, high)

    def _in_range(self, x: Array) -> Array:
        return np.asarray(x.clip(*np.tile(self._range, self._about.window).astype(x.dtype)))

    def _steps(self, x: Array) -> Floats:
        return x[:, self._channels :] - x[:, : -self._channels]

    def _changes(self, data: Dataset) -> Dataset:
        """Return a table of each window's steps and level, and its label's change."""
        data = replace(data, x=self._in_range(data.x.astype(np.float32, copy=False)))
        newest = data.x[:, -self._channels :]
        level = (1 + _FADING) * newest.clip(*self._seen) - _FADING * newest.clip(*self._faded)
        x = np.hstack([self._steps(data.x), level * self._sees_level], dtype=np.float32)
        return Dataset(x, data.y - last_labels(data), Description("regress"))


def _covering(ends: Floats, readings: Array) -> Floats:
    """Return each channel's lowest and highest value, widened to hold those readings."""
    both = np.vstack([ends, readings.min(axis=0), readings.max(axis=0)])
    return np.array([both.min(axis=0), both.max(axis=0)])


def _most(values: Floats) -> Floats:
    """Return where the units that gave those values in training are to saturate."""
    return np.full(values.shape[1], _HIDDEN_ROOM * np.abs(values).max() or 1)


def _carrying(layer: Dense, carried: Floats, limits: Limits) -> Dense:
    """Return the layer with more units, which have the weights `carried` on as many more inputs."""
    (rows, columns), (more_rows, more_columns) = layer.weights.shape, carried.shape
    weights = np.pad(layer.weights, ((0, more_rows), (0, more_columns)))
    weights[rows:, columns:] = carried
    return replace(layer, weights=weights, bias=np.pad(layer.bias, (0, more_rows)), limits=limits)
