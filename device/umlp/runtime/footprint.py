"""An upper estimate of the heap that a network holds on a 32-bit board."""

from ..format import LARGE_MAPS
from ..ops import layers_of
from ..records import SIGMOID, changed, count_of
from .link import arena_size
from .plan import plan

if False:
    from ..records import Model

# What MicroPython's objects and the linked steps take, beyond the bytes in them.
_PER_NETWORK = 2100
_PER_LAYER = 400
_IMAGE_CODE, _PER_IMAGE_KIND, _PER_SLOW_LAYER = 9000, 3000, 150  # code, and programs
_PER_BLOCK = 80
_CURVE_TABLE = 400
_PER_LABEL = 32
_STATE_CODE, _PER_STATE = 1500, 100
_PER_STREAM = 2600  # with its code
_PER_STREAMED_BLOCK = 100


def heap_needed(model: "Model", streamed: bool) -> int:
    model = changed(model, places=model.places or plan(model))
    layers, sections = list(layers_of(model)), model.sections
    blocks = [size for layer in layers for size in layer.block_sizes()]
    activations = {layer.operation.activation for layer in layers}
    total = _PER_NETWORK + _PER_LAYER * len(layers) + _PER_BLOCK * len(blocks)
    slow = [layer.operation.kind for layer in layers if layer.is_slow]
    if slow:
        total += _IMAGE_CODE + _PER_IMAGE_KIND * len(set(slow)) + _PER_SLOW_LAYER * len(slow)
    total += arena_size(model) + 2 * count_of(model.tensors[-1])
    total += sum(blocks) + sum(map(len, sections))
    total += len(sections.labels) + _PER_LABEL * bytes(sections.labels).count(b"\0")
    total += sum(_CURVE_TABLE for activation in activations if activation >= SIGMOID)
    states = [layer.state_size() + _PER_STATE for layer in layers if layer.has_state]
    if states:
        total += _STATE_CODE + sum(states)
    if streamed:
        maps = sections.input_maps, sections.output_maps
        blocks += [len(section) for section in maps if len(section) > LARGE_MAPS]
        total += _PER_STREAM + _PER_STREAMED_BLOCK * len(blocks) + max(blocks + [0]) - sum(blocks)
    return int(total)
