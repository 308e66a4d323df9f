"""Links a network again, with half of each large layer for each of two cores.

The halves of a step run at once, and both end before the next step starts. So a result that lies on
its source stays safe: each of its bands (ops/row_bands.py) is halved by itself.
"""

import gc

from ..kernels import kernel, link_steps
from ..ops import layers_of
from ..records import Tensor, padded
from .link import Arena, link_body, link_methods

if False:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..kernels.layouts import Step
    from ..network import Runner

    Halves = list[tuple[Any, list[memoryview], memoryview]]  # layers, with sources and target

_LEAST_VALUES = 128  # in a result: with fewer, waking a core takes about as long as it saves
_LEAST_ROWS = 2  # in a half: one could pass for a series, whose weights lie otherwise


def link_split(runner: "Runner", mailbox: object) -> bool:
    """Return whether any layer was large enough. If none is, nothing changes."""
    arena = _SplitArena(runner, mailbox)
    body = link_body(runner.state, arena)
    if arena.is_split:
        for name, programs in link_methods(runner.state, arena, body).items():
            runner.programs[name][:] = programs  # in place, since a shortcut may hold the list
    return arena.is_split


class _SplitArena(Arena):
    """A network's own arena, and scratch space for the second core."""

    is_split = False

    def __init__(self, runner: "Runner", mailbox: object) -> None:
        super().__init__(runner.model, runner.memory, runner.stream)
        self.states, self.mailbox = runner.states, mailbox
        size = max(each.room() if hasattr(each, "band") else 0 for each in layers_of(self.model))
        gc.collect()
        self.room = memoryview(bytearray(size))

    def layer(self, index: int) -> "Any":
        whole = super().layer(index)
        if whole.operation.kind == "dense" and not self.stream:  # which has one block at a time
            steps = whole.steps
            whole.steps = lambda *tensors: self._in_pairs(steps(*tensors), whole.operation.blocks)
        elif whole.operation.kind == "add":
            return self._halved(whole, _halves_of_sum)
        elif hasattr(whole, "band"):
            return self._halved(whole, _halves_of_rows)
        return whole

    def _halved(self, whole: "Any", halves_of: "Any") -> "Any":
        """The same layer as a subclass, so that the bands which it makes are halved too."""
        arena, kind = self, type(whole)

        class Halved(kind):  # type: ignore[misc,valid-type]
            def byte_steps(self, sources: "Any", target: "Any", room: "Any") -> "Any":
                halves = self.outputs >= _LEAST_VALUES and halves_of(self, sources, target)
                if not halves:
                    return kind.byte_steps(self, sources, target, room)
                first = kind.byte_steps(*halves[0] + (room,))
                return map(arena.both, first, kind.byte_steps(*halves[1] + (arena.room,)))

            def borrows_pixels(self, state: object, model: object) -> bool:
                return False  # a kernel takes the caller's image only as a whole

        layer = Halved(whole.operation, whole.sources, whole.target)
        layer.places, layer.index = whole.places, whole.index
        return layer

    def _in_pairs(self, steps: "Iterable[Step]", blocks: "list[Any]") -> "Iterator[Step]":
        """A dense layer has a step for each block of weights, and each gives sums of its own."""
        waiting = None
        for step in steps:
            is_of_block = any(step[1] is block for block in blocks)
            if waiting:
                yield self.both(waiting, step) if is_of_block else waiting
            if not is_of_block:
                yield step
            waiting = step if is_of_block and not waiting else None

    def both(self, first: "Step", second: "Step") -> "Step":
        """One step that takes these two at once."""
        self.is_split = True
        if self.stream:  # they share their block, which is read once
            second = tuple(self.stream.buffer if type(each) is range else each for each in second)
        return (kernel("cores").both, self.mailbox) + _as_arguments(first) + _as_arguments(second)


def _as_arguments(step: "Step") -> "Step":
    """The step as a program has it: its code's address, its size, and its own arguments."""
    words = link_steps([step[:1] + (0,) * (len(step) - 1)], ())[0]
    return (words[0], words[1]) + step[1:]


def _halves_of_rows(layer: "Any", sources: "list[memoryview]", target: memoryview) -> "Halves":
    rows, columns = layer.axes()
    if columns.size == columns.places == columns.window == 1 < layer.source.height:
        # A pointwise convolution takes its image as one column, which can be cut at any pixel.
        layer.source = Tensor(rows.size, 1, *layer.source[2:])
        layer.target = Tensor(rows.places, 1, *layer.target[2:])
    middle = rows.places // 2
    start = middle * rows.stride - rows.before  # of the second half's first window
    reads_source = start < rows.size and start - rows.stride + rows.window > 0
    if middle < _LEAST_ROWS or not reads_source:
        return []
    parts = range(middle), range(middle, rows.places)
    bands = (layer.band(part, sources[0], target) for part in parts)
    return [(band, [read], written) for band, read, written in bands]


def _halves_of_sum(layer: "Any", sources: "list[memoryview]", target: memoryview) -> "Halves":
    middle, halves = padded(layer.outputs // 2), []
    for start, stop in (0, middle), (middle, layer.outputs):
        half = type(layer)(layer.operation, layer.sources, layer.target)
        half.outputs = stop - start
        halves.append((half, [each[start:] for each in sources], target[start:]))
    return halves
