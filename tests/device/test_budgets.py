"""Exact instruction, modelled cycle and heap counts stay within their budgets."""

import pytest

from bench import budgets, cases, measure, networks
from boards import on
from umlp_host.ops.dense import layer_size

CASES = [(cpu, case) for cpu in cases.BOARDS for case in cases.budgeted(cpu)]


@pytest.mark.usefixtures("fashion")
@pytest.mark.parametrize(("cpu", "case"), CASES, ids=[f"{cpu}: {case.name}" for cpu, case in CASES])
def test_cost(devices, cpu, case):
    measured = case.run(devices(cpu))
    assert measured.cost <= case.budget
    assert measured.allocated == 0


@pytest.mark.usefixtures("fashion")
@on(*cases.BOARDS)
def test_heap(device):
    model, rows = networks.byte_case("A")
    loaded = measure.inference(device, model, rows[:1], cycles=False)
    assert loaded.library <= budgets.LIBRARY_HEAP
    assert loaded.held <= len(model.to_bytes()) + budgets.HEAP_BEYOND_FILE
    weights = sum(layer_size(layer.shape._replace(bits=16)) for layer in model.layers)
    training = measure.training(device, model, rows[:1], cycles=False, heap=208 * 1024)
    assert training.held <= weights + budgets.TRAINER_HEAP_BEYOND_WEIGHTS


@on(*cases.BOARDS)
def test_a_first_load_in_a_small_heap(device):
    started = measure.start_up(device, networks.byte_case("C")[0], heap=budgets.LEAST_HEAP)
    assert started.library <= budgets.LIBRARY_ALONE


@on("m0")
@pytest.mark.parametrize("objects", budgets.LOAD)
def test_the_cost_of_a_first_load(device, objects):
    started = measure.start_up(device, networks.byte_case("C")[0], objects)
    assert started.instructions <= 1e6 * budgets.LOAD[objects]
