"""Trains a forecast of numbers so that it holds when the readings drift.

The network learns the label's change, from the steps between a window's readings and from its
newest reading. That reading counts only within the range that training saw, so beyond it every
level is treated alike. The model is still plain dense layers, which take raw readings:

    window --> first layer's sums of the steps --> the trained layers --> change --+--> forecast
           --> newest reading, saturated ------/                                   |
           --> newest label --> carried past each ReLU, as two units --------------+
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
_HIDDEN_ROOM = 4  # times a layer's largest value in training
_ROWS_TO_MEASURE = 10_000
# The largest value of each kind of layer, which the quantizer rounds up to a power of two. A board
# tunes the last layer, and these suit its default rate and the range of its weights.
_FIRST_REACH, _HIDDEN_REACH, _OUTPUT_GAIN = 0.9, 7.0, 4.0


def forecasts_numbers(about: Description) -> bool:
    return bool(about.ahead) and about.task == "regress"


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
    """Return the sizes of a forecaster's inner layers, given those of the network that it learns."""
    labels = len(about.format.label_inputs)
    first = [*hidden, labels][0] + inputs // about.window + labels
    return first, *(size + 2 * labels for size in hidden)


class ForecastPreprocessor(Preprocessor):
    """Gives the network steps and changes to learn, and then makes it a model of raw readings."""

    def __init__(self, split: Split, whole: Dataset, settings: Settings) -> None:
        self._about, readings = whole.description, readings_of(whole)
        self._channels = channels = readings.shape[1]
        self._some = split.training.x[:: 1 + len(split.training) // _ROWS_TO_MEASURE].astype(float)
        seen = self._some.reshape(-1, channels)
        self._seen = Limits(*np.transpose([usual_values(each)[2:] for each in seen.T]))
        low, high = self._seen
        if settings.extremes != "saturate":
            low = np.minimum(low, readings.min(axis=0))
            high = np.maximum(high, readings.max(axis=0))
        steps = self._steps(self._some).reshape(-1, channels)
        room = _ROOM_IN_STEPS * np.abs(steps).mean(axis=0) if len(steps) else np.inf
        span = self._seen.high - self._seen.low
        room = np.clip(room, _LEAST_ROOM * span, _MOST_ROOM * span)
        self._range = Limits(low - room, high + room)
        training, held_out = map(self._changes, split)
        super().__init__(Split(training, held_out), training, replace(settings, overlap=False))
        self.split = split

    def model(self, layers: Sequence[FloatOperation]) -> FloatModel:
        learned, own = super().model(layers), list(self._about.format.label_inputs)
        (first, *rest), (mean, std) = learned.dense_chain(), vars(learned.inputs).values()
        first, channels = first.times_inputs(1 / std, -mean / std), self._channels
        # Each row of these, times a window, gives a unit of the new first layer.
        on_steps = np.pad(first.weights[:, :-channels], ((0, 0), (channels, channels)))
        sums = on_steps[:, :-channels] - on_steps[:, channels:]
        newest = np.eye(channels, sums.shape[1], sums.shape[1] - channels)

        low, high = self._range
        centre, reach = (low + high)[own] / 2, (high - low)[own] / 2
        values = self._some @ sums.T
        most = np.full(len(sums), _HIDDEN_ROOM * np.abs(values).max() or 1)
        limits = Limits(*np.hstack([[-most, most], self._seen, [-reach, reach]]))
        bias = np.append(np.zeros(len(sums) + channels), -centre)
        built = [Dense(np.vstack([sums, newest, newest[own]]), bias, "linear", limits=limits)]

        weights = np.hstack([np.eye(len(sums)), first.weights[:, -channels:]])
        *hidden, last = replace(first, weights=weights), *rest
        values, carried = built[0](self._some)[:, : -len(own)], np.eye(len(own))
        for layer in hidden:
            values = layer(values)
            most = np.full(len(layer.bias), _HIDDEN_ROOM * values.max() or 1)
            most = np.concatenate([most, reach, reach])
            built.append(_carrying(layer, np.vstack([carried, -carried]), Limits(0 * most, most)))
            carried = np.hstack([np.eye(len(own)), -np.eye(len(own))])
        last = last.times_outputs(learned.outputs.std, learned.outputs.mean)
        weights = np.hstack([last.weights, carried])
        built.append(replace(last, weights=weights, limits=Limits(-reach, reach)))
        return self._rescaled(built, centre)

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

    def _steps(self, x: Array) -> Floats:
        return x[:, self._channels :] - x[:, : -self._channels]

    def _changes(self, data: Dataset) -> Dataset:
        """Return a table of each window's steps and newest reading, and its label's change."""
        low, high = (np.tile(end, self._about.window).astype(np.float32) for end in self._range)
        data = replace(data, x=data.x.clip(low, high))
        newest = data.x[:, -self._channels :].clip(*self._seen)
        x = np.hstack([self._steps(data.x), newest], dtype=np.float32)
        return Dataset(x, data.y - last_labels(data), Description("regress"))


def _carrying(layer: Dense, carried: Floats, limits: Limits) -> Dense:
    """Return the layer with more units, which have the weights `carried` on as many more inputs."""
    (rows, columns), (more_rows, more_columns) = layer.weights.shape, carried.shape
    weights = np.pad(layer.weights, ((0, more_rows), (0, more_columns)))
    weights[rows:, columns:] = carried
    return replace(layer, weights=weights, bias=np.pad(layer.bias, (0, more_rows)), limits=limits)
