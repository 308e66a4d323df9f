"""Modelled Xtensa cycles, with MAC16 and without: `python -m bench.esp32 [MODEL.umlp ROWS.npy]`.

With no arguments it takes the budgeted convolutional networks. Only the first row is run.
"""

import sys

import numpy as np

import umlp_host
from boards import MAX_HEAP, open_device
from boards.cost import xtensa_cost

from . import budgets, measure, mlperf


def cycles(device, case):
    """For one `forward` of the first row, whose result must be the host's."""
    rows, setup = measure.prepare(device.install(), case.model, case.rows[:1], case.form, False)
    cost = xtensa_cost(device, setup, "net.forward(x0)", heap=MAX_HEAP)
    found = device.resume("print(list(net.forward(x0)))").strip()
    assert found == str(case.model.forward(rows[0]).tolist())
    return cost.cycles


def main(model=None, rows=None):
    if model:
        x = np.load(rows)
        form = "bytes" if x.dtype == np.uint8 else "array('f')"
        cases = {model: mlperf.Case(umlp_host.load(model), x.reshape(len(x), -1), form)}
    else:
        cases = {name: mlperf.budgeted(name) for name in budgets.ARENAS}
    for board in budgets.XTENSA_KEYWORD_CYCLES:
        with open_device(board) as device:
            for name, case in cases.items():
                print(f"{device.target.kernel:8}{name:32}{cycles(device, case):12,}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
