"""An LSTM or a GRU, whose gates are dense layers. docs/developers/recurrent.md has the sums."""

import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from umlp.format import MAX_SIDE, MAX_WIDTH
from umlp.kernels.source.recurrent import FAINT
from umlp.ops import recurrent as on_board
from umlp.ops.recurrent import GRU_RESET_AFTER, GRU_RESET_BEFORE, LSTM, MOST_MEMORY
from umlp.records import SHARE_FRACTION

from ..errors import UmlpError
from .dense import Dense, IntegerLayer
from .shared.channels import by_channel
from .shared.operation import (
    Floats,
    Gradient,
    IntegerOperation,
    Limits,
    OnnxNode,
    Packed,
    Quantization,
    Requantization,
    Request,
    Sizes,
    Source,
    Weighted,
)
from .shared.reference import EXPONENTIAL, LOGISTIC, Integers, look_up
from .shared.scale import Scale

_Z_FRACTION = 12
_MEMORY_FRACTION = 19
_MOST_HIDDEN = 32767
_READINGS_TO_ROUND_ON = 4096
_ONNX_GATES = [0, 3, 1, 2]  # ONNX has an LSTM's output gate second

Array = NDArray[Any]
Advance = Callable[[Array, Array, Array], tuple[Array, Array]]
"""A function from a reading, the memory and the hidden values, to the next of the last two."""


class Recurrence(NamedTuple):
    """What kind of recurrent layer it is, and how large."""

    cell: int
    readings: int
    channels: int
    units: int
    gives_sequence: bool = False
    """Whether it gives the hidden values at every reading, and not only at the last it takes."""
    is_reversed: bool = False
    """Whether it takes the last reading first. Its results still lie in the readings' order."""
    is_stateful: bool = False

    @property
    def name(self) -> str:
        return "LSTM" if self.cell == LSTM else "GRU"

    @property
    def gates(self) -> int:
        return 4 if self.cell == LSTM else 3

    @property
    def sizes(self) -> Sizes:
        weights = self.gates * self.units * (self.channels + self.units)
        result = (1, self.readings, self.units) if self.gives_sequence else (self.units,)
        # Any shape will do, such as an image whose rows are the readings, if a file holds it.
        count = self.readings * self.channels
        source = (count,) if count <= MAX_SIDE else (1, self.readings, self.channels)
        return Sizes((source,), result, weights, self.readings * weights, self.readings)

    def initial_state(self, dtype: type) -> Array | None:
        return np.zeros((2, 1, self.units), dtype) if self.is_stateful else None

    def run(self, rows: Array, advance: Advance, state: Array | None) -> Array:
        """Take each row's readings in turn. With a `state`, each row goes on from the last."""
        direction = -1 if self.is_reversed else 1
        series = rows.reshape(len(rows), self.readings, self.channels)[:, ::direction]
        if state is None:
            state = np.zeros((2, len(rows), self.units), rows.dtype)
        else:
            series = series.reshape(1, -1, self.channels)
        (memory, hidden), results = state, []
        for count, reading in enumerate(series.swapaxes(0, 1), 1):
            memory, hidden = advance(reading, memory, hidden)
            if self.gives_sequence or count % self.readings == 0:
                results.append(hidden)
        state[:] = memory, hidden
        ordered = np.stack(results, axis=1).reshape(len(rows), -1, self.units)[:, ::direction]
        return ordered.reshape(len(rows), -1)

    def split(self, sums: Array) -> Array:
        """Return each gate's part of the rows of sums."""
        return sums.reshape(len(sums), -1, self.units).swapaxes(0, 1)


