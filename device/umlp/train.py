"""Training on the board. A board that only predicts never imports this.

`take_step` in learn/step.py is one step, and learn/backward.py is its backpropagation. `_set_up`
links them, in stages.
"""

import gc

from .modules import MOST_CODE_HEAP, borrowing, set_threshold

with borrowing:
    from .learn import NO_STATISTICS, Options, gives_probabilities, trainable_depth
    from .network import reading_of
    from .records import CLASSIFY

    borrowing.keep()

if False:
    from typing import Any

    from .learn import Session
    from .network import Network, Runner, Sample
    from .records import Model

_DEFAULT_RATE = 0.01
_WIDE = 16  # the first of a trainable layer's settings, which is its weights' bits

# Bytes of heap
_ROOMY = 24000  # with this much beyond its needs, a Trainer can leave garbage to MicroPython
_TO_LINK = 14000  # what linking adds, with its code
_LEAST_GARBAGE = 500
_SHARE_FOR_GARBAGE = 4


class Trainer:
    """Trains the last `last` layers of `net`, or all of them, by gradient descent.

    With no `rate` it is 0.01, a layer takes a shorter step whenever that would overshoot, and one
    wild target counts for little. A classifier with statistics rehearses the classes that it is not
    being shown, as learn/rehearsal.py describes, unless `rehearse` is false.
    """

    _session: "Session"
    _code: "Any"
    """The module learn/step.py, which is imported last of all."""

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
        model = net.runner.model
        depth = trainable_depth(model.operations)
        if not depth:
            raise ValueError("only dense layers learn, and this model does not end in one")
        if not 0 < (depth if last is None else last) <= depth:
            raise ValueError("last must be from 1 to %d" % depth)
        if not 0 < batch < 65536:
            raise ValueError("batch must be from 1 to 65535")
        is_entropy = loss == "cross_entropy" and gives_probabilities(model)
        if loss not in (None, "squared_error") and not is_entropy:
            raise ValueError("loss is squared_error or, after sigmoid or softmax, cross_entropy")
        _check_rate(rate or 0)
        if last is None and net.window and net.task != CLASSIFY and "ahead" in reading_of(model):
            last = 1  # a forecaster's other layers carry its newest reading, and must stay exact
        first = len(model.operations) - (last or depth)
        self._options = Options(first, batch, loss, rate is None, seed, rehearse)
        self._net, self._runner, self._method = net, net.runner, self.step
        with borrowing:
            self._runner.hold(_set_up, self, _DEFAULT_RATE if rate is None else rate, None)
        if net.cores > 1:  # it has been linked again, for one
            net.leave()

    def step(self, x: "Sample", y: "int | str | float | Sample | None" = None) -> None:
        """Learn from one sample. `y` is a class, targets in real units, or None for anomalies.

        As with a network's methods, a shortcut calls this only for anything unusual.
        """
        self._runner.hold(self._code.take_step, self._session, x, y)

    def add_class(self, name: "str | int") -> int:
        """Give the network a class that `step` can then teach, and return its index."""
        if self._net.task != CLASSIFY:
            raise ValueError("only a classifier has classes")
        if self._options.rehearse and not self._session.rehearsal:
            raise ValueError(NO_STATISTICS + ": use rehearse=False, and teach every class")
        self._code.check_current(self._session)
        with borrowing:
            self._runner.hold(_set_up, self, self.rate, str(name))
        return self._net.outputs - 1

    def recall(self) -> "list[float]":
        """Return, for each class, the share of its imagined samples that come out right."""
        return self._runner.hold(self._code.recall, self._session, None, None)  # type: ignore[no-any-return]

    @property
    def rate(self) -> float:
        return self._session.rate

    @rate.setter
    def rate(self, rate: float) -> None:
        _check_rate(rate)
        self._code.set_rate(self._session, rate)

    @property
    def loss(self) -> float:
        """The loss on the last sample, before its update."""
        return self._code.loss(self._session.targets)  # type: ignore[no-any-return]


def _set_up(runner: "Runner", trainer: Trainer, rate: float, new_class: "str | None") -> None:
    """Give `trainer` a new session. Until `commit`, the network and any old one are untouched.

    Each stage's code is dropped to make room for the next. Its name is deleted too, since even an
    emptied module holds its constants. Each module is imported after those that it needs, since
    nested imports take much stack.
    """
    options = trainer._options
    if runner.batch:
        runner.batch.finish(runner)
    sizes = _narrow_sizes(runner.model, options.first)
    needed = MOST_CODE_HEAP + 2 * sum(sizes)
    borrowing.reserve(sum(sizes) + len(runner.memory))
    try:
        from .kernels import kernel

        kernel("learning")
        kernel("weights")
        if runner.model.sections.statistics:
            kernel("statistics")
        # Widening needs at least as many large blocks again. Unless room is set aside for them,
        # the borrowed code will leave the heap in small pieces.
        room = [bytearray(size) for size in sizes]
        from .ops import layer_class

        for operation in runner.model.operations:
            layer_class(operation.kind)
        from .format import sections
        from .learn import weights

        needed = weights.heap_to_train(runner.model, options, new_class is not None)
        if new_class is None:
            model, last_steps = weights.widened(runner, options.first, room)
        else:
            from .learn.grow import grown

            model, last_steps = grown(runner.model, new_class), []
            del grown
        del layer_class, sections, weights
        borrowing.drop("umlp.learn")
        if borrowing.free - needed < _ROOMY:
            _limit_garbage()

        from .runtime import link, plan  # noqa: I001
        from .learn import setup

        staged = setup.staged_runner(runner, model, options.first, last_steps)
        session = setup.new_session(staged, options)
        del plan, setup
        borrowing.drop("umlp.runtime.plan")
        borrowing.drop("umlp.learn")

        if model.sections.statistics:
            from .learn import rehearsal_setup

            rehearsal_setup.link_statistics(staged, session)
            del rehearsal_setup
            borrowing.drop("umlp.learn")
        borrowing.drop("umlp.format")

        from .learn import backward

        backward.link_backward(staged, session)
        del backward
        borrowing.drop("umlp.learn")

        arena = link.Arena(staged.model, staged.memory, staged.stream)
        arena.states = staged.states
        forward = link.link_body(staged.state, arena)
        staged.link_to(arena, link.link_methods(staged.state, arena, forward))
        del arena, link
        borrowing.drop("umlp.runtime")
        borrowing.drop("umlp.ops")
        gc.collect()  # or the code that stays would lie beyond garbage, and cut up the heap

        from .learn import commit

        trainer._code = commit.complete(session, forward, rate)
        commit.commit(trainer, type(trainer) is not Trainer, staged, session, last_steps)
    except MemoryError:
        raise MemoryError(needed)  # noqa: B904


def _narrow_sizes(model: "Model", first: int) -> "list[int]":
    """Return the size of each block of weights that is to be widened."""
    narrow = [each for each in model.operations[first:] if each.settings[0] != _WIDE]
    return [len(block) for each in narrow for block in each.blocks]


def _limit_garbage() -> None:
    """Collect garbage before it fills the spare heap, which programs among it would cut up."""
    gc.collect()
    spare = gc.mem_free() - _TO_LINK  # type: ignore[attr-defined]
    most = max(spare // _SHARE_FOR_GARBAGE, _LEAST_GARBAGE)
    set_threshold(most if spare < _ROOMY else borrowing.threshold)


def _check_rate(rate: float) -> None:
    if not 0 <= rate <= 1000:
        raise ValueError("rate must be from 0 to 1000")
