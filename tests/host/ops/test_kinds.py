"""What every kind of operation must pass. Each is tried on its own random examples."""

from dataclasses import replace
from functools import cache

import numpy as np
import onnxruntime
import pytest

from boards import DeviceError, on
from umlp_host import Dense, FloatModel, Model, UmlpError, dequantize, export, ops, quantize
from umlp_host.model import graph
from umlp_host.model.description import Description
from umlp_host.model.float_model import Scaling
from umlp_host.ops.rescale import Rescale
from umlp_host.ops.shared.operation import WIDTHS, FloatOperation, Weighted
from umlp_host.training import loss_and_gradients

pytestmark = pytest.mark.parametrize("kind", ops.names())

SEEDS = range(12)
INPUTS = 6
MOST_ERROR = {4: 0.08, 8: 0.02, 16: 0.002}  # RMS, as a share of the outputs' range


def dense(random, inputs, outputs, activation="linear", **wiring):
    weights = random.normal(size=(outputs, inputs)) / np.sqrt(inputs)
    return Dense(weights, random.normal(size=outputs) / 4, activation, **wiring)


def around(kind, seed, is_first=False):
    """A network with the kind's example in it, and rows for it.

    The example reads the input itself, or else a dense layer for each source. It is the last
    operation for some seeds, and has a dense layer after it for the others.
    """
    random = np.random.default_rng(seed)
    example = ops.kind(kind).floats.example(random)
    activated = replace(example, activation=random.choice(example.activations).item())
    example = example if activated.fault() else activated
    counts = [int(np.prod(shape)) for shape in example.sizes.input_shapes]
    if (is_first or not has_backward(example)) and len(set(counts)) == 1:
        layers = [replace(example, sources=(0,) * len(counts))]
    else:
        layers = [
            dense(random, INPUTS, count, random.choice(["linear", "relu"]).item(), sources=(0,))
            for count in counts
        ]
        layers.append(replace(example, sources=tuple(range(1, len(counts) + 1))))
    if example.activation != "softmax" and kind != "join" and seed % 3:
        layers.append(dense(random, example.sizes.outputs, 3))
    return network_of(layers, random)


def network_of(layers, random, rows=300):
    inputs, outputs = layers[0].sizes.inputs, layers[-1].sizes.outputs
    scalings = (Scaling(np.zeros(count), np.ones(count)) for count in (inputs, outputs))
    limit = np.full(inputs, 2.0)
    task = "classify" if layers[-1].activation == "softmax" else "regress"
    network = FloatModel(layers, Description(task), *scalings, -limit, limit)
    return network, random.uniform(-2, 2, (rows, inputs)).astype(np.float32)


@cache
def examples(kind):
    random = np.random.default_rng(0)
    return [ops.kind(kind).floats.example(random) for _ in range(400)]


@cache
def pairs(kind):
    """For each kind and width, a network in which `kind` reads that kind's result directly."""
    cases, random = [], np.random.default_rng(0)
    if ops.kind(kind).floats.takes_readings:
        return cases
    for earlier in (name for name in ops.names() if name != "join"):  # which comes last
        found = {}
        for first in (each for each in examples(earlier) if each.sizes.outputs > 3):
            for second in takers(kind, first.sizes.outputs):
                widths, chain = (first.computes_bytes, second.computes_bytes), (first, second)
                if graph.agree(first.sizes.output_shape, second.sizes.input_shapes[0]):
                    found[widths] = chain
                elif widths not in found:  # a flat rescale only gives the values another shape
                    reshape = Rescale(shape=(first.sizes.outputs,), bits=8 if widths[0] else 16)
                    found[widths] = first, reshape, second
        # A spectrum takes more values than some kinds' examples give.
        assert found or kind == "spectrum", f"no example of {kind} fits one of {earlier}"
        for chain in found.values():
            network, x = network_of(in_turn(chain, random), random, rows=100)
            cases.append((earlier, network, quantize(network, x, bits=16), x))
    return cases


@cache
def takers(kind, count):
    return [each for each in examples(kind) if each.sizes.inputs == count][:8]


def in_turn(chain, random):
    """Layers that each read the one before. Their other sources come from dense layers."""
    layers = []
    for example in chain:
        given, (shape, *others) = len(layers), example.sizes.input_shapes
        layers += [
            dense(random, np.prod(shape), np.prod(each), sources=(given,)) for each in others
        ]
        layers.append(replace(example, sources=tuple(range(given, len(layers) + 1))))
    return layers


def has_backward(layer):
    return type(layer).backward is not FloatOperation.backward


def quantized(kind, bits, seeds=SEEDS):
    for seed in seeds:
        network, x = around(kind, seed, is_first=seed % 2 == 1)
        yield network, quantize(network, x, bits=bits), x


def error(actual, expected):
    return np.sqrt(np.square(actual - expected).mean()) / (np.ptp(expected) or 1)


