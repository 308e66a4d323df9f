"""The kinds of operation. Each is a module here, named as in model files, with a class `Layer`.

A module with an underscore in its name holds code that several kinds share.
"""

from collections import namedtuple

from ..kernels import kernel
from ..kernels.layouts import (
    COARSEST_AUDIO,
    FINEST_AUDIO,
    HIGHEST_SIGNED,
    INPUT_MAP_BYTES,
    INPUT_MAP_GAIN_AND_EXPONENT,
)
from ..modules import module
from ..records import UNHELD, count_of, padded, reading_of

if False:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..kernels.state import Step
    from ..records import Block, Model, Operation, Place, Tensor

BLOCK = 4096  # weights lie in blocks of about this size, so that a fragmented heap can hold them

# input_map(-32767, 32767, -32767, 32767), which leaves a 16-bit sample as it is.
PLAIN_MAP = b"\x01\x80\xff\xff\x80\x00\x80\x00\xfe\xff\x01\x80"

Slot = namedtuple("Slot", "memory is_bytes")  # a tensor, as a layer's steps get it


class BaseLayer:
    """An operation joined with its tensors. A kind overrides whatever differs from this."""

    SOURCES = 1
    SETTINGS_SIZE: int
    CODE_HEAP = 1000
    """The most heap that the kind's kernels and names hold on a 32-bit board."""
    takes_bytes = gives_bytes = False
    """Whether the arena may hold its sources, and its target, as bytes and not 16-bit values."""
    takes_readings = False
    """Whether it has `reading_steps`, which take the caller's readings with no tensor between."""
    is_slow = False
    """Whether callbacks should get a turn before and after it."""
    places: "list[Place]"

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

    def step_count(self) -> int:
        """About how many steps it has, beyond one for each block."""
        return 2

    def block_sizes(self) -> "Iterable[int]":
        """The bytes in each block of its weights."""
        return ()

    def scratch_size(self) -> int:
        return 0

    def converted(self, block: "Block", index: int, in_place: bool) -> "Block":
        """One of the layer's blocks, changed from its form in a file to that in RAM, or back."""
        return block

    def borrows_pixels(self, state: object, model: "Model") -> bool:
        """Whether, as the first layer, it will read the caller's bytes where they lie."""
        return False


def import_kinds(model: "Model") -> None:
    """Import the model's kernels before it takes any heap, and while little stack is in use."""
    for kind in {operation.kind for operation in model.operations}:
        layer_class(kind)
        kernel(kind)


def layer_class(kind: str) -> "Any":
    try:
        return module("ops." + kind).Layer
    except ImportError:
        raise ValueError("model needs a newer umlp, with the operation " + kind)  # noqa: B904


def layer_of(model: "Model", index: int) -> "Any":
    operation, tensors = model.operations[index], model.tensors
    sources = [tensors[source] for source in operation.sources]
    layer = layer_class(operation.kind)(operation, sources, tensors[index + 1])
    layer.places = model.places
    return layer


def layers_of(model: "Model") -> "Iterator[Any]":
    """The model's layers one at a time, since a deep network's would take much heap together."""
    for index in range(len(model.operations)):
        yield layer_of(model, index)


def size_in_arena(tensor: "Tensor", is_bytes: int) -> int:
    """Kernels read four items at a time, so there is room for a whole number of fours."""
    return 0 if is_bytes == UNHELD else padded(count_of(tensor)) * (1 if is_bytes else 2)


def record(words: int, fields: "dict[int, Any]") -> "tuple[Any, ...]":
    """Lay out a kernel's record from its fields' indexes in kernels/layouts.py. The rest are 0."""
    return tuple([fields.get(index, 0) for index in range(words)])


def input_exponent(model: "Model") -> int:
    """Give the fraction bits with which the first input map reads."""
    return int(model.sections.input_maps[4 * INPUT_MAP_GAIN_AND_EXPONENT] - 128)


def audio_rule(model: "Model") -> "tuple[int, int] | None":
    """Give the silence and limit of kernels/source/audio.py, if the model takes 16-bit sound."""
    maps, is_mel = model.sections.input_maps, model.operations[0].kind == "mel"
    is_mono = len(maps) == INPUT_MAP_BYTES and model.header.window == count_of(model.tensors[0])
    if not (maps == PLAIN_MAP if is_mel else is_mono):
        return None
    noted = reading_of(model)
    is_audio = noted.get("clips") or (noted.get("sample_rate") and not noted.get("columns"))
    if is_mel or (is_audio and COARSEST_AUDIO <= input_exponent(model) <= FINEST_AUDIO):
        return int(noted.get("silence", 0)), 0 if noted.get("any_bias") else HIGHEST_SIGNED
    return None
