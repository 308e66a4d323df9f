"""Checks a Window's options, and links its programs. It leaves the heap once the window is made."""

import struct
from array import array
from math import ceil, ldexp

from .kernels import kernel, link_steps
from .kernels.layouts import (
    ANY_LENGTH,
    AUDIO_FRACTION,
    BAD_ANSWER,
    BYTE,
    CURSOR_KIND,
    CURSOR_MOST,
    CURSOR_WIDTH,
    GATHERER_BIAS,
    GATHERER_CHANNELS,
    GATHERER_IS_AUDIO,
    GATHERER_KEPT,
    GATHERER_LEVEL,
    GATHERER_PAUSE,
    GATHERER_SIZE,
    GATHERER_WATCHED,
    GATHERER_WORDS,
    LISTENER_BIAS,
    LISTENER_LEVEL,
    LISTENER_REMAINING,
    LISTENER_UNTALLIED,
    MOST_FIXED,
    NEEDS_FLOATS,
    SHORT,
    TALLY_BYTES,
    TOP_BYTE,
    UNKNOWN_BIAS,
)
from .network import Runner, reading_of
from .records import UNHELD

if False:
    from collections.abc import Sequence
    from typing import Any

    from .network import Network


def link(
    net: "Network",
    hop: "int | None",
    trigger: "float | None",
    watch: "Sequence[int] | None",
    hold_off: int,
    rows: int,
    bits: int,
) -> "tuple[Runner, array[Any], array[int]]":
    """Give a window's runner, its sample, and the kernels' record of its progress."""
    # Modules are imported here, and not further down, since an import takes much stack.
    from . import ops
    from .ops.audio_input import audio_rule, input_exponent

    model = net.runner.model if hasattr(net, "runner") else None
    is_mel = model and model.places[0].is_bytes == UNHELD  # or a kind that builds on mel
    is_audio = model and audio_rule(model)
    rows = rows or (net.inputs if is_mel else net.window)
    if rows < 1 or net.inputs % rows or (is_mel and rows != net.inputs):
        raise ValueError("give rows=, the readings in a sample")
    _check_timing(hop, trigger, watch, hold_off)
    if bits not in (0, 8, 16, 32):
        raise ValueError("bits must be 8, 16 or 32")
    noted = reading_of(model) if model else {}
    own_hop, has_state = noted.get("spotting", {}).get("hop"), model and net.runner.states
    if has_state:  # it takes each sample for the next step of an unbroken signal
        own_hop = own_hop or noted.get("hop") or rows
        if trigger or hop not in (None, own_hop):
            raise ValueError("a model with state takes no trigger, and a hop of %d" % own_hop)
    if hop is None and trigger is None:
        hop = own_hop
    hop, channels = hop or rows, net.inputs // rows
    watch = range(channels) if watch is None else watch
    if not 0 <= min(watch) <= max(watch) < channels:
        raise ValueError("watch channels from 0 to %d" % (channels - 1))

    runner = Runner(channels)
    runner.bad_answer = "window.sample has been resized: change a copy of it instead"
    runner.spare = array("f", bytes(4 * channels))
    pause = int(max(hop - rows, hold_off))
    if is_mel:
        kind = net.runner.model.operations[0].kind
        ops.layer_class(kind)  # by name, so that a board needs that part only for such a model
        kernel("listening")
        layer = ops.layer_of(net.runner.model, 0)
        level = _fixed(trigger, AUDIO_FRACTION if is_audio else input_exponent(net.runner.model))
        sample, progress = _link_features(runner, net.runner, layer, hop, pause, level)
    else:
        kernel("window")
        level = _fixed(trigger, AUDIO_FRACTION) if is_audio else _float_bits(trigger)
        sample, progress = _link_readings(runner, rows, hop, pause, level, watch)
        progress[GATHERER_IS_AUDIO], progress[GATHERER_BIAS] = bool(is_audio), UNKNOWN_BIAS
        if bits:
            kernel("blocks")
            link_blocks(runner, sample, progress, None)
    progress[CURSOR_WIDTH] = bits // 8
    progress[CURSOR_MOST] = hop * channels if has_state else 0  # or a sample might be missed
    progress[CURSOR_KIND] = SHORT if bits > 8 else TOP_BYTE if is_audio else BYTE
    return runner, sample, progress


