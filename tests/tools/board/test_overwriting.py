"""No command destroys the only copy of anything on the host."""

import os
import stat
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tools.board import models
from umlp_host import UmlpError
from umlp_host.files import write_atomically
from umlp_host.model.file import check_model_destination
from umlp_tools.commands.output import save_checked


@pytest.fixture
def other(tmp_path):
    return models.make(tmp_path / "other.umlp", [16, 12, 3], seed=1).model


@pytest.mark.parametrize("fault", [None, "It guesses"])
@pytest.mark.parametrize("kind", ["learned", "threshold", "created", "data", "onnx", "newer"])
def test_an_only_copy_is_never_replaced(small, other, kind, fault):
    precious = {
        "learned": replace(small.model, origin=7, learned=9).to_bytes(),
        "threshold": replace(small.model, origin=7, threshold=2.0).to_bytes(),
        "created": replace(small.model, learned=9).to_bytes(),
        "data": b"x,y\n1,2\n",
        "onnx": b"\x08\x09\x12\x07pytorch",
        "newer": b"UMLP\x63\x00" + small.path.read_bytes()[6:],
    }[kind]
    if kind in ("data", "onnx"):
        small.path.unlink()
        small.path.symlink_to(f"source.{kind}")
    small.path.write_bytes(precious)
    with pytest.raises(UmlpError, match="another name"):
        check_model_destination(small.path)
    with pytest.raises(UmlpError):
        save_checked(other, small.path, fault)
    assert small.path.read_bytes() == precious


def test_only_a_good_model_replaces_an_ordinary_one(small, other):
    before = small.path.read_bytes()
    with pytest.raises(UmlpError, match=r"It guesses\. The model was not saved"):
        save_checked(other, small.path, "It guesses.")
    assert small.path.read_bytes() == before
    save_checked(other, small.path, None)
    assert small.path.read_bytes() == other.to_bytes()


def test_a_bad_model_is_written_where_it_replaces_nothing(other, tmp_path):
    with pytest.raises(UmlpError, match=r"It guesses\. The model was written"):
        save_checked(other, tmp_path / "new.umlp", "It guesses")
    assert (tmp_path / "new.umlp").read_bytes() == other.to_bytes()


@pytest.mark.parametrize("target", ["model.umlp", "absent.umlp"])
def test_a_link_is_written_through(small, other, tmp_path, target):
    link = tmp_path / "latest.umlp"
    link.symlink_to(target)
    save_checked(other, link, None)
    assert link.is_symlink()
    assert (tmp_path / target).read_bytes() == other.to_bytes()


def test_a_pipe_is_written_through(other, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        save_checked(other, pipe, None)
        assert reader.read() == other.to_bytes()
    assert pipe.is_fifo()


def test_a_device_is_written_through():
    reader, terminal = os.openpty()
    device = Path(os.ttyname(terminal))
    write_atomically(device, b"model")
    assert os.read(reader, 5) == b"model"
    assert device.is_char_device()
    os.close(reader)
    os.close(terminal)


def test_writing_keeps_the_mode_and_touches_no_other_file(tmp_path):
    before = {"m.umlp": b"old", "m.umlp.unfinished": b"mine"}
    models.put(tmp_path, before)
    (tmp_path / "m.umlp").chmod(0o600)
    write_atomically(tmp_path / "m.umlp", b"new")
    assert models.files_in(tmp_path) == before | {"m.umlp": b"new"}
    assert stat.S_IMODE((tmp_path / "m.umlp").stat().st_mode) == 0o600


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf", ".jpg"])
def test_a_plot_replaces_only_an_earlier_plot(umlp, small, tmp_path, suffix):
    plot, rows = tmp_path / f"plot{suffix}", tmp_path / "rows.npz"
    np.savez(rows, x=small.x, y=np.arange(64) % 3)
    for _ in range(2):
        umlp("eval", small.path, rows, "--plot", plot)
    drawn = plot.read_bytes()
    assert "among the data" in umlp("eval", small.path, tmp_path, "--plot", plot, fails=True).stderr
    assert plot.read_bytes() == drawn
    plot.write_bytes(b"a photograph")
    assert "not a plot" in umlp("eval", small.path, rows, "--plot", plot, fails=True).stderr
    assert plot.read_bytes() == b"a photograph"
