"""Training on the board. A board that only predicts never imports this.

`take_step` in learn/session.py is one step, and learn/backward.py is its backpropagation.
"""

from .modules import borrowing
from .records import CLASSIFY

with borrowing:
    from .kernels import kernel
    from .learn import gives_probabilities, trainable_depth
    from .learn.session import NO_STATISTICS, Options, Session, recall, take_step

    borrowing.keep()

if False:
    from .network import Network, Runner, Sample

_DEFAULT_RATE = 0.01
_RESERVE = 1024  # bytes of heap, which `commit` can count on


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

    def _adopt(self, session: Session) -> None:
        self._session = session
        if type(self) is Trainer:  # a shortcut would pass over a subclass's own `step`
            self.step = session.step  # type: ignore[method-assign]


def _set_up(runner: "Runner", trainer: Trainer, rate: float, new_class: "str | None") -> None:
    """Give `trainer` a new session. Until `commit`, the network and any old session are untouched.

    Each module is imported after those that it needs, since nested imports take much stack.
    """
    options, has_statistics = trainer._options, bool(runner.model.sections.statistics)
    kernel("learning")
    kernel("weights")
    if has_statistics:
        kernel("statistics")
    if has_statistics and options.rehearse:
        from .learn.rehearsal import Rehearsal  # noqa: F401

        borrowing.keep()
    if runner.batch:
        runner.batch.finish(runner)

    from .ops import layer_class

    for operation in runner.model.operations:
        layer_class(operation.kind)
    from .format import sections  # noqa: F401
    from .learn.weights import grown, heap_to_train, widened

    needed = heap_to_train(runner.model, options, new_class is not None)
    try:
        reserve = [bytearray(_RESERVE)]
        if new_class is None:
            model, in_place = widened(runner, options.first)
        else:
            model, in_place = grown(runner.model, new_class), []
        borrowing.drop("umlp.learn")  # to make room for the second stage

        from .runtime import link, plan  # noqa: F401, I001
        from .learn import backward  # noqa: F401
        from .learn.setup import commit, link_session

        staged, session = link_session(runner, model, options, trainer._method)
        if has_statistics:
            from .learn.rehearsal_setup import link_statistics

            link_statistics(staged, session, options)
        session.set_rate(rate)
        commit(trainer._net, staged, session, in_place, reserve, trainer._adopt)
    except MemoryError:
        raise MemoryError(needed)  # noqa: B904


def _check_rate(rate: float) -> None:
    if not 0 <= rate <= 1000:
        raise ValueError("rate must be from 0 to 1000")
