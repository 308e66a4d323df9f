"""Host training beside scikit-learn: PYTHONPATH=tests python -m bench.host [PART...]

The parts are speed, growth, commands, fashion and tables. Times are CPU time on one thread.
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import fashion_mnist
import small_tables
import umlp_host
from umlp_host.data import from_arrays
from umlp_host.report.metrics import accuracy
from umlp_host.training import Settings, best, fit, trials

GOAL = 0.88
MOST_EPOCHS = 60
ONE_RUN = {"hidden": [64], "validation": 0, "weight_decay": 0.15}  # as scikit-learn: no trials
TABLE_OPTIONS = {"classes": [], "regression": [], "anomalies": ["--task", "anomaly"]}
# The peak comes from Linux's own record, as getrusage's starts at that of the parent.
MEASURED = """
import pathlib, sys, time
from umlp_tools.cli import main
main(sys.argv[1:], standalone_mode=False)
peak = pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(time.process_time(), peak, file=sys.stderr)
"""


def fitted(samples, settings):
    return fit(samples, settings).on_all_rows()


def timed(function, *arguments, **keywords):
    start = time.process_time()
    result = function(*arguments, **keywords)
    return time.process_time() - start, result


def scikit_learn_to_goal(data, seed):
    """Seconds and epochs until it first reaches the goal. Scaling and scoring are not counted."""
    x, test_x = data.x / np.float32(255), data.test_x / np.float32(255)
    peer = MLPClassifier([64], batch_size=128, random_state=np.random.RandomState(seed))
    seconds = 0
    for epoch in range(1, MOST_EPOCHS + 1):
        seconds += timed(peer.partial_fit, x, data.y, classes=range(10))[0]
        if (reached := peer.score(test_x, data.test_y)) >= GOAL or epoch == MOST_EPOCHS:
            return seconds, epoch, reached


def speed():
    data, totals, reached = fashion_mnist.load(), np.zeros(2), []
    for seed in range(3):
        theirs, epochs, their_accuracy = scikit_learn_to_goal(data, seed)
        ours, network = timed(umlp_host.train, data.x, data.y, epochs=7, seed=seed, **ONE_RUN)
        reached.append(accuracy(data.test_y, network.classify(data.test_x)))
        totals += ours, theirs
        print(
            f"seed {seed}: umlp {reached[-1]:.2%} in {ours:.1f} s (7 epochs),"
            f" scikit-learn {their_accuracy:.2%} in {theirs:.1f} s ({epochs} epochs)"
        )
    print(f"umlp takes {totals[0] / totals[1]:.2f} of the time")
    return min(reached) >= GOAL and totals[0] <= totals[1] / 2


def growth():
    data, random = fashion_mnist.load(), np.random.default_rng(0)
    table = random.standard_t(3, (500_000, 12)).astype(np.float32)
    met = True
    for name, x, y in (("images", data.x, data.y), ("table", table, table[:, 0] * table[:, 1])):
        costs = []
        for rows in (len(x) // 10, len(x)):
            seconds, _ = timed(umlp_host.train, x[:rows], y[:rows])
            tracemalloc.start()
            umlp_host.train(x[:rows], y[:rows], epochs=1)
            costs.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
            tracemalloc.stop()
            print(f"{name}, {rows:,} rows: {seconds:.1f} s, {costs[-1][1]:.0f} MB beyond the data")
        met &= (np.divide(costs[1], costs[0]) <= 10).all()
    return met


def fashion():
    data = fashion_mnist.load()
    samples = from_arrays(data.x, data.y)

    def score(name, model):
        reached = accuracy(data.test_y, model.classify(data.test_x))
        size = f", {len(model.to_bytes()):,} bytes" if isinstance(model, umlp_host.Model) else ""
        print(f"{name}: {reached:.2%}{size}")
        return reached

    met = True
    for seed in range(5):
        seconds, run = timed(fitted, samples, Settings(seed=seed))
        in_float = score(f"seed {seed}, float, {seconds:.1f} s", run.network)
        met &= score(f"seed {seed}, default", run.quantized().model) >= 0.885
        seconds, run = timed(fitted, samples, Settings(seed=seed, bits=4))
        met &= (
            score(f"seed {seed}, 4 bits, {seconds:.1f} s", run.quantized().model)
            >= in_float - 0.005
        )
    seconds, chosen = timed(best, trials(samples, 16_000, Settings()))
    return score(f"budget 16k, {seconds:.0f} s", chosen.choice.model) >= 0.87 and met


def commands():
    """`train`, `eval` and `predict` as processes, on made-up tables of two sizes."""
    met = True
    for name, options in TABLE_OPTIONS.items():
        costs = []
        for rows in (10_000, 100_000):
            with tempfile.TemporaryDirectory() as folder:
                table, model = Path(folder, "table.csv"), Path(folder, "model.umlp")
                made_up_table(name, rows).to_csv(table, index=False)
                runs = ("train", table, "-o", model, *options), ("eval", model, table)
                costs.append([cost_of(*run) for run in (*runs, ("predict", model, table))])
            shown = (f"{seconds:.1f} s and {megabytes:.0f} MB" for seconds, megabytes in costs[-1])
            print(f"{name}, {rows:,} rows: train, eval and predict take {', '.join(shown)}")
        met &= costs[0][0][0] < 10 and (np.divide(costs[1], costs[0]) <= 10).all()
    return met


def made_up_table(name, rows):
    random = np.random.default_rng(7)
    x = random.normal(size=(rows, 20)).round(4)
    table = pd.DataFrame(x).add_prefix("s")
    if name == "classes":
        table["label"] = (np.abs(x[:, :5]) + random.normal(0, 0.3, (rows, 5))).argmax(axis=1)
    elif name == "regression":
        table["y"] = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + random.normal(0, 0.2, rows)
    return table


def cost_of(*arguments):
    """The CPU seconds and peak megabytes of a command."""
    command = [sys.executable, "-c", MEASURED, *map(str, arguments)]
    ended = subprocess.run(command, check=True, capture_output=True, text=True)
    seconds, kilobytes = ended.stderr.split()[-2:]
    return float(seconds), int(kilobytes) / 1000


def tables():
    ratios = []
    for name in small_tables.NAMES:
        ours, theirs = np.mean([small_tables.errors(name, seed) for seed in range(20)], axis=0)
        print(f"{name}: error {ours:.4g}, scikit-learn {theirs:.4g}")
        ratios.append(ours / theirs)
    print(f"umlp's error is {np.mean(ratios):.2f} of scikit-learn's on average")
    return np.mean(ratios) <= 1


def main(names):
    parts = {part.__name__: part for part in (speed, growth, commands, fashion, tables)}
    with threadpool_limits(1):
        missed = [name for name in names or parts if not parts[name]()]
    return f"missed: {', '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
