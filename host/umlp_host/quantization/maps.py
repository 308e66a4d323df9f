"""Input and output maps: between real units and 16-bit values."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from umlp.format import sections

from ..errors import UmlpError
from ..model.float_model import FloatModel, Floats, Scaling
from ..ops.shared.byte_operation import UNIT_SCALE, toward_zero
from ..ops.shared.reference import INPUT_MAP, OUTPUT_MAP
from ..ops.shared.scale import BYTE_FRACTION, Scale
from .calibrate import extent, fraction_for, with_fills

FULL_SCALE = 32640  # 255 << 7, so that a byte is scaled by a shift
BYTE_MAP = sections.input_map(0, 255, 0, FULL_SCALE)


def own_scale(model: FloatModel, fraction: int) -> bytes:
    """Return maps that give the model's scaled inputs, with `fraction` bits."""
    mean, std = model.inputs.mean, model.inputs.std
    unit = std * 2.0**-fraction
    first = np.floor((model.low - mean) / unit).clip(-32767, 32766)
    last = np.maximum(np.ceil((model.high - mean) / unit).clip(max=32767), first + 1)
    # The limits move out to whole values, so that rounding them does not bend the scale.
    low, high = mean + first * unit, mean + last * unit
    # 16 bits end one step short of a limit such as 1.0, which must not count as saturated.
    low, high = np.clip(model.low, low - unit, low), np.clip(model.high, high, high + unit)
    return _input_maps(low, high, first, last, model)


def byte_maps(model: FloatModel) -> tuple[bytes, Scale]:
    """Return maps that give 128 times a byte, and that byte's scale in scaled inputs."""
    mean, std = model.inputs.mean, model.inputs.std
    low, high = model.scale([model.low, model.high])
    is_pixels = not model.low.any() and (model.high == 255).all()
    least, most = with_fills(model.layers, 0, *extent(np.array([low, high])))
    is_alike = not np.ptp(mean) and not np.ptp(std)
    if is_pixels and is_alike and np.allclose([least, most], [low[0], high[0]]):
        return BYTE_MAP, Scale(float(low[0]), 1 / float(std[0]))
    scale = Scale.over(*toward_zero(least, most))
    scaling = Scaling(mean + scale.origin * std, std * scale.step / UNIT_SCALE.step)
    return own_scale(replace(model, inputs=scaling), BYTE_FRACTION), scale


def own_fraction(model: FloatModel) -> int:
    """Return the most fraction bits that hold all the model's scaled inputs."""
    peak = float(np.abs(model.scale([model.low, model.high])).max())
    return fraction_for(math.nextafter(peak, 0))  # so that exactly 32767 steps fit


def spread(model: FloatModel) -> tuple[bytes, int]:
    """Return maps that stretch every input over the whole range, and their fraction bits."""
    # Zeros cost no time, but centred inputs suit training.
    first, fraction = (0, 15) if (model.low == 0).any() else (-FULL_SCALE, 14)
    ends = np.full((2, len(model.low)), [[first], [FULL_SCALE]], float)
    ends[1] = np.where(model.high > model.low, FULL_SCALE, first + 1)
    high = np.where(model.high > model.low, model.high, model.low + model.inputs.std / FULL_SCALE)
    return _input_maps(model.low, high, ends[0], ends[1], model), fraction


def input_scaling(maps: bytes, inputs: int, fraction: int) -> Scaling:
    """Return the exact line that the maps follow."""
    records = np.frombuffer(maps, INPUT_MAP)
    packed = records["packed"].astype(np.int64)
    unit = 2.0 ** (128 - (packed & 255))
    step = unit * 32768 / np.maximum(packed >> 8, 1)
    return _tiled(records["base"] * unit - records["first"] * step, step * 2.0**fraction, inputs)


def output_maps(scaling: Scaling, fraction: int, window: int) -> bytes:
    steps = scaling.std.astype(float) * 2.0**-fraction
    try:
        return _shortest(list(map(sections.output_map, scaling.mean.tolist(), steps)), window)
    except ValueError as error:
        raise UmlpError(f"{error}: use larger units") from error


def output_scaling(maps: bytes, outputs: int, fraction: int) -> Scaling:
    """Return the exact line that the maps follow."""
    records = np.frombuffer(maps, OUTPUT_MAP)
    unit = 2.0 ** -records["exponent"].astype(float)
    std = records["multiplier"] * unit * 2.0 ** (fraction - 16)
    return _tiled(records["base"] * unit, std, outputs)


def _tiled(mean: Floats, std: Floats, count: int) -> Scaling:
    return Scaling(*np.tile([mean, std], count // len(mean)))


def _input_maps(low: Floats, high: Floats, first: Floats, last: Floats, model: FloatModel) -> bytes:
    ends = (low.tolist(), high.tolist(), map(int, first), map(int, last))
    sizes = model.layers[0].sizes
    pixels = max(math.prod(sizes.input_shapes[0][:-1]), sizes.readings)
    return _shortest(list(map(cache(sections.input_map), *ends)), pixels, model.description.window)


def _shortest(records: Sequence[bytes], *counts: int) -> bytes:
    """Return the shortest run of maps that repeats: for all, or for each pixel or reading."""
    whole = b"".join(records)
    for repeats in sorted([len(records), *filter(None, counts)], reverse=True):
        if (period := b"".join(records[: len(records) // repeats])) * repeats == whole:
            return period
    return whole
