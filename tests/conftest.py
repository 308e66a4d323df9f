"""Fixtures for real MicroPython and real data."""

import os
import uuid
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest

import fashion_mnist
from boards import CHECKOUT, DEVICES, PACKED, Board, Pico, Unavailable, open_device


@contextmanager
def skipped_if_unavailable():
    try:
        yield
    except Unavailable as error:
        if os.environ.get("UMLP_REQUIRE_BOARDS") == "1":
            raise
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def private_virtual_board(tmp_path_factory, monkeypatch):
    """Each test's `--port virtual` starts empty, and the user's own is left alone."""
    folder = tmp_path_factory.getbasetemp() / "virtual" / uuid.uuid4().hex
    monkeypatch.setenv("UMLP_VIRTUAL_BOARD", str(folder))


@pytest.fixture(scope="session")
def devices():
    """`devices(name)` gives that device with no files. Tests take turns on one of each."""
    with ExitStack() as stack:
        opened = cache(lambda name: stack.enter_context(open_device(name)))

        def erased(name):
            with skipped_if_unavailable():
                device = opened(name)
            device.erase()
            return device

        yield erased


@pytest.fixture(params=[name for name in DEVICES if name not in PACKED])
def device(request, devices):
    """Each device in turn, with no files. `@boards.on(...)` picks some, or the PACKED ones."""
    return devices(request.param)


@pytest.fixture
def start_board():
    """`start_board(cpu, heap=, files=, filesystem=)` gives a new Board and its serial port."""
    with ExitStack() as stack:

        def start(cpu, **options):
            with skipped_if_unavailable():
                return stack.enter_context(Board(cpu, **options))

        yield start


@pytest.fixture(scope="module")
def start_pico():
    """`start_pico(files)` gives a new Pico, which runs until the module's last test."""
    with ExitStack() as stack:

        def start(files=None):
            with skipped_if_unavailable():
                return stack.enter_context(Pico(files))

        yield start


@pytest.fixture(scope="session")
def unix_micropython(devices):
    """The path of the unix port, which `--port virtual` needs."""
    return devices("unix").executable


@pytest.fixture(scope="session")
def fashion():
    with skipped_if_unavailable():
        return fashion_mnist.load()


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data and models that cannot be part of this repository."""
    folder = CHECKOUT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder
