"""The state that some operations keep between calls.

It lies apart from the arena, so that a network can be linked anew around it.
"""

from ..kernels import kernel, link_steps
from ..ops import layer_of, layers_of
from ..records import count_of

if False:
    from typing import Any

    from ..network import Runner
    from ..records import Model


def new_states(model: "Model") -> "dict[int, bytearray]":
    """Room for each operation's state, by its index. A reset fills it."""
    layers = enumerate(layers_of(model))
    return {index: bytearray(layer.state_size()) for index, layer in layers if layer.has_state}


def link_state(runner: "Runner", model: "Model", methods: "dict[str, list[Any]]") -> None:
    """Add `reset`, and make the methods refuse a bad array before they move the state on."""
    lasting, fills = kernel("lasting"), []
    for index, state in runner.states.items():
        pattern = layer_of(model, index).initial_state()
        fills.append((lasting.fill, state, len(state), pattern, len(pattern)))
    methods["reset"] = [link_steps(fills, ())]
    for name, typecode, size in ("forward", "h", 2), ("predict", "f", 4):
        expect = lasting.expect, runner.state, ord(typecode), size, count_of(model.tensors[-1])
        methods[name].insert(0, link_steps([expect], ()))
