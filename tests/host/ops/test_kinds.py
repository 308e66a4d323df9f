"""What every kind of operation must pass. Each is tried on its own random examples."""

from dataclasses import replace
from functools import cache

import numpy as np
import onnxruntime
import pytest

from boards import EACH_KERNEL, DeviceError, on
from kind_examples import INPUTS, SEEDS, around, dense, network_of, quantized
from umlp_host import (
    Model,
    UmlpError,
    dequantize,
    export,
    import_model,
    ops,
    quantize,
)
from umlp_host.importers.passes.pruning import pruned
from umlp_host.model import graph
from umlp_host.model.float_model import checked_model
from umlp_host.ops.convolution import Convolution
from umlp_host.ops.rescale import Rescale
from umlp_host.ops.shared.operation import WIDTHS, FloatOperation, Limits, Weighted
from umlp_host.ops.shared.sliding import Sliding
from umlp_host.training import loss_and_gradients

pytestmark = pytest.mark.parametrize("kind", ops.names())

MOST_ERROR = {4: 0.08, 8: 0.02, 16: 0.002}  # RMS, as a share of the outputs' range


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


def error(actual, expected):
    return np.sqrt(np.square(actual - expected).mean()) / (np.ptp(expected) or 1)


def most_error(model, bits):
    if any(layer.kind == "rocket" for layer in model.layers):  # rounding can cross its thresholds
        return MOST_ERROR[4]
    has_steps = any(layer.kind in ("pcan", "summary") for layer in model.layers)  # by definition
    return MOST_ERROR[min(bits, 8) if has_steps or graph.has_bytes(model.layers) else bits]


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


def test_an_export_imports_again(kind, tmp_path):
    if ops.kind(kind).floats.to_onnx is FloatOperation.to_onnx and kind != "join":
        return
    for seed in range(1, 6):
        network, x = around(kind, seed)
        # An import needs a layer with weights, separate rows, and outputs that the input moves.
        has_dense = any(layer.kind == "dense" for layer in network.layers)
        if not has_dense or graph.has_state(network.layers) or kind == "constant":
            continue
        model = quantize(network, x, bits=16)
        export(model, tmp_path / f"{seed}.onnx")
        again = import_model(tmp_path / f"{seed}.onnx").quantize(x).model
        is_alike = graph.has_bytes(again.layers) == graph.has_bytes(model.layers)
        assert error(again.predict(x), model.predict(x)) < MOST_ERROR[8 if is_alike else 4], seed


def test_what_it_tells_the_passes_is_true(kind):
    random = np.random.default_rng(0)
    for example in examples(kind)[:12]:
        shapes, channels = example.sizes.input_shapes, example.sizes.output_shape[-1]
        bounds = [Limits(*np.sort(random.uniform(-2, 2, (2, each[-1])), axis=0)) for each in shapes]
        pairs = zip(bounds, shapes, strict=True)
        x = [random.uniform(*ends, (20, *shape)).reshape(20, -1) for ends, shape in pairs]
        z = example.forward(*x)
        for fill in example.fills:
            bounds = [Limits(low.clip(max=fill), high.clip(min=fill)) for low, high in bounds]
        low, high = (np.resize(end, z.shape[1]) for end in example.reach(*bounds))
        assert ((low - 1e-9 <= example(*x)) & (example(*x) <= high + 1e-9)).all()
        if limited := example.limited(np.array([-0.1]), np.array([0.2])):
            np.testing.assert_allclose(limited(*x), example(*x).clip(-0.1, 0.2))
        for count in (1, channels):
            gain, offset = np.resize(random.uniform(0.5, 2, (count, 2)), (z.shape[1], 2)).T
            if scaled := example.scaled_after(gain, offset):
                np.testing.assert_allclose(scaled.forward(*x), z * gain + offset, atol=1e-9)
        for place, count in ((at, n) for at, shape in enumerate(shapes) for n in (1, shape[-1])):
            gain, offset = np.resize(random.uniform(0.5, 2, (count, 2)), (x[place].shape[1], 2)).T
            if scaled := example.scaled_before(place, gain, offset):
                unscaled = [*x[:place], (x[place] - offset) / gain, *x[place + 1 :]]
                np.testing.assert_allclose(scaled.forward(*unscaled), z, atol=1e-9)


def test_pruning_around_it_changes_no_result(kind):
    """Convolutions before it give a constant channel, and one after it ignores another."""
    random = np.random.default_rng(0)
    for example in examples(kind)[:12]:
        if example.takes_readings or kind == "join":
            return
        layers = []
        for shape in example.sizes.input_shapes:
            layers.append(dense(random, INPUTS, np.prod(shape), sources=(0,)))
            layers.append(pointwise(random, shape))
            layers[-1].weights[0] = 0
        layers.append(replace(example, sources=tuple(range(2, len(layers) + 1, 2))))
        layers.append(pointwise(random, example.sizes.output_shape))
        layers[-1].weights[..., -1] *= example.sizes.output_shape[-1] == 1
        network, x = network_of(layers, random, rows=20)
        smaller = checked_model(pruned(network)[0])
        np.testing.assert_allclose(smaller.predict(x), network.predict(x), atol=1e-5)


def pointwise(random, shape):
    weights, image = random.normal(size=(shape[-1], 1, 1, shape[-1])), (1, 1, *shape)[-3:]
    return Convolution(weights, random.normal(size=shape[-1]), sliding=Sliding(image, (1, 1)))


def test_it_can_follow_any_kind(kind):
    for earlier, network, model, x in pairs(kind):
        loaded = Model.from_bytes(model.to_bytes())
        # Wide values have no zero point, so outputs that all lie near 1 spend their steps from 0.
        results = (np.append(each.predict(x), 0) for each in (loaded, network))
        assert error(*results) < most_error(model, 16) * 2, earlier
        assert error(dequantize(loaded).predict(x), loaded.predict(x)) < MOST_ERROR[4], earlier


@on("unix")
def test_a_board_runs_it_after_any_kind(kind, device):
    code, expected = prepared(device, pairs(kind))
    assert device.values(code) == expected


@on(*EACH_KERNEL)
def test_a_board_gives_the_hosts_integers(kind, device):
    seeds = 4 if device.name in ("unix", "m0") else 2  # the emulators are slow
    cases = [case for bits in WIDTHS for case in quantized(kind, bits, range(bits, bits + seeds))]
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
