"""Several outputs come end to end, each in its own units."""

import numpy as np
import pytest

from boards import on
from random_graphs import with_heads


@on("unix", "m0", "m4", "rv32", "xtensawin")
@pytest.mark.parametrize("stream", [False, True])
def test_a_board_predicts_as_the_host_does(device, stream):
    _, model, x = with_heads()
    device.install().put({"m": model.to_bytes()})
    shapes, found, saved = device.values(f"""
        import umlp
        net, x = umlp.load("m", {stream}), {x[0].tobytes()}
        print(net.shapes)
        print(list(net.predict(x)))
        net.save("again")
        print(list(umlp.load("again").predict(x)))
    """)
    assert shapes == model.shapes == [(3, 3, 5), (3,), (2,)]
    np.testing.assert_allclose([found, saved], 2 * [model.predict(x[0])], rtol=1e-5)
