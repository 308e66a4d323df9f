"""MLPerf Tiny's networks, and one for motion, stay within their budgets and run over serial."""

import numpy as np
import pytest

from bench import budgets, convolutions
from boards import on
from umlp_tools import connect

NETWORKS = pytest.mark.parametrize("name", budgets.ARENAS)


@pytest.fixture
def case(name, request):
    if name != "activity":
        request.getfixturevalue("shared_data")
    return convolutions.budgeted(name)


@NETWORKS
@on(*budgets.CONVOLUTIONS)
def test_budgets(device, name, case):
    measured = case.on(device, case.rows[:2])
    assert measured.cost <= budgets.CONVOLUTIONS[device.name][name]
    assert measured.allocated == 0
    assert case.arena <= budgets.ARENAS[name]
    families = {layer.kind for layer in case.model.layers} - {"dense"}
    assert measured.library <= budgets.LIBRARY_HEAP + len(families) * budgets.FAMILY_HEAP


@NETWORKS
@pytest.mark.parametrize("cpu", ["m0", "m4", "rv32noasm", "xtensawin"])
def test_over_serial_with_192_kb_of_heap(start_board, cpu, case, tmp_path):
    case.model.save(path := tmp_path / "model.umlp")
    with connect(start_board(cpu, heap=192 * 1024).port) as board:
        board.flash(path)
        network = board.open(path)
        assert not network.streamed
        np.testing.assert_array_equal(
            network.forward(case.rows[0]), case.model.forward(case.rows[0])
        )
