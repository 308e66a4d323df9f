"""Training on the board. A board that only predicts never imports this."""

from .kernels.state import BAD_ANSWER
from .model.records import CLASSIFY, SIGMOID, SOFTMAX
from .modules import importing

with importing:
    from .kernels import link_steps, shortcut
    from .learn.backward import Backward
    from .learn.batch import Batch
    from .learn.rates import Rates
    from .learn.targets import Targets
    from .learn.widen import heap_needed, make_trainable, trainable_depth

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

    _batch: "Batch | None" = None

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
        depth = trainable_depth(runner.model)
        if not 0 < (depth if last is None else last) <= depth:
            raise ValueError("last must be from 1 to %d" % depth)
        if not 0 < batch < 65536:
            raise ValueError("batch must be from 1 to 65535")
        gives_shares = runner.model.operations[-1].activation in (SIGMOID, SOFTMAX)
        is_entropy = loss == "cross_entropy" if loss else gives_shares and net.task == CLASSIFY
        if loss not in (None, "squared_error") and not (is_entropy and gives_shares):
            raise ValueError("loss is squared_error or, after sigmoid or softmax, cross_entropy")
        _check_rate(rate or 0)
        first = len(runner.model.operations) - (last or depth)
        with importing:
            needed = heap_needed(runner.model, first, batch)
            try:
                runner.hold(self._take_over, first, batch, (rate, is_entropy, seed))
            except MemoryError:
                raise MemoryError(needed)  # noqa: B904

    def step(self, x: "Sample", y: "int | str | float | Sample | None" = None) -> None:
        """Learn from one sample. `y` is a class, targets in real units, or None for anomalies."""
        self._runner.hold(_step, self, x, y)

    @property
    def rate(self) -> float:
        return self._rates.rate

    @rate.setter
    def rate(self, rate: float) -> None:
        _check_rate(rate)
        self._rates.set(rate)

    @property
    def loss(self) -> float:
        """The loss on the last sample, before its update."""
        return self._targets.loss()

    def _take_over(self, runner: "Runner", first: int, batch: int, choices: "Any") -> None:
        rate, is_entropy, seed = choices
        runner.programs.pop("step", []).clear()  # which ends the trainer before
        arena, forward = make_trainable(runner, first, batch)
        self._targets = targets = Targets(runner, arena, is_entropy)
        self._rates = Rates(runner, first, batch, _DEFAULT_RATE if rate is None else rate)
        backward = Backward(arena, first, targets, self._rates, seed, rate is None)
        steps = list(backward.find_deltas())
        if batch > 1:
            self._batch = Batch(backward, batch)
        else:
            steps += backward.update(backward.layers)
        learn = link_steps(steps + [backward.count_step(runner.state)], backward.owners)
        # A step: set the targets, run forward, go backward and move the weights.
        self._programs = runner.programs["step"] = [targets.program] + forward + [learn]
        if not self._batch and targets.is_plain:
            self.step = shortcut(runner, "step", self.step, "y", None)  # type: ignore[method-assign]


def _step(runner: "Runner", trainer: Trainer, x: "Sample", y: "Any") -> None:
    programs, targets = trainer._programs, trainer._targets
    if not programs:
        raise ValueError("a newer Trainer has taken over this network")
    answer = targets.answer_for(y)
    programs[0] = targets.program
    if runner.run(programs, x, answer) == BAD_ANSWER:
        answer = targets.as_floats(answer)
        if runner.run(programs, x, answer) == BAD_ANSWER:
            raise ValueError("a target is beyond what this network can output (output_range)")
    if trainer._batch:
        runner.run(trainer._batch.programs_for_sample(), x, None)


def _check_rate(rate: float) -> None:
    if not 0 <= rate <= 1000:
        raise ValueError("rate must be from 0 to 1000")
