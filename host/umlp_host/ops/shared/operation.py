"""What each kind of operation in ops/ offers, in floats and in integers.

See docs/developers/operations.md. Values are always flat: one row a sample, in the order
height, width, channels.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from umlp.format import MAX_SIDE
from umlp.records import LINEAR, SHARE_FRACTION, SOFTMAX

from ...errors import UmlpError
from ...model.description import Activation
from .reference import Integers
from .scale import BYTE_FRACTION, Scale
from .scale import Requantization as Requantization

Floats = NDArray[np.floating]

Mask = NDArray[np.bool_]

_UNBOUNDED = 1e100  # in place of infinity, which a weight of zero would turn into NaN

Dimensions = tuple[int, ...]
"""(height, width, channels), or (count,) for any tensor of that many values."""


def flat_shape(count: int) -> Dimensions:
    """Return a shape for so many values: in rows, if they are too many for a side in a file."""
    heights = range(-(-count // MAX_SIDE), min(count, MAX_SIDE))
    height = next((each for each in heights if not count % each), 1)
    return (count,) if height == 1 else (height, 1, count // height)


class Width(NamedTuple):
    """A width that weights may have. All that differs between widths is in this record."""

    bits: int
    top: int
    """A row's highest weight is scaled to at most this,"""
    bottom: int
    """and its lowest to at least this."""
    is_wide: bool = False
    """Wide weights multiply 16-bit values. Narrow ones multiply bytes."""
    needs_training: bool = False
    """Whether rounding does so much harm that training should run on rounded weights."""

    @property
    def limit(self) -> int:
        """The bits hold -limit to limit - 1."""
        return 1 << (self.bits - 1)


TINY = Width(4, 7, -8, needs_training=True)  # -8 is one level in sixteen, too many to waste
NARROW = Width(8, 127, -127)
WIDE = Width(16, 16383, -16383, is_wide=True)  # with room to grow on a board

WIDTHS = {width.bits: width for width in (TINY, NARROW, WIDE)}


class Sizes(NamedTuple):
    input_shapes: tuple[Dimensions, ...]
    """The shape of each source."""
    output_shape: Dimensions
    weights: int = 0
    multiply_adds: int = 0
    """The multiply-adds for one sample."""
    readings: int = 1
    """It treats its source, whatever that one's shape, as this many readings of equal size."""

    @property
    def inputs(self) -> int:
        return math.prod(self.input_shapes[0])

    @property
    def outputs(self) -> int:
        return math.prod(self.output_shape)


@dataclass(kw_only=True)
class Operation(ABC):
    kind: ClassVar[str]
    """The name of its module in ops/, and its name in a file: up to 12 small letters."""
    takes_readings: ClassVar[bool] = False
    """Whether a board gives it the caller's readings, which must then share one scaling."""
    keeps_scale: ClassVar[bool] = False
    """Whether it only moves integers, so that its sources and its result have one scale."""

    sources: tuple[int, ...] = ()
    """The tensors that it reads; by default, the latest. Operation i writes tensor i + 1."""

    @property
    @abstractmethod
    def sizes(self) -> Sizes: ...

    @property
    def computes_bytes(self) -> bool:
        """Whether it reads each source's bytes and writes bytes, all of any scale."""
        return False

    def initial_state(self) -> NDArray[Any] | None:
        """Return its state after a reset, if it has any. Its rows are then consecutive steps."""
        return None

    def state(self) -> NDArray[Any]:
        """Return the state before the first of the rows in hand, which it must update in place."""
        carried = _carried.get({})
        if id(self) not in carried:  # it is held too, so that no other can get its id
            carried[id(self)] = self, np.array(self.initial_state())
        return carried[id(self)][1]


_carried: ContextVar[dict[int, tuple[Operation, NDArray[Any]]]] = ContextVar("carried")


@contextmanager
def carrying() -> Iterator[None]:
    """Let each call of an operation go on from its last. Elsewhere, each starts from a reset."""
    token = _carried.set({})
    try:
        yield
    finally:
        _carried.reset(token)


