"""The package works once installed, away from its source and with no extras."""

import csv
import sys
from zipfile import ZipFile

import numpy as np
import pytest

from bench import signals
from bench.needs import convolutional
from umlp_host import features

pytestmark = pytest.mark.network


@pytest.fixture(scope="module")
def wheel(clone, shell, tmp_path_factory):
    # With no options, build makes the wheel from the source archive, and so checks both.
    folder = tmp_path_factory.mktemp("dist")
    shell('"$PY" -m build --outdir "$OUT"', clone, PY=sys.executable, OUT=folder)
    [wheel] = folder.glob("*.whl")
    return wheel


def test_a_git_url_gives_the_same_package_as_the_wheel(wheel, clone, shell, tmp_path):
    url = f"git+{clone.as_uri()}"
    shell('"$PY" -m pip wheel -q --no-deps "$URL"', tmp_path, PY=sys.executable, URL=url)
    assert contents(tmp_path / wheel.name) == contents(wheel)


def contents(wheel):
    with ZipFile(wheel) as archive:
        return {entry.filename: entry.CRC for entry in archive.infolist()}


def test_train_flash_and_predict(wheel, shell, start_board, unix_micropython, tmp_path):
    rng = np.random.default_rng(0)
    names = np.repeat(["cold", "warm", "hot"], 40)
    readings = rng.normal(np.repeat([[0, 900], [20, 600], [40, 300]], 40, axis=0), [2, 30])
    rows = [f"{a:.2f},{b:.0f},{name}" for (a, b), name in zip(readings, names, strict=True)]
    (tmp_path / "rooms.csv").write_text("\n".join(["heat,damp,feel", *rows]))
    install = '"$PY" -m venv --without-pip env; "$PY" -m pip --python env install -q "$WHAT"'
    shell(install, tmp_path, PY=sys.executable, WHAT=wheel)

    def umlp(arguments):
        # An empty cache, so that the kernels are compiled from the installed files.
        path = f"{unix_micropython.parent}:/usr/bin:/bin"
        return shell(f"env/bin/umlp {arguments}", tmp_path, PATH=path, XDG_CACHE_HOME=tmp_path)

    umlp("train rooms.csv --hidden 8 -o rooms.umlp")
    on_host = umlp("predict rooms.umlp rooms.csv")
    assert [row["label"] for row in csv.DictReader(on_host.splitlines())] == list(names)
    assert umlp("predict rooms.umlp rooms.csv --port virtual") == on_host

    board = start_board("m4")
    umlp(f"flash rooms.umlp --port {board.port}")
    assert board.files()["rooms.umlp"] == (tmp_path / "rooms.umlp").read_bytes()
    assert umlp(f"predict rooms.umlp rooms.csv --port {board.port}") == on_host

    signals.model_of(features.mel(600, 8000), outputs=3).save(tmp_path / "sound.umlp")
    signals.model_of(features.spectrum(64), outputs=3).save(tmp_path / "vibration.umlp")
    convolutional(side=8, channels=[4]).save(tmp_path / "images.umlp")
    for model in ("sound", "vibration", "images"):
        assert "match the host's" in umlp(f"flash {model}.umlp --port {board.port}")
