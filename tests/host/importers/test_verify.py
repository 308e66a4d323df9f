"""Saturation and integer types, against ONNX Runtime; and what happens to a model that differs."""

import sys

import numpy as np
import pytest
from click.testing import CliRunner
from onnx import TensorProto

from onnx_graphs import node, run, save
from umlp_host import UmlpError, export, import_model
from umlp_host.importers import quantize
from umlp_host.importers.onnx import operators as reader
from umlp_host.quantization import choose
from umlp_tools.cli import main

X = np.random.default_rng(0).uniform(-1, 1, (300, 12)).astype(np.float32)


def single(values):
    return np.array(values, np.float32)


def linear(inputs, outputs, seed=0):
    random = np.random.default_rng(seed)
    weights = random.normal(0, 2 / np.sqrt(inputs), (inputs, outputs))
    return node("Gemm", ".", single(weights), single(random.normal(0, 0.3, outputs)))


def quantizer(low, high, dtype=np.int8):
    ends = np.iinfo(dtype)
    step = (high - low) / (ends.max - ends.min)
    operands = single(step), np.array(round(ends.min - low / step), dtype)
    return [node(kind, ".", *operands) for kind in ("QuantizeLinear", "DequantizeLinear")]


def error(model, path, x=X):
    expected = run(path, x)[0]
    return np.sqrt(np.mean((model.predict(x) - expected) ** 2)) / np.ptp(expected)


def generated(random, is_quantized):
    def maybe_quantizer():
        if not is_quantized:
            return []
        low = random.choice([0, -random.uniform(0.5, 3)], p=[0.2, 0.8])
        return quantizer(low, random.uniform(0.7, 3), [np.int8, np.uint8][random.integers(2)])

    steps, width = maybe_quantizer(), 12
    for _ in range(random.integers(1, 4)):
        inputs, width = width, random.integers(3, 10)
        steps += [linear(inputs, width, random.integers(1000)), *maybe_quantizer()]
        others = [
            *(node("Relu"), node("Tanh"), node("Sigmoid"), node("LeakyRelu", alpha=0.2)),
            node("Clip", ".", single(random.uniform(-1, 0.2)), single(random.uniform(0.6, 2))),
            node("Add", ".", single(random.normal(0, 0.3, width))),
            node("Mul", ".", single(random.choice([-1.5, 0.7, 1.2], width))),
        ]
        for choice in random.integers(len(others), size=random.integers(3)):
            steps += [others[choice], *maybe_quantizer()]
    return steps


@pytest.mark.parametrize("task", ["regress", "classify"])
@pytest.mark.parametrize("is_quantized", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_generated_graphs(tmp_path, seed, is_quantized, task):
    steps = generated(np.random.default_rng(seed), is_quantized)
    path = save(tmp_path, [*steps, node("Softmax")] if task == "classify" else steps)
    imported = import_model(path, task=task)
    assert error(imported.model, path) < (0.02 if is_quantized else 1e-5)
    result = imported.quantize(X, bits=16)
    assert result.compared_with == "ONNX Runtime's own outputs"
    assert error(result.model, path) < (0.02 if is_quantized else 0.005)


def without_rounding(steps):
    for kind, inputs, attributes in steps:
        if kind == "QuantizeLinear":
            _, step, zero_point = inputs
            ends = np.iinfo(zero_point.dtype)
            limits = (single((end - int(zero_point)) * step) for end in (ends.min, ends.max))
            yield node("Clip", ".", *limits)
        elif kind != "DequantizeLinear":
            yield kind, inputs, attributes


@pytest.mark.parametrize("seed", range(30))
def test_only_its_rounding_parts_a_quantized_source_from_the_reading(tmp_path, seed):
    steps = generated(np.random.default_rng(seed), is_quantized=True)
    reading = import_model(save(tmp_path, steps), task="regress").model
    expected = run(save(tmp_path, list(without_rounding(steps))), X * 3)[0]
    np.testing.assert_allclose(reading.predict(X * 3), expected, atol=1e-4)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (-0.4, 1.3)])
