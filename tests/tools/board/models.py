"""Small models with rows to run through them, and the files of a board that has one flashed."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from umlp_host import Model, quantize, train
from umlp_tools import builder
from umlp_tools.board.plan import parts_for
from umlp_tools.builder.parts import features_for


class Made(NamedTuple):
    path: Path
    model: Model
    x: np.ndarray


def make(path, sizes, **options):
    """Save a barely trained model."""
    content, x = _made(tuple(sizes), **options)
    Path(path).write_bytes(content)
    return Made(Path(path), Model.from_bytes(content), x)


@cache
def _made(sizes, task="classify", seed=0, bits=8, pixels=False, labels=None):
    random = np.random.default_rng(seed)
    x = random.normal(size=(64, sizes[0])).astype(np.float32) * 300
    if pixels:
        x = random.integers(0, 256, x.shape, np.uint8)
    y = {
        "classify": np.arange(64) % sizes[-1],
        "regress": random.normal(size=(64, sizes[-1])),
        "anomaly": None,
    }[task]
    fitted = train(x, y, task=task, labels=labels, hidden=sizes[1:-1], epochs=1, seed=seed)
    return quantize(fitted, x, y, bits=bits).to_bytes(), x


def flashed(device, made=None, library=None, deflates=False):
    """What flashing would leave on `device`, for a test that need not wait for it."""
    if library:
        files = {f"lib/umlp/{name}": content for name, content in library.items()}
    else:
        parts = {*features_for(device.target.platform), *(parts_for(made.model) if made else ())}
        sent = builder.library(device.target).files(parts, deflates)
        files = {f"lib/{name}": content for name, content in sent.items()}
    return files | ({made.path.name: made.path.read_bytes()} if made else {})


def files_in(folder):
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def put(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
