"""The commands and the link, for models with state or with several outputs."""

import io
import json

import numpy as np
import pytest

from random_graphs import streaming, with_heads
from tools.board.relay import Relay
from umlp_host import load
from umlp_tools import connect


def saved(folder, model, x, y=None):
    model.save(folder / "m.umlp")
    np.savez(folder / "data.npz", x=x, **({} if y is None else {"y": y}))
    return folder / "m.umlp", folder / "data.npz"


@pytest.mark.parametrize("make", [streaming, with_heads])
def test_the_commands_give_the_same_on_a_board_as_on_the_host(umlp, folder, tmp_path, make):
    _, model, x = make()
    truth = model.classify(x) if make is streaming else model.predict(x)
    path, data = saved(tmp_path, model, x, truth)
    umlp("flash", path, "--port", "virtual")
    umlp("bench", path, "--port", "virtual")
    for command in ["predict", path, data], ["eval", path, data, "--json"]:
        printed = umlp(*command).stdout
        assert umlp(*command, "--port", "virtual").stdout == printed
    figures = json.loads(printed)
    assert figures["accuracy"] == 1 if make is streaming else figures["rmse"] < 1e-3


def test_info_and_predict_tell_the_outputs_apart(umlp, tmp_path):
    _, model, x = with_heads()
    path, data = saved(tmp_path, model, x)
    assert "3x3x5, then 3, then 2" in umlp("info", path).stdout
    table = np.genfromtxt(
        io.StringIO(umlp("predict", path, data).stdout), delimiter=",", names=True
    )
    np.testing.assert_allclose(table["output3_2"], model.predict(x)[:, -1], rtol=1e-5)


def test_a_repeated_request_takes_its_steps_only_once(virtual, tmp_path):
    _, model, x = streaming(rows=600)
    path, _ = saved(tmp_path, model, x)
    with Relay(virtual.port) as relay, connect(relay.port) as board:
        board.flash(path)
        network = board.open(path)
        relay.to_host.faults = {relay.to_host.carried + at: "drop" for at in (300, 1500, 2900)}
        np.testing.assert_array_equal(network.forward(x), model.forward(x))
        assert relay.to_host.injected == 3


def test_learn_keeps_the_rows_in_order(umlp, folder, tmp_path):
    """The targets depend on earlier rows, so shuffled rows would teach nothing."""
    network, model, x = streaming("regress")
    y = network.predict(x) @ np.roll(np.eye(3), 1, axis=0)
    path, data = saved(tmp_path, model, x, y)
    umlp("flash", path, "--port", "virtual")
    tuned = tmp_path / "tuned.umlp"
    umlp("learn", path, data, "--port", "virtual", "--epochs", 8, "--rate", 0.1, "-o", tuned)
    before, after = (np.abs(each.predict(x) - y).mean() for each in (model, load(tuned)))
    assert after < before / 20
