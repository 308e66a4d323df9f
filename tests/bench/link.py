"""Bytes and time on the serial link: `PYTHONPATH=tests python -m bench.link [CPU]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import boards
from tools.board import models
from tools.board.relay import Relay
from umlp_tools import builder, connect
from umlp_tools.board.virtual import VirtualBoard

BAUD = 115_200


def flash(port, path, baud=None):
    """Bytes of file, bytes sent and seconds, from opening the port to closing it."""
    with Relay(port, baud) as relay:
        start = time.monotonic()
        with connect(relay.port) as board:
            size = sum(board.flash(path).sent.values())
        return size, relay.to_board.carried, time.monotonic() - start


def copy(port, folder, baud=None):
    """The same for `mpremote cp`, less the time that mpremote takes to start."""

    def mpremote(*arguments):
        start = time.monotonic()
        command = [sys.executable, "-m", "mpremote", *arguments]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.monotonic() - start

    with Relay(port, baud) as relay:
        names = [path.name for path in folder.iterdir()]
        seconds = mpremote("connect", relay.port, "cp", "-r", *names, ":") - mpremote("version")
        return sum(map(len, models.files_in(folder).values())), relay.to_board.carried, seconds


def show(what, size, sent, seconds):
    ratio = f"{sent / size:.3f}" if size else "-"
    print(f"{what:<42} {size:>9,} {sent:>9,} {ratio:>7} {seconds:>8.2f}", flush=True)


def flashing(cpu, scratch, baud):
    small = models.make(scratch / "small.umlp", [16, 32, 10])
    large = models.make(scratch / "large.umlp", [784, 64, 10], pixels=True)
    line = f"{baud:,} baud" if baud else "unpaced"
    with boards.Board(cpu) as board:
        with connect(board.port) as connected:
            builder.library(connected.facts.target)  # compiled once, then cached
        show(f"{line}: library and 16-32-10", *flash(board.port, small.path, baud))
        models.put(scratch / "copy", board.files())
        show(f"{line}: then 784-64-10", *flash(board.port, large.path, baud))
        show(f"{line}: then nothing new", *flash(board.port, large.path, baud))
    models.put(scratch / "model", {large.path.name: large.path.read_bytes()})
    with boards.Board(cpu) as board:
        show(f"{line}: mpremote cp of the first", *copy(board.port, scratch / "copy", baud))
        show(f"{line}: mpremote cp of the second", *copy(board.port, scratch / "model", baud))


def predicting(port, made, rows, baud=None, latency=0.0):
    x = np.resize(made.x, (rows, made.model.inputs))
    with connect(port) as board:
        board.open(made.path)
    with Relay(port, baud) as relay, connect(relay.port) as board:
        network = board.open(made.path)
        relay.to_host.latency = latency
        before, start = relay.to_board.carried, time.monotonic()
        assert (network.forward(x) == made.model.forward(x)).all()
        seconds = time.monotonic() - start
    busy = (
        f", line {10 * (relay.to_board.carried - before) / baud / seconds:.0%} busy" if baud else ""
    )
    return f"{rows / seconds:,.1f} rows a second{busy}"


def main(cpu="m0"):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        print(f"{'Flashing an emulated ' + cpu:<42}     files      sent   ratio  seconds")
        for baud in (None, BAUD):
            flashing(cpu, scratch, baud)
        made = models.make(scratch / "large.umlp", [784, 64, 10], pixels=True)
        print("\nPredicting 784-64-10")
        with boards.Board(cpu) as board:
            for latency in (0, 0.016):
                figures = predicting(board.port, made, 60, BAUD, latency)
                print(f"{cpu}, {BAUD:,} baud, {latency * 1000:.0f} ms of latency: {figures}")
        with VirtualBoard(scratch / "virtual") as board:
            print(f"virtual, unpaced: {predicting(board.port, made, 1000)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
