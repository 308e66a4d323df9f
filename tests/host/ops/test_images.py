"""Random graphs of convolutions, pools and sums: floats, integers and boards must agree."""

import os
from itertools import product

import numpy as np
import onnxruntime
import pytest
from mpremote.romfs import VfsRomWriter

from boards import EACH_KERNEL, MAX_HEAP, on
from random_graphs import convolution, dense, depthwise, network_of, random_graph
from umlp_host import Model, export, quantize
from umlp_host.ops.pool import Pool
from umlp_host.ops.shared.sliding import Sliding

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
    assert max(errors) < 0.1 and np.median(errors) < 0.005
    # A rare graph barely crosses its last ReLU, so its range is a few steps of its input.
    assert sum(each >= 0.03 for each in errors) <= GRAPHS // 200


def test_a_file_gives_the_same_model(graphs):
    for _, model, rows in graphs:
        loaded = Model.from_bytes(model.to_bytes())
        np.testing.assert_array_equal(loaded.forward(rows), model.forward(rows))


@on(*EACH_KERNEL)
def test_a_board_gives_the_hosts_integers(graphs, device):
    if device.target.kernel == "plain":
        pytest.skip("test_kinds.py checks that it refuses them")
    for first in range(0, GRAPHS, 60):
        check_on(device.install(), graphs[first : first + 60], heap=MAX_HEAP)


@on("esp32")
def test_mac16_gives_the_hosts_integers(graphs, device):
    assert device.target.kernel == "mac16"
    test_a_board_gives_the_hosts_integers(graphs, device)


def check_on(device, graphs, heap=None):
    """Weights lie in RAM or are streamed, and a network that a board saves is the same."""
    models = {f"{index}.umlp": model.to_bytes() for index, (_, model, _) in enumerate(graphs)}
    device.put(models | {"rows": b"".join(rows[:ROWS].tobytes() for _, _, rows in graphs)})
    results = device.values(
        f"""
        import umlp
        with open("rows", "rb") as file:
            for index in range({len(graphs)}):
                net = umlp.load("%d.umlp" % index, stream=index % 4 == 3)
                if index % 8 == 1:
                    net.save("saved.umlp")
                    net = umlp.load("saved.umlp", stream=True)
                rows = [file.read(net.inputs) for _ in range({ROWS})]
                rows[1] = list(rows[1])
                rows[3] = memoryview(b"x" + rows[3])[1:]
                print([list(net.forward(row)) for row in rows])
                net.close()
        """,
        heap=heap,
        timeout=300,
    )
    for (network, model, rows), result in zip(graphs, results, strict=True):
        about = [(layer.kind, getattr(layer, "sliding", "")) for layer in network.layers]
        assert result == model.forward(rows[:ROWS]).tolist(), about


@on("m0")
def test_the_source_gives_the_hosts_integers(graphs, device):
    check_on(device.install("source"), graphs[:12])


@pytest.mark.parametrize("places", [(1, 1, 16384), (64, 64, 4), (3, 3, 600)])
@on("m0", "m4", "rv32noasm", "xtensawin")
def test_the_largest_sums_are_exact(device, places):
    """Every weight is at its limit. Such filters also need more than one block."""
    random = np.random.default_rng(0)
    layer = convolution(random, Sliding(places, places[:2]), 9, "linear")
    layer.weights[:] = random.choice([-1, 1], (9, 1, 1, 1))
    layer.weights[-1] = random.choice([-1, 1], places)
    rows = random.integers(
        0, [[256], [1], [30], [256], [140]], (ROWS, layer.sizes.inputs), np.uint8
    )
    rows[3] = 255
    network = network_of([layer])
    check_on(device.install(), [(network, quantize(network, rows, bits=8), rows)], heap=MAX_HEAP)


@on("m0", "m4", "rv32noasm")
def test_depthwise_columns_of_every_height(device):
    """Their loops take two or three rows at a time, and then the rest."""
    random, graphs = np.random.default_rng(0), []
    for height, padding in product(range(3, 9), [(1, 1, 1, 1), (0, 1, 1, 1), (1, 0, 0, 1)]):
        sliding = Sliding((height, 4, 3), (3, 3), (1, 1), padding)
        network = network_of([depthwise(random, sliding, activation="linear")])
        rows = random.integers(-100, 256, (ROWS, network.layers[0].sizes.inputs)).clip(0)
        graphs.append((network, quantize(network, rows, bits=8), rows.astype(np.uint8)))
    check_on(device.install(), graphs)


