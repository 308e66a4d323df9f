"""A model file from another tool, with what the user knows about its inputs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..description import Task
from ..errors import UmlpError
from ..network import FloatModel, Floats, Scaling
from ..quantization import Choice, choose
from ..quantization.calibration import Range
from ..quantization.checks import checked_model
from . import formats, probes


@dataclass
class Imported:
    model: FloatModel
    """It takes raw readings."""
    ranges: list[Range] | None
    """Where each layer saturates, if the source was quantized."""

    def quantize(
        self, x: ArrayLike | None = None, *, bits: int | Sequence[int] | None = None
    ) -> Choice:
        """Calibrate on the raw rows `x`, or else on the ranges that are known."""
        model = self.model
        if x is not None:
            return choose(model, x, bits=bits, ranges=self.ranges)
        if model.description.task == "anomaly":
            raise UmlpError(
                "an anomaly threshold comes from normal data: give --calibrate DATA, "
                "or --task regress for the reconstruction alone"
            )
        if not np.isfinite([model.low, model.high]).all():
            raise UmlpError(
                "the model does not say how large its inputs are: "
                "give --calibrate DATA with typical samples, or --input-range LOW,HIGH"
            )
        if self.ranges:
            return choose(model, probes.scattered(model), bits=bits, ranges=self.ranges)
        rows = np.concatenate([probes.scattered(model), probes.corners(model)])
        if bits is not None:
            return choose(model, rows, bits=bits)
        return replace(choose(model, rows, bits=16), reason="no data shows that 8 bits would do")


def import_model(
    path: str | os.PathLike[str],
    *,
    task: Task | None = None,
    labels: Sequence[str] = (),
    window: int = 0,
    input_mean: ArrayLike = 0.0,
    input_std: ArrayLike = 1.0,
    input_range: ArrayLike | None = None,
) -> Imported:
    """Read an ONNX, TFLite, Keras or .model file that expects (raw - input_mean) / input_std.

    Those two, and the raw (low, high) of `input_range`, are given once, for each input, or for
    each channel of a window.
    """
    try:
        with np.errstate(all="ignore"):  # weights that are not finite are refused below
            chain = formats.read(Path(path))
            model = chain.finish(task)
    except UmlpError as error:
        raise UmlpError(f"{path}: {error}") from error
    inputs = len(model.low)
    mean, std = _each(input_mean, inputs, "means"), _each(input_std, inputs, "deviations")
    if not (np.isfinite([mean, std]).all() and (std > 0).all()):
        raise UmlpError("--input-mean must be finite, and --input-std finite and above zero")
    model.inputs = Scaling(mean + model.inputs.mean * std, model.inputs.std * std)
    model.low, model.high = mean + model.low * std, mean + model.high * std
    if model.description.task == "anomaly":
        model.outputs = model.inputs
    if input_range is not None:
        model.low, model.high = _within(model, np.asarray(input_range, float))
    if len(set(labels)) < len(labels) or not all(labels):
        raise UmlpError("--labels must differ from one another, and none may be empty")
    about = model.description
    model.description = replace(
        about, labels=tuple(labels) or about.labels, window=window or about.window
    )
    ranges = [limits for limits in chain.ranges if limits]
    return Imported(checked_model(model), ranges if len(ranges) == len(model.layers) else None)


def _each(values: ArrayLike, inputs: int, what: str) -> Floats:
    flat = np.ravel(values).astype(float)
    if not flat.size or inputs % flat.size:
        raise UmlpError(f"{flat.size} {what} do not suit {inputs} inputs: give one, or one each")
    return np.resize(flat, inputs)


def _within(model: FloatModel, pairs: Floats) -> tuple[Floats, Floats]:
    """The stated range, as far as the source itself does not saturate sooner."""
    ends = pairs.ravel()
    if len(ends) % 2 or not np.isfinite(ends).all() or (ends[::2] >= ends[1::2]).any():
        raise UmlpError("--input-range takes LOW,HIGH with the lower first, or such a pair each")
    low, high = (_each(ends[start::2], len(model.low), "ranges") for start in (0, 1))
    if (low >= model.high).any() or (high <= model.low).any():
        raise UmlpError("--input-range lies outside the model's own: check --input-mean and -std")
    return np.maximum(low, model.low), np.minimum(high, model.high)
