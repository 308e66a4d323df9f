"""MLPerf Tiny's networks, and one for motion, stay within their budgets and run over serial."""

import numpy as np
import pytest

from bench import budgets, esp32, mlperf
from boards import on
from umlp_host.footprint import LIBRARY_RAM, LOADING_RAM, footprint
from umlp_tools import connect

NETWORKS = pytest.mark.parametrize("name", budgets.ARENAS)


@pytest.fixture
def case(name, request):
    if name != "activity":
        request.getfixturevalue("shared_data")
    return mlperf.budgeted(name)


@NETWORKS
@on(*budgets.CONVOLUTIONS)
def test_budgets(device, name, case):
    measured = case.on(device, case.rows[:2])
    assert measured.cost <= budgets.CONVOLUTIONS[device.name][name]
    assert measured.allocated == 0
    assert case.arena <= budgets.ARENAS[name]
    families = {layer.kind for layer in case.model.layers} - {"dense"}
    assert measured.library <= budgets.LIBRARY_HEAP + len(families) * budgets.FAMILY_HEAP


@on(*budgets.XTENSA_KEYWORD_CYCLES)
def test_xtensas_cycles(device, shared_data):
    case = mlperf.budgeted("keyword spotting")
    assert esp32.cycles(device, case) <= budgets.XTENSA_KEYWORD_CYCLES[device.name]


@NETWORKS
@pytest.mark.parametrize("cpu", ["m0", "m4", "rv32noasm", "xtensawin"])
def test_over_serial_with_192_kb_of_heap(start_board, cpu, name, request, tmp_path):
    port = start_board(cpu, heap=192 * 1024).port  # first, so that a skip makes no model
    case = request.getfixturevalue("case")
    case.model.save(path := tmp_path / "model.umlp")
    with connect(port) as board:
        board.flash(path)
        network = board.open(path)
        assert name in ("ResNet-8", "wake words") or not network.streamed
        np.testing.assert_array_equal(
            network.forward(case.rows[0]), case.model.forward(case.rows[0])
        )


@NETWORKS
@on("m4", "xtensawin")
def test_the_footprint_is_enough_to_load_into_ram(device, case):
    heap = footprint(case.model).ram * 33 // 32 + LIBRARY_RAM + LOADING_RAM + 3000
    device.install().put({"m.umlp": case.model.to_bytes()})
    device.run("import umlp; umlp.load('m.umlp', stream=False)", heap=heap)


@pytest.mark.parametrize("name", budgets.HEAP_TO_RUN_FROM_RAM)
@on("m4")
def test_the_heap_to_run_from_ram(device, name, case):
    device.install().put({"m.umlp": case.model.to_bytes()})
    code = "import umlp; net = umlp.load('m.umlp'); print(net.streamed)"
    assert device.values(code, heap=budgets.HEAP_TO_RUN_FROM_RAM[name]) == [False]
