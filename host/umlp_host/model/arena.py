"""Searches for the places that make a model's arena smallest.

The board's own planner takes the first gap for each tensor. This one backtracks, and lets a result
lie on its source where the layer allows it. The board checks whatever it finds.
"""

from bisect import bisect_left
from collections.abc import Iterator

from umlp.ops import layers_of, size_in_arena
from umlp.ops.byte_layer import ByteLayer, WindowLayer
from umlp.records import Model, Place, changed, count_of
from umlp.runtime.plan import last_uses, plan

_WORD = 4
_WORTH_A_SEARCH = 256  # bytes
_WORTH_BANDS = 8000  # bytes, since bands take time, and heap for their steps
_TRIES_A_TENSOR = 30  # a count and not a time, so that a model always gives the same file
_MOST_COMPARISONS = 3_000_000  # in a whole search: a second or so, however wide the graph
_CLOSE_ENOUGH = 512  # a search ends within one part in this many of a size that failed


def places(model: Model) -> list[Place]:
    """Return a place for each tensor."""
    best = plan(model)
    for has_bands, worthwhile in ((False, _WORTH_A_SEARCH), (True, _WORTH_BANDS)):
        search = _Search(changed(model, places=best), has_bands)
        if starts := search.smallest(search.end([place.at for place in best]) - worthwhile):
            best = [place._replace(at=at) for place, at in zip(best, starts, strict=True)]
    return best


class _Search:
    """Places the tensors in the order that they are written, each at an edge of a free gap."""

    def __init__(self, model: Model, has_bands: bool) -> None:
        forms = [place.is_bytes for place in model.places]
        self.sizes = list(map(size_in_arena, model.tensors, forms))
        self.unshared = sum(size_in_arena(tensor, False) for tensor in model.tensors)
        """No tensor may end beyond this. A board allows as much again, for a Trainer's."""
        until = last_uses(model)
        self.live = [
            [other for other in range(tensor) if until[other] >= tensor and self.sizes[other]]
            for tensor in range(len(forms))
        ]
        """For each tensor, those that are still needed when it is written."""
        self.scratch = [4 * count_of(model.tensors[-1])] * len(forms)  # the outputs as floats
        """The most scratch space that must come after each tensor."""
        self.writers: dict[tuple[int, int], ByteLayer] = {}
        """The layer between a result and a source that it may lie on."""
        for result, layer in enumerate(layers_of(model), 1):
            size = layer.scratch_size()
            for tensor in layer.kept(model) or range(len(forms)):
                self.scratch[tensor] = max(self.scratch[tensor], size)
            if isinstance(layer, ByteLayer) and (has_bands or not isinstance(layer, WindowLayer)):
                for source in layer.operation.sources:
                    if until[source] == result and forms[source] == forms[result] == 1:
                        self.writers[result, source] = layer
        self.nearest: dict[tuple[int, int], list[int]] = {}
        self.comparisons = 0

    def end(self, starts: list[int]) -> int:
        return max(map(sum, zip(starts, self.sizes, self.scratch, strict=True)))

    def smallest(self, most: int) -> list[int] | None:
        """Return each tensor's start in the least room, or None if that is over `most` bytes."""
        fails = self.end([0] * len(self.sizes)) - _WORD
        best = self._within(most) if most > fails else None
        while best and (works := self.end(best)) - fails > max(works // _CLOSE_ENOUGH, _WORD):
            room = (fails + works) // 2
            if starts := self._within(room):
                best = starts
            else:
                fails = room
        return best

    def _within(self, room: int) -> list[int] | None:
        """Search depth first. What follows a tensor depends only on where the live ones lie."""
        starts: list[int] = []
        seen: set[tuple[int, ...]] = set()
        choices = [self._choices(starts, room)]
        while choices and len(seen) < _TRIES_A_TENSOR * len(self.sizes):
            if self.comparisons > _MOST_COMPARISONS:
                break
            del starts[len(choices) - 1 :]
            if (start := next(choices[-1], None)) is None:
                choices.pop()
                continue
            starts.append(start)
            if len(starts) == len(self.sizes):
                return starts
            state = len(starts), *(starts[other] for other in self.live[len(starts)])
            if state not in seen:
                seen.add(state)
                choices.append(self._choices(starts, room))
        return None

    def _choices(self, starts: list[int], room: int) -> Iterator[int]:
        """Where the next tensor may start: with the fewest passes, and nearest an end, first."""
        tensor = len(starts)
        end = min(room - self.scratch[tensor], self.unshared)
        last = (end - self.sizes[tensor]) // _WORD * _WORD
        edges = {0, last}
        for other in self.live[tensor]:
            edges.update(starts[other] + offset for offset in self._edges(tensor, other))
        ranked = []
        for start in (edge for edge in edges if 0 <= edge <= last):
            self.comparisons += len(self.live[tensor])
            passes = [
                self._passes(tensor, each, start - starts[each]) for each in self.live[tensor]
            ]
            if all(passes):
                ranked.append((max(passes, default=1), min(start, last - start), start))
        return (start for _, _, start in sorted(ranked))

    def _edges(self, tensor: int, other: int) -> list[int]:
        """The offsets from `other` at which `tensor` is beside it, or as far on it as may be."""
        if (tensor, other) not in self.nearest:
            size, other_size = self.sizes[tensor], self.sizes[other]
            self.nearest[tensor, other] = edges = [-size, other_size]
            if (tensor, other) in self.writers:
                before = range(min(other_size - size, 0), -size - 1, -_WORD)
                after = range(max(other_size - size, 0), other_size + 1, _WORD)
                for side in (before, after):
                    first = bisect_left(
                        side, True, key=lambda at: self._passes(tensor, other, at) > 0
                    )
                    edges.append(side[first])
        return self.nearest[tensor, other]

    def _passes(self, tensor: int, other: int, offset: int) -> int:
        """How many passes write `tensor` at that offset from `other`. With 0, none can."""
        if not -self.sizes[tensor] < offset < self.sizes[other]:
            return 1
        layer = self.writers.get((tensor, other))
        return layer.passes(offset) if layer else 0
