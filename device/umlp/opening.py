"""The stages of `umlp.load`. Each one's code is dropped before the next one's comes."""

from .kernels import new_state, running
from .memory import CODE_HEAP, MOST_CODE_HEAP
from .model.queries import changed, count_of
from .modules import borrow
from .runtime.runner import Runner

if False:
    from typing import Any, BinaryIO

    from .model.records import Model
    from .network import Network


def load(path: str, stream: "bool | None") -> "Network":
    path = borrow("files.recovery", "recover", path)
    file, model, net = open(path, "rb"), None, None  # noqa: SIM115
    try:
        needed = file.seek(0, 2)
        model = _read(file)
        # The arena comes first, since it may need a larger gap than any block of weights.
        memory = borrow("runtime.linking", "new_memory", model)
        net = _in_memory(file, model, stream, memory) or _streamed(file, path, model, memory)
    except MemoryError:
        memory = None  # and leave the handler, so that what was half built can be collected
    finally:
        if not (net and net.runner.stream):
            file.close()
    if not net:
        if model:
            needed = borrow("runtime.footprint", "heap_needed", model, stream is not False)
        raise MemoryError(CODE_HEAP + needed)
    net.runner.path = path
    return net


def created(model: "Model") -> "Network":
    try:
        return network_of(model, None, borrow("runtime.linking", "new_memory", model))
    except MemoryError:
        pass  # as in `load`
    raise MemoryError(MOST_CODE_HEAP + borrow("runtime.footprint", "heap_needed", model, False))


def _read(file: "BinaryIO") -> "Model":
    model: Model = borrow("files.reading", "read", file)
    borrow("files.checking", "check", model)
    return changed(model, places=model.places or borrow("runtime.planning", "plan", model))


def _in_memory(
    file: "BinaryIO", model: "Model", stream: "bool | None", memory: bytearray
) -> "Network | None":
    """None if the model is to be streamed."""
    try:
        placed = borrow("runtime.weights", "in_memory", file, model, stream)
        return placed and network_of(placed, None, memory)
    except MemoryError:
        if stream is False:
            raise
    return None


def _streamed(file: "BinaryIO", path: str, model: "Model", memory: bytearray) -> "Network":
    model = borrow("runtime.weights", "in_file", model)
    model, stream = borrow("runtime.streaming", "streamed", file, path, model)
    return network_of(model, stream, memory)


def network_of(model: "Model", stream: "Any", memory: bytearray) -> "Network":
    runner = Runner(count_of(model.tensors[0]), new_state(), running)
    if stream:
        runner.stream, runner.on_pause = stream, stream.on_pause
    body = borrow("runtime.linking", "link_body", runner, model, memory)
    return borrow("assembling", "network_for", runner, model, memory, body)  # type: ignore[no-any-return]
