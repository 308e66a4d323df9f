"""An upper estimate of the heap that a network and its kinds' code need on a 32-bit board."""

from ..format import LARGE_MAPS
from ..ops import layers_of
from ..records import SIGMOID, count_of
from .link import arena_size

if False:
    from typing import Any

    from ..records import Model

# What MicroPython's objects and the linked steps take, beyond the bytes in them.
_PER_NETWORK = 2900
_PER_LAYER = 450
_PER_SLOW_LAYER = 150
_PER_STEP = 52
_PER_BLOCK = 80
_STEPS_A_BAND = 4  # for each block, with the band's geometry
_GAPS = 4500
_PER_LABEL = 32
_PER_CURVE = 400
_LINKING_CODE = 4500  # of the kinds other than dense, while they load
_STATE_CODE, _PER_STATE = 1500, 100
_AUDIO_CODE = 2000
_PER_STREAM = 3000  # with its code
_PER_STREAMED_BLOCK = 120
_PER_STREAMED_STEP = 110


def heap_needed(model: "Model", streamed: bool) -> int:
    sections = model.sections
    total = _PER_NETWORK + arena_size(model) + 2 * count_of(model.tensors[-1])
    total += sum(map(len, sections))
    total += len(sections.labels) + _PER_LABEL * bytes(sections.labels).count(b"\0")
    if model.header.window == count_of(model.tensors[0]):  # one channel, which may be audio
        total += _AUDIO_CODE
    blocks, code = [], {}
    for layer in layers_of(model):
        blocks += layer.block_sizes()
        code[layer.operation.kind] = layer.CODE_SIZE
        total += _PER_LAYER + _PER_SLOW_LAYER * layer.is_slow
        steps = layer.extra_steps + _STEPS_A_BAND * _extra_bands(layer)
        total += steps * (_PER_STEP + _PER_STREAMED_STEP * streamed)
        if layer.has_state:
            total += layer.state_size() + _PER_STATE
            code["state"] = _STATE_CODE
        total += _PER_CURVE * (layer.operation.activation >= SIGMOID)
    code.pop("dense", None)  # that is part of the library
    total += sum(code.values()) + _LINKING_CODE * bool(code) + _PER_BLOCK * len(blocks)
    if not streamed:  # blocks leave gaps between them
        return int(total + sum(blocks) + min(sum(blocks) // 8, _GAPS))
    maps = sections.input_maps, sections.output_maps
    blocks += [len(section) for section in maps if len(section) > LARGE_MAPS]
    return int(total + _PER_STREAM + _PER_STREAMED_BLOCK * len(blocks) + max(blocks + [0]))


def _extra_bands(layer: "Any") -> int:
    """The further steps of a layer whose result lies on its source."""
    source = layer.operation.sources[0]
    if not layer.overwrites(source):
        return 0
    return int(
        (layer.passes(layer.offset_from(source)) - 1) * max(len(list(layer.block_sizes())), 1)
    )
