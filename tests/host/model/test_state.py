"""The rows given to a model with state are consecutive steps from a reset, however many."""

import numpy as np

from random_graphs import dense, network_of, streaming
from umlp_host import quantize
from umlp_host.ops.history import History
from umlp_host.quantization.calibrate import rows_to_run


def test_a_history_is_a_window_on_the_rows_across_all_batches():
    network = network_of([History(2, (1000,), fill=0.25)], -1.0, 1.0, std=1.0)
    x = np.random.default_rng(0).uniform(-1, 1, (3000, 2))  # about twenty batches
    stream = np.concatenate([np.full(998, 0.25), x.ravel()])
    expected = [stream[2 * step : 2 * step + 1000] for step in range(len(x))]
    np.testing.assert_array_equal(network.predict(x), expected)
    np.testing.assert_allclose(quantize(network, x).predict(x), expected, atol=0.001)


def test_each_call_starts_from_a_reset():
    network, model, x = streaming()
    for method in network.predict, model.predict, model.score:
        whole = method(x)
        np.testing.assert_allclose(method(x[:9]), whole[:9])
        np.testing.assert_allclose(method(x[0]), whole[0])
        assert not np.allclose(method(x[5]), whole[5])


def test_calibration_takes_long_stretches_from_all_over_a_recording():
    layer = dense(np.random.default_rng(0), 2, 1)
    network = network_of([History(1, (2,)), layer], -1.0, 1.0, std=1.0)
    rows = rows_to_run(network, 100_000, 4096)
    assert (len(rows), rows[0], rows[-1]) == (4096, 0, 99_999)
    assert (np.diff(rows) != 1).sum() == 7
