"""Moves values: concatenation, slices, padding, transposes and nearest resizing are all this.

Each source gives one strided piece of the result, so an irregular move names a source many times.
"""

import math
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from umlp.ops import gather as on_board

from ..errors import UmlpError
from .shared.either import EitherInteger
from .shared.operation import Dimensions, FloatOperation, Floats, OnnxNode, Packed, Request, Sizes

Indices = NDArray[np.intp]
_SOURCE, _TARGET = 0, 1


class Piece(NamedTuple):
    size: int
    """The source has this many values."""
    starts: tuple[int, int]
    """The first value has these places in the source and in the result."""
    loops: tuple[tuple[int, int, int], ...]
    """From the outermost, each has a count and its strides in the source and in the result."""

    def view(self, rows: NDArray[Any], side: int) -> NDArray[Any]:
        """Return the piece's part of each row of the source, or of the result."""
        strides = [loop[1 + side] * rows.strides[1] for loop in self.loops]
        shape = len(rows), *(count for count, _, _ in self.loops)
        return as_strided(rows[:, self.starts[side] :], shape, (rows.strides[0], *strides))

    def places(self, side: int) -> Indices:
        steps = (np.arange(loop[0]) * loop[1 + side] for loop in self.loops)
        return np.ravel(sum(np.ix_(*steps), self.starts[side]))


def pieces_of(size: int, given: Indices, made: Indices) -> Iterator[Piece]:
    """Yield pieces that take the places `given` in a source to the rising places `made`."""
    for (first, second), loops in _nests(np.stack([given, made], axis=1), on_board.LOOPS):
        yield Piece(size, (int(first), int(second)), loops)


