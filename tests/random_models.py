"""Seeded models with arbitrary integers, to push the kernels into their corners."""

import numpy as np

from umlp import records
from umlp.format import sections
from umlp_host import Model
from umlp_host.model.description import Description
from umlp_host.ops.dense import IntegerLayer, Shape

WIDTHS = (1, 2, 3, 4, 5, 7, 8, 13, 16, 17, 33, 64)


def random_layer(rng, inputs, outputs, bits, activation, extreme=False):
    """`extreme` weights are all at their limits, so sums are as large as they get."""
    top = 1 << bits - 1
    weights = rng.integers(-top, top, (outputs, inputs))
    if extreme:
        weights[:] = rng.choice([-top, top - 1], (outputs, 1))
    if bits == 16:
        sum_shift = int(rng.integers(0, 17))
        typical = 2**28 * np.sqrt(inputs) / 2**sum_shift
    else:
        worst = max(weights.clip(0).sum(1).max(), -weights.clip(None, 0).sum(1).min(), 1) * 127
        sum_shift = int(rng.integers(4, min(16, 31 - int(worst).bit_length()) + 1))
        typical = top * 40 * np.sqrt(inputs) * 2**sum_shift
    # Mostly in range, and now and then saturating.
    shift = int(np.clip(np.log2(min(typical, 2**30) / 4 / 8000) + rng.integers(-2, 2), 0, 30))
    fraction = {records.SIGMOID: 11, records.TANH: 12}.get(activation, int(rng.integers(-4, 12)))
    requantization = (int(rng.integers(100, 600)), int(rng.integers(0, 70 << 16)))
    leak = int(rng.integers(0, 32768))
    shape = Shape(
        inputs, outputs, bits, activation, fraction, sum_shift, shift, leak, *requantization
    )
    limit = min(4000 << shift, 2**30 - 1)
    multipliers, biases = rng.integers(0, 32768, outputs), rng.integers(-limit, limit, outputs)
    return IntegerLayer(shape, weights, multipliers, biases)


def random_model(seed, sizes=None, bits=None, task=None, pixels=None):
    rng = np.random.default_rng(seed)
    sizes = [int(size) for size in sizes or rng.choice(WIDTHS, rng.integers(2, 5))]
    task = task or rng.choice(["classify", "classify", "regress", "anomaly"])
    if task == "anomaly":
        sizes[-1] = sizes[0]
    layers = []
    for index in range(len(sizes) - 1):
        can_be_softmax = index == len(sizes) - 2 and task == "classify"
        activation = min(int(rng.integers(0, 9 if can_be_softmax else 5)), records.SOFTMAX)
        width = bits or int(rng.choice([4, 8, 16]))
        extreme = rng.random() < 0.15
        layers.append(random_layer(rng, *sizes[index : index + 2], width, activation, extreme))
    if rng.random() < 0.3 if pixels is None else pixels:
        input_maps = sections.input_map(0, 255, 0, 32640)
        layers[0].shape = layers[0].shape._replace(multiplier=256, offset=0)
    else:
        spans = 10.0 ** rng.uniform(-1, 5, rng.choice([1, sizes[0]]))
        lows = spans * rng.choice([0, -0.5, -1, 3], len(spans))
        input_maps = b"".join(
            sections.input_map(low, low + span, -32767 if low else 0, 32767)
            for low, span in zip(lows, spans, strict=True)
        )
    steps = 10.0 ** rng.uniform(-9, 3, rng.choice([1, sizes[-1]]))
    output_maps = b"".join(sections.output_map(step * rng.normal(0, 1e4), step) for step in steps)
    return Model(layers, Description(str(task)), 12, input_maps, output_maps)


def random_rows(model, count, seed=0):
    """Readings around the model's range: some beyond it, some at its low end, some all zero."""
    rng = np.random.default_rng(seed)
    low, high = model.input_range
    rows = low + (high - low) * rng.uniform(-0.2, 1.2, (count, model.inputs))
    rows = np.where(rng.random(rows.shape) < rng.random((count, 1)), rows, low)
    rows[0], rows[1] = 0, high
    return rows.astype(np.float32)
