"""Progress on stderr, shown only once a job has lasted a second."""

import sys
from typing import Any

from tqdm import tqdm


def progress(what: str, total: int, unit: str) -> "tqdm[Any]":
    return tqdm(
        desc=what,
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        delay=1,
        mininterval=0.1 if sys.stderr.isatty() else 5,
        leave=False,
    )