class Quantization(NamedTuple):
    """The scale and width of an operation's integers."""

    fraction: int
    """The fraction bits of the tensor that it writes. For softmax, that holds the logits."""
    activation: int = LINEAR
    width: Width | None = None
    """The width of its weights, if it has any."""
    requantizations: tuple[Requantization, ...] = ()
    """How each source becomes bytes, if it reads bytes."""
    output_requantization: Requantization | None = None
    """How its output becomes bytes again, if it computes bytes."""

    @property
    def final_fraction(self) -> int:
        """The fraction bits after any softmax."""
        return SHARE_FRACTION if self.activation == SOFTMAX else self.fraction

    @property
    def takes_bytes(self) -> bool:
        return self.width is not None and not self.width.is_wide


class Packed(NamedTuple):
    """An operation's bytes in a file. The length of each is a multiple of four."""

    settings: bytes = b""
    weights: bytes = b""


class IntegerOperation(Operation):
    @property
    @abstractmethod
    def quantization(self) -> Quantization: ...

    @abstractmethod
    def __call__(self, *sources: Integers) -> Integers:
        """Return the 16-bit values that a board must give, with any activation but softmax."""

    def as_bytes(self, *sources: NDArray[Any]) -> NDArray[Any]:
        """Return its result for readers that compute with bytes: as bytes, if it has them."""
        return self(*sources)

    @abstractmethod
    def pack(self) -> Packed: ...

    @classmethod
    @abstractmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        """Make one from a file. `layer` is the device's `Layer`, which has read the settings."""


class Source(NamedTuple):
    """A tensor that an operation reads, as the quantizer has settled it."""

    scale: Scale
    requantization: Requantization
    sample: Callable[[], Integers]
    """A function that returns its 16-bit values on the calibration rows."""
    tensor: int = 0
    """Its number in the integer model, which may have more tensors than the float one."""
    means: Floats | None = None
    """Each channel's mean in the float model, if a reader should make up for any drift from it."""

    @property
    def values(self) -> Scale:
        return self.scale.as_values

    @property
    def bytes(self) -> Scale:
        return self.scale.as_bytes(self.requantization)

    @property
    def fraction(self) -> int:
        """The fraction bits that a file gives it."""
        return BYTE_FRACTION if self.scale.bits == 8 else -round(math.log2(self.scale.step))


class Request(NamedTuple):
    """What the quantizer asks of an operation."""

    sources: Sequence[Source]
    width: Width
    """The width for its weights, if it has any."""
    fewest: int
    most: int
    """Its values before the activation should get as many fraction bits as fit, within these."""
    range: tuple[float, float] = (0, 0)
    """The lowest and highest value that it should be able to give."""


class Limits(NamedTuple):
    """The lowest and highest value of each of a layer's units or channels, or of them all."""

    low: Floats = np.array([-np.inf])
    high: Floats = np.array([np.inf])

    @property
    def envelope(self) -> tuple[float, float]:
        return float(self.low.min()), float(self.high.max())


