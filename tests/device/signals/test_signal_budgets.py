"""Signal features stay within their budgets of modelled cycles, instructions and heap."""

import pytest

from bench import measure, signals
from boards import on
from umlp_host import features

EVERY_CPU = on(*signals.FRAME_BUDGETS)


@EVERY_CPU
def test_a_frame(device):
    measured = signals.frame(device)
    assert measured.cost <= signals.FRAME_BUDGETS[device.name]
    assert measured.allocated == 0


@EVERY_CPU
def test_the_librarys_heap(device):
    for front in (features.mel(600, 8000), features.spectrum(64)):
        model = signals.model_of(front, outputs=3)
        rows = signals.sounds(1, model.inputs)
        measured = measure.inference(device, model, rows, "array('h')", cycles=False)
        assert measured.library <= signals.LIBRARY_HEAP


@on("m0")
@pytest.mark.parametrize("measured_on", [signals.listening, signals.summarizing])
def test_listening_on_a_pico(device, measured_on):
    measured = measured_on(device)
    assert measured.cycles < signals.LISTENING_SHARE * signals.PICO_CYCLES
    assert measured.allocated == 0
    assert measured.heap < signals.LISTENING_HEAP
