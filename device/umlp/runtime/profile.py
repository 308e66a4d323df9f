"""Times each operation of a network by itself."""

import time

from ..network import Runner
from .link import Arena, kernel_steps

if False:
    from typing import Any

    from ..network import Sample


def microseconds(runner: Runner, sample: "Sample", calls: int) -> "list[int]":
    """What `calls` runs of each take. The first one's include taking in the readings."""
    arena = Arena(runner.model, runner.memory, runner.stream)
    arena.states = runner.states
    indexes = range(len(runner.model.operations))
    linked = [arena.programs(kernel_steps(runner.state, arena, [index])) for index in indexes]
    times = [0] * len(linked)
    for _ in range(calls):  # in order, since an operation may overwrite what it reads
        for index, programs in enumerate(linked):
            times[index] += _timed(runner, programs, sample) - _timed(runner, [], sample)
    return [max(spent, 0) for spent in times]


def _timed(runner: Runner, programs: "list[Any]", sample: "Sample") -> int:
    start = time.ticks_us()  # type: ignore[attr-defined]
    runner.hold(Runner.run, programs, sample, None)
    return int(time.ticks_diff(time.ticks_us(), start))  # type: ignore[attr-defined]
