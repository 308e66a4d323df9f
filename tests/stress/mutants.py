"""Model files that are almost right, with checksums that are wholly right."""

import io
import random
import struct
import zlib

from umlp.model import records, sections
from umlp_host import tiles

_WIDTHS = (1, 1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 17)
_EDGES = [0, 1, 2, 3, 4, 5, 6, 12, 17, 31, 33] + [
    (1 << bits) + step for bits in (3, 4, 5, 7, 8, 14, 15, 16, 24, 30, 31) for step in (-1, 0)
]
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
    stored, weights_start = _sound_model(rng)
    for _ in range(rng.choice((0, 1, 1, 1, 2, 3))):
        # The checks are at the front of a file, so most changes go there.
        reach = min(rng.choice((weights_start, weights_start, len(stored))), len(stored))
        rng.choice(_CHANGES)(rng, stored, rng.randrange(reach or 1))
    if len(stored) >= 12 and rng.random() < 0.98:
        struct.pack_into("<I", stored, 8, len(stored) + 4)
    return bytes(stored) + struct.pack("<I", zlib.crc32(stored))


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
    """A file that the reader accepts, however odd, without its checksum; and its weights' start."""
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
    header = format.Header(
        task=task,
        input_fraction=_within(rng, -32, 32, 12),
        window=rng.choice((0, 1, widths[0])),
        threshold=rng.random(),
        origin=rng.choice((0, 2**32 - 1)),
        learned=rng.choice((0, 2**32 - 1)),
        input_maps=input_maps,
        output_maps=b"".join(_output_map(rng) for _ in range(rng.choice((1, widths[-1])))),
        labels=sections.label_section(rng.choices(_LABELS, k=rng.choice((0, classes)))),
        notes=rng.choice(_NOTES) if rng.random() < 0.2 else b"",
    )
    blocks = [_layer(rng, shape) for shape in shapes]
    file = io.BytesIO()
    encode.write(file, header, shapes, blocks)
    stored = bytearray(file.getvalue()[:-4])
    return stored, len(stored) - sum(map(len, blocks))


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
    count, _, size = format.tiling(shape)
    weights = rng.randbytes(count * size)
    if rng.random() < 0.2:
        weights = bytes([rng.choice((0, 127, 128, 255))]) * len(weights)
    rows = range(shape.outputs)
    records = [struct.pack("<i", _within(rng, 1 - 2**30, 2**30 - 1, 0)) for _ in rows]
    records += [struct.pack("<H", _within(rng, 0, 32767, 9000)) for _ in rows]
    stored = weights + b"".join(records).ljust(format.records_size(shape), b"\0")
    # Packing it again clears the padding.
    return tiles.pack(tiles.unpack(shape, stored)) if rng.random() < 0.9 else stored


def _input_map(rng):
    size = 10.0 ** _within(rng, -30, 30, 2)
    return sections.input_map(rng.uniform(-size, 0), size, rng.choice((-32767, 0)), 32767)


def _output_map(rng):
    size = 10.0 ** _within(rng, -25, 25, 0)
    return sections.output_map(rng.uniform(-size, size), size / rng.choice((32768, -32768, 1e9)))
