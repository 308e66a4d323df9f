"""Tunes a model's dense head on a board, while the host runs the frozen layers before it.

The host's integers are the board's, so the result is the same as if the board had run it all. But
those layers run once for each sample, and only their few values cross the link in each epoch.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp.learn import trainable_depth
from umlp_host import Model
from umlp_host.model.description import Description
from umlp_host.model.graph import has_state
from umlp_host.model.heads import joined, values_for_head
from umlp_host.quantization.maps import BYTE_MAP

from .model_file import Stored
from .network import Network


class Head:
    """Stands in for the `Network` of a whole `model`, of which the board has loaded the head."""

    def __init__(self, model: Model, frozen: Model, on_board: Network) -> None:
        self.model, self._frozen, self._on_board = model, frozen, on_board
        self._known: dict[bytes, NDArray[np.uint8]] = {}
        self.start_training, self.add_class = on_board.start_training, on_board.add_class
        self.recall, self.save, self.forget = on_board.recall, on_board.save, on_board.forget

    def classify(self, x: NDArray[Any]) -> NDArray[np.intp]:
        return self._on_board.classify(self._values(x))

    def predict(self, x: NDArray[Any]) -> NDArray[np.float32]:
        return self._on_board.predict(self._values(x))

    def score(self, x: NDArray[Any]) -> NDArray[np.float64]:
        return self._on_board.score(self._values(x))

    def learn(self, x: NDArray[Any], y: ArrayLike | None) -> float:
        return self._on_board.learn(self._values(x), y)

    def _values(self, x: NDArray[Any]) -> NDArray[np.uint8]:
        """Return what the frozen layers make of each row."""
        keys = [row.tobytes() for row in x]
        new = {key: at for at, key in enumerate(keys) if key not in self._known}
        values = values_for_head(self._frozen, x[list(new.values())])
        self._known.update(zip(new, values, strict=True))
        return np.array([self._known[key] for key in keys])


@contextmanager
def part_to_tune(network: Network) -> Iterator[Network | Head]:
    """Give the network, or only its head if it has a backbone. What that saves goes in its file."""
    model = network.model
    first = len(model.layers) - trainable_depth(model.layers)
    if not _has_backbone(model, first):
        yield network
        return
    head = replace(
        model,
        layers=model.layers[first:],
        description=Description(model.description.task, model.description.labels),
        input_fraction=model.fractions[first],
        input_maps=BYTE_MAP,
        origin=model.origin or Stored(network.content, model).checksum,
    )
    frozen = replace(model, layers=model.layers[:first])
    with network.beside(head) as on_board:
        yield Head(model, frozen, on_board)
    if (tuned := on_board.model) is not head:
        about = replace(model.description, labels=tuned.description.labels)
        network.replace(joined(frozen, tuned, about))


def _has_backbone(model: Model, first: int) -> bool:
    """Tell whether the layers before `first` have most weights, and give fewer bytes than they get.

    Otherwise the link would carry more, or the head's own file might not fit on the board.
    """
    frozen, head = model.layers[:first], model.layers[first:]
    if not frozen or model.description.task == "anomaly" or has_state(frozen):
        return False
    is_larger = sum(a.sizes.weights for a in frozen) > sum(a.sizes.weights for a in head)
    return is_larger and frozen[-1].computes_bytes and head[0].sizes.inputs < model.inputs
