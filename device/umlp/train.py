"""Training on the board. A board that only predicts never imports this.

learn/backward.py is where backpropagation is put together, and kernels/source/learning.py has its
arithmetic.
"""

import gc

from .kernels.state import BAD_ANSWER
from .model.records import CLASSIFY, SIGMOID, SOFTMAX
from .modules import borrow, importing

with importing:
    from .learn.lesson import Choices, Lesson

if False:
    from typing import Any

    from .network import Network
    from .runtime.runner import Runner, Sample

_DEFAULT_RATE = 0.01


class Trainer:
    """Trains the last `last` layers of `net`, or all of them, by gradient descent.

    With no `rate` it is 0.01, a layer takes a shorter step whenever that would overshoot, and one
    wild target counts for little.
    """

    def __init__(
        self,
        net: "Network",
        rate: "float | None" = None,
        last: "int | None" = None,
        batch: int = 1,
        loss: "str | None" = None,
        seed: int = 1,
    ) -> None:
        runner = self._runner = net.runner
        depth = _trainable_depth(runner.model.operations)
        if not 0 < (depth if last is None else last) <= depth:
            raise ValueError("last must be from 1 to %d" % depth)
        if not 0 < batch < 65536:
            raise ValueError("batch must be from 1 to 65535")
        gives_shares = runner.model.operations[-1].activation in (SIGMOID, SOFTMAX)
        is_entropy = (loss == "cross_entropy") if loss else (gives_shares and net.task == CLASSIFY)
        if loss not in (None, "squared_error") and not (is_entropy and gives_shares):
            raise ValueError("loss is squared_error or, after sigmoid or softmax, cross_entropy")
        _check_rate(rate or 0)
        first = len(runner.model.operations) - (last or depth)
        choices = Choices(first, batch, is_entropy, rate is None, seed)
        with importing:
            self._lesson: Lesson = runner.hold(_take_over, choices, self.step, None)
        self.rate = _DEFAULT_RATE if rate is None else rate
        if type(self) is Trainer:  # a shortcut would pass over a subclass's own `step`
            self.step = self._lesson.step  # type: ignore[method-assign]

    def step(self, x: "Sample", y: "int | str | float | Sample | None" = None) -> None:
        """Learn from one sample. `y` is a class, targets in real units, or None for anomalies.

        As with a network's methods, a shortcut calls this only for anything unusual.
        """
        self._runner.hold(_step, self._lesson, x, y)

    @property
    def rate(self) -> float:
        return self._lesson.rates.rate

    @rate.setter
    def rate(self, rate: float) -> None:
        _check_rate(rate)
        self._lesson.rates.set(rate)

    @property
    def loss(self) -> float:
        """The loss on the last sample, before its update."""
        return self._lesson.targets.loss()


def _take_over(runner: "Runner", choices: Choices, step: "Any", _: None) -> Lesson:
    gc.collect()
    free = gc.mem_free()  # type: ignore[attr-defined]
    model, needed = borrow("learn.widen", "widened", runner, choices, free)
    try:
        lesson: Lesson = borrow("learn.preparing", "prepare", runner, model, choices, step)
    except MemoryError:
        raise MemoryError(needed)  # noqa: B904
    return lesson


def _step(runner: "Runner", lesson: Lesson, x: "Sample", y: "Any") -> None:
    programs, targets = lesson.programs, lesson.targets
    if not programs:
        raise ValueError("a newer Trainer has taken over this network")
    if not targets.program_for(y):  # real targets, which most classifiers never get
        with importing:
            borrow("learn.aiming", "for_reals", targets)
    programs[0], answer = targets.program_for(y), targets.answer_for(y)
    if runner.run(programs, x, answer) == BAD_ANSWER:
        answer = targets.as_floats(answer)
        if runner.run(programs, x, answer) == BAD_ANSWER:
            raise ValueError("a target is beyond what this network can output (output_range)")
    if lesson.batch:
        runner.run(lesson.batch.programs_for_sample(), x, None)


def _trainable_depth(operations: "list[Any]") -> int:
    """How many dense layers end the model, each reading the one before."""
    for depth, operation in enumerate(reversed(operations)):
        if (operation.kind, operation.sources) != ("dense", (len(operations) - 1 - depth,)):
            return depth
    return len(operations)


def _check_rate(rate: float) -> None:
    if not 0 <= rate <= 1000:
        raise ValueError("rate must be from 0 to 1000")
