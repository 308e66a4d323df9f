import os
import select
import socket
import subprocess
import threading
import tty
from contextlib import suppress

import numpy as np
import pytest

from tools.board import models
from tools.board.relay import Relay
from umlp_host import UmlpError
from umlp_tools import connect


def every_form(x):
    return [
        x,
        x.round(),
        x.astype(np.int64) << 20,
        x.astype(np.int64) << 40,
        x.clip(-128, 127) // 1,
    ]


@pytest.mark.parametrize(
    ("task", "sizes", "methods"),
    [
        ("classify", [7, 9, 4], ["classify"]),
        ("regress", [1, 6, 1], []),
        ("regress", [3, 6, 300], []),
        ("anomaly", [5, 3, 5], ["score"]),
    ],
)
def test_results_are_those_of_the_host(folder, tmp_path, task, sizes, methods):
    path, model, x = models.make(tmp_path / "m.umlp", sizes, task=task)
    with connect("virtual") as board:
        network = board.open(path)
        for rows in [*every_form(x), x[0], x[:0], x[:2].tolist()]:
            for method in ["forward", "predict", *methods]:
                got, expected = getattr(network, method)(rows), getattr(model, method)(rows)
                assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
                np.testing.assert_allclose(got, expected, rtol=1e-6 * (method == "score"))


def test_misuse_is_refused_and_the_link_goes_on(folder, small, tmp_path):
    other = models.make(tmp_path / "other.umlp", [16, 5, 3], seed=1)
    with connect("virtual") as board:
        network = board.open(small.path)
        for rows, message in [([1, 2], "expected 16"), ([np.nan] * 16, "NaN")]:
            with pytest.raises(UmlpError, match=message):
                network.forward(rows)
        with pytest.raises(UmlpError, match="no method 'weights'"):
            network.run(small.x, "weights")
        with pytest.raises(UmlpError, match="in y for each"):
            network.learn(small.x, [0, 1])
        with pytest.raises(UmlpError, match="the board raised"):
            network.learn(small.x, np.zeros(64, int))
        assert (network.forward(small.x) == small.model.forward(small.x)).all()
        board.open(other.path)
        with pytest.raises(UmlpError, match="open it again"):
            network.forward(small.x)


def test_all_byte_values_pass_both_ways(start_board, tmp_path):
    content = bytes(range(256)) * 2 + b"\r\n\xf5J\x04>"
    board = start_board("m0")
    with connect(board.port) as connected:
        connected._session.files.write({"/all": content})
        assert connected.fetch("/all") == content
    assert board.files() == {"all": content}


def test_a_port_may_be_a_url(virtual, small):
    def forward(listener):
        host, port = listener.accept()[0], os.open(virtual.port, os.O_RDWR | os.O_NOCTTY)
        with suppress(OSError), host, open(port, "r+b", buffering=0) as board:
            while True:
                if board in select.select([host, board], [], [])[0]:
                    host.sendall(board.read(4096))
                elif data := host.recv(4096):
                    board.write(data)
                else:
                    return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=forward, args=[listener], daemon=True).start()
        with connect(f"socket://127.0.0.1:{listener.getsockname()[1]}") as board:
            assert (board.open(small.path).forward(small.x) == small.model.forward(small.x)).all()


def test_wide_rows_cross_a_260_byte_buffer(start_board, devices, tmp_path):
    made = models.make(tmp_path / "m.umlp", [784, 4, 3], pixels=True)
    board = start_board("m0", files=models.flashed(devices("m0"), made))
    rows = np.vstack([made.x[:3], np.full(784, 10), made.x[0] + 0.5])
    with Relay(board.port, baud=460_800) as relay:
        relay.to_board.capacity = 260
        with connect(relay.port) as connected:
            assert (connected.open(made.path).forward(rows) == made.model.forward(rows)).all()
    assert relay.to_board.overflowed == 0


# Stands in for firmware with no crc32, deflate, hashlib, select or binary stdio.
LEAN_BOOT = """\
import sys
class Lean:
    def __init__(self, real, *names):
        for name in names:
            setattr(self, name, getattr(real, name))
lean = Lean(sys, "implementation", "platform", "path", "modules", "maxsize", "print_exception")
lean.stdin, lean.stdout = Lean(sys.stdin, "readinto"), Lean(sys.stdout, "write")
sys.modules.update({name: Lean(sys) for name in ("binascii", "deflate", "hashlib", "select")})
sys.modules["sys"] = lean
"""


def test_firmware_with_few_modules(start_board, devices, small):
    files = models.flashed(devices("m0")) | {"boot.py": LEAN_BOOT.encode()}
    del files["lib/umlp.mpy"]  # so that the pasted server runs too
    with connect(start_board("m0", files=files).port) as board:
        assert not board.facts.has_crc32
        assert (
            board.open(small.path).forward(small.x[:8]) == small.model.forward(small.x[:8])
        ).all()


# No emulated board has a machine.UART. This has its manners: None on a timeout, and short writes.
UART_MAIN = """\
import select, sys
from umlp.server import serve

class Uart:
    def __init__(self):
        self.port = open(sys.argv[1], "r+b")
        self.poll = select.poll()
        self.poll.register(self.port, select.POLLIN)

    def readline(self, size):
        line = b""
        while len(line) < min(size, 33) and not line.endswith(b"\\n") and self.poll.poll(5):
            line += self.port.read(1)
        return line or None

    def write(self, data):
        return self.port.write(data[:7])

serve(Uart())
"""


@pytest.mark.parametrize("name", ["unix", "unix-1.19"])
def test_the_server_runs_on_a_uart(devices, small, name):
    device = devices(name).install("source")
    # The unix port has no "/lib", and the host must see the folder as the board's root.
    main = "import os, sys\nsys.path[:] = [os.getcwd() + '/lib']\n" + UART_MAIN
    far_end, uart = os.openpty()
    tty.setraw(uart)
    command = [device.executable, "-c", main, os.ttyname(uart)]
    with subprocess.Popen(command, cwd=device.root) as process, Relay(far_end) as relay:
        try:
            for _ in range(2):
                with connect(relay.port) as board:
                    outputs = board.open(small.path).forward(small.x)
                assert (outputs == small.model.forward(small.x)).all()
        finally:
            process.kill()
    os.close(uart)
    assert device.get("model.umlp") == small.path.read_bytes()
