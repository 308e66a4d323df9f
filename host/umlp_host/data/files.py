"""Opens the files behind the names that a user gives, and tells their formats apart."""

import glob
import gzip
import io
import json
import os
import shlex
import subprocess
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, NamedTuple, cast

import numpy as np

from ..errors import UmlpError
from .dataset import Array
from .labels import name_of, natural_order

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

MAX_BYTES = 1 << 30
MAX_LINE = 1 << 20
_PEEKED, _PIECE = MAX_LINE + 1, 1 << 26

_TO_NPZ = "save the arrays with np.savez(file, x=x, y=y)"
_TO_CSV = "save it as CSV"
_SOUNDS, _PHOTOGRAPHS = ".m4a .aac .mp4 .3gp .amr .wma .webm .caf .mov", ".heic .heif .avif .dng"
MEDIA = f"{_SOUNDS} {_PHOTOGRAPHS}".split()
_FOREIGN_FORMATS = {
    _SOUNDS: ("compressed audio or video", "convert it with  ffmpeg -i {path} {wav}"),
    _PHOTOGRAPHS: ("a photograph", "save it as JPEG or PNG"),
    ".mat": ("a MATLAB file", f"use writematrix there, or scipy.io.loadmat and {_TO_NPZ}"),
    ".h5 .hdf5 .nc": ("an HDF5 or NetCDF file", f"open it with h5py or xarray, and {_TO_NPZ}"),
    ".pkl .pickle .pt .pth": ("a pickle, which can run code", f"if you trust it, {_TO_NPZ}"),
    ".parquet .feather .arrow": ("an Arrow table", f"open it with pandas, and {_TO_CSV}"),
    ".sqlite .sqlite3": ("a database", f"export a table, and {_TO_CSV}"),
    ".tdms": ("a LabVIEW file", f"open it with npTDMS, and {_TO_CSV}"),
    ".cbor": ("a CBOR file", "export it from Edge Impulse as JSON or WAV"),
    ".zip .7z .rar .tar .tgz .bz2 .xz": ("an archive", "unpack it, and name the folder"),
    ".umlp .tflite .onnx .keras": ("a model", "name the data here"),
}
FOREIGN = {suffix: how for suffixes, how in _FOREIGN_FORMATS.items() for suffix in suffixes.split()}
"""For each suffix that people's data has and umlp does not read, what it is and what to do."""


def suffix_of(path: Path) -> str:
    return os.path.splitext(path.name.lower().removesuffix(".gz"))[1]


def foreign_format(path: Path) -> str:
    """Return a message that names a binary file's format, and how to convert it."""
    what, advice = FOREIGN.get(suffix_of(path), ("binary data", f"{_TO_CSV}, or {_TO_NPZ}"))
    advice = advice.format(path=quoted(str(path)), wav=quoted(str(path.with_suffix(".wav"))))
    return f"{path} is {what}, which umlp does not read: {advice}"


def quoted(argument: str) -> str:
    return subprocess.list2cmdline([argument]) if os.name == "nt" else shlex.quote(argument)


def expand(paths: Paths) -> list[Path]:
    """Return each file once, with wildcards expanded, which Windows leaves to the program."""
    found: dict[Path, Path] = {}
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        name = os.path.expanduser(given)
        matches = [name] if os.path.exists(name) else glob.glob(name, recursive=True)
        if not matches:
            raise UmlpError(f"{name}: no such file or folder")
        for path in sorted(map(Path, matches), key=path_order):
            found.setdefault(path.resolve(), path)
    if not found:
        raise UmlpError("name at least one data file")
    return list(found.values())


def path_order(path: PurePath) -> list[Any]:
    """Return a sort key that is the same under any system's separators and form of accents."""
    return [natural_order(name_of(part)) for part in path.parts]


@contextmanager
def open_source(path: Path) -> Iterator[io.BufferedReader]:
    """Open a file, and unpack it as it is read if it is gzipped. `peek` shows its start."""
    check_size(path, path.stat().st_size)
    with path.open("rb", _PEEKED) as file:
        source = cast(io.BufferedReader, file)
        if source.peek().startswith(b"\x1f\x8b"):
            source = io.BufferedReader(gzip.GzipFile(fileobj=file), _PEEKED)
        try:
            yield source
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UmlpError(f"{path}: damaged gzip file ({error}): copy it again") from error


def read_all(path: Path, source: io.BufferedReader) -> bytes:
    pieces = []
    while piece := source.read(_PIECE):
        pieces.append(piece)
        check_size(path, sum(map(len, pieces)))
    return b"".join(pieces)


def check_size(what: object, size: int) -> None:
    if size > MAX_BYTES:
        raise UmlpError(f"{what}: over the limit of {MAX_BYTES >> 20:,} MiB: use part of the data")


class Recording(NamedTuple):
    """A recording is a file in Edge Impulse's data acquisition format, which is JSON."""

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
