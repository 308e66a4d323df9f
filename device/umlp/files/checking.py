"""Checks a model that was read from a file. Native code trusts what passes here."""

import struct

from ..model.layout import INPUT_MAP, MAP_SIZE, MAX_ARENA, MAX_WIDTH, OUTPUT_MAP
from ..model.queries import count_of, labels_of
from ..model.records import ANOMALY, CLASSIFY, SHARE_FRACTION, SIGMOID, SOFTMAX, TANH, UNHELD
from ..model.statistics import COUNT_SIZE, FLOOR_SIZE
from ..ops import layer_class, layer_of, size_in_arena, takes_readings
from .damage import require

if False:
    from ..model.records import Model

_MOST = 0x3FFFFFFF


def check(model: "Model") -> None:
    """A model that is yet to be planned has no places."""
    for tensor in model.tensors:
        require(count_of(tensor) > 0 and abs(tensor.fraction) <= 32, "tensor")
        require(0 <= tensor.multiplier < 32768 and abs(tensor.offset) <= _MOST, "tensor")
    for index in range(len(model.operations)):
        _check_operation(model, index)
    inputs, outputs = count_of(model.tensors[0]), count_of(model.tensors[-1])
    _check_header(model, inputs, outputs)
    _check_maps(model.sections.input_maps, model.sections.output_maps, inputs, outputs)
    if model.sections.statistics:
        _check_statistics(model, max(outputs, 2))
    if model.places:
        _check_places(model)


def _check_operation(model: "Model", index: int) -> None:
    operation, fraction = model.operations[index], model.tensors[index + 1].fraction
    kind = layer_class(operation.kind)
    require(len(operation.sources) == kind.SOURCES and max(operation.sources) <= index, "layer")
    require(len(operation.settings) == kind.SETTINGS_SIZE, "layer")
    if operation.activation == SOFTMAX:
        require(operation is model.operations[-1] and -4 <= fraction <= 11, "layer")
    elif operation.activation >= SIGMOID:
        require(operation.activation <= TANH and fraction == SHARE_FRACTION, "layer")
    layer = layer_of(model, index)
    require(layer.is_sound(), "layer")
    if takes_readings(layer):  # then nothing else can have them
        readers = [each for each in model.operations if 0 in each.sources]
        is_compared = model.header.task == ANOMALY and model.header.compared == 0
        require(index == 0 and len(readers) == 1 and not is_compared, "layer")
        require(len(model.sections.input_maps) == MAP_SIZE, "scaling")
    require(sum(layer.block_sizes()) == len(operation.blocks[0]), "size")


def _check_header(model: "Model", inputs: int, outputs: int) -> None:
    header = model.header
    require(header.task <= ANOMALY and header.compared < len(model.operations), "task")
    require(header.task != ANOMALY or count_of(model.tensors[header.compared]) == outputs, "task")
    require(outputs <= MAX_WIDTH and inputs % (header.window or 1) == 0, "inputs")
    try:
        names = len(labels_of(model))
    except UnicodeError:
        names = -1
    require(names in (0, max(outputs, 2) if header.task == CLASSIFY else outputs), "labels")


def _check_maps(input_maps: bytes, output_maps: bytes, inputs: int, outputs: int) -> None:
    for maps, count in ((input_maps, inputs), (output_maps, outputs)):
        require(maps and len(maps) % MAP_SIZE == 0 and MAP_SIZE * count % len(maps) == 0, "scaling")
    for at in range(0, len(input_maps), MAP_SIZE):
        base, gain_and_exponent, span, first = struct.unpack_from(INPUT_MAP, input_maps, at)
        last = first + ((span * (gain_and_exponent >> 8)) >> 15)
        require(abs(base) <= _MOST and (gain_and_exponent >> 31) == 0, "scaling")
        require(first > -32768 and last < 32768, "scaling")
    for at in range(0, len(output_maps), MAP_SIZE):
        base, gain, exponent = struct.unpack_from(OUTPUT_MAP, output_maps, at)
        require(abs(base) + abs(gain) // 2 < (1 << 24) and abs(exponent) <= 100, "scaling")


def _check_statistics(model: "Model", classes: int) -> None:
    last = model.operations[-1]
    tensor = model.tensors[last.sources[0]]
    size = FLOOR_SIZE + classes * (COUNT_SIZE + 2 * count_of(tensor))
    require(model.header.task == CLASSIFY and last.kind == "dense", "statistics")
    require(len(model.sections.statistics) == size and tensor.multiplier > 0, "statistics")


def _check_places(model: "Model") -> None:
    """Every tensor is aligned, in a form that its layers handle, and whole when it is read."""
    places, last = model.places, len(model.operations)
    unshared = sum(size_in_arena(tensor, False) for tensor in model.tensors)
    for index, place in enumerate(places):
        is_within = _end(model, index) <= min(unshared, MAX_ARENA)
        forms = (UNHELD,) if index == 0 and takes_readings(layer_of(model, 0)) else (0, 1)
        require(place.at % 4 == 0 and is_within and place.is_bytes in forms, "arena")
    for index in range(last):
        layer = layer_of(model, index)
        require(layer.gives_bytes or not places[index + 1].is_bytes, "arena")
        for source in layer.operation.sources:
            _check_readable(model, source, layer.takes_bytes, index + 1)
    _check_readable(model, last, False, last)
    if model.header.task == ANOMALY:
        _check_readable(model, model.header.compared, False, last)


def _check_readable(model: "Model", source: int, takes_bytes: bool, last_written: int) -> None:
    if model.places[source].is_bytes == UNHELD:
        return
    start, end = model.places[source].at, _end(model, source)
    require(takes_bytes or not model.places[source].is_bytes, "arena")
    for later in range(source + 1, last_written + 1):
        require(_end(model, later) <= start or end <= model.places[later].at, "arena")


def _end(model: "Model", index: int) -> int:
    place = model.places[index]
    return int(place.at + size_in_arena(model.tensors[index], place.is_bytes))
