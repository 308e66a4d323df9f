"""A Trainer tunes the dense layer that follows any kind of operation."""

import numpy as np
import pytest

from boards import on
from kind_examples import quantized
from umlp_host import Model, ops

ROWS, MOVE = 20, 0.5


@on("unix")
@pytest.mark.parametrize("kind", [name for name in ops.names() if name not in ("dense", "join")])
def test_it_follows_targets_that_have_moved(device, kind):
    ((_, model, x),) = quantized(kind, 8, [4])
    x, y = x[:ROWS], model.predict(x[:ROWS]) + MOVE
    device.install().put({"m.umlp": model.to_bytes()})
    [found] = device.values(f"""
        import umlp
        from umlp.train import Trainer
        net, rows = umlp.load("m.umlp"), {x.tolist()}
        trainer = Trainer(net)
        for _ in range(30):
            net.reset()
            for x, y in zip(rows, {y.tolist()}):
                trainer.step(x, y)
        net.save("tuned.umlp")
        net.reset()
        print([list(net.forward(x)) for x in rows])
    """)
    tuned = Model.from_bytes(device.get("tuned.umlp"))
    assert tuned.forward(x).tolist() == found
    assert np.abs(tuned.predict(x) - y).mean() < MOVE / 2
    assert [each.pack() for each in tuned.layers[:-1]] == [
        each.pack() for each in model.layers[:-1]
    ]