def test_an_output_saturates_where_the_source_does(tmp_path, low, high, bits):
    steps = [*quantizer(-1, 1), linear(12, 8), *quantizer(0, 4), linear(8, 3)]
    path = save(tmp_path, [*steps, *quantizer(low, high)])
    result = import_model(path, task="regress").quantize(bits=bits)
    predicted = result.model.predict(X)
    assert (predicted.min(), predicted.max()) == pytest.approx((low, high), abs=0.005)
    assert error(result.model, path) < 0.015
    assert result.added_layers == 0
    export(result.model, tmp_path / "back.onnx")
    assert error(result.model, tmp_path / "back.onnx") < 0.015


def test_a_relu_that_a_range_implies_comes_before_softmax(tmp_path):
    steps = [*quantizer(-1, 1), linear(12, 4), *quantizer(0, 3), node("Softmax"), *quantizer(0, 1)]
    path = save(tmp_path, steps)
    assert error(import_model(path).quantize().model, path) < 0.01


def test_limits_that_change_nothing_cost_no_layer(tmp_path):
    steps = [*quantizer(-1, 1), linear(12, 4), *quantizer(-9, 9), node("Tanh"), *quantizer(-1, 1)]
    path = save(tmp_path, [*steps, linear(4, 3), *quantizer(-6, 6), node("Softmax")])
    result = import_model(path).quantize()
    assert len(result.model.layers) == 2
    assert error(result.model, path) < 0.01


def test_an_autoencoder_that_saturates(tmp_path):
    path = save(tmp_path, [linear(12, 12), node("Clip", ".", single(-0.3), single(0.8))])
    model = import_model(path, task="anomaly").quantize(X, bits=16).model
    expected = np.square(run(path, X)[0] - X).mean(axis=1)
    np.testing.assert_allclose(model.score(X), expected, rtol=0.005)


@pytest.mark.parametrize(
    "first",
    [
        node("DequantizeLinear", ".", single(1 / 255)),
        node("DequantizeLinear", ".", single(np.linspace(0.002, 0.01, 12)), np.uint8(range(12))),
        node("Cast", to=TensorProto.FLOAT),
    ],
)
def test_a_source_that_takes_bytes(tmp_path, first):
    path = save(tmp_path, [first, linear(12, 4)], takes=TensorProto.UINT8)
    x = np.random.default_rng(1).integers(256, size=(200, 12), dtype=np.uint8)
    assert error(import_model(path, task="regress").quantize().model, path, x) < 0.001


@pytest.mark.parametrize(
    "steps",
    [
        [
            node("QuantizeLinear", ".", single(0.02), output_dtype=TensorProto.INT8),
            node("DequantizeLinear", ".", single(0.02)),
        ],
        [quantizer(-2, 2)[0], quantizer(-1, 7)[1]],
        [quantizer(-2, 2)[0], node("Cast", to=TensorProto.FLOAT)],
        quantizer(-1, 2, np.int16),
    ],
)
def test_every_way_to_quantize_and_read_back(tmp_path, steps):
    path = save(tmp_path, [linear(12, 4), *steps], opset=21)
    assert error(import_model(path, task="regress").quantize(X, bits=16).model, path) < 0.003


def test_an_output_that_stands_still_is_no_disagreement(tmp_path):
    steps = [linear(12, 2), node("Add", ".", single([0, -19])), node("Sigmoid")]
    path = save(tmp_path, steps)
    assert error(import_model(path, task="regress").quantize(X, bits=16).model, path) < 0.001


def test_a_model_that_no_width_holds_is_refused(tmp_path):
    difference = node("MatMul", ".", single(np.eye(12, 1) - np.eye(12, 1, -1)))
    x = X[:, :1] + X / 1e5
    with pytest.raises(UmlpError, match="even 16 bits"):
        import_model(save(tmp_path, [difference]), task="regress").quantize(x)


