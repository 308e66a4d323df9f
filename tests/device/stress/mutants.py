"""Model files that are almost right, with checksums that are wholly right."""

import io
import random
import struct
import zlib
from dataclasses import replace
from functools import cache

import numpy as np

from kind_examples import quantized
from random_graphs import random_graph
from recurrent_models import random_recurrent
from umlp import records
from umlp.format import sections
from umlp.format.write import write as write_records
from umlp.records import changed
from umlp_host import Model, ops
from umlp_host.model.class_statistics import stored_size
from umlp_host.model.description import TASKS, Description
from umlp_host.ops.dense import IntegerLayer, Shape

from .feature_mutants import with_features

_WIDTHS = (1, 1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 17)
_EDGES = [0, 1, 2, 3, 4, 5, 6, 12, 17, 31, 33] + [
    (1 << bits) + step for bits in (3, 4, 5, 7, 8, 14, 15, 16, 24, 30, 31) for step in (-1, 0)
]
_TENSORS_AT, _TENSOR_SIZE = 52, 24
_LABELS = ("a", "é", "", "猫 'x'")
_NOTES = (
    b"",
    b"",
    b'{"features":["a","b"],"reading":{"label":"c"}}',
    b'{"features":7}',
    b'{"reading":[1]}',
    b"[" * 1100,
)


def mutant(number):
    """The same number always gives the same file."""
    rng = random.Random(number)
    model = _sound_model(rng)
    if number % 3 == 0:
        model = with_features(rng, model)
    elif number % 20 == 4:
        model = random_recurrent(number)
    elif number % 4 == 0:
        model = random_graph(number)[1]
    elif number % 4 == 1:
        model = replace(_of_any_kind(rng.choice(ops.names()), rng.randrange(8)))
    if model.description.task == "classify" and rng.random() < 0.5:
        _give_statistics(rng, model)
    stored, front = _stored(rng, model)
    for _ in range(rng.choice((0, 1, 1, 1, 2, 3))):
        # Most checks are of the front of a file, so most changes go there.
        reach = min(rng.choice((front, front, len(stored))), len(stored))
        at = rng.randrange(reach or 1)
        if rng.random() < 0.25:  # or in an operation's record
            kind = rng.choice(model.layers).kind.encode()
            at = max(min(stored.find(kind, at) + rng.randrange(48), len(stored) - 1), 0)
        rng.choice(_CHANGES)(rng, stored, at)
    return _sealed(rng, stored)


def kind_mutant(kind, number):
    """A file with one of the kind's examples, changed in its record, tensors or weights."""
    rng, (sound, parts) = random.Random(number), _example_file(kind, number % 8)
    stored = bytearray(sound)
    for _ in range(rng.choice((1, 1, 2))):
        rng.choice(_CHANGES[:-1])(rng, stored, rng.choice(rng.choice(parts)))
    return _sealed(rng, stored)


@cache
def _example_file(kind, seed):
    """Its file without the checksum, and the ranges of bytes that concern the kind."""
    model = _of_any_kind(kind, seed)
    stored, index = model.to_bytes()[:-4], [layer.kind for layer in model.layers].index(kind)
    record = stored.index(kind.encode().ljust(12, b"\0"))
    end = record + struct.unpack_from("<I", stored, record + 12)[0]
    settings, weights = map(len, model.layers[index].pack())
    front, back = range(record + 16, end - weights), range(end - weights, end)
    tensors = range(_TENSORS_AT, _TENSORS_AT + (index + 2) * _TENSOR_SIZE)
    return stored, [front, front[-settings:], tensors, back or front]


def _sealed(rng, stored):
    if len(stored) >= 12 and rng.random() < 0.98:
        struct.pack_into("<I", stored, 8, len(stored) + 4)
    return bytes(stored) + struct.pack("<I", zlib.crc32(stored))


