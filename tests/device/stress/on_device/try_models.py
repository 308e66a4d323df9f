"""Loads, runs, trains and saves each model in the file `cases`, and prints what came of it."""

import guards  # isort: skip

import struct
from array import array

import umlp
from umlp.train import Trainer
from umlp.window import Window

CLASSIFY, ANOMALY = 0, 2


def readings(count):
    return [(index * 89 + 7) % 256 * (index % 12 < 8) for index in range(count)]


def from_reset(net, x):
    net.reset()
    return tuple(net.forward(x))


def infer(net):
    whole = readings(net.inputs)
    forms = (bytes(whole), array("h", whole), array("f", whole), whole)
    outputs = {from_reset(net, x) for x in forms}
    far = 1e5 if net.runner.model.operations[0].kind == "mel" else 1e30  # audio refuses more
    net.predict([(-far, 0.5, far)[index % 3] for index in range(net.inputs)])
    if net.task == CLASSIFY:
        net.labels[net.classify(whole)]
    if net.task == ANOMALY or net.runner.model.sections.statistics:
        net.score(whole)
    return outputs


def train(net, number):
    x = readings(net.inputs)
    y = 0 if net.task == CLASSIFY else None if net.task == ANOMALY else net.predict(x[::-1])
    rate, last, batch = (None, 1, 1000)[number % 3], (None, 1)[number >> 1 & 1], 1 + number % 5 // 3
    trainer = Trainer(net, rate=rate, last=last, batch=batch)
    trainer.step(x, y)
    trainer.step(x, y)
    return trainer.loss >= 0


def grow(net):
    """It comes last, since the next `forward` resizes its result, which guards cannot follow."""
    x, trainer = readings(net.inputs), Trainer(net, last=1)
    new = trainer.add_class("new")
    trainer.step(x, "new")
    return len(net.predict(x)) == new + 1 and net.score(x) >= 0


def save(net):
    net.save("saved.umlp")
    again = umlp.load("saved.umlp")
    if any(each.kind != "dense" for each in net.runner.model.operations):
        return from_reset(again, readings(net.inputs)) == from_reset(net, readings(net.inputs))
    return [list(row) for row in again.weights(0)] == [list(row) for row in net.weights(0)]


def listen(net, number):
    """Whether a window's first sample gives what its clip gives. Later ones must only be safe."""
    clip, step = readings(net.inputs), net.runner.model.operations[0].settings[2:4]
    window = Window(net, (None, struct.unpack("<H", step)[0] * (1 + number % 5))[number >> 2 & 1])
    is_same = window.extend(clip) and list(net.forward(window.sample)) == list(net.forward(clip))
    for _ in range(3):
        window.extend(array("h", clip[1:]))
    return is_same


def attempt(action, *arguments):
    try:
        return action(*arguments)
    except Exception as error:
        return type(error).__name__ + ": " + str(error)


def try_model(number):
    net = attempt(umlp.load, "case.umlp", number % 7 == 0 or None)
    if isinstance(net, str):
        return {"load": net}
    outcome = {"infer": attempt(infer, net), "train": attempt(train, net, number)}
    if net.runner.model.operations[0].kind == "mel":
        outcome["listen"] = attempt(listen, net, number)
    if number % 11 == 0:
        outcome["save"] = attempt(save, net)
    if net.runner.model.sections.statistics:
        outcome["grow"] = attempt(grow, net)
    net.close()
    return outcome


def main():
    # These outlive every model, so they are made before the first.
    for output in ("sigmoid", "softmax"):
        umlp.create([1, 2], output=output, input_range=(0, 1))
    kept = guards.so_far()
    with open("cases", "rb") as cases:
        while start := cases.read(8):
            number, size = struct.unpack("<II", start)
            with open("case.umlp", "wb") as file:
                file.write(cases.read(size))
            print(number, end=", ")  # first, to name the case that crashes
            print(try_model(number), guards.broken(), sep=", ")
            guards.release(kept)
