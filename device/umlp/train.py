"""Training on the board. A board that only predicts never imports this.

learn/backward.py is where backpropagation is put together, and kernels/source/learning.py has its
arithmetic.
"""

import gc

from .kernels import kernel
from .kernels.state import BAD_ANSWER
from .modules import borrowing
from .records import CLASSIFY, SIGMOID, SOFTMAX, labels_of

with borrowing:
    from .learn.lesson import Choices, Lesson

    borrowing.keep()

if False:
    from typing import Any

    from .network import Network
    from .records import Model
    from .runner import Runner, Sample

_DEFAULT_RATE = 0.01
_NO_STATISTICS = "this model has no statistics to rehearse its classes from"


class Trainer:
    """Trains the last `last` layers of `net`, or all of them, by gradient descent.

    With no `rate` it is 0.01, a layer takes a shorter step whenever that would overshoot, and one
    wild target counts for little. A classifier with statistics rehearses the classes that it is not
    being shown, as learn/rehearsal.py describes, unless `rehearse` is false.
    """

    def __init__(
        self,
        net: "Network",
        rate: "float | None" = None,
        last: "int | None" = None,
        batch: int = 1,
        loss: "str | None" = None,
        seed: int = 1,
        rehearse: bool = True,
    ) -> None:
        self._net = net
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
        self._loss, self._method, self._may_forget = loss, self.step, not rehearse
        rehearses = bool(rehearse and runner.model.sections.statistics)
        choices = Choices(first, batch, is_entropy, rate is None, seed, rehearses)
        self._start(_take_over, choices, _DEFAULT_RATE if rate is None else rate, None)

    def step(self, x: "Sample", y: "int | str | float | Sample | None" = None) -> None:
        """Learn from one sample. `y` is a class, targets in real units, or None for anomalies.

        As with a network's methods, a shortcut calls this only for anything unusual.
        """
        self._runner.hold(_step, self._lesson, x, y)

    def add_class(self, name: "str | int") -> int:
        """Give the network a class that `step` can then teach, and return its index."""
        first, batch, _, is_restrained, seed, rehearses = self._choices
        if self._net.task == CLASSIFY and not (rehearses or self._may_forget):
            raise ValueError(_NO_STATISTICS + ": use rehearse=False, and teach every class")
        _check_current(self._lesson)
        is_entropy = self._loss != "squared_error"  # it will end in softmax
        choices = Choices(first, batch, is_entropy, is_restrained, seed, rehearses)
        self._start(_grow, choices, self.rate, str(name))
        return self._net.outputs - 1

    def recall(self) -> "list[float]":
        """For each class, the share of samples imagined from its statistics that come out right."""
        return self._runner.hold(_recall, self._lesson, None, None)  # type: ignore[no-any-return]

    def _start(self, job: "Any", choices: Choices, rate: float, name: "str | None") -> None:
        with borrowing:
            self._lesson: Lesson = self._runner.hold(job, self, choices, name)
        self._choices, self.rate = choices, rate
        if type(self) is Trainer:  # a shortcut would pass over a subclass's own `step`
            self.step = self._lesson.step  # type: ignore[method-assign]

    @property
    def rate(self) -> float:
        return self._lesson.rates.rate

    @rate.setter
    def rate(self, rate: float) -> None:
        _check_rate(rate)
        self._lesson.rates.set(rate)
        if self._lesson.rehearsal:
            self._lesson.rehearsal.set_rate(rate)

    @property
    def loss(self) -> float:
        """The loss on the last sample, before its update."""
        return self._lesson.targets.loss()


def _take_over(runner: "Runner", trainer: Trainer, choices: Choices, _: None) -> Lesson:
    if runner.model.sections.statistics:
        kernel("statistics")  # first, so that the heap that is found free is what is left
    if choices.rehearses:
        from .learn import rehearsal  # noqa: F401

        borrowing.keep()  # it stays, while the code that links one is only borrowed
    gc.collect()
    free = gc.mem_free()  # type: ignore[attr-defined]
    from .learn.widen import widened

    model, needed = widened(runner, choices, free)
    try:
        lesson = _lesson_for(runner, model, choices, trainer._method)
    except MemoryError:
        raise MemoryError(needed)  # noqa: B904
    return lesson


def _grow(runner: "Runner", trainer: Trainer, choices: Choices, name: str) -> Lesson:
    net, tensors = trainer._net, runner.model.tensors
    from .learn.growing import grown

    model, needed = grown(runner, name)
    try:
        lesson = _lesson_for(runner, model, choices, trainer._method)
    except MemoryError:
        raise MemoryError(needed)  # noqa: B904
    finally:  # even if memory ran out, the network may have grown
        if runner.model.tensors is not tensors:
            net.labels = labels_of(model)
            net.outputs = len(net.labels)
            runner.bad_answer = "out must be an array('f') of %d" % net.outputs
    return lesson


def _lesson_for(runner: "Runner", model: "Model", choices: Choices, step: "Any") -> Lesson:
    borrowing.drop("umlp.learn")
    from .learn.preparing import prepare

    lesson = prepare(runner, model, choices, step)
    if model.sections.statistics:
        borrowing.drop("umlp.learn")
        from .learn.rehearsing import link_statistics

        link_statistics(runner, lesson, choices)
    return lesson


def _recall(runner: "Runner", lesson: Lesson, _: None, __: None) -> "list[float]":
    _check_current(lesson)
    if not lesson.rehearsal:
        raise ValueError(_NO_STATISTICS + ", or rehearse is False")
    return lesson.rehearsal.recall(runner)


def _check_current(lesson: Lesson) -> None:
    if not lesson.programs:
        raise ValueError("a newer Trainer has taken over, or add_class failed: make a new Trainer")


def _step(runner: "Runner", lesson: Lesson, x: "Sample", y: "Any") -> None:
    programs, targets = lesson.programs, lesson.targets
    _check_current(lesson)
    if not targets.program_for(y):  # real targets, which most classifiers never get
        with borrowing:
            from .learn.aiming import for_reals

            for_reals(targets)
    programs[0], answer = targets.program_for(y), targets.answer_for(y)
    rehearsal = lesson.rehearsal if programs[0] is targets.for_classes else None
    if rehearsal and rehearsal.is_needed() and not (lesson.batch and lesson.batch.count):
        rehearsal.step(runner, x, answer)
        return
    if runner.run(programs, x, answer) == BAD_ANSWER:
        answer = targets.as_floats(answer)
        if runner.run(programs, x, answer) == BAD_ANSWER:
            raise ValueError("a target is beyond what this network can output (output_range)")
    if rehearsal:
        rehearsal.note(answer)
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
