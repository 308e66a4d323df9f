"""Times each operation of a network by itself."""

import time

from ..network import Runner
from .link import Arena, kernel_steps

if False:
    from typing import Any

    from ..network import Sample


def microseconds(runner: Runner, sample: "Sample", calls: int) -> "list[int]":
    """What `calls` runs of each take. The first one's include taking in the readings."""
    arena, times = Arena(runner.model, runner.memory, runner.stream), []
    arena.states = runner.states
    for index in range(len(runner.model.operations)):
        # No operation overwrites what it reads, so each can be run again and again.
        programs = arena.programs(kernel_steps(runner.state, arena, [index]))
        spent = _timed(runner, programs, sample, calls)
        times.append(max(spent - _timed(runner, [], sample, calls), 0))
    return times


def _timed(runner: Runner, programs: "list[Any]", sample: "Sample", calls: int) -> int:
    start = time.ticks_us()  # type: ignore[attr-defined]
    for _ in range(calls):
        runner.hold(Runner.run, programs, sample, None)
    return int(time.ticks_diff(time.ticks_us(), start))  # type: ignore[attr-defined]
