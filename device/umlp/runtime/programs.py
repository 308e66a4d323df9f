"""Links steps for a runner, whether or not its weights are streamed."""

from ..kernels import link_steps

if False:
    from collections.abc import Iterable
    from typing import Any

    from ..kernels.state import Step
    from .arena import Arena
    from .runner import Runner


def programs_of(steps: "Iterable[Step]", runner: "Runner", arena: "Arena") -> "list[Any]":
    if runner.stream:
        return runner.stream.link(steps, arena.memory)
    return [link_steps(steps, (arena.memory,))]