@dataclass
class Recurrent(Weighted):
    """`weights` and `bias` apply to a reading, and `feedback` to the hidden values.

    Their rows are an LSTM's input, forget, candidate and output gates, or a GRU's update, reset
    and candidate ones, as in Keras.
    """

    kind = "recurrent"
    takes_any_scale = True

    feedback: Dense
    recurrence: Recurrence
    memory_limit: float = field(default=np.inf, kw_only=True)
    hidden_limits: tuple[float, float] = field(default=(-1.0, 1.0), kw_only=True)
    """TFLite's LSTM saturates at these two, which also changes what follows."""

    @property
    def sizes(self) -> Sizes:
        return self.recurrence.sizes

    def initial_state(self) -> Array | None:
        return self.recurrence.initial_state(float)

    def fault(self) -> str:
        _, readings, channels, units, *_ = self.recurrence
        rows = self.recurrence.gates * units
        parts = self.weights, self.bias, self.feedback.weights, self.feedback.bias
        if [part.shape for part in parts] != [(rows, channels), (rows,), (rows, units), (rows,)]:
            return "does not match the size of its weights"
        if not all(np.isfinite(part).all() for part in parts):
            return "has weights that are not finite"
        if max(rows, channels) > MAX_WIDTH or readings > MAX_SIDE:
            return f"has over {MAX_WIDTH} inputs or gates, or over {MAX_SIDE} readings"
        return ""

    def forward(self, *sources: Floats) -> Floats:
        advance = self._lstm if self.recurrence.cell == LSTM else self._gru
        state = self.state() if self.recurrence.is_stateful else None
        return self.recurrence.run(sources[0], advance, state)

    def gradient(self, error: Floats, *sources: Floats) -> Gradient:
        raise UmlpError("a recurrent layer cannot be trained here: train it elsewhere, and import")

    def bounds(self, *sources: Limits) -> Limits:
        return Limits(*np.array(self.hidden_limits)[:, None])

    def scaled_before(self, place: int, gain: Floats, offset: Floats) -> Self | None:
        gains, offsets = (by_channel(part, self.recurrence.channels) for part in (gain, offset))
        if gains is None or offsets is None:
            return None
        first = self._first.times_inputs(gains, offsets)
        return replace(
            self, weights=first.weights, bias=first.bias, weight_scales=first.weight_scales
        )

    def quantized(self, request: Request) -> "Integer":
        (source,), recurrence = request.sources, self.recurrence
        ends = np.rint(np.ldexp(self.hidden_limits, SHARE_FRACTION))
        low, high = map(int, ends.clip(-_MOST_HIDDEN, _MOST_HIDDEN))

        def some_rows() -> Integers:
            rows = source.sample()
            return rows[:: max(len(rows) * recurrence.readings // _READINGS_TO_ROUND_ON, 1)]

        def hidden_values() -> Integers:
            every = replace(self, recurrence=recurrence._replace(gives_sequence=True))
            hidden = every.forward(source.values.origin + source.values.step * some_rows())
            return np.ldexp(hidden, SHARE_FRACTION).astype(np.int64).reshape(-1, recurrence.units)

        readings = source._replace(sample=lambda: some_rows().reshape(-1, recurrence.channels))
        as_bytes = Requantization(*on_board.hidden_requantization(low, high))
        hidden = Source(Scale.fixed(SHARE_FRACTION), as_bytes, hidden_values)
        pairs = [(self._first, readings), *((part, hidden) for part in self._feedback_parts())]
        parts = [
            part.quantized(Request([read], request.width, _Z_FRACTION, _Z_FRACTION))
            for part, read in pairs
        ]
        limit = int(min(self.memory_limit * 2.0**_MEMORY_FRACTION, MOST_MEMORY))
        return Integer(recurrence, parts, low, high, limit)

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        first = Dense.dequantized(layer.parts[0], fractions)
        others = [Dense.dequantized(part, [SHARE_FRACTION]) for part in layer.parts[1:]]
        weights, bias, scales = (
            np.concatenate([getattr(part, name) for part in others])
            for name in ("weights", "bias", "weight_scales")
        )
        limit = np.inf if layer.limit == MOST_MEMORY else layer.limit * 2.0**-_MEMORY_FRACTION
        return cls(
            first.weights,
            first.bias,
            Dense(weights, bias, "linear", weight_scales=scales),
            layer.recurrence,
            weight_scales=first.weight_scales,
            memory_limit=limit,
            hidden_limits=(layer.low / _MOST_HIDDEN, layer.high / _MOST_HIDDEN),
        )

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        cell, readings, channels, units = random.integers((0, 1, 1, 1), (3, 7, 9, 10)).tolist()
        flags = (random.random(3) < (0.5, 0.3, 0.2)).tolist()
        return cls.at_random(Recurrence(cell, readings, channels, units, *flags), random)

    @classmethod
    def at_random(cls, recurrence: Recurrence, random: np.random.Generator) -> Self:
        rows = recurrence.gates * recurrence.units
        weights, feedback = (
            random.normal(size=(rows, count)) / np.sqrt(count)
            for count in (recurrence.channels, recurrence.units)
        )
        bias, feedback_bias = random.normal(size=(2, rows)) / 4
        return cls(weights, bias, Dense(feedback, feedback_bias, "linear"), recurrence)

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        _, readings, channels, units, gives_sequence, is_reversed, is_stateful = self.recurrence
        flip = np.arange(readings)[::-1]
        series = node("Reshape", sources[0], np.array([-1, readings, channels]))
        if is_reversed:
            series = node("Gather", series, flip, axis=1)
        if is_stateful:  # the batch is one long series
            series = node("Reshape", series, np.array([1, -1, channels]))
        series = node("Transpose", series, perm=[1, 0, 2])
        saturates = self.memory_limit < np.inf or self.hidden_limits != (-1, 1)
        hidden = self._unrolled(node, series) if saturates else self._fused(node, series)
        hidden = node("Transpose", hidden, perm=[2, 0, 1, 3])
        hidden = node("Reshape", hidden, np.array([-1, readings, units]))
        if is_reversed:
            hidden = node("Gather", hidden, flip, axis=1)
        if not gives_sequence:
            return node("Gather", hidden, np.array(0 if is_reversed else -1), axis=1)
        return node("Flatten", hidden)

    @property
    def _first(self) -> Dense:
        return Dense(self.weights, self.bias, "linear", weight_scales=self.weight_scales)

    def _feedback_parts(self) -> Iterator[Dense]:
        """Yield one layer, or two if the candidate must wait for the reset gate."""
        whole, units = self.feedback, self.recurrence.units
        is_split = self.recurrence.cell == GRU_RESET_BEFORE
        for rows in (slice(-units), slice(-units, None)) if is_split else (slice(None),):
            scales = None if whole.weight_scales is None else whole.weight_scales[rows]
            yield Dense(whole.weights[rows], whole.bias[rows], "linear", weight_scales=scales)

    def _lstm(self, reading: Floats, memory: Floats, hidden: Floats) -> tuple[Floats, Floats]:
        sums = reading @ self.weights.T + self.bias + self.feedback.forward(hidden)
        admit, keep, candidate, show = self.recurrence.split(sums)
        memory = _sigmoid(keep) * memory + _sigmoid(admit) * np.tanh(candidate)
        memory = memory.clip(-self.memory_limit, self.memory_limit)
        return memory, (_sigmoid(show) * np.tanh(memory)).clip(*self.hidden_limits)

    def _gru(self, reading: Floats, memory: Floats, hidden: Floats) -> tuple[Floats, Floats]:
        split = self.recurrence.split
        new, old = split(reading @ self.weights.T + self.bias), split(self.feedback.forward(hidden))
        keep, reset = _sigmoid(new[:2] + old[:2])
        if self.recurrence.cell == GRU_RESET_AFTER:
            candidate = np.tanh(new[2] + reset * old[2])
        else:
            candidate = np.tanh(new[2] + split(self.feedback.forward(reset * hidden))[2])
        memory = candidate + keep * (memory - candidate)
        return memory, memory

    def _fused(self, node: OnnxNode, series: str) -> str:
        cell, _, _, units, *_ = self.recurrence
        gates = np.arange(len(self.bias)).reshape(-1, units)
        rows = (gates[_ONNX_GATES] if cell == LSTM else gates).ravel()
        biases = np.concatenate([self.bias[rows], self.feedback.bias[rows]])
        operands = self.weights[None, rows], self.feedback.weights[None, rows], biases[None]
        settings = {"hidden_size": units}
        if cell == GRU_RESET_AFTER:
            settings["linear_before_reset"] = 1
        return node(self.recurrence.name, series, *operands, **settings)

    def _unrolled(self, node: OnnxNode, series: str) -> str:
        """ONNX's LSTM cannot saturate, so one of TFLite's is written out reading by reading."""
        given = node("MatMul", series, self.weights.T)
        given = node("Add", given, self.bias + self.feedback.bias)
        feedback = node("Identity", self.feedback.weights.T)
        gates = [node("Identity", at) for at in np.arange(len(self.bias)).reshape(4, -1)]
        memory = hidden = node("Identity", np.zeros(self.recurrence.units))
        limits, results = (-self.memory_limit, self.memory_limit), []
        for reading in np.arange(self.recurrence.readings):
            sums = node("Gather", given, np.array(reading))
            sums = node("Add", sums, node("MatMul", hidden, feedback))
            admit, keep, candidate, show = (
                node("Tanh" if index == 2 else "Sigmoid", node("Gather", sums, at, axis=1))
                for index, at in enumerate(gates)
            )
            memory = node("Add", node("Mul", keep, memory), node("Mul", admit, candidate))
            memory = node("Clip", memory, *map(np.array, limits))
            hidden = node("Mul", show, node("Tanh", memory))
            hidden = node("Clip", hidden, *map(np.array, self.hidden_limits))
            results.append(node("Unsqueeze", hidden, np.array([0, 1])))
        return node("Concat", *results, axis=0)


@dataclass
class Integer(IntegerOperation):
    kind = "recurrent"

    recurrence: Recurrence
    parts: Sequence[IntegerLayer]
    """The dense layer for a reading, and one or two for the hidden values."""
    low: int
    high: int
    """These two are the limits of the hidden values."""
    limit: int
    """The limit of an LSTM's memory."""

    @property
    def sizes(self) -> Sizes:
        return self.recurrence.sizes

    @property
    def quantization(self) -> Quantization:
        return self.parts[0].quantization._replace(fraction=SHARE_FRACTION)

    def initial_state(self) -> Array | None:
        return self.recurrence.initial_state(np.int64)

    def __call__(self, *sources: Integers) -> Integers:
        advance = self._lstm if self.recurrence.cell == LSTM else self._gru
        state = self.state() if self.recurrence.is_stateful else None
        return self.recurrence.run(sources[0], advance, state)

    def pack(self) -> Packed:
        cell, _, channels, units, *flags = self.recurrence
        fields = cell, *flags, channels, units, self.low, self.high, self.limit
        settings, weights = zip(*(part.pack() for part in self.parts), strict=True)
        stored = struct.pack(on_board.SETTINGS, *fields) + b"".join(settings)
        return Packed(stored.ljust(on_board.Layer.SETTINGS_SIZE, b"\0"), b"".join(weights))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        parts = []
        for part in layer.parts:
            parts.append(IntegerLayer.unpack(part, weights))
            parts[-1].shape = parts[-1].shape._replace(fraction=_Z_FRACTION)
            weights = weights[sum(part.block_sizes()) :]
        flags = map(bool, (layer.gives_sequence, layer.is_reversed, layer.has_state))
        recurrence = Recurrence(layer.cell, layer.readings, layer.channels, layer.units, *flags)
        return cls(recurrence, parts, layer.low, layer.high, layer.limit)

    def _lstm(self, reading: Integers, memory: Integers, hidden: Integers) -> tuple[Array, Array]:
        admit, keep, candidate, show = self._sums(0, reading) + self._sums(1, hidden)
        memory = _gated(memory, keep) + _gated(_tanh(candidate) << 4, admit)
        memory = memory.clip(-self.limit, self.limit)
        return memory, _gated(_tanh((memory + 64) >> 7), show).clip(self.low, self.high)

    def _gru(self, reading: Integers, memory: Integers, hidden: Integers) -> tuple[Array, Array]:
        new, old = self._sums(0, reading), self._sums(1, hidden)
        keep, reset = new[:2] + old[:2]
        if self.recurrence.cell == GRU_RESET_AFTER:
            recalled = _gated(old[2], reset)
        else:
            recalled = self._sums(2, _gated(hidden, reset))[0]
        candidate = _tanh(new[2] + recalled) << 4
        memory = candidate + _gated(memory - candidate, keep)
        return memory, (memory >> 4).clip(self.low, self.high)

    def _sums(self, part: int, values: Integers) -> Integers:
        return self.recurrence.split(self.parts[part].unclamped(values))


Float = Recurrent


def _sigmoid(z: Floats) -> Floats:
    result: Floats = 0.5 + 0.5 * np.tanh(0.5 * z)
    return result


def _gated(values: Integers, z: Integers) -> Integers:
    """Return values * sigmoid(z)."""
    size = np.abs(z) >> 1
    part = (values * np.minimum(look_up(size, LOGISTIC), 32767)) >> 16
    if (is_faint := size > FAINT).any():
        share = look_up(size[is_faint] - FAINT, EXPONENTIAL)
        part[is_faint] = (((values[is_faint] * share) >> 16) + 64) >> 7
    return np.where(z < 0, part, values - part)


def _tanh(z: Integers) -> Integers:
    result: Integers = np.sign(z) * (32768 - look_up(np.abs(z), LOGISTIC))
    return result