@cache
def _of_any_kind(kind, seed):
    """Among them are operations with many sources, several outputs, and state."""
    return next(quantized(kind, (8, 16)[seed // 4], [seed]))[1]


def _flip_bit(rng, stored, at):
    stored[at : at + 1] = bytes(byte ^ 1 << rng.randrange(8) for byte in stored[at : at + 1])


def _set_field(rng, stored, at):
    size = rng.choice((1, 2, 4))
    at -= at % size
    value = rng.choice(_EDGES) * rng.choice((1, 1, -1))
    stored[at : at + size] = (value % 256**size).to_bytes(size, "little")


def _nudge(rng, stored, at):
    stored[at : at + 1] = bytes(byte + rng.choice((-1, 1)) & 255 for byte in stored[at : at + 1])


def _resize(rng, stored, at):
    end = at + rng.choice((0, 1, 4, 12, 20, len(stored)))
    stored[at:end] = rng.randbytes(rng.choice((0, 4, 12)))


_CHANGES = (_flip_bit, _flip_bit, _set_field, _set_field, _set_field, _nudge, _nudge, _resize)


def _sound_model(rng):
    """One that the reader accepts, however odd."""
    widths = rng.choices(_WIDTHS, k=rng.randint(2, 4))
    task = rng.randrange(3)
    if task == records.ANOMALY:
        widths[-1] = widths[0]
    count = len(widths) - 1
    shapes = [_shape(rng, *widths[at : at + 2], at == count - 1) for at in range(count)]
    input_maps = b"".join(_input_map(rng) for _ in range(rng.choice((1, widths[0]))))
    if rng.random() < 0.2:  # pixels have a path of their own
        input_maps = sections.input_map(0, 255, 0, 32640)
        shapes[0] = shapes[0]._replace(multiplier=256, offset=0)
    classes = widths[-1] + (widths[-1] == 1 and task == records.CLASSIFY)
    labels = tuple(rng.choices(_LABELS, k=rng.choice((0, classes))))
    return Model(
        [_layer(rng, shape) for shape in shapes],
        Description(TASKS[task], labels, window=rng.choice((0, 1, widths[0]))),
        _within(rng, -32, 32, 12),
        input_maps,
        b"".join(_output_map(rng) for _ in range(rng.choice((1, widths[-1])))),
        threshold=rng.random(),
        origin=rng.choice((0, 2**32 - 1)),
        learned=rng.choice((0, 2**32 - 1)),
    )


def _give_statistics(rng, model):
    """Any bytes are sound ones, if the last layer's input has a scale for them."""
    if not model.requantizations[model.hidden].multiplier:
        return
    size = stored_size(max(model.outputs, 2), model.layers[-1].sizes.inputs)
    model.statistics = rng.choice((rng.randbytes(size), bytes(size), b"\xff" * size))


def _stored(rng, model):
    """Its file in either version, without the checksum; and where the first weights start."""
    planned = model.planned()
    notes = rng.choice(_NOTES) if rng.random() < 0.2 else b""
    planned = changed(planned, sections=planned.sections._replace(notes=notes))
    if rng.random() < 0.3 and all(layer.kind == "dense" for layer in model.layers):
        front = _front_of_version_1(model, planned)
        weights = b"".join(layer.pack().weights for layer in model.layers)
        return bytearray(front + weights), len(front)
    file = io.BytesIO()
    write_records(file, planned)
    return bytearray(file.getvalue()[:-4]), file.getvalue().index(
        model.layers[0].kind.encode()
    ) + 32


def _front_of_version_1(model, planned):
    task, _, *rest = planned.header
    front = struct.pack("<4sHHI", b"UMLP", 1, len(model.layers), 0)
    parts = planned.sections[:-1]  # it has no statistics
    lengths = map(len, parts)
    front += struct.pack("<BbHfII4I", task, model.input_fraction, *rest, *lengths)
    front += b"".join(struct.pack("<HHBBbBHHii", *layer.shape) for layer in model.layers)
    return front + b"".join(part + bytes(-len(part) % 4) for part in parts)


def _within(rng, low, high, usual):
    return rng.choice((low, high, rng.randint(low, high), usual, usual, usual))


def _shape(rng, inputs, outputs, is_last):
    activation = rng.randrange(records.SOFTMAX + is_last)
    fraction = {records.SIGMOID: 11, records.TANH: 12, records.SOFTMAX: _within(rng, -4, 11, 9)}
    return Shape(
        inputs=inputs,
        outputs=outputs,
        bits=rng.choice((4, 8, 16)),
        activation=activation,
        fraction=fraction.get(activation, _within(rng, -32, 32, 10)),
        sum_shift=_within(rng, 0, 16, 8),
        shift=_within(rng, 0, 30, 8),
        leak=_within(rng, 0, 32767, 655),
        multiplier=_within(rng, 0, 32767, 200),
        offset=_within(rng, 1 - 2**30, 2**30 - 1, 1 << 21),
    )


def _layer(rng, shape):
    top, rows = 1 << (shape.bits - 1), range(shape.outputs)
    weights = np.array([[rng.randrange(-top, top) for _ in range(shape.inputs)] for _ in rows])
    if rng.random() < 0.2:
        weights[:] = rng.choice((-top, -1, 0, top - 1))
    multipliers = [_within(rng, 0, 32767, 9000) for _ in rows]
    biases = [_within(rng, 1 - 2**30, 2**30 - 1, 0) for _ in rows]
    return IntegerLayer(shape, weights, np.array(multipliers), np.array(biases))


def _input_map(rng):
    size = 10.0 ** _within(rng, -30, 30, 2)
    return sections.input_map(rng.uniform(-size, 0), size, rng.choice((-32767, 0)), 32767)


def _output_map(rng):
    size = 10.0 ** _within(rng, -25, 25, 0)
    return sections.output_map(rng.uniform(-size, size), size / rng.choice((32768, -32768, 1e9)))