class OnnxNode(Protocol):
    def __call__(self, operator: str, *operands: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node, whose operands are names of values or constants. Gives its result's name."""


@dataclass(kw_only=True)
class FloatOperation(Operation):
    """Computes `activate(forward(sources))`. A kind writes only `forward`."""

    activations: ClassVar[tuple[Activation, ...]] = ("linear",)
    """The activations that its kernel can apply."""
    takes_any_scale: ClassVar[bool] = False
    """Whether its sources' 16-bit values may be other than fixed point."""
    keeps_shape: ClassVar[bool] = False
    """Whether it has a field `shape` that is its source's, which an importer may leave empty."""

    activation: Activation = "linear"
    slope: float = 0.01
    """The slope of leaky ReLU below zero."""
    limits: Limits | None = None
    """An imported layer's outputs saturate here; for softmax, its logits do."""

    @abstractmethod
    def forward(self, *sources: Floats) -> Floats:
        """Return its values before the activation."""

    def forward_keeping(self, *sources: Floats) -> tuple[Floats, dict[str, Floats]]:
        """Run `forward`, and also return work that `backward` and `gradient` get as keywords."""
        return self.forward(*sources), {}

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        """Return the loss's gradient for each source, from that for the result of `forward`.

        A front end, which has no weights before it, can do without.
        """
        raise UmlpError(f"a {self.kind} operation cannot come after weights that are trained")

    @abstractmethod
    def quantized(self, request: Request) -> IntegerOperation:
        """Return the operation in integers. The caller sets the result's `sources`."""

    def output_scale(self, request: Request) -> Scale | None:
        """Return the scale of its result, unless that is the fixed point that `quantized` picks."""
        return request.sources[0].scale if self.keeps_scale else None

    @property
    def fills(self) -> tuple[float, ...]:
        """The values that it pads with, which the scale of its source must hold."""
        return ()

    @classmethod
    @abstractmethod
    def dequantized(cls, layer: Any, fractions: Sequence[int]) -> Self:
        """Make one from the kind's integer operation, and the fraction bits of its sources."""

    @classmethod
    @abstractmethod
    def example(cls, random: np.random.Generator) -> Self:
        """Make a small random one, for the tests that every kind must pass."""

    def fault(self) -> str:
        """Say why no file can hold it, in a phrase that follows "layer 2"; empty if one can."""
        return ""

    def fitted(self, values: Floats) -> Self:
        """Return a copy fitted to its source's training values. Only a front end is asked."""
        return self

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        """Add the nodes of `forward`, and give the name of their result."""
        raise UmlpError(f"a {self.kind} operation cannot be exported to ONNX")

    # The importers' passes ask these. The answers here make them leave the operation alone.

    def activated(self, activation: Activation, slope: float) -> Self | None:
        """Return it with that activation, if its kernel can apply that."""
        can_apply = activation in self.activations and not self.keeps_scale
        return replace(self, activation=activation, slope=slope) if can_apply else None

    def limited(self, low: Floats, high: Floats) -> Self | None:
        """Return it with those `limits`, which repeat along the values, if it can saturate."""
        return None

    def scaled_after(self, gain: Floats, offset: Floats) -> Self | None:
        """Return it with `forward` giving z * gain + offset, if it can take those in."""
        return None

    def scaled_before(self, place: int, gain: Floats, offset: Floats) -> Self | None:
        """Return it applied to x * gain + offset, for its source at `place`, if it can be."""
        return None

    def bounds(self, *sources: Limits) -> Limits:
        """Return what `forward` stays within, given the same for the channels of each source."""
        if not self.keeps_scale:
            return Limits()
        state = self.initial_state()
        held = np.append(self.fills, [] if state is None else state)
        ends = np.concatenate([held, *(source.envelope for source in sources)])
        return Limits(ends.min(keepdims=True), ends.max(keepdims=True))

    def without_constants(self, *sources: Limits) -> Self:
        """Return it with no weights for the sources' channels that never vary."""
        return self

    def mark_needed(self, kept: Mask, *read: Mask) -> None:
        """Mark the further channels of its result and sources that must stay, for those marked."""
        for mask in (kept, *read):
            mask[:] = True

    def narrowed(self, kept: Mask, *read: Mask) -> Self:
        """Return it with only the marked channels."""
        return self

    def resized(self, *shapes: Dimensions) -> Self | None:
        """Return it for sources with other heights and widths, if it can follow them."""
        changes: dict[str, Any] = {"shape": shapes[0]}
        return replace(self, **changes) if self.keeps_shape else None

    def reach(self, *sources: Limits) -> Limits:
        """Return its `bounds` after the activation, for sources that may be unbounded."""
        ends = np.array(
            self.bounds(*(Limits(*np.clip(a, -_UNBOUNDED, _UNBOUNDED)) for a in sources))
        )
        ends = np.where(np.abs(ends) > math.sqrt(_UNBOUNDED), np.copysign(np.inf, ends), ends)
        return Limits(*(ends if self.activation == "softmax" else self.activate(ends)))

    def __call__(self, *sources: Floats) -> Floats:
        return self.activate(self.forward(*sources))

    def activate(self, z: Floats) -> Floats:
        result: Floats = z
        match self.activation:
            case "relu":
                result = z.clip(0, np.inf)  # thrice as quick as np.maximum, on large tensors
            case "leaky_relu":
                result = np.where(z > 0, z, z * self.slope)
            case "sigmoid":
                result = 0.5 + 0.5 * np.tanh(0.5 * z)  # cannot overflow, unlike exp(-z)
            case "tanh":
                result = np.tanh(z)
            case "softmax":
                z = self.saturate(z)
                powers: Floats = np.exp(z - z.max(axis=-1, keepdims=True))
                powers /= powers.sum(axis=-1, keepdims=True)
                return powers
        return result if self.limits is None else self.saturate(result)

    def saturate(self, values: Floats) -> Floats:
        return values if self.limits is None else values.clip(*self.limits)


class IntegerSignal(IntegerOperation):
    """An operation on 16-bit values with no activation and no trained weights, such as `mel`."""

    floats: ClassVar[type[FloatOperation]]
    fraction: int

    @property
    def sizes(self) -> Sizes:
        return self.floats.dequantized(self, [0]).sizes

    @property
    def quantization(self) -> Quantization:
        return Quantization(self.fraction)


class Gradient(NamedTuple):
    weights: Floats
    bias: Floats


@dataclass
class Weighted(FloatOperation):
    """An operation with weights to train, and a width to choose for them."""

    weights: Floats
    """The first axis has a row for each unit or output channel."""
    bias: Floats
    weight_scales: Floats | None = field(default=None, kw_only=True)
    """Each row's step, when its weights are already whole multiples of one."""

    @abstractmethod
    def gradient(self, error: Floats, *sources: Floats) -> Gradient:
        """Return the gradient summed over the samples, from that for the result of `forward`."""

    @property
    def rows(self) -> Floats:
        """The weights as a matrix."""
        return self.weights.reshape(len(self.weights), -1)

    def scales_times(self, gain: Floats | float) -> Floats | None:
        """Return the `weight_scales` that its weights have once they are multiplied by `gain`."""
        return None if self.weight_scales is None else self.weight_scales * np.abs(gain)

    def with_rows(self, rows: Mask | NDArray[np.intp]) -> Self:
        """Return it with only those units or filters, in that order."""
        scales = None if self.weight_scales is None else self.weight_scales[rows]
        limits = self.limits and Limits(
            *(end[rows] if end.size > 1 else end for end in self.limits)
        )
        weights, bias = self.weights[rows], self.bias[rows]
        return replace(self, weights=weights, bias=bias, weight_scales=scales, limits=limits)

    def exact_integers(self, width: Width) -> Integers | None:
        """Return the rows' own integers, if they have any and a narrow `width` holds them."""
        if self.weight_scales is None or width.is_wide:
            return None
        multiples = self.rows / np.where(self.weight_scales > 0, self.weight_scales, 1)[:, None]
        integers = np.rint(multiples).clip(-width.limit, width.limit - 1)
        return integers.astype(np.int64) if np.abs(multiples - integers).max() < 0.05 else None


class Foldable(Weighted):
    """An operation whose weights can absorb a gain and an offset for each input or output.

    The quantizer then has more freedom to scale those values.
    """

    takes_any_scale = True

    @abstractmethod
    def times_inputs(self, gain: Floats | float, offset: Floats | float = 0.0) -> Self:
        """Return this operation, applied to x * gain + offset."""

    @abstractmethod
    def times_outputs(self, gain: Floats | float, offset: Floats | float = 0.0) -> Self:
        """Return this operation, with z * gain + offset in place of z, the result of `forward`."""

    @abstractmethod
    def sensitivity(self) -> Floats:
        """Return how far z moves when each input alone moves by one."""