def test_log_softmax_is_no_regression(tmp_path):
    with pytest.raises(UmlpError, match="log-softmax with --task regress"):
        import_model(save(tmp_path, [linear(12, 4), node("LogSoftmax")]), task="regress")


@pytest.mark.parametrize("last", [[], [node("ArgMax", axis=1)]])
def test_a_misread_model_is_not_saved(tmp_path, monkeypatch, last):
    monkeypatch.setitem(reader.ACTIVATIONS, "Tanh", "sigmoid")
    path = save(tmp_path, [linear(12, 4), node("Tanh"), linear(4, 3), node("Softmax"), *last])
    with pytest.raises(UmlpError, match="disagrees with ONNX Runtime"):
        import_model(path).quantize(X)
    output = tmp_path / "m.umlp"
    arguments = ["import", str(path), "--input-range", "-1,1", "-o", str(output)]
    assert CliRunner().invoke(main, arguments).exit_code
    assert not output.exists()


def test_a_misreading_that_the_data_hides_is_found_across_the_range(tmp_path, monkeypatch):
    monkeypatch.setitem(reader.ACTIVATIONS, "Tanh", "linear")
    path = save(tmp_path, [node("MatMul", ".", single(np.eye(12))), node("Tanh")])
    with pytest.raises(UmlpError, match="on made-up samples"):
        import_model(path, task="regress", input_range=(-2, 2)).quantize(X / 100)


def test_without_the_runtime_the_report_says_so(tmp_path, monkeypatch):
    path = save(tmp_path, [linear(12, 3), node("Softmax")])
    arguments = ["import", str(path), "--input-range", "-1,1", "-o", str(tmp_path / "m.umlp")]
    assert "with ONNX Runtime's own outputs" in CliRunner().invoke(main, arguments).output
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    report = CliRunner().invoke(main, arguments).output
    assert "with umlp's own reading" in report
    assert "pip install onnxruntime" in report


@pytest.mark.parametrize("bits", [None, 8])
def test_inputs_unlike_the_calibration_data_are_right_too(tmp_path, bits):
    path = save(tmp_path, [linear(12, 16), node("Relu"), linear(16, 3), node("Softmax")])
    x = X[run(path, X / 3)[0].max(axis=1) > 0.5] / 3  # near ties would take 16 bits
    result = import_model(path, input_range=(-1, 1)).quantize(x, bits=bits)
    assert (result.bits, result.fidelity.fault) == ((8, 8), "")
    assert "with room" in result.reason
    assert error(result.model, path) < 0.02


def test_a_model_that_is_right_only_on_its_data_is_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(quantize, "choose", lambda model, x, **how: choose(model, X / 100, **how))
    path = save(tmp_path, [linear(12, 16), node("Relu"), linear(16, 3), node("Softmax")])
    imported = import_model(path, input_range=(-3, 3))
    with pytest.raises(UmlpError, match=r"even 16 bits would move .* on made-up samples"):
        imported.quantize(X / 10)
    assert "made-up samples" in imported.quantize(X / 10, bits=16).fidelity.fault


@pytest.mark.parametrize("seed", [14, 17])
def test_a_sources_own_rounding_is_measured_against_its_whole_range(tmp_path, seed):
    """Each graph has an output that moves by only a few of its steps."""
    path = save(tmp_path, generated(np.random.default_rng(seed), is_quantized=True))
    result = import_model(path, task="regress").quantize(X)
    assert max(comparison.deviation for comparison in result.comparisons) < 0.03
    assert error(result.model, path) < 0.02


def test_an_anomaly_model_need_only_give_the_same_verdicts(tmp_path):
    path = save(tmp_path, [linear(12, 4), node("Relu"), linear(4, 12), node("Sigmoid")])
    x = (X + 1) / 2
    model = import_model(path, task="anomaly").quantize(x).model
    np.testing.assert_allclose(model.score(x), np.square(run(path, x)[0] - x).mean(1), atol=0.003)