def _nests(pairs: Indices, depth: int) -> Iterator[tuple[Indices, tuple[Any, ...]]]:
    """Yield first pairs of places, each with up to `depth` loops, that reach all the `pairs`."""
    while len(pairs) > 1 and depth:
        steps = np.diff(pairs, axis=0)
        run = int(np.append((steps != steps[0]).any(axis=1), True).argmax()) + 1
        if len(pairs) % run == 0 and _are_alike(rows := pairs.reshape(-1, run, 2)):
            inner = run, *steps[0].tolist()
            yield from ((at, (*loops, inner)) for at, loops in _nests(rows[:, 0], depth - 1))
            return
        for period in np.flatnonzero(len(pairs) % np.arange(2, len(pairs) // 2 + 1) == 0) + 2:
            shifts = pairs[period:] - pairs[:-period]
            if (shifts == shifts[0]).all():
                outer = len(pairs) // int(period), *shifts[0].tolist()
                yield from (
                    (at, (outer, *loops)) for at, loops in _nests(pairs[:period], depth - 1)
                )
                return
        yield pairs[0], ((run, *steps[0].tolist()),)
        pairs = pairs[run:]
    yield from ((pair, ()) for pair in pairs)


def _are_alike(rows: Indices) -> bool:
    return bool((rows - rows[:, :1] == rows[0] - rows[0, 0]).all())


def _gathered(layer: "Gather | Integer", sources: Sequence[NDArray[Any]]) -> NDArray[Any]:
    shape = len(sources[0]), math.prod(layer.shape)
    result = np.full(shape, layer.fill, np.result_type(*sources))
    for piece, source in zip(layer.pieces, sources, strict=True):
        piece.view(result, _TARGET)[:] = piece.view(source, _SOURCE)
    return result


@dataclass(kw_only=True)
class Integer(EitherInteger):
    kind = "gather"
    keeps_scale = True

    shape: Dimensions
    pieces: tuple[Piece, ...]
    fill: int

    @property
    def sizes(self) -> Sizes:
        return Gather(self.shape, self.pieces).sizes

    def compute(self, *sources: NDArray[Any]) -> NDArray[np.integer]:
        return _gathered(self, sources)

    def pack(self) -> Packed:
        settings = b""
        for _, starts, loops in self.pieces:
            fields = np.ravel([(1, 0, 0)] * (on_board.LOOPS - len(loops)) + list(loops))
            settings += struct.pack(on_board.SETTINGS, self.bits, self.fill, *starts, *fields)
        return Packed(settings)

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        pieces = tuple(
            Piece(math.prod(source[:3]), starts, tuple(loop for loop in loops if loop[0] > 1))
            for (starts, loops, _), source in zip(layer.pieces(), layer.sources, strict=True)
        )
        shape = (layer.outputs,) if layer.target[:2] == (1, 1) else tuple(layer.target[:3])
        if Gather(shape, pieces).fault():
            raise UmlpError("damaged model: pieces")
        return cls(shape=shape, pieces=pieces, fill=layer.fill, **cls.unpacked_fields(layer))


@dataclass
class Gather(FloatOperation):
    """Each source's piece is copied into a result of `shape`, whose other places hold `fill`."""

    kind = "gather"
    keeps_scale = True

    shape: Dimensions
    pieces: tuple[Piece, ...]
    fill: float = 0.0

    @property
    def sizes(self) -> Sizes:
        shape = self.shape[2:] if self.shape[:-1] == (1, 1) else self.shape
        return Sizes(tuple((piece.size,) for piece in self.pieces), shape)

    @property
    def fills(self) -> tuple[float, ...]:
        copied = sum(math.prod(loop[0] for loop in piece.loops) for piece in self.pieces)
        return (self.fill,) if copied < self.sizes.outputs else ()

    def forward(self, *sources: Floats) -> Floats:
        return _gathered(self, sources)

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        gradients = tuple(np.zeros(source.shape, error.dtype) for source in sources)
        for piece, gradient in zip(self.pieces, gradients, strict=True):
            np.add.at(gradient.T, piece.places(_SOURCE), error.T[piece.places(_TARGET)])
        return gradients

    def quantized(self, request: Request) -> Integer:
        scale = request.sources[0].scale
        fields = Integer.fields_for(request.sources, scale)
        fill = scale.integer(self.fill)
        return Integer(shape=self.shape, pieces=self.pieces, fill=fill, **fields)

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        origin, step, _ = layer.input_scales(fractions)[0]
        return cls(layer.shape, layer.pieces, origin + layer.fill * step)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        """Join some images along one axis, each perhaps reversed or thinned, with gaps between."""
        shape, axis, parts = random.integers(1, 6, 3), random.integers(3), []
        places = np.arange(shape.prod()).reshape(shape)
        for _ in range(random.integers(1, 4)):
            parts.append(places.swapaxes(0, axis)[:: random.choice([1, 1, -1, 2])])
        ends = np.cumsum([len(part) + random.choice([0, 0, 1]) for part in parts])
        shape[axis], pieces = ends[-1], list[Piece]()
        targets = np.arange(shape.prod()).reshape(shape).swapaxes(0, axis)
        for part, end in zip(parts, ends, strict=True):
            pair = (
                each.swapaxes(0, axis).ravel() for each in (part, targets[end - len(part) : end])
            )
            pieces += pieces_of(places.size, *pair)
        return cls(tuple(shape.tolist()), tuple(pieces))

    def fault(self) -> str:
        taken = np.zeros(self.sizes.outputs, bool)
        for piece in self.pieces:
            given, made = piece.places(_SOURCE), piece.places(_TARGET)
            fits = given.max() < piece.size and made.max() < len(taken)
            if not fits or min(given.min(), made.min()) < 0 or len(piece.loops) > on_board.LOOPS:
                return "has a piece that does not fit its tensors"
            expected, taken[made] = taken.sum() + len(made), True
            if taken.sum() != expected:
                return "puts two values in one place"
        return ""

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        sizes = {name: piece.size for name, piece in zip(sources, self.pieces, strict=True)}
        starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
        order = np.full(self.sizes.outputs, sum(sizes.values()))
        for name, piece in zip(sources, self.pieces, strict=True):
            order[piece.places(_TARGET)] = starts[name] + piece.places(_SOURCE)
        joined = node("Concat", *sizes, axis=1) if len(sizes) > 1 else sources[0]
        if self.fills:
            joined = node("Pad", joined, np.array([0, 0, 0, 1]), np.array(float(self.fill)))
        return node("Gather", joined, order, axis=1)


Float = Gather
