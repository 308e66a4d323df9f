"""The kinds of operation. Each is a module here, named as in model files, with a class `Layer`.

A module with an underscore in its name holds code that several kinds share.
"""

import sys
from collections import namedtuple

from ..records import UNHELD, count_of, padded

if False:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from ..kernels.layouts import Step
    from ..records import Block, Model, Operation, Place, Tensor

BLOCK = 4096  # weights lie in blocks of about this size, so that a fragmented heap can hold them

Slot = namedtuple("Slot", "memory is_bytes")  # a tensor, as a layer's steps get it


class BaseLayer:
    """An operation joined with its tensors. A kind overrides whatever differs from this."""

    SOURCES = 1
    """How many tensors it reads. 0 stands for any number, with SETTINGS_SIZE bytes for each."""
    SETTINGS_SIZE: int
    KERNELS: "tuple[str, ...]" = ()
    """The families of kernels that it may use, beside the one that has its name."""
    CODE_SIZE = 1400
    """The most heap that the kind's kernels and names hold on a 32-bit board."""
    takes_bytes = gives_bytes = False
    """Whether the arena may hold its sources, and its target, as bytes and not 16-bit values."""
    takes_readings = False
    """Whether it has `reading_steps`, which take the caller's readings with no tensor between."""
    is_slow = False
    """Whether callbacks should get a turn before and after it."""
    has_state = False
    """Whether `state_size()` bytes last between calls. Its `steps` find them in `state`."""
    state: bytearray
    extra_steps = 0
    """The steps that it has beyond the usual few, as for each frame of a signal."""
    places: "list[Place]"
    index: int

    def __init__(self, operation: "Operation", sources: "list[Tensor]", target: "Tensor") -> None:
        self.operation, self.sources, self.target = operation, sources, target
        self.source = sources[0]
        self.inputs, self.outputs = count_of(self.source), count_of(target)
        self.unpack(operation.settings)

    def unpack(self, settings: bytes) -> None:
        """Take the operation's settings, which have the right size but may hold anything."""

    def is_sound(self) -> bool:
        """Whether the kernels, which check nothing, can be trusted with this layer."""
        raise NotImplementedError

    def steps(self, sources: "list[Slot]", target: Slot, scratch: memoryview) -> "Iterator[Step]":
        """Yield each kernel that computes the layer, with its arguments."""
        raise NotImplementedError

    def block_sizes(self) -> "Iterable[int]":
        """The bytes in each block of its weights."""
        return ()

    def scratch_size(self) -> int:
        return 0

    def kept(self, model: "Model") -> "Sequence[int]":
        """The tensors that its scratch space must come after. With none, it comes after all."""
        return ()

    def initial_state(self) -> bytes:
        """The bytes that a reset fills its state with, again and again."""
        return b"\0"

    def converted(self, block: "Block", index: int, in_place: bool, spare: "Any") -> "Block":
        """One of the layer's blocks, changed from its form in a file to that in RAM, or back.

        It may work in the idle memory `spare`, and what it gives back may lie there.
        """
        return block

    def overwrites(self, source: int) -> bool:
        """Whether its result lies on that tensor, in a way that its steps make safe."""
        return False

    def borrows_pixels(self, state: object, model: "Model") -> bool:
        """Whether, as the first layer, it will read the caller's bytes where they lie."""
        return False


def layer_class(kind: str) -> "Any":
    """Return a kind's `Layer`, and import its module if need be."""
    name = "umlp.ops." + kind
    if not hasattr(sys.modules.get(name), "Layer"):
        sys.modules.pop(name, None)  # before 1.21, a failed import leaves a half-made module
        try:
            __import__(name)
        except ImportError:
            raise ValueError("model needs a newer umlp, with the operation " + kind)  # noqa: B904
    return sys.modules[name].Layer


def layer_of(model: "Model", index: int) -> "Any":
    operation, tensors = model.operations[index], model.tensors
    sources = [tensors[source] for source in operation.sources]
    layer = layer_class(operation.kind)(operation, sources, tensors[index + 1])
    layer.places, layer.index = model.places, index
    return layer


def layers_of(model: "Model") -> "Iterator[Any]":
    """The model's layers one at a time, since a deep network's would take much heap together."""
    for index in range(len(model.operations)):
        yield layer_of(model, index)


def size_in_arena(tensor: "Tensor", is_bytes: int) -> int:
    """A tensor's bytes. Kernels read four items at a time, so it has a whole number of fours."""
    return 0 if is_bytes == UNHELD else padded(count_of(tensor)) * (1 if is_bytes else 2)