def most_error(model, bits):
    return MOST_ERROR[min(bits, 8) if graph.has_bytes(model.layers) else bits]


def test_its_names_agree(kind):
    assert [each.kind for each in ops.kind(kind)] == [kind, kind]
    assert kind.isalpha() and kind.islower() and len(kind) <= 12


def test_gradients_match_finite_differences(kind):
    if kind == "recurrent":
        pytest.skip("the host does not train it")
    for seed in SEEDS:
        network, x = around(kind, seed)
        random = np.random.default_rng(seed)
        targets = random.normal(size=(5, network.layers[-1].sizes.outputs))
        arguments = network.layers, x[:5].astype(float), targets, "squared_error"
        for layer, gradient in zip(network.layers, loss_and_gradients(*arguments)[1], strict=True):
            if not isinstance(layer, Weighted):
                assert gradient.weights.size == gradient.bias.size == 0
                continue
            for values, slopes in zip((layer.weights, layer.bias), gradient, strict=True):
                nudge = 1e-7 * random.normal(size=values.shape)
                values += nudge
                above, _ = loss_and_gradients(*arguments)
                values -= 2 * nudge
                below, _ = loss_and_gradients(*arguments)
                values += nudge
                expected = pytest.approx((above - below) / 2, rel=1e-4, abs=1e-13)
                assert (slopes * nudge).sum() == expected, seed


@pytest.mark.parametrize("bits", WIDTHS)
def test_integers_follow_the_floats_and_back(kind, bits):
    for network, model, x in quantized(kind, bits):
        assert error(model.predict(x), network.predict(x)) < most_error(model, bits)
        assert error(dequantize(model).predict(x), model.predict(x)) < most_error(
            model, max(bits, 8)
        )


@pytest.mark.parametrize("bits", WIDTHS)
def test_a_file_gives_back_what_was_packed(kind, bits):
    for network, model, x in quantized(kind, bits):
        loaded = Model.from_bytes(model.to_bytes())
        assert loaded.to_bytes() == model.to_bytes()
        assert [layer.sizes for layer in loaded.layers] == [layer.sizes for layer in network.layers]
        assert all(len(part) % 4 == 0 for layer in loaded.layers for part in layer.pack())
        np.testing.assert_array_equal(loaded.forward(x), model.forward(x))


def test_no_rows_give_no_results(kind):
    for network, model, x in quantized(kind, 8, range(4)):
        methods = model.forward, model.predict, model.clipped, network.predict, network.classify
        for method in methods:
            none, some = method(x[:0]), method(x[:2])
            assert (none.shape, none.dtype) == (some[:0].shape, some.dtype)


def test_onnx_runtime_agrees_or_the_kind_is_refused_by_name(kind, tmp_path):
    path = tmp_path / "model.onnx"
    for _, model, x in quantized(kind, 16):
        if ops.kind(kind).floats.to_onnx is FloatOperation.to_onnx and kind != "join":
            with pytest.raises(UmlpError, match=kind):
                export(model, path)
        else:
            export(model, path)
            results = np.hstack(onnxruntime.InferenceSession(path).run(None, {"input": x}))
            assert error(results, model.predict(x)) < most_error(model, 16)


def test_it_can_follow_any_kind(kind):
    for earlier, network, model, x in pairs(kind):
        loaded = Model.from_bytes(model.to_bytes())
        assert error(loaded.predict(x), network.predict(x)) < most_error(model, 16) * 2, earlier
        assert error(dequantize(loaded).predict(x), loaded.predict(x)) < MOST_ERROR[4], earlier


@on("unix")
def test_a_board_runs_it_after_any_kind(kind, device):
    code, expected = prepared(device, pairs(kind))
    assert device.values(code) == expected


def test_a_board_gives_the_hosts_integers(kind, device):
    cases = [case for bits in WIDTHS for case in quantized(kind, bits, range(bits, bits + 4))]
    code, expected = prepared(device, cases)
    if device.target.kernel == "plain" and kind != "dense":
        with pytest.raises(DeviceError, match="needs umlp flash"):
            device.run(code)
    else:
        assert device.values(code) == expected


def prepared(device, cases):
    """Put models on a device, and give the code that runs them and what that should print."""
    files, expected = {}, []
    for index, (*_, model, x) in enumerate(cases):
        rows = np.float32([x[0], 0 * x[0], 9 * x[1], np.full_like(x[0], 9), np.full_like(x[0], -9)])
        files |= {f"{index}.umlp": model.to_bytes(), f"{index}.x": rows.tobytes()}
        expected += model.forward(rows).tolist()
    device.install().put(files)
    code = f"""
        import umlp
        from array import array
        for index in range({len(cases)}):
            net = umlp.load("%d.umlp" % index, stream=index % 5 == 0)
            with open("%d.x" % index, "rb") as file:
                for _ in range(5):
                    print(list(net.forward(array("f", file.read(4 * net.inputs)))))
            net.close()
    """
    return code, expected
