"""Keras 2 and 3 models, as .h5 or .keras, read without Keras."""

import io
import json
import zipfile
from functools import partial
from pathlib import Path

from ...errors import UmlpError
from ...extras import require
from ..chain import GraphBuilder
from . import weights
from .walk import Walk


def read(path: Path) -> GraphBuilder:
    h5py = require("h5py", "keras", "importing Keras")
    if not h5py.is_hdf5(path):  # Keras 2 also gave HDF5 files the name .keras
        with zipfile.ZipFile(path) as archive:
            model = json.loads(archive.read("config.json"))
            stored = io.BytesIO(archive.read("model.weights.h5"))
        with h5py.File(stored) as file:
            return Walk(model, partial(weights.in_archive, file)).run()
    with h5py.File(path) as file:
        if "model_config" not in file.attrs:
            raise UmlpError("it holds weights alone: save it with model.save(), not save_weights()")
        model = json.loads(file.attrs["model_config"])
        return Walk(model, partial(weights.in_h5, file["model_weights"])).run()
