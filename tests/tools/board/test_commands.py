import json
import re

import numpy as np
import pytest

import umlp_host
from tools.board import models


@pytest.mark.parametrize("cpu", ["m0", "m4"])
def test_flash_then_eval_fashion_mnist_in_192_kb(start_board, umlp, fashion, tmp_path, cpu):
    port = ("--port", start_board(cpu, heap=192 * 1024).port)
    model, rows = tmp_path / "fashion.umlp", tmp_path / "rows.npz"
    x, y = fashion.x[:500], fashion.y[:500]
    umlp_host.quantize(umlp_host.train(x, y, hidden=[64], epochs=2), x, bits=8).save(model)
    np.savez(rows, x=fashion.test_x[:10], y=fashion.test_y[:10])
    assert "loaded into RAM" in umlp("flash", model, *port).stdout
    on_board, on_host = (umlp("eval", model, rows, "--json", *where) for where in (port, ()))
    assert json.loads(on_board.stdout) == json.loads(on_host.stdout)


def test_bench_gives_time_and_heap_for_each_form(start_board, devices, umlp, small):
    board = start_board("m0", files=models.flashed(devices("m0"), small))
    output = umlp("bench", small.path, "--port", board.port).stdout
    assert re.search(r"holds [\d,]+ bytes of heap", output)
    lines = re.findall(r"^classify +(.+?) +([\d,.]+) +(\d+)$", output, re.MULTILINE)
    assert [form for form, _, _ in lines] == ["bytes", "array('h')", "array('f')", "list of floats"]
    assert all(float(time.replace(",", "")) > 0 for _, time, _ in lines)
    assert [allocated for _, _, allocated in lines[:3]] == ["0"] * 3
    shares = re.findall(r"^ +\d  dense +(\d+) +[\d,.]+ +([\d.]+)%$", output, re.MULTILINE)
    assert [outputs for outputs, _ in shares] == ["12", "3"]
    assert float(shares[0][1]) > float(shares[1][1]) > 0


def test_boards_describes_a_board_and_changes_nothing(start_board, umlp):
    board = start_board("m0")
    output = umlp("boards", "--port", board.port).stdout
    assert "MicroPython 1.25.0" in output
    assert "thumb1" in output and "mel" in output
    assert not board.files()


def test_a_bad_model_is_refused_before_the_port_is_opened(umlp, tmp_path):
    (tmp_path / "m.umlp").write_bytes(b"text")
    refusal = umlp("flash", tmp_path / "m.umlp", "--port", "missing", fails=True).stderr
    assert "not a umlp model" in refusal


@pytest.mark.parametrize("port", [(), ("--port", "virtual")])
@pytest.mark.parametrize("task", ["classify", "regress", "anomaly"])
def test_every_saturated_sample_is_counted(folder, umlp, tmp_path, task, port):
    made, rows = models.make(tmp_path / "m.umlp", [3, 2, 3], task=task), tmp_path / "rows.npz"
    x = np.tile(np.mean(made.model.input_range, axis=0), (200, 1))
    y = {"classify": {"y": np.arange(200) % 3}, "regress": {"y": x.copy()}, "anomaly": {}}[task]
    np.savez(rows, x=x, **y)
    assert "saturated" not in umlp("predict", made.path, rows, *port).stderr
    x[7, :2] = 1e6
    np.savez(rows, x=x, **y)
    assert "1 of 200 saturated" in umlp("predict", made.path, rows, *port).stderr
    assert json.loads(umlp("eval", made.path, rows, "--json", *port).stdout)["clipped"] == 1
