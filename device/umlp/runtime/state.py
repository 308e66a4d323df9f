"""Gives operations the state that lasts between calls.

It lies apart from the arena, so that a network can be linked anew around it.
"""

from ..kernels import kernel, link_steps
from ..ops import layers_of
from ..records import count_of

if False:
    from ..records import Model
    from ..runner import Runner


def add_state(runner: "Runner", model: "Model") -> None:
    """Make each operation's state, and the programs that reset and guard it."""
    lasting, fills, runner.states = kernel("lasting"), [], {}
    for index, layer in enumerate(layers_of(model)):
        if layer.has_state:
            state = runner.states[index] = bytearray(layer.state_size())
            pattern = layer.initial_state()
            fills.append((lasting.fill, state, len(state), pattern, len(pattern)))
    expect = lasting.expect, runner.state, ord("f"), count_of(model.tensors[-1])
    runner.programs["before predict"] = [link_steps([expect], ())]
    runner.programs["reset"] = [link_steps(fills, ())]
    runner.call("reset", (), None)
