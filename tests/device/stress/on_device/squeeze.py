"""Loads, creates or trains a network with only so much of the heap free."""

import gc

import umlp

_ballast = [None] * 600


def squeeze(free, hole):
    """Leave about `free` bytes, in pieces of `hole` bytes."""
    gc.collect()
    holes = [None] * (free // hole)
    for index in range(len(holes)):
        holes[index] = bytes(hole)
        if hole < free:  # a wall as large as a hole, since a small one would go in an earlier gap
            _ballast[index] = bytes(hole)
    index, size = len(holes), gc.mem_free()
    while size >= 16 and index < len(_ballast):
        try:
            _ballast[index] = bytes(size - 1)
            index += 1
        except MemoryError:
            size //= 2
    for index in range(len(holes)):
        holes[index] = None


def load(net, x, stream):
    return umlp.load("model.umlp", stream)


def create(net, x, sizes):
    return umlp.create(sizes, input_range=(0, 255))


def train(net, x, last, batch):
    trainer = umlp.train.Trainer(net, last=last, batch=batch)
    for _ in range(batch):
        trainer.step(x, 1)
    return net


def attempt_to_grow(inputs, free):
    """Prints the MemoryError's text or None, and whether all or nothing has changed."""
    x, net, failure = bytes(inputs), umlp.load("model.umlp"), None
    trainer = __import__("umlp.train").train.Trainer(net, last=1)
    before = list(net.predict(x)), list(net.labels), net.score(x)
    squeeze(free, free)
    gc.collect()
    try:
        trainer.add_class("new")
    except MemoryError as error:
        failure = error
    _ballast.clear()
    net.save("saved.umlp")
    saved = umlp.load("saved.umlp")
    after, stored = ((list(n.predict(x)), list(n.labels), n.score(x)) for n in (net, saved))
    is_whole = after == stored and (after == before if failure else after[1][-1] == "new")
    trainer.step(x, net.labels[-1])
    print((failure and str(failure), is_whole))


def attempt(job, options, inputs, free, hole):
    """Prints the MemoryError's text or None, and the outputs of the network if there is one."""
    x = bytes(index * 89 % 256 for index in range(inputs))
    net = umlp.load("model.umlp") if job is train else None
    if job is not load:
        __import__("umlp.train")  # the user's own import, which umlp cannot guard
    failure = None
    squeeze(free, hole)
    gc.collect()
    try:
        net = job(net, x, *options)
    except MemoryError as error:
        failure = error
    _ballast.clear()
    print((failure and str(failure), net and list(net.forward(x))))
