"""Checks a model that was read from a file. Native code trusts what passes here."""

import struct

from ..ops import layer_class, layer_of, size_in_arena
from ..records import (
    ANOMALY,
    CLASSIFY,
    REGRESS,
    SHARE_FRACTION,
    SIGMOID,
    SOFTMAX,
    TANH,
    UNHELD,
    count_of,
    labels_of,
)
from . import INPUT_MAP, MAP_SIZE, MAX_ARENA, MAX_OUTPUTS, MAX_WIDTH, OUTPUT_MAP, require
from .sections import COUNT_SIZE, FLOOR_SIZE

if False:
    from ..records import Model

_MOST = 0x3FFFFFFF


def check(model: "Model") -> None:
    """Raise ValueError unless the model is sound. One that is yet to be planned has no places."""
    for tensor in model.tensors:
        require(count_of(tensor) > 0 and abs(tensor.fraction) <= 32, "tensor record")
        require(0 <= tensor.multiplier < 32768 and abs(tensor.offset) <= _MOST, "tensor record")
    # Where each tensor ends in the arena.
    ends = [at + size_in_arena(each, form) for each, (at, form) in zip(model.tensors, model.places)]
    for index in range(len(model.operations)):
        _check_layer(model, index, ends)
    inputs, outputs = count_of(model.tensors[0]), count_of(model.tensors[-1])
    _check_header(model, inputs, outputs)
    if model.operations[-1].kind == "join":  # each of whose sources has one map
        outputs = len(model.operations[-1].sources)
        require(model.header.task == REGRESS, "task")
        require(len(model.sections.output_maps) == MAP_SIZE * outputs, "scaling map")
    _check_maps(model.sections.input_maps, model.sections.output_maps, inputs, outputs)
    if model.sections.statistics:
        _check_statistics(model, max(outputs, 2))
    if ends:
        _check_arena(model, ends)


def _check_layer(model: "Model", index: int, ends: "list[int]") -> None:
    operation, fraction = model.operations[index], model.tensors[index + 1].fraction
    kind = layer_class(operation.kind)
    count = len(operation.sources)
    require(count and count == (kind.SOURCES or count) and max(operation.sources) <= index, "layer")
    require(len(operation.settings) == kind.SETTINGS_SIZE * (1 if kind.SOURCES else count), "layer")
    if operation.activation == SOFTMAX:
        require(operation is model.operations[-1] and -4 <= fraction <= 11, "layer")
    elif operation.activation >= SIGMOID:
        require(operation.activation <= TANH and fraction == SHARE_FRACTION, "layer")
    layer = layer_of(model, index)
    require(layer.is_sound(), "layer")
    if layer.takes_readings:  # then nothing else can have them
        readers = [each for each in model.operations if 0 in each.sources]
        is_compared = model.header.task == ANOMALY and model.header.compared == 0
        require(index == 0 and len(readers) == 1 and not is_compared, "layer")
        require(len(model.sections.input_maps) == MAP_SIZE, "scaling map")
    require(sum(layer.block_sizes()) == len(operation.blocks[0]), "size mismatch")
    if ends:  # its tensors are in a form that it handles, and its sources whole when it runs
        require(layer.gives_bytes or not model.places[index + 1].is_bytes, "arena layout")
        for source in layer.operation.sources:
            require(
                (model.places[source].is_bytes == UNHELD) == layer.takes_readings, "arena layout"
            )
            if not layer.takes_readings:
                last_written = index + 1 - layer.overwrites(source)
                _check_readable(model, ends, source, layer.takes_bytes, last_written)


def _check_header(model: "Model", inputs: int, outputs: int) -> None:
    header = model.header
    require(header.task <= ANOMALY and header.compared < len(model.operations), "task")
    require(header.task != ANOMALY or count_of(model.tensors[header.compared]) == outputs, "task")
    is_summed = header.task != REGRESS or model.operations[-1].activation == SOFTMAX
    require(outputs <= (MAX_WIDTH if is_summed else MAX_OUTPUTS), "outputs")
    require(inputs % (header.window or 1) == 0, "inputs")
    try:
        names = len(labels_of(model))
    except UnicodeError:
        names = -1
    require(names in (0, max(outputs, 2) if header.task == CLASSIFY else outputs), "labels")


def _check_maps(input_maps: bytes, output_maps: bytes, inputs: int, outputs: int) -> None:
    for maps, count in ((input_maps, inputs), (output_maps, outputs)):
        require(
            maps and len(maps) % MAP_SIZE == 0 and MAP_SIZE * count % len(maps) == 0, "scaling map"
        )
    for at in range(0, len(input_maps), MAP_SIZE):
        base, gain_and_exponent, span, first = struct.unpack_from(INPUT_MAP, input_maps, at)
        last = first + ((span * (gain_and_exponent >> 8)) >> 15)
        require(abs(base) <= _MOST and (gain_and_exponent >> 31) == 0, "scaling map")
        require(first > -32768 and last < 32768, "scaling map")
    for at in range(0, len(output_maps), MAP_SIZE):
        base, gain, exponent = struct.unpack_from(OUTPUT_MAP, output_maps, at)
        require(abs(base) + abs(gain) // 2 < (1 << 24) and abs(exponent) <= 100, "scaling map")


def _check_statistics(model: "Model", classes: int) -> None:
    last = model.operations[-1]
    tensor = model.tensors[last.sources[0]]
    size = FLOOR_SIZE + classes * (COUNT_SIZE + 2 * count_of(tensor))
    require(model.header.task == CLASSIFY and last.kind == "dense", "statistics")
    require(len(model.sections.statistics) == size and tensor.multiplier > 0, "statistics")


def _check_arena(model: "Model", ends: "list[int]") -> None:
    """Every tensor is aligned and within bounds, and the results are whole after the last layer."""
    last, unshared = len(model.operations), 0
    for tensor, (at, is_bytes) in zip(model.tensors, model.places):
        require(at % 4 == 0 and 0 <= is_bytes <= (1 if unshared else UNHELD), "arena layout")
        unshared += size_in_arena(tensor, False)
    # The host's places end within `unshared`, and a Trainer may put its own tensors after those.
    require(max(ends) <= min(2 * unshared, MAX_ARENA), "arena layout")
    _check_readable(model, ends, last, False, last)
    if model.header.task == ANOMALY:
        _check_readable(model, ends, model.header.compared, False, last)


def _check_readable(
    model: "Model", ends: "list[int]", source: int, takes_bytes: bool, last_written: int
) -> None:
    start, is_bytes = model.places[source]
    require(takes_bytes or not is_bytes, "arena layout")
    for later in range(source + 1, last_written + 1):
        require(ends[later] <= start or ends[source] <= model.places[later].at, "arena layout")
