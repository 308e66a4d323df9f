"""Backpropagation on the board. A board that only predicts never imports this."""

from .creating import create
from .format import CLASSIFY, SIGMOID, SOFTMAX
from .kernels import kernel
from .network import no_room, retry
from .planning import Plan, learning
from .targets import Targets
from .trainable import heap_needed, make_trainable

if False:
    from collections.abc import Iterator
    from typing import Any

    from .kernels import Step
    from .network import Network, Sample

__all__ = ("Trainer", "create")

_run = learning.run


class Trainer:
    """Trains the last `last` layers of `net`, or all of them, by gradient descent.

    With no `rate` it is 0.01, and a layer takes a shorter step whenever that would overshoot.
    """

    _batch: "Any" = None

    def __init__(
        self,
        net: "Network",
        rate: "float | None" = None,
        last: "int | None" = None,
        batch: int = 1,
        loss: "str | None" = None,
        seed: int = 1,
    ) -> None:
        depth = len(net.layers)
        if last is not None and not 0 < last <= depth:
            raise ValueError("last must be from 1 to %d" % depth)
        if not 0 < batch < 65536:
            raise ValueError("batch must be from 1 to 65535")
        gives_shares = net.layers[-1].shape.activation in (SIGMOID, SOFTMAX)
        is_entropy = loss == "cross_entropy" if loss else gives_shares and net.task == CLASSIFY
        if loss not in (None, "squared_error") and not (is_entropy and gives_shares):
            raise ValueError("loss is squared_error or, after sigmoid or softmax, cross_entropy")
        restrained, rate = rate is None, 0.01 if rate is None else rate
        _check_rate(rate)
        first = depth - (last or depth)
        needed = heap_needed(net.layers[first:], batch)
        try:
            make_trainable(net, first, needed)
            self._prepare(Plan(net, first, seed, restrained), batch, is_entropy)
            self.rate = rate
            return
        except MemoryError:
            pass  # leave the handler first, so that what was half built can be collected
        raise no_room(needed)

    def step(self, x: "Sample", y: "int | str | float | Sample | None" = None) -> None:
        """Learn from one sample. `y` is a class, targets in real units, or None for anomalies."""
        net = self._net
        if net.layers is not self._layers:
            raise ValueError("a newer Trainer has taken over this network")
        self._targets.set(y)
        if net.run(net.program, x) < 0:  # net.forward, without the cost of the call
            retry(net.run, net.program, x, net.inputs)
        _run(self._program, None)
        if self._batch:
            self._batch.add()
        net.learned += 1

    @property
    def rate(self) -> float:
        return self._rate

    @rate.setter
    def rate(self, rate: float) -> None:
        _check_rate(rate)
        self._plan.set_rate(rate / self._batch.size if self._batch else rate)
        self._rate = rate

    @property
    def loss(self) -> float:
        """The loss on the last sample, before its update."""
        return self._targets.loss(self._plan.misses())

    def _prepare(self, plan: Plan, batch: int, is_entropy: bool) -> None:
        net = plan.net
        self._net, self._layers, self._plan = net, net.layers, plan
        self._targets = Targets(net, is_entropy)
        if batch > 1:
            from .batch import Batch

            self._batch = Batch(plan, batch)
        self._program = kernel.link(net.work, self._steps())

    def _steps(self) -> "Iterator[Step]":
        yield from self._plan.backward(self._targets.values, self._targets.is_entropy)
        if not self._batch:
            yield from self._plan.update(self._layers[self._plan.first :])


def _check_rate(rate: float) -> None:
    if not 0 <= rate <= 1000:
        raise ValueError("rate must be from 0 to 1000")
