"""Runs under MicroPython: feeds the server mutated requests, most with a valid checksum."""

import io
import os
import random
import struct

import umlp
from umlp import server
from umlp.remote import frames

LOAD = struct.pack(server.LOAD, 16, 3, 1040, 512) + b"/m.umlp"


class Memory:
    """A block device, so that no mutated path can reach the computer's own files."""

    def __init__(self):
        self.data = bytearray(512 * 256)

    def readblocks(self, block, buffer, offset=0):
        start = block * 512 + offset
        buffer[:] = memoryview(self.data)[start : start + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        start = block * 512 + offset
        self.data[start : start + len(buffer)] = buffer

    def ioctl(self, operation, _):
        return {4: 256, 5: 512}.get(operation, 0)


def import_everything():
    """The library's files are out of reach once the volume is swapped."""
    for folder in ("format", "runtime", "learn", "ops"):
        for name in os.listdir("lib/umlp/" + folder):
            if name != "__init__.py":
                __import__("umlp." + folder + "." + name[:-3])
    for name in ("stream", "train"):
        __import__("umlp." + name)
    for name in ("streaming", "statistics", "weights"):
        umlp.kernels.kernel(name)


def fresh_volume(memory, model):
    os.umount("/")
    os.VfsLfs2.mkfs(memory)
    os.mount(os.VfsLfs2(memory), "/")
    os.chdir("/")
    with open("/m.umlp", "wb") as file:
        file.write(model)


def sound_requests(inputs):
    row = b"h" + struct.pack("<h", -700) * inputs
    floats = b"f" + struct.pack("<f", 1.5) * inputs
    return (
        ("facts", b""),
        ("space", b"/"),
        ("list", b"/m.umlp"),
        ("read", struct.pack("<IH", 4, 40) + b"/m.umlp"),
        ("create", b"/file"),
        ("append", bytes(range(256))),
        ("inflate", b"(\xcfKL\x84\x01\x00\x14\xe1\x03\xcb"),
        ("folder", b"/folder"),
        ("move", b"/file\0/folder/file"),
        ("remove", b"/folder"),
        ("load", LOAD),
        ("run", struct.pack(server.RUN, 7, inputs) + row + floats),
        ("run", struct.pack(server.RUN, 1, 3) + b"B123"),
        ("bench", struct.pack(server.BENCH, 4, 1, 1) + floats),
        ("profile", b"\1\0" + row),
        ("train", struct.pack(server.TRAIN, 0.01, 1, 1, 1)),
        ("step", b"\1" + row + b"B\2"),
        ("step", b"\0" + floats + b"B\0\1\0"),
        ("save", bytes(4)),
    )


def mutated(data):
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        at = random.randint(0, min(len(data), random.choice((8, 300))))
        noise = bytes(random.getrandbits(8) for _ in range(random.randint(1, 4)))
        keep = random.choice((at, at + 1, at + len(noise), at + len(noise), len(data)))
        data = data[:at] + random.choice((b"", noise, noise, b"\xff", b"\0")) + data[keep:]
    return bytes(data)


def with_few_calls(name, payload):
    """Timing a model 65,535 times would find nothing that 15 times does not."""
    at = {"bench": 2, "profile": 0}.get(name)
    if at is None or len(payload) < at + 2:
        return payload
    return payload[:at] + bytes((payload[at] & 15, 0)) + payload[at + 2 :]


def kind_of(name):
    return next(kind for kind in frames.REQUESTS if frames.REQUESTS[kind] == name)


def lines(requests, count):
    number = 0
    for case in range(count):
        name, payload = random.choice(requests)
        kind, style = kind_of(name), random.getrandbits(4)
        if case % 12 == 0:  # a model and a trainer, so that the rest reach the deeper code
            for name in ("load", "train"):
                yield frames.encode(kind_of(name), number, dict(requests)[name])
                number = number + 1 & 255
        if style == 0:  # damaged on the wire
            sound = frames.encode(kind, number + 100 & 255, payload)
            yield mutated(sound).replace(b"\n", b"") + b"\n"
        elif style == 1:  # out of order, or a repeat
            yield frames.encode(random.getrandbits(8), number + random.randint(1, 255) & 255, b"")
        else:
            kind = random.choice((0, 96, 113, 255, kind + 1)) if style == 2 else kind
            payload = with_few_calls(name, mutated(payload)) if style > 4 else payload
            yield frames.encode(kind, number, payload)
            number = number + 1 & 255


def fuzz(cases, seed):
    """Prints how many replies there were of each kind."""
    import_everything()
    with open("model.umlp", "rb") as file:
        model = file.read()
    witness = umlp.load("model.umlp")
    sample = list(range(witness.inputs))
    answer = bytes(witness.forward(sample))
    requests, memory, kinds = sound_requests(witness.inputs), Memory(), {}
    random.seed(seed)
    for _ in range(cases // 100):
        fresh_volume(memory, model)
        output, handler = io.BytesIO(), server.Server()
        frames.respond(io.BytesIO(b"".join(lines(requests, 100))).readline, output.write, handler)
        if handler._file:
            handler._file.close()
        replies = output.getvalue().replace(frames.CREDIT, b"").split(b"\n")[1:-1]
        assert len(replies) == 100 + 2 * 9
        for at, reply in enumerate(replies):
            kind = chr(frames.parse(frames.unescape(reply))[0])
            assert at > 1 or kind == "D", reply  # the first model and trainer
            kinds[kind] = kinds.get(kind, 0) + (at % 14 > 1)
        assert bytes(witness.forward(sample)) == answer
    print(kinds)
