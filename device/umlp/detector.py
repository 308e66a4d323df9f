"""Finds objects in a grid of class scores, such as Edge Impulse's FOMO gives."""

from array import array

if False:
    from collections.abc import Iterator, MutableSequence, Sequence

    from .network import Network, Sample

THRESHOLD = 0.5


class Detector:
    """Runs a network whose output has a score for each class in each cell of a grid."""

    def __init__(self, net: "Network", threshold: float = THRESHOLD) -> None:
        from .network import reading_of

        if not is_grid(net.shapes):
            raise ValueError("needs a model whose one output is a grid of class scores")
        if not 0 < threshold <= 1:
            raise ValueError("threshold must be above 0, and at most 1")
        model = net.runner.model
        self._net, self._shape, self._threshold = net, net.shapes[0], threshold
        self._has_background = model.operations[-1].kind == "softmax"
        self._scores = array("f", bytes(4 * net.outputs))
        self.labels = reading_of(model).get("cell_labels") or range(self._shape[2])

    def find(self, image: "Sample") -> "list[tuple[str | int, float, float, float]]":
        """Each object's label, x, y and score, with the best first."""
        scores = self._net.predict(image, self._scores)
        found = objects_in(scores, self._shape, self._threshold, self._has_background)
        return [(self.labels[label], x, y, score) for label, x, y, score in found]


def is_grid(shapes: "Sequence[Sequence[int]]") -> bool:
    return len(shapes) == 1 and len(shapes[0]) == 3


def objects_in(
    scores: "MutableSequence[float]", shape: "Sequence[int]", threshold: float, has_background: bool
) -> "list[tuple[int, float, float, float]]":
    """Each object's class, x, y and score, with the best first. Its cells' scores are cleared.

    An object is the touching cells in which one class reaches the threshold. It lies at their
    centre, weighted by score, from 0 to 1 across and down. Its score is their highest.
    """
    height, width, classes = shape
    found = []
    for label in range(1 if has_background else 0, classes):
        at = label
        for cell in range(height * width):
            if scores[at] >= threshold:
                total = across = down = best = 0.0
                for row, column, score in _take_cells(scores, shape, threshold, label, cell):
                    total, best = total + score, max(best, score)
                    across, down = across + score * (column + 0.5), down + score * (row + 0.5)
                found.append((-best, label, cell, across / total / width, down / total / height))
            at += classes
    return [(label, x, y, -score) for score, label, _, x, y in sorted(found)]


def _take_cells(
    scores: "MutableSequence[float]",
    shape: "Sequence[int]",
    threshold: float,
    label: int,
    cell: int,
) -> "Iterator[tuple[int, int, float]]":
    """Yield the row, column and score of an object's cells, which touch by a side or a corner."""
    height, width, classes = shape
    at = cell * classes + label
    waiting, scores[at] = [divmod(cell, width) + (scores[at],)], 0
    while waiting:
        row, column, score = waiting.pop()
        yield row, column, score
        for y in range(max(row - 1, 0), min(row + 2, height)):
            for x in range(max(column - 1, 0), min(column + 2, width)):
                at = (y * width + x) * classes + label
                if scores[at] >= threshold:
                    waiting.append((y, x, scores[at]))
                    scores[at] = 0
