"""A whole network as integers, at given widths."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import reference
from ..errors import UmlpError
from ..model import Model
from ..network import FloatModel, Floats, Scaling
from ..ops.dense import output_fraction
from . import maps
from .calibration import Range, calibration_rows, extent, fraction_for, input_limits, uncertainty
from .folding import rescaled, times_inputs, times_outputs
from .layers import integer_layer, narrowing
from .rounding import grid_integers
from .saturation import stretched

# The least room for larger values than calibration saw. A power of two makes it up to twice this.
_HEADROOM = 2
_REGRESSION_HEADROOM = 6  # its inputs may drift to five times their range
_OUTPUT_HEADROOM = 12  # and a board may have to follow its targets further still
_BYTE_NARROWING = (256, 0)


class Builder:
    """Calibrates once, then builds at any widths.

    `ranges`, from a source that was quantized already, replace the layers' calibrated outputs.
    """

    def __init__(self, model: FloatModel, x: NDArray[Any], ranges: Sequence[Range] | None) -> None:
        low, high = input_limits(model, x)
        self.model = stretched(replace(model, low=low, high=high))
        self.task = model.description.task
        self.x = x[calibration_rows(model, x, most=4096)]
        self.given = ranges is not None
        self._fold_constant_inputs()
        if ranges is None:
            self._calibrate()
        else:
            self.ranges = [
                layer.limits.envelope if layer.limits else given
                for layer, given in zip(self.model.layers, ranges, strict=True)
            ]

    def build(self, bits: Sequence[int]) -> Model:
        input_maps, input_fraction = self._input_maps(bits[0])
        values = reference.scale_inputs(self.x, input_maps)
        layers, fraction = [], input_fraction
        for index, (dense, width) in enumerate(zip(self.model.layers, bits, strict=True)):
            if index == 0:
                scaling = maps.input_scaling(input_maps, values.shape[1], 0)
                dense = rescaled(dense, self.model.inputs, scaling)
                narrow = self._first_narrowing(input_maps, values)
            else:
                dense = times_inputs(dense, 2.0**-fraction)
                narrow = self._narrowing(index - 1, fraction)
            fractions = self._fractions(index, input_fraction)
            layers.append(integer_layer(dense, width, values, narrow, fractions))
            fraction = output_fraction(layers[-1].shape)
            if min(bits[index + 1 :], default=16) < 16:  # only a narrow layer looks at its inputs
                values = layers[-1](values)
        about = self.model.description
        output_maps = maps.output_maps(self.model.outputs, fraction, about.window)
        return Model(layers, about, input_fraction, input_maps, output_maps)

    def _fold_constant_inputs(self) -> None:
        """An input whose limits meet is a bias, and its weights must not set a row's scale."""
        model, first = self.model, self.model.layers[0]
        constant = model.low == model.high
        folded = times_inputs(first, 1.0 - constant, constant * model.scale(model.low))
        model.layers[0] = replace(folded, grid=first.grid)

    def _calibrate(self) -> None:
        """Each layer's range after its activation; for softmax, before it."""
        values = self.model.scale(self.x)
        self.ranges = []
        for dense in self.model.layers:
            z: Floats = values @ dense.weights.T + dense.bias
            if dense is self.model.layers[-1] and self._drifts:
                z = self._standardize_outputs(z)
            values = z if dense.activation == "softmax" else dense.activate(z)
            if not np.isfinite(values).all():
                raise UmlpError("the network overflows on the calibration data")
            self.ranges.append(extent(values))

    @property
    def _drifts(self) -> bool:
        last = self.model.layers[-1]
        return self.task == "regress" and last.activation == "linear" and last.limits is None

    def _standardize_outputs(self, z: Floats) -> Floats:
        """Outputs share their fraction bits, so move offsets and unlike sizes into the maps."""
        low, high = z.min(axis=0), z.max(axis=0)
        centre, half = (low + high) / 2, (high - low) / 2
        varies = half > 1e-6 * np.abs(centre)
        if not varies.any() or np.maximum(-low, high).max() <= 4 * half[varies].min():
            return z
        half = np.where(varies, half, np.where(centre == 0, 1, np.abs(centre)))
        last, before = self.model.layers[-1], self.model.outputs
        self.model.layers[-1] = times_outputs(last, 1 / half, -centre / half)
        self.model.outputs = Scaling(before.mean + centre * before.std, before.std * half)
        standardized: Floats = (z - centre) / half
        return standardized

    def _input_maps(self, bits: int) -> tuple[bytes, int]:
        model, first = self.model, self.model.layers[0]
        fraction = maps.own_fraction(model)
        if self.task == "anomaly":
            fraction = self._anomaly_fraction(fraction)
            return maps.own_scale(model, fraction), fraction
        low, high = model.scale([model.low, model.high])
        spans = (high - low)[high > low]
        if bits == 16:
            own = spans.min(initial=np.inf) * 2.0**fraction >= 4096
        else:  # stretching inputs unequally would take the weights off their grid
            own = grid_integers(first, bits) is not None and np.ptp(high - low) > 1e-4 * high.max()
            own = own and spans.min(initial=np.inf) * 4 >= high.max() - low.min()
        if own and fraction >= -32:
            return maps.own_scale(model, fraction), fraction
        return maps.spread(model)

    def _anomaly_fraction(self, fraction: int) -> int:
        """Inputs and outputs are compared, so they share it."""
        activation = self.model.layers[-1].activation
        if activation == "softmax":
            raise UmlpError("an anomaly model cannot end in softmax")
        if activation not in ("sigmoid", "tanh"):
            return min(fraction, fraction_for(self._peak(-1) * _HEADROOM))
        if np.quantile(np.abs(self.model.scale(self.x)).max(axis=1), 0.99) > 1.01:
            raise UmlpError(
                "an anomaly model that ends in sigmoid or tanh needs scaled inputs within -1..1: "
                "check the input scaling"
            )
        return 15

    def _first_narrowing(self, input_maps: bytes, values: reference.Integers) -> tuple[int, int]:
        if input_maps == maps.BYTE_MAP:
            return _BYTE_NARROWING
        ends = reference.scale_inputs(np.array([self.model.low, self.model.high]), input_maps)
        low, high = float(ends.min()), float(ends.max())
        if self.task == "anomaly" and not self.given:  # the score still sees what this clips
            seen_low, seen_high = self._widened(*extent(values))
            low, high = max(low, seen_low), min(high, seen_high)
        return narrowing(low, high)

    def _narrowing(self, index: int, fraction: int) -> tuple[int, int]:
        """For the outputs of layer `index`."""
        low, high = self.ranges[index] if self.given else self._widened(*self.ranges[index])
        activation = self.model.layers[index].activation
        floor = 0 if activation in ("relu", "sigmoid") else -32767
        low, high = np.ldexp([low, high], fraction).clip(floor, 32767)
        return narrowing(0 if activation == "relu" else low, high)

    def _widened(self, low: float, high: float) -> Range:
        margin = (high - low) * uncertainty(len(self.x))
        return low - margin * (low != 0), high + margin

    def _fractions(self, index: int, input_fraction: int) -> Range:
        """The fewest and the most fraction bits that the layer's z may have."""
        activation = self.model.layers[index].activation
        is_last = index == len(self.model.layers) - 1
        if activation in ("sigmoid", "tanh"):
            return (11, 11) if activation == "sigmoid" else (12, 12)
        if limits := self.model.layers[index].limits:
            return -32, fraction_for(limits.envelope[1])
        if is_last and self.task == "anomaly":
            return input_fraction, input_fraction
        headroom = _REGRESSION_HEADROOM if self.task == "regress" else _HEADROOM
        if is_last and self._drifts:
            headroom = _OUTPUT_HEADROOM
        elif self.given and not is_last:
            headroom = 1
        most = fraction_for(self._peak(index) * headroom)
        return (-4, min(most, 9)) if activation == "softmax" else (-32, most)

    def _peak(self, index: int) -> float:
        return max(map(abs, self.ranges[index]))
