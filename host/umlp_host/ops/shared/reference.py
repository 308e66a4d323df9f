"""The integer arithmetic of docs/developers/format.md in numpy. Every kernel must equal it."""

import numpy as np
from numpy.typing import NDArray

from umlp.ops import curve_tables as curves
from umlp.records import SIGMOID

Integers = NDArray[np.int64]

INPUT_MAP = np.dtype([("base", "<i4"), ("packed", "<u4"), ("span", "<u2"), ("first", "<i2")])
OUTPUT_MAP = np.dtype([("base", "<i4"), ("multiplier", "<i4"), ("exponent", "<i4")])
CURVE_END = 12 * 2048 - 1
LOGISTIC = np.frombuffer(curves.LOGISTIC, "<u2").astype(np.int64)
EXPONENTIAL = np.frombuffer(curves.EXPONENTIAL, "<u2").astype(np.int64)


def squashed(z: Integers, activation: int) -> Integers:
    """Return the sigmoid or tanh of z, with 15 fraction bits."""
    tail = look_up(np.abs(z), LOGISTIC)
    if activation == SIGMOID:
        y: Integers = np.where(z < 0, tail >> 1, 32768 - (tail >> 1))
    else:
        y = np.sign(z) * (32768 - tail)
    return y.clip(-32767, 32767)


def scale_inputs(x: NDArray[np.generic], maps: bytes) -> Integers:
    """Return raw rows as 16-bit values."""
    records = _repeated(maps, INPUT_MAP, x.shape[-1])
    gain = records["packed"].astype(np.int64) >> 8
    distance = _distances(x, records).clip(0, records["span"])
    values: Integers = ((distance * gain) >> 15) + records["first"]
    return values


def saturated(x: NDArray[np.generic], maps: bytes) -> NDArray[np.bool_]:
    """Say which readings lie beyond their input's range."""
    records = _repeated(maps, INPUT_MAP, x.shape[-1])
    distance = _distances(x, records)
    outside: NDArray[np.bool_] = (distance < 0) | (distance > records["span"])
    return outside


def input_range(maps: bytes, inputs: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the lowest and highest reading of each input that does not saturate."""
    records = _repeated(maps, INPUT_MAP, inputs)
    unit = 2.0 ** (128 - (records["packed"] & 255).astype(np.int64))
    return records["base"] * unit, (records["base"].astype(np.int64) + records["span"]) * unit


def softmax(logits: Integers, fraction: int) -> Integers:
    """Return probabilities with 15 fraction bits."""
    powers = look_up(logits.max(axis=-1, keepdims=True) - logits << 11 - fraction, EXPONENTIAL)
    total = powers.sum(axis=-1, keepdims=True)
    excess = np.frexp(total)[1] - 16
    shares: Integers = powers * (2**30 // (total >> excess)) >> 15 + excess
    return shares.clip(0, 32767)


def real_outputs(values: Integers, maps: bytes) -> NDArray[np.float32]:
    records = _repeated(maps, OUTPUT_MAP, values.shape[-1])
    fixed = records["base"] + (values * records["multiplier"] >> 16)
    real: NDArray[np.float32] = np.ldexp(fixed.astype(np.float32), -records["exponent"])
    return real


def _distances(x: NDArray[np.generic], records: NDArray[np.void]) -> Integers:
    """Return how far each reading lies above the bottom of its range, in fixed point."""
    exponents = (records["packed"] & 255).astype(np.int32) - 128
    fixed = np.floor(np.ldexp(x.astype(np.float64), exponents)).clip(-(2**30), 2**30 - 1)
    distances: Integers = fixed.astype(np.int64) - records["base"]
    return distances


def _repeated(maps: bytes, record: np.dtype[np.void], count: int) -> NDArray[np.void]:
    return np.frombuffer(maps * (count * record.itemsize // len(maps)), record)


def look_up(position: Integers, table: Integers) -> Integers:
    position = np.minimum(position, CURVE_END)
    before, after = table[position >> 7], table[(position >> 7) + 1]
    between: Integers = before - ((before - after) * (position & 127) >> 7)
    return between
