"""What a recurrent layer costs for each reading: PYTHONPATH=tests python -m bench.recurrent"""

from boards import open_device
from boards.cost import cost
from recurrent_models import classifier, rows_for
from umlp_host import quantize
from umlp_host.ops.recurrent import GRU_RESET_AFTER, LSTM, Recurrence

BOARDS = "m4", "m0", "rv32"
_CASES = (  # with the channels of a reading, the units and the bits
    ("LSTM", LSTM, 28, 20, 8),
    ("LSTM", LSTM, 40, 64, 8),
    ("LSTM", LSTM, 28, 20, 16),
    ("LSTM", LSTM, 40, 64, 16),
    ("GRU", GRU_RESET_AFTER, 40, 64, 8),
)

_SETUP = """
import umlp
from array import array
net = umlp.load("m.umlp")
with open("row", "rb") as file:
    x = array("f", file.read())
"""


def step_cost(device, cell, channels, units, bits=8, lengths=(2, 6)):
    """The growth of a whole call for each further reading, less that of scaling the reading."""
    spent = []
    for readings in lengths:
        network = classifier(Recurrence(cell, readings, channels, units))
        x = rows_for(network, 50)
        model = quantize(network, x, bits=bits)
        device.install().put({"m.umlp": model.to_bytes(), "row": x[0].tobytes()})
        whole = cost(device, _SETUP, "net.classify(x)")
        assert whole.allocated == 0
        assert device.resume("print(list(net.forward(x)))").strip() == str(
            model.forward(x[0]).tolist()
        )
        setup = _SETUP + "del net.runner.programs['classify'][1:]"
        scaling = cost(device, setup, "net.classify(x)")
        spent.append(
            (whole.cycles or whole.instructions) - (scaling.cycles or scaling.instructions)
        )
    return (spent[1] - spent[0]) // (lengths[1] - lengths[0])


def main():
    for cpu in BOARDS:
        with open_device(cpu) as device:
            for name, *case in _CASES:
                print(f"{cpu}: {name} {case[1:]}: {step_cost(device, *case):,}", flush=True)


if __name__ == "__main__":
    main()