def signed_readings(seed, shape, kernel, filters):
    """Rows that mostly lie near the byte for zero, with a few as far from it as can be."""
    random = np.random.default_rng(seed)
    layer = convolution(random, Sliding(shape, kernel, (3, 3)).same(), filters, "linear")
    layer.weights[:2] = np.abs(layer.weights).max()  # the fullest sums, and the emptiest
    layer.weights[1] *= -1
    zero, size, places = (60, 128, 211)[seed % 3], layer.sizes.inputs, layer.weights[0].size
    near = max(257 // places, 1)
    rows = zero + random.integers(-near, near + 1, (ROWS, size)).clip(-zero, 255 - zero)
    rows[1] = np.where(random.random(size) < 0.1, random.choice([0, 255], size), rows[1])
    rows[2], rows[3] = zero - near, zero + near
    rows[4, 32 : size // 2], rows[4, size // 2 :] = 0, 255
    network, rows = network_of([layer], mean=float(zero)), rows.astype(np.uint8)
    # Calibrated on the small rows, results show small errors. On all, they show large sums.
    model = quantize(network, rows if seed % 2 else rows[[0, 2, 3]], bits=8)
    assert model.layers[0].fill == zero
    return network, model, rows


@on("unix", "m0", "m4", "rv32noasm", "xtensawin")
def test_inputs_near_the_padding_are_exact(device):
    """The kernel lists their signed differences from it, up to the most that its totals hold."""
    cases = [
        ((49, 10, 1), (10, 4), 28),
        ((25, 25, 3), (3, 3), 5),
        ((20, 20, 17), (3, 5), 21),
        ((20, 20, 8), (4, 4), 16),
        ((1, 200, 13), (1, 3), 36),
        ((16, 16, 16), (4, 4), 4),
    ]
    graphs = [signed_readings(seed, *each) for seed, each in enumerate(cases)]
    check_on(device.install(), graphs, heap=MAX_HEAP)


@on("m0", "m4")
def test_weights_may_lie_in_romfs(graphs, device):
    """Some files fall on a word's boundary and are used in place. The others are streamed."""
    some, writer = graphs[:12], VfsRomWriter()
    for index, (_, model, rows) in enumerate(some):
        writer.mkfile(f"{index}.umlp", model.to_bytes())
        writer.mkfile(f"{index}.row", rows[4].tobytes())
    device.install().put_romfs(bytes(writer.finalise()))
    results = device.values(f"""
        import umlp
        for index in range({len(some)}):
            net = umlp.load("/rom/%d.umlp" % index)
            net.save("saved.umlp")
            row = open("/rom/%d.row" % index, "rb").read()
            print((net.streamed, [list(n.forward(row)) for n in (net, umlp.load("saved.umlp"))]))
    """)
    assert {is_streamed for is_streamed, _ in results} == {False, True}
    for (_, model, rows), (_, outputs) in zip(some, results, strict=True):
        assert outputs == [model.forward(rows[4]).tolist()] * 2


def small_classifier():
    """Whether the left or the right half of an image is brighter, from random filters."""
    random = np.random.default_rng(1)
    y = random.integers(2, size=200)
    x = random.integers(0, 100, (200, 8, 2, 4)) + 100 * np.eye(2, dtype=int)[y][:, None, :, None]
    layers = [
        convolution(random, Sliding((8, 8, 1), (3, 3)).same(), 8),
        Pool(Sliding((8, 8, 8), (4, 4), (4, 4)), is_max=True),
        dense(random, 32, 2, "softmax"),
    ]
    x = x.reshape(200, -1).astype(np.uint8)
    return quantize(network_of(layers), x, bits=8), x, y


@on("unix", "m0", "m4")
def test_a_trainer_tunes_the_dense_layers_after_the_last_convolution(device):
    model, x, y = small_classifier()
    device.install().put({"m.umlp": model.to_bytes(), "x": x.tobytes()})
    device.run(f"""
        import umlp
        from umlp.train import Trainer
        net, pixels = umlp.load("m.umlp"), open("x", "rb").read()
        trainer = Trainer(net)
        for at, y in 4 * list(enumerate({y[:150].tolist()})):
            trainer.step(pixels[64 * at : 64 * at + 64], y)
        net.save("m.umlp")
    """)
    tuned = Model.from_bytes(device.get("m.umlp"))
    assert tuned.layers[0].pack() == model.layers[0].pack()
    assert np.mean(model.classify(x[150:]) == y[150:]) < 0.8
    assert np.mean(tuned.classify(x[150:]) == y[150:]) > 0.95


@on("m0", "m4")
def test_callbacks_run_between_operations(device):
    model, x, _ = small_classifier()
    device.install().put({"m.umlp": model.to_bytes()})
    [arenas_seen] = device.values(f"""
        import micropython, umlp
        net, x, seen = umlp.load("m.umlp"), {x[0].tobytes()!r}, []
        def look(_):
            if seen is not None:
                seen.append(bytes(net.runner.memory))
                micropython.schedule(look, None)
        micropython.schedule(look, None)
        net.classify(x)
        states, seen = set(seen), None
        print(len(states))
    """)
    assert arenas_seen > len(model.layers)


@on("unix", "m0", "m4")
def test_an_image_is_read_where_it_lies(device):
    model, x, _ = small_classifier()
    device.install().put({"m.umlp": model.to_bytes()})
    image = x[0].tobytes()
    results = device.values(f"""
        import umlp
        net = umlp.load("m.umlp")
        for image in ({image!r}, memoryview({b"x" + image!r})[1:], list({image!r})):
            print((list(net.forward(image)), {image[40:]!r} in bytes(net.runner.memory)))
    """)
    expected = model.forward(x[0]).tolist()
    assert results == [(expected, False), (expected, False), (expected, True)]


@on("m0", "m4")
def test_the_mean_of_a_large_image(device):
    rows = np.random.default_rng(0).integers(0, [[256], [1], [30], [256], [99]], (ROWS, 240 * 270))
    rows[3] = 255
    network, rows = network_of([Pool.whole((240, 270, 1))]), rows.astype(np.uint8)
    model = quantize(network, rows)
    np.testing.assert_allclose(model.predict(rows), network.predict(rows), atol=0.01)
    check_on(device.install(), [(network, model, rows)], heap=MAX_HEAP)
