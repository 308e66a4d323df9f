"""Reads recordings in Edge Impulse's data acquisition format, which is JSON."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import UmlpError
from .dataset import Array
from .labels import name_of
from .sources import open_source, read_all, suffix_of


class Recording(NamedTuple):
    names: tuple[str, ...]
    values: Array
    """A row for each moment, and a column for each sensor."""
    rate: float
    """The readings a second; 0 if the file does not say."""
    is_audio: bool


def is_json(path: Path) -> bool:
    return suffix_of(path) == ".json"


def read_recording(path: Path) -> Recording:
    with open_source(path) as source:
        content = read_all(path, source)
    try:
        payload = json.loads(content)["payload"]
        sensors, interval = payload["sensors"], float(payload.get("interval_ms") or 0)
        names = tuple(name_of(sensor["name"]) for sensor in sensors)
        values = np.array(payload["values"], float).reshape(len(payload["values"]), len(names))
        if not values.size:
            raise ValueError("no readings")
    except (KeyError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise UmlpError(
            f"{path} is not a recording in Edge Impulse's JSON, whose payload has sensors and"
            f" values ({error}): save other data as CSV"
        ) from error
    rate = 1000 / interval if 0.001 <= interval <= 1e9 else 0
    is_audio = all(each.get("units") == "wav" or each["name"] == "audio" for each in sensors)
    return Recording(names, values, rate, is_audio and rate >= 1)
