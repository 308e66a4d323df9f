"""Links a Window that takes blocks of readings, or that keeps a mel model's features."""

import struct
from array import array
from math import ceil, ldexp

from .kernels import kernel, link_steps
from .model.layout import INPUT_MAP
from .ops import layer_of

if False:
    from typing import Any

    from .kernels.state import Step
    from .runtime.runner import Runner

_ANY_LENGTH = 0
_CHANGING_AT = 14  # in the kernel's Listener: remaining, filled, written, waiting, level, clipped
_HIGHEST_LEVEL = 0x3FFFFFFF


def link_blocks(runner: "Runner", cursor: "array[int]", add: "Step", sample: "Any") -> None:
    """From now on readings gather beside the sample. `add` has the arguments of that step."""
    _, _, _, size = add[:4]
    if len(sample) != size:
        raise ValueError(runner.bad_answer)
    step = (kernel("blocks").extend,) + add + (cursor, array("f", sample))
    one, many = (link_steps([step + (count,)], ()) for count in (runner.inputs, _ANY_LENGTH))
    runner.programs["extend"] = [many]
    runner.programs["add"][0] = one


def link_features(
    runner: "Runner", net: "Runner", cursor: "array[int]", hop: int, pause: int, trigger: float
) -> "tuple[array[int], array[int]]":
    """Gives the window's sample, and the record of its progress."""
    layer, input_map = layer_of(net.model, 0), net.model.sections.input_maps
    frame_hop = layer.settings.hop
    if hop < layer.samples and hop % frame_hop:
        raise ValueError("hop must be a multiple of %d, the model's own" % frame_hop)
    kept = (layer.frames - hop // frame_hop) * layer.settings.bands
    exponent = (struct.unpack(INPUT_MAP, input_map)[1] & 255) - 128
    level = ceil(min(ldexp(trigger, exponent), _HIGHEST_LEVEL))
    listener, scratch = layer.listener(input_map), bytearray(layer.scratch_size())
    listener[_CHANGING_AT:] = array("i", (layer.samples, 0, 0, 0, level, 0))
    features = array("h", bytes(2 * layer.count)) + array("h", layer.ending(input_map))
    tables = net.hold(_in_memory, layer.operation.blocks[0], None, None)
    mel, listening, state = kernel("mel"), kernel("listening"), runner.state
    for name, count in (("add", 1), ("extend", _ANY_LENGTH)):
        steps = (
            (listening.check_sample, state, listener),
            (mel.gather, state, listener, cursor, scratch, count),
            (mel.frame_bands, listener, tables, scratch, features),
            (listening.publish, state, listener, features, hop, kept, pause, level),
        )
        runner.programs[name] = [link_steps(steps, ())]
    return array("h", features), listener


def _in_memory(net: "Runner", block: "Any", second: None, third: None) -> "Any":
    return bytearray(net.stream.fetch(block)) if net.stream and type(block) is range else block
