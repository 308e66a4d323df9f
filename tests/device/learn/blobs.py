"""Classes that are clouds of points, and programs that teach them to a board."""

import json
from functools import cache

import numpy as np

import umlp_host

NAMES = ("ash", "birch", "cedar", "elm", "fir")
_CENTRES = np.random.default_rng(3).normal(0, 2.5, (len(NAMES), 10))


def points(name, count, seed=0, drift=0.0):
    """Whole numbers, which every board holds exactly."""
    centre = _CENTRES[NAMES.index(name)] + drift
    noise = np.random.default_rng([seed, NAMES.index(name)]).normal(size=(count, len(centre)))
    return np.round(10 * (centre + noise)).astype(int)


def labelled(names, count, seed=0):
    """Rows of each class in turn, and their indices."""
    x = np.stack([points(name, count, seed) for name in names], axis=1)
    return x.reshape(-1, x.shape[2]), np.tile(np.arange(len(names)), count)


@cache
def network(classes, hidden):
    x, y = labelled(NAMES[:classes], 150, seed=1)
    options = {"hidden": list(hidden), "epochs": 30, "weight_decay": 0.01}
    return umlp_host.train(x, y, labels=NAMES[:classes], **options)


@cache
def model(classes=3, hidden=(12,), bits=8):
    x, y = labelled(NAMES[:classes], 150, seed=1)
    return umlp_host.quantize(network(classes, hidden), x, y, bits=bits)


def lesson(name, count=20, **options):
    return [(row, name) for row in points(name, count, seed=2, **options).tolist()]


def taught(device, start, samples, trainer="Trainer(net)", stream=None, then=""):
    """The model that the device saves. A name that it lacks is added when it first comes."""
    lines = "".join(json.dumps(sample) + "\n" for sample in samples)
    device.put({"m.umlp": start.to_bytes(), "samples": lines.encode()})
    device.run(f"""
import json, umlp
from umlp.train import Trainer
net = umlp.load("m.umlp", {stream})
trainer = {trainer}
for x, name in map(json.loads, open("samples")):
    if name not in net.labels:
        trainer.add_class(name)
    trainer.step(x, name)
{then}
net.save("m.umlp")
""")
    return umlp_host.Model.from_bytes(device.get("m.umlp"))


def recall(model, name, **options):
    return np.mean(model.classify(points(name, 200, **options)) == model.labels.index(name))


def unknown(model, name, **options):
    return np.mean(model.score(points(name, 200, **options)) > model.threshold)
