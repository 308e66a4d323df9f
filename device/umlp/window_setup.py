"""Checks a Window's options, and links its programs."""

import struct
from array import array
from math import ceil, ldexp

from .format import INPUT_MAP
from .kernels import kernel, link_steps
from .kernels.state import BAD_ANSWER
from .ops import layer_of
from .runner import Runner

if False:
    from collections.abc import Sequence
    from typing import Any

    from .kernels.state import Step
    from .network import Network

# As in kernels/source/cursor.py.
_ANY_LENGTH = 0
_NEEDS_FLOATS = -4
_CHANGING_AT = 17  # in the kernel's Listener: remaining, filled, written, waiting, level, clipped
_HIGHEST_LEVEL = 0x3FFFFFFF


def link(
    net: "Network",
    hop: "int | None",
    trigger: "float | None",
    watch: "Sequence[int] | None",
    hold_off: int,
    rows: int,
    bits: int,
) -> "tuple[Any, ...]":
    """The window's runner, sample, progress and cursor, and any arguments for `link_blocks`."""
    is_mel = hasattr(net, "runner") and net.runner.model.operations[0].kind == "mel"
    rows, size = rows or (net.inputs if is_mel else net.window), net.inputs
    if rows < 1 or size % rows or (is_mel and rows != size):
        raise ValueError("give rows=, the readings in a sample")
    if trigger is None:
        if hold_off or watch is not None or (hop is not None and hop < 1):
            raise ValueError("hop must be 1 or more; watch and hold_off need a trigger")
    elif hop is not None or hold_off < 0 or not trigger > 0:
        raise ValueError("a trigger must be above 0, with no hop and no negative hold_off")
    if bits not in (0, 8, 16, 32):
        raise ValueError("bits must be 8, 16 or 32")
    hop, channels = hop or rows, size // rows
    watch = range(channels) if watch is None else watch
    if not 0 <= min(watch) <= max(watch) < channels:
        raise ValueError("watch channels from 0 to %d" % (channels - 1))
    runner = Runner(channels)
    runner.bad_answer = "window.sample has been resized: change a copy of it instead"
    runner.spare = array("f", bytes(4 * channels))
    pause = int(max(hop - rows, hold_off))
    if is_mel:
        timing = bits, hop, pause, trigger or 0
        features, progress = link_features(runner, net.runner, *timing)
        return runner, features, progress, progress, None
    sample, watched = array("f", bytes(4 * size)), array("H", iter(watch))
    progress = array("i", (0, 0))  # values in the sample, and readings to ignore
    cursor = array("i", (0, 0, bits))
    (level,) = struct.unpack("i", struct.pack("f", trigger or 0))
    kept = max(rows - hop, 0) * channels
    add = runner.state, progress, channels, size, kept, pause, level, watched, len(watched)
    runner.programs["add"] = [link_steps([(kernel("window").add,) + add], ())]
    if bits:
        link_blocks(runner, cursor, add, sample)
    return runner, sample, progress, cursor, add


def link_blocks(runner: "Runner", cursor: "array[int]", add: "Step", sample: "Any") -> None:
    """From now on readings gather beside the sample. `add` has the arguments of that step."""
    _, _, _, size = add[:4]
    if len(sample) != size:
        raise ValueError(runner.bad_answer)
    step = (kernel("blocks").extend,) + add + (cursor, array("f", sample))
    one, many = (link_steps([step + (count,)], ()) for count in (runner.inputs, _ANY_LENGTH))
    runner.programs["extend"] = [many]
    runner.programs["add"][0] = one


def refuse(runner: "Runner", status: int, bits: int) -> None:
    """Say why `extend` could not take a block."""
    if status == BAD_ANSWER:
        raise ValueError(runner.bad_answer)
    if status == _NEEDS_FLOATS:
        raise ValueError("a value is NaN or not a number")
    if bits:
        raise ValueError("a block must be a buffer of whole readings, at an even address")
    raise ValueError("a block must hold whole readings; for bytes, give Window its bits=")


def link_features(
    runner: "Runner", net: "Runner", bits: int, hop: int, pause: int, trigger: float
) -> "tuple[array[int], array[int]]":
    """Gives the window's sample, and the record that is both its progress and its cursor."""
    layer, input_map = layer_of(net.model, 0), net.model.sections.input_maps
    frame_hop = layer.settings.hop
    if hop < layer.inputs and hop % frame_hop:
        raise ValueError("hop must be a multiple of %d, the model's own" % frame_hop)
    kept = (layer.frames - hop // frame_hop) * layer.settings.bands
    exponent = (struct.unpack(INPUT_MAP, input_map)[1] & 255) - 128
    level = ceil(min(ldexp(trigger, exponent), _HIGHEST_LEVEL))
    listener, scratch = layer.listener(input_map, bits), bytearray(layer.scratch_size())
    listener[_CHANGING_AT:] = array("i", (layer.inputs, 0, 0, 0, level, 0))
    features = array("h", bytes(2 * layer.outputs)) + array("h", layer.ending(input_map))
    tables = net.hold(_in_memory, layer.operation.blocks[0], None, None)
    mel, listening, state = kernel("mel"), kernel("listening"), runner.state
    for name, count in (("add", 1), ("extend", 0)):  # 0 is a block of any length
        steps = (
            (listening.check_sample, state, listener),
            (mel.listen, state, listener, scratch, count, tables, features),
            (listening.publish, state, listener, features, hop, kept, pause, level),
        )
        runner.programs[name] = [link_steps(steps, ())]
    return array("h", features), listener


def _in_memory(net: "Runner", block: "Any", second: None, third: None) -> "Any":
    return bytearray(net.stream.fetch(block)) if net.stream and type(block) is range else block
