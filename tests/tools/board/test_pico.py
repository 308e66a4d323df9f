"""The commands, on the firmware and USB console of a real Pico."""

import time

import numpy as np
import pytest

import umlp_host
from boards import Crash
from sounds import save_words
from umlp_tools import connect


def table(folder):
    """Readings of many sizes, with three classes."""
    random = np.random.default_rng(0)
    y = np.arange(60) % 3
    x = (random.normal(size=(60, 6)) + 4 * np.eye(6)[y]) * 10.0 ** np.arange(-2, 4)
    np.savez(folder / "table.npz", x=x.astype(np.float32), y=y)
    return folder / "table.npz", "--hidden", 12


def words(folder):
    return save_words(folder / "words", 3, 8000, seed=0), "--hidden", 12


def images(folder):
    """A bright row, column or diagonal, in noise."""
    random = np.random.default_rng(0)
    y = np.arange(45) % 3
    row = np.eye(10)[[4] * 10].T
    x = random.uniform(0, 100, (45, 10, 10)) + 155 * np.array([row, row.T, np.eye(10)])[y]
    np.savez(folder / "images.npz", x=x.astype(np.uint8), y=y)
    return folder / "images.npz", "--conv", "4,8"


@pytest.fixture(scope="module")
def pico(start_pico):
    """Shared, so that later models arrive on a board that has earlier ones."""
    return start_pico()


@pytest.fixture
def on_pico(umlp, pico):
    def run(*arguments):
        with pico.keeping_time():
            return umlp(*arguments, "--port", pico.port)

    return run


@pytest.mark.parametrize(
    ("make", "first_layer"), [(table, "dense"), (words, "mel"), (images, "convolution")]
)
def test_flash_predict_and_learn(umlp, on_pico, unix_micropython, tmp_path, make, first_layer):
    data, *options = make(tmp_path)
    model = tmp_path / f"{first_layer}.umlp"
    umlp("train", data, *options, "--validation", 0, "-o", model)
    assert umlp_host.load(model).layers[0].kind == first_layer

    flashed = on_pico("flash", model)
    assert "Raspberry Pi Pico with RP2040, MicroPython 1.25.0; thumb1 kernels" in flashed.stderr
    assert "match the host's" in flashed.stdout
    assert on_pico("predict", model, data).stdout == umlp("predict", model, data).stdout

    tuned, expected = tmp_path / "tuned.umlp", tmp_path / "expected.umlp"
    on_pico("learn", model, data, "--epochs", 1, "-o", tuned)
    umlp("learn", model, data, "--epochs", 1, "-o", expected, "--port", "virtual")
    assert tuned.read_bytes() == expected.read_bytes() != model.read_bytes()
    # Each command resets the board, so this comes from the file that it saved.
    assert on_pico("predict", model, data).stdout == umlp("predict", tuned, data).stdout


def test_a_pico_gets_the_part_for_its_second_core(on_pico, pico, small):
    on_pico("flash", small.path)
    assert pico.run(f"import umlp; print(umlp.load({small.path.name!r}, cores=2).cores)") == "1"


def test_flashing_again_sends_nothing_and_bench_finds_no_allocation(on_pico, small):
    on_pico("flash", small.path)
    assert "Nothing to copy" in on_pico("flash", small.path).stdout
    calls = [line.split() for line in on_pico("bench", small.path).stdout.splitlines()]
    allocated = [call[-1] for call in calls if call[:1] == ["classify"]]
    assert set(allocated) == {"0"}


def test_time_outs_wait_for_the_emulator_but_not_for_a_dead_one(start_pico):
    pico = start_pico()
    with pico.keeping_time():
        with connect(pico.port) as board:
            assert board.facts.platform == "rp2"
        assert 0 < time.monotonic() <= pico.seconds()
        pico.process.kill()
        pico.process.wait()
        with pytest.raises(Crash, match="has stopped"):
            time.monotonic()
