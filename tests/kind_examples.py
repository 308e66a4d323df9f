"""Small networks around each kind's own random examples."""

from dataclasses import replace
from functools import cache

import numpy as np

from umlp_host import Dense, FloatModel, ops, quantize
from umlp_host.model.description import Description
from umlp_host.model.float_model import Scaling
from umlp_host.ops.shared.operation import FloatOperation

SEEDS = range(12)
INPUTS = 6


def dense(random, inputs, outputs, activation="linear", **wiring):
    weights = random.normal(size=(outputs, inputs)) / np.sqrt(inputs)
    return Dense(weights, random.normal(size=outputs) / 4, activation, **wiring)


def around(kind, seed, is_first=False):
    """A network with the kind's example in it, and rows for it.

    The example reads the input itself, or else a dense layer for each source. It is the last
    operation for some seeds, and has a dense layer after it for the others.
    """
    random = np.random.default_rng(seed)
    example = ops.kind(kind).floats.example(random)
    activated = replace(example, activation=random.choice(example.activations).item())
    example = example if activated.fault() else activated
    counts = [int(np.prod(shape)) for shape in example.sizes.input_shapes]
    if (is_first or not has_backward(example)) and len(set(counts)) == 1:
        layers = [replace(example, sources=(0,) * len(counts))]
    else:
        layers = [
            dense(random, INPUTS, count, random.choice(["linear", "relu"]).item(), sources=(0,))
            for count in counts
        ]
        layers.append(replace(example, sources=tuple(range(1, len(counts) + 1))))
    if example.activation != "softmax" and kind != "join" and seed % 3:
        layers.append(dense(random, example.sizes.outputs, 3))
    return network_of(layers, random)


def network_of(layers, random, rows=300):
    inputs, outputs = layers[0].sizes.inputs, layers[-1].sizes.outputs
    scalings = (Scaling(np.zeros(count), np.ones(count)) for count in (inputs, outputs))
    limit = np.full(inputs, 2.0)
    task = "classify" if layers[-1].activation == "softmax" else "regress"
    network = FloatModel(layers, Description(task), *scalings, -limit, limit)
    return network, random.uniform(-2, 2, (rows, inputs)).astype(np.float32)


def has_backward(layer):
    return type(layer).backward is not FloatOperation.backward


def quantized(kind, bits, seeds=SEEDS):
    return (_quantized(kind, bits, seed) for seed in seeds)


@cache
def _quantized(kind, bits, seed):
    network, x = around(kind, seed, is_first=seed % 2 == 1)
    return network, quantize(network, x, bits=bits), x
