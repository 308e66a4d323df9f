"""Random networks round a recurrent layer."""

import numpy as np

from umlp_host import Dense, FloatModel
from umlp_host.model.description import Description
from umlp_host.model.float_model import Scaling
from umlp_host.ops.recurrent import Recurrent
from umlp_host.quantization.build import Builder


def network(*layers, task="regress"):
    """It takes readings from -1 to 1."""
    inputs, outputs = layers[0].sizes.inputs, layers[-1].sizes.outputs
    scalings = (Scaling(np.zeros(count), np.ones(count)) for count in (inputs, outputs))
    return FloatModel(list(layers), Description(task), *scalings, -np.ones(inputs), np.ones(inputs))


def classifier(recurrence, classes=4):
    random = np.random.default_rng(0)
    layer = Recurrent.at_random(recurrence, random)
    last = Dense(random.normal(size=(classes, layer.sizes.outputs)), np.zeros(classes), "softmax")
    return network(layer, last, task="classify")


def rows_for(model, count):
    return np.random.default_rng(1).uniform(-1, 1, (count, len(model.low))).astype(np.float32)


def random_recurrent(seed):
    """A small integer model, of any cell and width."""
    random = np.random.default_rng(seed)
    floats = classifier(Recurrent.example(random).recurrence)
    return Builder(floats, rows_for(floats, 8), None).build(random.choice((4, 8, 16), 2).tolist())
