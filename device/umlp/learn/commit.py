"""The last stage of setting a Trainer up: completes its session, and changes the real network."""

from ..kernels import link_steps, shortcut
from ..modules import borrowing
from ..records import count_of, labels_of

if False:
    from collections.abc import Callable
    from typing import Any

    from ..kernels.layouts import Step
    from ..network import Runner
    from . import Session

_RESERVE = (256,) * 4  # the pieces of heap that `commit` needs, in bytes


def complete(session: "Session", forward: "list[Any]", rate: float) -> "Any":
    """Join a session's programs, and import the code that stays to run them. Return step.py."""
    from . import step

    _keep(step)
    forward = forward + session.after_forward
    session.after_targets = forward + session.backward
    session.programs = session.targets.programs + session.after_targets
    if session.options.batch > 1:
        session.batch = step.Batch(session.options.batch, *session.batch_programs)
    if session.practice:
        from . import rehearsal

        _keep(rehearsal)
        session.rehearsal = rehearsal.Rehearsal(session.practice, forward + session.misses)
    step.set_rate(session, rate)
    return step


def commit(
    trainer: "Any",
    is_subclass: bool,
    staged: "Runner",
    session: "Session",
    last_steps: "list[list[Step]]",
) -> None:
    """Make the network run what was staged. Neither Ctrl-C nor a full heap can leave it half done.

    `last_steps` overwrite what the old network needs.
    """
    net, runner, outputs = trainer._net, trainer._runner, count_of(staged.model.tensors[-1])
    labels = net.labels if outputs == net.outputs else labels_of(staged.model)
    bad_answer = "out must be an array('f') of %d" % outputs
    step, staged.programs["step"] = trainer._method, session.programs
    if not (session.batch or session.rehearsal or session.targets.are_numbers):
        step = shortcut(staged, "step", step, "y", None)

    def switch() -> None:
        """Change the network. Any part of this can be done again."""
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
        if not is_subclass:  # a shortcut would pass over a subclass's own `step`
            trainer.step = step

    list(map(bytearray, _RESERVE))  # this fails now if `switch` would run out of room
    _despite_interrupts(switch)


def _keep(module: "Any") -> None:
    if module.__name__ not in borrowing.kept:
        borrowing.kept.append(module.__name__)


def _despite_interrupts(job: "Callable[[], None]") -> None:
    """Start `job` again after each Ctrl-C, and raise that only once it is done."""
    try:
        job()
    except KeyboardInterrupt:
        _despite_interrupts(job)
        raise
