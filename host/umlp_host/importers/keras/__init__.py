"""Keras 2 and 3 models, as .h5 or .keras, read without Keras."""

import io
import json
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import UmlpError
from ...extras import require
from ..chain import GraphBuilder
from ..refusals import opening
from . import weights
from .walk import Walk


def read(path: Path) -> GraphBuilder:
    h5py = require("h5py", "keras", "importing Keras")
    is_archive = not h5py.is_hdf5(path)  # Keras 2 also gave HDF5 files the name .keras
    with opening("a Keras"):
        model, stored = _unpacked(path) if is_archive else (None, path)
        file = h5py.File(stored)
    with file:
        if is_archive:
            return Walk(model, partial(weights.in_archive, file)).run()
        if "model_config" not in file.attrs:
            raise UmlpError("it holds weights alone: save it with model.save(), not save_weights()")
        model = json.loads(file.attrs["model_config"])
        return Walk(model, partial(weights.in_h5, file["model_weights"])).run()


def _unpacked(path: Path) -> tuple[Any, Any]:
    """Return a .keras archive's description of the model, and its HDF5 file of weights."""
    with zipfile.ZipFile(path) as archive:
        if not {"config.json", "model.weights.h5"} <= set(archive.namelist()):
            raise UmlpError(
                "this archive lacks config.json or model.weights.h5: unpack it if it holds the "
                'model, or save the model again with model.save("model.keras")'
            )
        return json.loads(archive.read("config.json")), io.BytesIO(archive.read("model.weights.h5"))
