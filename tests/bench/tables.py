"""Times reading large tables beside pandas.read_csv: python tests/bench/tables.py [ROWS]"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from umlp_host.data import read_training

BUDGET = 2.0


def tables(rows):
    """(name, frame, how it is written, how umlp is told to read it)"""
    random = np.random.default_rng(0)
    readings = pd.DataFrame(random.normal(size=(rows, 6)), columns=[*"abcdef"])
    log = readings.round(3).assign(label=np.repeat(["walk", "run", "sit", "lie"], rows)[::4])
    stamps = pd.date_range("2024-01-01", periods=rows, freq="s").astype(str)
    yield "sensor log, text labels", log, {}, {}
    yield "the same, in windows", log, {}, {"window": 50}
    yield "decimal commas", log, {"sep": ";", "decimal": ","}, {}
    yield "Windows line ends", log, {"lineterminator": "\r\n"}, {}
    yield "with dates", log.assign(when=stamps)[["when", *log]], {}, {}
    yield "17 digits, regression", readings, {}, {}
    yield "whole numbers", (readings * 900).astype(int).assign(f=np.arange(rows) % 5), {}, {}
    yield "two columns", log[["a", "label"]], {}, {}
    yield "784 columns", pd.DataFrame(random.integers(0, 20, (rows // 50, 785))), {}, {}


def cpu_seconds(read, *arguments, **options):
    start = time.process_time()
    read(*arguments, **options)
    return time.process_time() - start


def main(rows):
    print(f"{'table':26}{'umlp':>8}{'pandas':>8}{'ratio':>7}   (CPU seconds, best of 3)")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, frame, form, options in tables(rows):
            frame.to_csv(path, index=False, **form)
            form.pop("lineterminator", None)
            runs = [
                (
                    cpu_seconds(read_training, path, **options),
                    cpu_seconds(pd.read_csv, path, **form),
                )
                for _ in range(3)
            ]
            ours, theirs = np.min(runs, axis=0)
            ratios.append(ours / theirs)
            print(f"{name:26}{ours:8.3f}{theirs:8.3f}{ratios[-1]:7.2f}")
    return f"over {BUDGET} times pandas" if max(ratios) > BUDGET else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 500_000))
