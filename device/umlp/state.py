"""Links what a network needs if its operations keep state between calls.

It is not borrowed, since a Trainer has too little stack left to import it again.
"""

if False:
    from typing import Any

    from .runtime.link import Arena


def link_reset(state: object, arena: "Arena", methods: "dict[str, list[Any]]") -> None:
    """Add `reset`, and make the methods refuse a bad array before they move the state on."""
    from .kernels import kernel, link_steps
    from .records import count_of

    lasting, fills = kernel("lasting"), []
    for memory, pattern in arena.states.values():
        fills.append((lasting.fill, memory, len(memory), pattern, len(pattern)))
    methods["reset"] = [link_steps(fills, ())]
    for name, typecode, size in ("forward", "h", 2), ("predict", "f", 4):
        expect = lasting.expect, state, ord(typecode), size, count_of(arena.model.tensors[-1])
        methods[name].insert(0, link_steps([expect], ()))
