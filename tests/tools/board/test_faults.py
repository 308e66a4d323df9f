"""Bytes lost, changed and delayed. UMLP_LINK_FAULTS sets how many."""

import os
import random
import time
from collections import Counter

import numpy as np
import pytest

from tools.board import models
from tools.board.relay import Relay
from umlp_host import UmlpError
from umlp_tools import connect
from umlp_tools.board import channel


def spoil(wire, chance, count, span):
    wire.alter = lambda byte: byte ^ chance.randrange(1, 256)
    wire.delay = chance.uniform(0, 0.7)
    for position in chance.sample(range(wire.carried, wire.carried + span), count):
        wire.faults[position] = chance.choices(["drop", "alter", "delay"], [5, 5, 1])[0]


def test_faults_give_a_retry_or_an_error_and_never_a_wrong_result(start_board, devices, small):
    wanted = int(os.environ.get("UMLP_LINK_FAULTS", 60))
    board = start_board("m0", files=models.flashed(devices("m0"), small))
    expected = small.model.forward(small.x)
    chance = random.Random(1)
    injected, outcomes, slowest = 0, [], 0
    while injected < wanted:
        start = time.monotonic()
        with Relay(board.port) as relay:
            spoil(chance.choice([relay.to_board, relay.to_host]), chance, 1, 600)  # the REPL's part
            try:
                with connect(relay.port) as connected:
                    network = connected.open(small.path)
                    for _ in range(5):
                        spoil(relay.to_board, chance, 2, 4000)
                        spoil(relay.to_host, chance, 2, 450)
                        assert (network.forward(small.x) == expected).all()
                outcomes.append("right")
            except UmlpError as error:
                outcomes.append(str(error))
        injected += relay.to_board.injected + relay.to_host.injected
        slowest = max(slowest, time.monotonic() - start)
    print(injected, "faults;", f"slowest connection {slowest:.1f} s;", Counter(outcomes))
    assert outcomes.count("right") > len(outcomes) / 2


def test_a_repeated_request_trains_only_once(virtual, small):
    saved = []
    for faults in (0, 4):
        with Relay(virtual.port) as relay, connect(relay.port) as board:
            board.flash(small.path, force=True)
            network = board.open(small.path)
            network.start_training(0.01, None, 1, 1)
            spoil(relay.to_host, random.Random(2), faults, 100)
            network.learn(small.x, small.model.classify(small.x))
            network.save()
        assert relay.to_host.injected == faults
        saved.append((virtual.folder / "model.umlp").read_bytes())
    assert saved[0] == saved[1] != small.path.read_bytes()


def test_a_failed_request_does_not_leave_the_board_within_a_frame(virtual, small, monkeypatch):
    written = []
    with connect(virtual.port) as board:
        network, write = board.open(small.path), board._console.write
        monkeypatch.setattr(board._console, "write", lambda d: (written.append(d), write(d)))
        with pytest.raises(UmlpError, match="the board raised"):
            network.learn(small.x, [0] * len(small.x))  # with no trainer
        assert written[-1].endswith(b"\n")


@pytest.mark.parametrize(
    ("fault", "message"),
    [("cut", "cable"), ("ctrl-c", "KeyboardInterrupt"), ("noise", "damaging"), ("mute", "stopped")],
)
def test_a_link_that_fails_for_good_says_how(
    start_board, devices, small, monkeypatch, fault, message
):
    board = start_board("m0", files=models.flashed(devices("m0"), small))
    with Relay(board.port) as relay, connect(relay.port) as connected:
        network = connected.open(small.path)
        wire, at = relay.to_board, relay.to_board.carried + 100
        if fault == "ctrl-c":
            wire.alter = lambda _: 3
        if fault == "mute":
            monkeypatch.setattr(channel, "PATIENCE_SECONDS", 0.5)
        wire.faults = {
            "cut": {at: "cut"},
            "ctrl-c": {at: "alter"},
            "noise": dict.fromkeys(range(at, at + 10**5, 301), "drop"),
            "mute": dict.fromkeys(range(at, at + 10**4), "drop"),
        }[fault]
        with pytest.raises(UmlpError, match=message):
            network.forward(small.x)


SLOW_SERVER = b"""\
import time, umlp.server
def run(self, request, run=umlp.server.Server.run):
    with open("/runs", "a") as log:
        log.write(".")
    time.sleep(0.15)
    return run(self, request)
umlp.server.Server.run = run
"""


@pytest.mark.parametrize("faults", [0, 3])
def test_a_slow_board_is_waited_for(virtual, devices, small, monkeypatch, faults):
    models.put(virtual.folder, models.flashed(devices("unix"), small) | {"boot.py": SLOW_SERVER})
    monkeypatch.setattr(channel, "SILENCE_SECONDS", 0.03)
    monkeypatch.setattr(channel, "_LONGEST_SILENCE_SECONDS", 0.03)
    with Relay(virtual.port) as relay, connect(relay.port) as board:
        network = board.open(small.path)
        relay.to_host.faults = {relay.to_host.carried + 40 + 110 * n: "drop" for n in range(faults)}
        assert (network.forward(small.x) == small.model.forward(small.x)).all()
    assert relay.to_host.injected == faults
    requests = 1 + 5  # the known answers, then the rows
    assert requests <= len((virtual.folder / "runs").read_text()) <= requests + faults


def test_a_link_with_a_long_delay_is_waited_for(virtual, small, monkeypatch):
    with Relay(virtual.port) as relay, connect(relay.port) as board:
        network = board.open(small.path)
        monkeypatch.setattr(channel, "SILENCE_SECONDS", 0.02)
        relay.to_host.latency = 0.12
        assert np.array_equal(network.forward(small.x[:8]), small.model.forward(small.x[:8]))
