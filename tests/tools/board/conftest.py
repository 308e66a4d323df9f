import pytest
from click.testing import CliRunner

from tools.board import models
from umlp_tools.board.virtual import VirtualBoard
from umlp_tools.cli import main


@pytest.fixture(autouse=True)
def kept(tmp_path_factory, monkeypatch):
    """Gives the copies that flashing has kept. Each test is a computer that has flashed nothing."""
    home = tmp_path_factory.mktemp("data")
    monkeypatch.setattr("umlp_tools.board.model_file.user_data_path", lambda *_: home)
    return lambda: list(models.files_in(home / "replaced").values())


@pytest.fixture
def folder(unix_micropython, tmp_path, monkeypatch):
    """The files of `--port virtual`."""
    folder = tmp_path / "board"
    folder.mkdir()
    monkeypatch.setenv("UMLP_VIRTUAL_BOARD", str(folder))
    return folder


@pytest.fixture
def virtual(folder):
    """A running virtual board, for a test that needs its port."""
    with VirtualBoard() as board:
        yield board


@pytest.fixture
def small(tmp_path):
    return models.make(tmp_path / "model.umlp", [16, 12, 3])


@pytest.fixture
def umlp():
    """Runs the command. Any exception that would reach the user as a traceback fails the test."""

    def run(*arguments, fails=False):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        return result

    return run
