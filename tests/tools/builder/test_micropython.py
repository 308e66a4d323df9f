"""Finding the unix port."""

import pytest

from umlp_host import UmlpError
from umlp_tools import micropython


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(micropython, "user_cache_path", lambda name: tmp_path / name)


def test_a_recent_one_on_path_is_used(unix_micropython, empty_cache, monkeypatch):
    monkeypatch.setenv("PATH", str(unix_micropython.parent))
    assert micropython.find() == unix_micropython


def test_an_old_one_on_path_is_not(devices, monkeypatch, request):
    monkeypatch.setenv("PATH", str(devices("unix-1.19").executable.parent))
    request.getfixturevalue("empty_cache")
    with pytest.raises(UmlpError, match=r"1\.27 or later.*-m umlp_tools\.micropython"):
        micropython.find()


@pytest.mark.network
def test_a_failed_download_leaves_nothing(empty_cache, tmp_path):
    with pytest.raises(UmlpError, match=r"could not get MicroPython 0\.0\.1"):
        micropython.install("0.0.1")
    assert list((tmp_path / "umlp").iterdir()) == []