@pytest.mark.parametrize("bits", [8, 16])
def test_a_model_file_is_written_only_if_it_needs_no_saturation(tmp_path, bits):
    def imported(top):
        clip = node("Clip", ".", single(0), single(top))
        path = save(tmp_path, [linear(12, 8), clip, linear(8, 1), node("Sigmoid")])
        return import_model(path, input_range=(-1, 1)).quantize(X, bits=bits).model

    with pytest.raises(UmlpError, match="cannot hold this model's saturation"):
        export(imported(top=1), tmp_path / "m.model")
    assert not (tmp_path / "m.model").exists()
    export(imported(top=20), tmp_path / "m.model")
    assert error(import_model(tmp_path / "m.model").model, tmp_path / "m.onnx") < 0.01


def corners_and_noise(count, end):
    random = np.random.default_rng(1)
    return single(
        [*random.uniform(-end, end, (500, count)), *random.choice([-end, end], (1500, count))]
    )


@pytest.mark.parametrize("last", [[], [node("Softmax")]])
@pytest.mark.parametrize("end", [2, 16])
def test_a_stated_range_has_room_however_quiet_the_data(tmp_path, end, last):
    steps = [linear(12, 32), node("Relu"), linear(32, 16, 1), node("Relu"), linear(16, 3, 2)]
    path = save(tmp_path, [*steps, *last])
    imported = import_model(path, task="classify" if last else "regress", input_range=(-end, end))
    model, x = imported.quantize(X).model, corners_and_noise(12, end)
    expected = run(path, x)[0]
    assert np.abs(model.predict(x) - expected).max() < (0.1 if last else 0.03 * expected.std())


def test_a_stated_range_has_room_in_a_convolution(tmp_path):
    filters = single(np.random.default_rng(0).normal(0, 0.4, (6, 1, 5)))
    steps = [node("Conv", ".", filters), node("Relu"), node("Flatten"), linear(48, 2)]
    path, x = save(tmp_path, steps, ("batch", 1, 12)), corners_and_noise(12, 6)
    model = import_model(path, task="regress", input_range=(-6, 6)).quantize(X).model
    expected = run(path, x)[0]
    assert np.abs(model.predict(x) - expected).max() < 0.05 * expected.std()


def test_a_range_too_wide_for_the_data_is_refused(tmp_path):
    path = save(tmp_path, [linear(12, 16), node("Relu"), linear(16, 1)])
    with pytest.raises(UmlpError, match="narrower --input-range"):
        import_model(path, task="regress", input_range=(-1e4, 1e4)).quantize(X)


@pytest.mark.parametrize("filters", [0, 4])
def test_made_up_samples_do_not_widen_an_8_bit_source(tmp_path, filters):
    weights = single(np.random.default_rng(0).normal(0, 0.4, (filters, 1, 3)))
    first = [node("Conv", ".", weights), *quantizer(0, 2), node("Flatten")] if filters else []
    steps = [*quantizer(-1, 1), *first, linear(10 * filters or 12, 200), *quantizer(0, 4)]
    steps += [linear(200, 8), *quantizer(-6, 6), node("Softmax")]
    path = save(tmp_path, steps, ("batch", 1, 12) if filters else ("batch", 12))
    result = import_model(path).quantize()
    assert (set(result.bits), result.reason) == ({8}, "as in the source")
    assert error(result.model, path) < 0.02


def test_the_reason_for_8_bits_claims_only_what_was_measured(tmp_path):
    path = save(tmp_path, [linear(12, 3), node("Softmax")])
    sure = X[run(path, X)[0].max(axis=1) > 0.6]
    assert "lose little on the calibration samples" in import_model(path).quantize(sure).reason
    path = save(tmp_path, [node("Conv", ".", single(np.ones((2, 1, 3))))], ("batch", 1, 12))
    assert import_model(path, task="regress").quantize(X).reason == "convolutions have 8"
