"""Random graphs of convolutions, pools and sums: floats, integers and boards must agree."""

import os

import numpy as np
import onnxruntime
import pytest

from random_graphs import random_graph
from umlp_host import Model, export

GRAPHS = int(os.environ.get("UMLP_GRAPHS", "60"))
ROWS = 5


@pytest.fixture(scope="module")
def graphs():
    return [random_graph(seed) for seed in range(GRAPHS)]


def error(actual, expected):
    return np.sqrt(np.square(actual - expected).mean()) / (np.ptp(expected) or 1)


def test_floats_equal_onnx_runtime(graphs, tmp_path):
    for seed, (network, _, rows) in enumerate(graphs):
        export(network, path := tmp_path / f"{seed}.onnx")
        (results,) = onnxruntime.InferenceSession(path).run(None, {"input": np.float32(rows)})
        np.testing.assert_allclose(results, network.predict(rows), atol=1e-4, err_msg=seed)


def test_integers_follow_the_floats(graphs):
    errors = [error(model.predict(rows), network.predict(rows)) for network, model, rows in graphs]
    assert max(errors) < 0.03 and np.median(errors) < 0.005


def test_a_file_gives_the_same_model(graphs):
    for _, model, rows in graphs:
        loaded = Model.from_bytes(model.to_bytes())
        np.testing.assert_array_equal(loaded.forward(rows), model.forward(rows))


def test_a_board_gives_the_hosts_integers(graphs, device):
    if device.target.kernel == "plain":
        pytest.skip("test_kinds.py checks that it refuses them")
    for first in range(0, GRAPHS, 60):
        check_on(device.install(), graphs[first : first + 60])


def check_on(device, graphs):
    """Weights lie in RAM or are streamed, and a network that a board saves is the same."""
    models = {f"{index}.umlp": model.to_bytes() for index, (_, model, _) in enumerate(graphs)}
    device.put(models | {"rows": b"".join(rows[:ROWS].tobytes() for _, _, rows in graphs)})
    results = device.values(
        f"""
        import umlp
        with open("rows", "rb") as file:
            for index in range({len(graphs)}):
                net = umlp.load("%d.umlp" % index, stream=index % 4 == 0)
                if index % 8 == 1:
                    net.save("saved.umlp")
                    net = umlp.load("saved.umlp", stream=True)
                rows = [file.read(net.inputs) for _ in range({ROWS})]
                rows[1] = list(rows[1])
                rows[3] = memoryview(b"x" + rows[3])[1:]
                print([list(net.forward(row)) for row in rows])
                net.close()
        """,
        timeout=300,
    )
    for (network, model, rows), result in zip(graphs, results, strict=True):
        about = [(layer.kind, getattr(layer, "sliding", "")) for layer in network.layers]
        assert result == model.forward(rows[:ROWS]).tolist(), about
