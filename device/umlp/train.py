"""Training on the board. A board that only predicts never imports this.

`take_step` in learn/session.py is one step, and learn/backward.py is its backpropagation.
"""

import gc

from .modules import MOST_CODE_HEAP, borrowing

with borrowing:
    from .learn import gives_probabilities, trainable_depth
    from .learn.session import NO_STATISTICS, Options, Session, recall, take_step
    from .network import reading_of
    from .records import CLASSIFY, count_of, labels_of

    borrowing.keep()

if False:
    from collections.abc import Callable

    from .kernels.layouts import Step
    from .network import Network, Runner, Sample

_DEFAULT_RATE = 0.01
_WIDE = 16  # the first of a trainable layer's settings, which is its weights' bits
_RESERVE = 1024  # bytes of heap, which `_commit` can count on


class Trainer:
    """Trains the last `last` layers of `net`, or all of them, by gradient descent.

    With no `rate` it is 0.01, a layer takes a shorter step whenever that would overshoot, and one
    wild target counts for little. A classifier with statistics rehearses the classes that it is not
    being shown, as learn/rehearsal.py describes, unless `rehearse` is false.
    """

    _session: Session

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

    def step(self, x: "Sample", y: "int | str | float | Sample | None" = None) -> None:
        """Learn from one sample. `y` is a class, targets in real units, or None for anomalies.

        As with a network's methods, a shortcut calls this only for anything unusual.
        """
        self._runner.hold(take_step, self._session, x, y)

    def add_class(self, name: "str | int") -> int:
        """Give the network a class that `step` can then teach, and return its index."""
        if self._net.task != CLASSIFY:
            raise ValueError("only a classifier has classes")
        if self._options.rehearse and not self._session.rehearsal:
            raise ValueError(NO_STATISTICS + ": use rehearse=False, and teach every class")
        self._session.check_current()
        with borrowing:
            self._runner.hold(_set_up, self, self.rate, str(name))
        return self._net.outputs - 1

    def recall(self) -> "list[float]":
        """Return, for each class, the share of its imagined samples that come out right."""
        return self._runner.hold(recall, self._session, None, None)  # type: ignore[no-any-return]

    @property
    def rate(self) -> float:
        return self._session.rate

    @rate.setter
    def rate(self, rate: float) -> None:
        _check_rate(rate)
        self._session.set_rate(rate)

    @property
    def loss(self) -> float:
        """The loss on the last sample, before its update."""
        return self._session.targets.loss()


def _set_up(runner: "Runner", trainer: Trainer, rate: float, new_class: "str | None") -> None:
    """Give `trainer` a new session. Until `_commit`, the network and any old one are untouched.

    Each stage's code is dropped to make room for the next. Each module is imported after those that
    it needs, since nested imports take much stack.
    """
    options, has_statistics = trainer._options, bool(runner.model.sections.statistics)
    if has_statistics and options.rehearse:
        from .learn.rehearsal import Rehearsal  # noqa: F401

        borrowing.keep()
    if runner.batch:
        runner.batch.finish(runner)

    # Widening needs at least as many large blocks again. Unless room is set aside for them,
    # the borrowed code will leave the heap in small pieces.
    trained = runner.model.operations[options.first :]
    sizes = [len(block) for each in trained if each.settings[0] != _WIDE for block in each.blocks]
    needed = MOST_CODE_HEAP + 2 * sum(sizes)
    try:
        from .kernels import kernel

        kernel("learning")
        kernel("weights")
        if has_statistics:
            kernel("statistics")
        room, reserve = [bytearray(size) for size in sizes], [bytearray(_RESERVE)]
        from .ops import layer_class

        for operation in runner.model.operations:
            layer_class(operation.kind)
        from .format import sections  # noqa: F401
        from .learn import weights

        needed = weights.heap_to_train(runner.model, options, new_class is not None)
        room.clear()
        if new_class is None:
            model, last_steps = weights.widened(runner, options.first)
        else:
            model, last_steps = weights.grown(runner.model, new_class), []
        _end_stage()

        from .runtime import link, plan  # noqa: F401, I001
        from .learn import backward, setup  # noqa: F401

        staged = setup.staged_runner(runner, model, options.first, last_steps)
        session = setup.link_session(staged, options, trainer._method)
        if has_statistics:
            _end_stage()
            from .learn import rehearsal_setup

            rehearsal_setup.link_statistics(staged, session, options)
        session.set_rate(rate)
        _commit(trainer, staged, session, last_steps, reserve)
    except MemoryError:
        raise MemoryError(needed)  # noqa: B904


def _end_stage() -> None:
    borrowing.drop("umlp.learn")
    gc.collect()
    if gc.mem_free() < MOST_CODE_HEAP:  # type: ignore[attr-defined]
        borrowing.reserve(borrowing.free)  # slow, but garbage would leave only small pieces


def _commit(
    trainer: Trainer,
    staged: "Runner",
    session: Session,
    last_steps: "list[list[Step]]",
    reserve: "list[bytearray]",
) -> None:
    """Make the network run what was staged. Neither Ctrl-C nor a full heap can leave it half done.

    `last_steps` overwrite what the old network needs. Emptying `reserve` makes room to run them.
    """
    from .kernels import link_steps

    net, runner, outputs = trainer._net, trainer._runner, count_of(staged.model.tensors[-1])
    labels = net.labels if outputs == net.outputs else labels_of(staged.model)
    bad_answer = "out must be an array('f') of %d" % outputs

    def switch() -> None:
        """Any part of this can be done again."""
        while last_steps:
            runner.running.run(link_steps(last_steps[0], ()), None)
            last_steps.pop(0)
        for name, programs in runner.programs.items():  # a shortcut may hold any of these lists
            if programs is not session.programs:
                # The old session ends, and `score` links a classifier's "compare" anew.
                programs[:] = [] if name == "step" else staged.programs.get(name, [])
        runner.programs["step"], runner.batch = session.programs, session.batch
        runner.model, runner.memory, runner.bad_answer = staged.model, staged.memory, bad_answer
        net.labels, net.outputs, trainer._session = labels, outputs, session
        if type(trainer) is Trainer:  # a shortcut would pass over a subclass's own `step`
            trainer.step = session.step  # type: ignore[method-assign]

    reserve.pop()
    _despite_interrupts(switch)


def _despite_interrupts(job: "Callable[[], None]") -> None:
    try:
        job()
    except KeyboardInterrupt:
        _despite_interrupts(job)
        raise


def _check_rate(rate: float) -> None:
    if not 0 <= rate <= 1000:
        raise ValueError("rate must be from 0 to 1000")