def link_blocks(runner: Runner, sample: "array[Any]", gatherer: "array[int]", _: None) -> None:
    """Give a window of readings its `extend`. From now on they gather beside the sample."""
    if len(sample) != gatherer[GATHERER_SIZE]:
        raise ValueError(runner.bad_answer)
    step = kernel("blocks").extend, runner.state, gatherer, array("f", sample)
    one = link_steps([step + (runner.inputs,)], ())
    runner.programs["extend"] = [link_steps([step + (ANY_LENGTH,)], ())]
    runner.programs["add"][0] = one


def refuse(runner: Runner, status: int, cursor: "array[int]") -> None:
    """Raise the reason why `extend` could not take a block."""
    if status == BAD_ANSWER:
        raise ValueError(runner.bad_answer)
    if status == NEEDS_FLOATS:
        raise ValueError("a value is NaN or not a number")
    rule = "a block must hold whole readings; for bytes, give Window its bits="
    if cursor[CURSOR_WIDTH]:
        rule = "a block must be a buffer of whole readings, at an even address"
    if most := cursor[CURSOR_MOST]:
        rule = "a model with state takes blocks of at most %d values, and %s" % (most, rule)
    raise ValueError(rule)


def _check_timing(hop: "int | None", trigger: "float | None", watch: object, hold_off: int) -> None:
    if trigger is None:
        if hold_off or watch is not None or (hop is not None and hop < 1):
            raise ValueError("hop must be 1 or more; watch and hold_off need a trigger")
    elif hop is not None or hold_off < 0 or not trigger > 0:
        raise ValueError("a trigger must be above 0, with no hop and no negative hold_off")


def _link_readings(
    runner: Runner, rows: int, hop: int, pause: int, level: int, watch: "Sequence[int]"
) -> "tuple[array[Any], array[int]]":
    """Link a window whose sample holds the readings themselves."""
    channels = runner.inputs
    gatherer = array("i", [0] * GATHERER_WORDS + list(watch))
    gatherer[GATHERER_CHANNELS] = channels
    gatherer[GATHERER_SIZE] = rows * channels
    gatherer[GATHERER_KEPT] = max(rows - hop, 0) * channels
    gatherer[GATHERER_PAUSE] = pause
    gatherer[GATHERER_LEVEL] = level
    gatherer[GATHERER_WATCHED] = len(watch)
    runner.programs["add"] = [link_steps([(kernel("window").add, runner.state, gatherer, 0)], ())]
    return array("f", bytes(4 * rows * channels)), gatherer


def _link_features(
    runner: Runner, net: Runner, layer: "Any", hop: int, pause: int, level: int
) -> "tuple[array[Any], array[int]]":
    """Link a window that runs a mel model's first operation on each frame as it arrives."""
    model, state = net.model, runner.state
    frame_hop = layer.settings.hop
    if hop < layer.inputs and hop % frame_hop:
        raise ValueError("hop must be a multiple of %d, the model's own" % frame_hop)
    tallies = layer.inputs // hop + 1
    listener = layer.listener(model, tallies)
    listener[LISTENER_REMAINING], listener[LISTENER_UNTALLIED] = layer.inputs, hop
    listener[LISTENER_LEVEL], listener[LISTENER_BIAS] = level, UNKNOWN_BIAS

    # The sample, made last, fits the hole that these bytes leave in the heap.
    scratch, ending = bytearray(layer.scratch_size()), layer.ending(model)
    features = array("h", bytes(2 * (layer.outputs + len(ending))))
    struct.pack_into("%dh" % len(ending), features, 2 * layer.outputs, *ending)
    tables = net.hold(_in_memory, layer.operation.blocks[0], None, None)
    mel, listening = kernel("mel"), kernel("listening")
    rows, gathering, kept = layer.live(listener, features, hop)
    timing = hop, kept, pause, level, tallies * TALLY_BYTES
    for name, count in (("add", 1), ("extend", ANY_LENGTH)):
        check = listening.check_sample, state, listener
        listen = mel.listen, state, listener, scratch, count, tables, rows
        publish = (listening.publish, state, listener, features) + timing
        runner.programs[name] = [link_steps((check, listen) + gathering + (publish,), ())]
    return array("h", features), listener


def _fixed(trigger: "float | None", exponent: int) -> int:
    return ceil(min(ldexp(trigger or 0, exponent), MOST_FIXED))


def _float_bits(trigger: "float | None") -> int:
    return int(struct.unpack("i", struct.pack("f", trigger or 0))[0])


def _in_memory(net: Runner, block: "Any", second: None, third: None) -> "Any":
    return bytearray(net.stream.fetch(block)) if net.stream and type(block) is range else block
