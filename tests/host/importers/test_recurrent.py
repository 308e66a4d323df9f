"""LSTM and GRU from each format, against its own runtime. Keras's are checked by ONNX Runtime."""

import numpy as np
import onnx
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from click.testing import CliRunner

import onnx_graphs
from keras_files import layer, model, save_archive, save_h5
from onnx_graphs import node
from tflite_files import BUILT_IN, File, X
from umlp_host import UmlpError, export, import_model, load
from umlp_tools.cli import main

READINGS, CHANNELS, UNITS = 3, 4, 5  # X has rows of 12
GATES = {"LSTM": 4, "GRU": 3}
TIME_FIRST = node("Transpose", ".", perm=[1, 0, 2])
RANDOM = np.random.default_rng(0)


def weights(*shape):
    return RANDOM.normal(0, 0.5, shape).astype(np.float32)


def ints(*values):
    return np.array(values)


def kinds(imported):
    return [each.kind for each in imported.model.layers]


def assert_agrees(imported, expected, x=X, read=1e-5, rounded=0.01):
    expected = expected.reshape(len(x), -1)
    assert np.abs(imported.model.predict(x) - expected).max() < read * np.ptp(expected)
    found = imported.quantize(x).model.predict(x)
    assert np.sqrt(np.square(found - expected).mean()) < rounded * np.ptp(expected)


def cell(kind, *others, channels=CHANNELS, **attributes):
    ways, rows = 2 if attributes.get("direction") == "bidirectional" else 1, GATES[kind] * UNITS
    stored = weights(ways, rows, channels), weights(ways, rows, UNITS), weights(ways, 2 * rows)
    return node(kind, ".", *stored, *others, hidden_size=UNITS, **attributes)


def saved(folder, steps, shape=("batch", READINGS, CHANNELS), result=0, **how):
    """The last recurrent node gives its output number `result`."""
    stored = onnx.load(path := onnx_graphs.save(folder, steps, shape, **how))
    *_, last = (each for each in stored.graph.node if each.op_type in GATES)
    last.output[:] = [""] * result + last.output[:]
    onnx.save(stored, path)
    return path


def by_onnx_runtime(path, x=X):
    return np.array([onnx_graphs.run(path, row)[0] for row in x])


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize("result", [0, 1])
@pytest.mark.parametrize(
    ("kind", "how"), [("LSTM", {}), ("GRU", {}), ("GRU", {"linear_before_reset": 1})]
)
def test_onnx_cells_give_the_sequence_or_its_end(tmp_path, kind, how, result, direction):
    batch_first = node("Transpose", ".", perm=[1, 0, 2] if result else [2, 0, 1, 3])
    steps = [TIME_FIRST, cell(kind, direction=direction, **how), batch_first]
    path = saved(tmp_path, steps, result=result)
    assert_agrees(import_model(path, task="regress"), by_onnx_runtime(path, X[:40]), X[:40])


@pytest.mark.parametrize("result", [0, 1])
@pytest.mark.parametrize("kind", GATES)
def test_onnx_cells_may_take_the_batch_first(tmp_path, kind, result):
    """ONNX Runtime cannot run that layout, so it runs the other between transposes."""
    usual = kind, operands, attributes = cell(kind, direction="bidirectional")
    batch_first = node("Transpose", ".", perm=[1, 0, 2] if result else [2, 0, 1, 3])
    path = saved(tmp_path, [TIME_FIRST, usual, batch_first], result=result)
    expected = by_onnx_runtime(path, X[:40])
    steps = [(kind, operands, attributes | {"layout": 1})]
    path = saved(tmp_path, steps, result=result, opset=14)
    assert_agrees(import_model(path, task="regress"), expected, X[:40])


@pytest.mark.parametrize("batch", [1, 2])
def test_pytorchs_stack_computes_only_the_last_state(tmp_path, batch):
    zeros, squeeze = np.zeros((1, batch, UNITS), np.float32), node("Squeeze", ".", ints(1))
    steps = [TIME_FIRST, cell("LSTM", "", zeros, zeros), squeeze, cell("GRU", channels=UNITS)]
    steps += [squeeze, TIME_FIRST, node("Gather", ".", np.array(-1), axis=1)]
    steps += [node("Gemm", ".", weights(UNITS, 3), weights(3))]
    path = saved(tmp_path, steps, (batch, READINGS, CHANNELS))
    imported = import_model(path, task="regress")
    assert kinds(imported) == ["recurrent", "recurrent", "dense"]
    assert_agrees(imported, np.array([onnx_graphs.run(path, np.tile(r, batch))[0][0] for r in X]))


@pytest.mark.parametrize("has_convolution", [False, True])
def test_channels_first_are_interleaved(tmp_path, has_convolution):
    front = [node("Conv", ".", weights(CHANNELS, 2, 3)), node("Relu")] if has_convolution else []
    channels = 2 if has_convolution else CHANNELS
    steps = [*front, node("Transpose", ".", perm=[2, 0, 1]), cell("LSTM")]
    path = saved(tmp_path, steps, (1, channels, 12 // channels), result=1)
    interleaved = X.reshape(len(X), channels, -1).swapaxes(1, 2)
    imported = import_model(path, task="regress", layout="channels-first")
    assert kinds(imported) == ["convolution"] * has_convolution + ["recurrent"]
    assert_agrees(imported, by_onnx_runtime(path), interleaved.reshape(X.shape))


def test_time_may_come_before_a_batch_of_any_size(tmp_path):
    path = saved(tmp_path, [cell("GRU")], (READINGS, "batch", CHANNELS), result=1)
    runtime = import_model(path, task="regress").quantize(X)
    assert runtime.compared_with == "ONNX Runtime's own outputs"
    assert runtime.comparisons[0].deviation < 0.01


ONES = np.ones((1, 1, UNITS), np.float32)


@pytest.mark.parametrize(
    ("step", "result", "words"),
    [
        (cell("LSTM", clip=3.0), 0, "with clip"),
        (cell("LSTM", input_forget=1), 0, "input_forget"),
        (cell("GRU", activations=["Relu", "Tanh"]), 0, "activations other than"),
        (cell("GRU", np.array([2], np.int32)), 0, "sequence_lens"),
        (cell("GRU", "", ONES), 0, "initial state"),
        (cell("LSTM", "", "", ONES), 0, "initial state"),
        (cell("LSTM", "", "", "", weights(1, 3 * UNITS)), 0, "peepholes"),
        (cell("LSTM"), 2, "cell state"),
    ],
)
def test_onnx_settings_that_are_not_computed(tmp_path, step, result, words):
    with pytest.raises(UmlpError, match=words):
        import_model(saved(tmp_path, [TIME_FIRST, step], result=result), task="regress")


@pytest.mark.parametrize("direction", ["forward", "reverse"])
def test_an_export_imports_again(tmp_path, direction):
    path = saved(tmp_path, [TIME_FIRST, cell("GRU", direction=direction)], result=1)
    first = import_model(path, task="regress").quantize(X).model
    export(first, tmp_path / "again.onnx")
    again = import_model(tmp_path / "again.onnx")
    assert kinds(again) == ["recurrent"]
    assert_agrees(again, first.predict(X), read=0.002)


def lite_lstm(kind, left_out=(), given=(), activation="TANH", hidden=(1 / 255, 20), **options):
    """A file with one LSTM. Its operands at `left_out` are absent, and those `given` present."""
    shape = (READINGS, CHANNELS)
    file, operands = File(kind, shape=shape, flatten=False), [-1] * 24
    if options.get("timeMajor"):
        turned = file.values.reshape(-1, 1, CHANNELS)
        file.add("TRANSPOSE", turned, [file.tensor(np.array([1, 0, 2], np.int32))])
        file.graph.tensors[file.newest].shape = [READINGS, 1, CHANNELS]
    operands[0], steps = file.newest, np.abs(weights(9)) / 200 + 0.004
    for at in range(1, 9):
        stored = (weights(UNITS, CHANNELS if at < 5 else UNITS) / steps[at]).clip(-127, 127)
        real = (stored * steps[at]).astype(np.float32)
        operands[at] = file.tensor(*([real] if kind == "float" else [np.int8(stored), [steps[at]]]))
    for at in range(12, 16):
        bias, step = weights(UNITS), steps[at - 11] * file.step
        operands[at] = file.tensor(*([np.int32(bias / step), [step]] if kind == "int8" else [bias]))
    for at in given:
        operands[at] = file.tensor(weights(UNITS))

    def computed(shape, dtype=np.int8, step=1 / 255, zero=20):
        how = ([step], zero) if kind == "int8" else (None, 0)
        return file.tensor(np.zeros(shape, dtype if kind == "int8" else np.float32), *how, False)

    operands[18:20] = computed((1, UNITS)), computed((1, UNITS), np.int16, 2**-12, 0)
    for variable in operands[18:20]:
        file.graph.tensors[variable].isVariable = True
    file.newest = computed([*file.graph.tensors[operands[0]].shape[:2], UNITS])
    fused = getattr(schema.ActivationFunctionType, activation)
    file.operator(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        [-1 if at in left_out else each for at, each in enumerate(operands)],
        file.newest,
        schema.UnidirectionalSequenceLSTMOptionsT(fused, **options),
    )
    if kind == "int8":
        file.graph.operators[-1].intermediates = [computed(0, np.int8, *hidden) for _ in range(5)]
    return file


def by_litert(path):
    lite, results = Interpreter(str(path), **BUILT_IN), []
    lite.allocate_tensors()
    (source,), (result,) = lite.get_input_details(), lite.get_output_details()
    step, zero = source["quantization"]
    for row in np.rint(X / step + zero).clip(-128, 127) if step else X:
        lite.reset_all_variables()
        lite.set_tensor(source["index"], row.astype(source["dtype"]).reshape(source["shape"]))
        lite.invoke()
        results.append(lite.get_tensor(result["index"]).astype(float))
    step, zero = result["quantization"]
    return (np.array(results) - zero) * (step or 1)


@pytest.mark.parametrize(
    ("kind", "how"),
    [
        ("float", {}),
        ("float", {"cellClip": 0.3}),
        ("float", {"timeMajor": True}),
        ("float", {"left_out": (1, 5, 12)}),
        ("hybrid", {"cellClip": 10.0}),
        ("int8", {"cellClip": 10.0}),
        ("int8", {"cellClip": 10.0, "hidden": (1 / 200, 17)}),  # unlike the state and the result
    ],
)
def test_tflites_fused_lstm(tmp_path, kind, how):
    path = lite_lstm(kind, **how).save(tmp_path)
    imported = import_model(path, task="regress")
    assert kinds(imported) == ["recurrent"]
    assert_agrees(imported, by_litert(path), read=1e-5 if kind == "float" else 0.04)


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({"given": (9, 10, 11)}, "peepholes"),
        ({"given": (16,)}, "projection"),
        ({"given": range(20, 24)}, "layer normalization"),
        ({"activation": "RELU"}, "activation RELU"),
    ],
)
def test_tflite_settings_that_are_not_computed(tmp_path, how, words):
    with pytest.raises(UmlpError, match=words):
        import_model(lite_lstm("float", **how).save(tmp_path), task="regress")


def keras_cell(step, name="cell", way=0, **config):
    """The Keras layer that computes what an ONNX node does."""
    kind, (_, kernel, feedback, biases), attributes = step
    rows = np.arange(GATES[kind] * UNITS).reshape(-1, UNITS)
    rows = (rows[[0, 2, 3, 1]] if kind == "LSTM" else rows).ravel()
    resets_after = bool(attributes.get("linear_before_reset"))
    biases = biases[way].reshape(2, -1)[:, rows]
    stored = kernel[way, rows].T, feedback[way, rows].T, biases if resets_after else biases.sum(0)
    config = {"activation": "tanh", "recurrent_activation": "sigmoid", "dropout": 0.2} | config
    return layer(kind, name, *stored, units=UNITS, reset_after=resets_after, **config)


def keras_files(folder, *layers, readings=READINGS):
    start = layer("InputLayer", "in", batch_shape=[1, readings, CHANNELS])
    whole = model("Sequential", "whole", start, *layers)
    nested = model("Sequential", "whole", start, model("Sequential", "inner", *layers))
    yield save_h5(folder / "m.h5", whole)
    yield save_h5(folder / "nested.h5", nested, "inner/{}")
    yield save_archive(folder / "m.keras", whole, "layers/", 1)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("kind", "how"), [("LSTM", {}), ("GRU", {}), ("GRU", {"linear_before_reset": 1})]
)
def test_keras_cells(tmp_path, kind, how, backwards):
    step = cell(kind, direction="reverse" if backwards else "forward", **how)
    expected = by_onnx_runtime(saved(tmp_path, [TIME_FIRST, step]), X[:40])
    expected = expected[:, ::-1] if backwards else expected  # Keras gives them as it makes them
    for is_whole in (False, True):
        own = keras_cell(step, go_backwards=backwards, return_sequences=is_whole)
        for path in keras_files(tmp_path, own):
            wanted = expected if is_whole else expected[:, -1]
            assert_agrees(import_model(path, task="regress"), wanted, X[:40])


@pytest.mark.parametrize("mode", ["concat", "ave"])
def test_keras_bidirectional(tmp_path, mode):
    step = cell("LSTM", direction="bidirectional")
    expected = by_onnx_runtime(saved(tmp_path, [TIME_FIRST, step]))
    forward, backward = (keras_cell(step, way=way, return_sequences=True) for way in (0, 1))
    stored = *forward["weights"], *backward["weights"]
    both = layer("Bidirectional", "both", *stored, layer=forward, merge_mode=mode)
    for path in keras_files(tmp_path, both):
        wanted = expected if mode == "concat" else expected.mean(axis=2)
        assert_agrees(import_model(path, task="regress"), wanted)


def test_keras_autoencoder_with_normalization_between(tmp_path, monkeypatch):
    # The last layer gives bytes, which are refused for weights that leave one output nearly still.
    monkeypatch.setitem(globals(), "RANDOM", np.random.default_rng(0))
    first, second = cell("GRU"), cell("LSTM", channels=UNITS)
    parts = weights(UNITS), weights(UNITS), weights(UNITS), 1 + np.abs(weights(UNITS))
    dense = weights(UNITS, CHANNELS), weights(CHANNELS)
    steps = [
        TIME_FIRST,
        first,
        node("Gather", ".", ints(2, 2, 2)),
        node("Reshape", ".", ints(3, -1)),
    ]
    steps += [node("BatchNormalization", ".", *parts, epsilon=0.1), node("Unsqueeze", ".", ints(1))]
    steps += [second, node("MatMul", ".", dense[0]), node("Add", ".", dense[1])]
    expected = by_onnx_runtime(saved(tmp_path, steps))
    how = {"axis": -1, "epsilon": 0.1, "scale": True, "center": True}
    layers = keras_cell(first, "a"), layer("BatchNormalization", "b", *parts, **how)
    layers += layer("RepeatVector", "c", n=3), keras_cell(second, "d", return_sequences=True)
    layers += (layer("TimeDistributed", "e", *dense, layer=layer("Dense", "f")),)
    for path in keras_files(tmp_path, *layers):
        assert_agrees(import_model(path, task="regress"), expected)


def test_a_stateful_keras_layer_takes_rows_as_one_series(tmp_path):
    step = cell("LSTM")
    series = saved(tmp_path, [TIME_FIRST, step], (1, X.size // CHANNELS, CHANNELS))
    expected = onnx_graphs.run(series, X)[0][READINGS - 1 :: READINGS]
    for path in keras_files(tmp_path, keras_cell(step, stateful=True)):
        assert_agrees(imported := import_model(path, task="regress"), expected)
    export(imported.quantize(X).model, exported := tmp_path / "exported.onnx")
    assert onnx_graphs.run(exported, X)[0] == pytest.approx(expected.reshape(len(X), -1), abs=0.005)
    with pytest.raises(UmlpError, match="with state"):
        import_model(exported)


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({"activation": "relu"}, "LSTM 'cell' with the activation relu"),
        ({"recurrent_activation": "hard_sigmoid"}, "recurrent_activation hard_sigmoid"),
        ({"return_state": True}, "return_state"),
        ({"time_major": True}, "time_major"),
    ],
)
def test_keras_settings_that_are_not_computed(tmp_path, how, words):
    with pytest.raises(UmlpError, match=words):
        import_model(next(keras_files(tmp_path, keras_cell(cell("LSTM"), **how))), task="regress")


def test_keras_initial_state_is_refused(tmp_path):
    start = layer("InputLayer", "in", batch_shape=[1, READINGS, CHANNELS])
    second = keras_cell(cell("GRU"), "b") | {"reads": ("in", "a")}
    whole = model("Functional", "whole", start, keras_cell(cell("GRU"), "a"), second)
    with pytest.raises(UmlpError, match="initial state"):
        import_model(save_h5(tmp_path / "m.h5", whole), task="regress")


def test_the_commands_take_a_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = saved(tmp_path, [TIME_FIRST, cell("GRU")], result=1)
    np.savetxt("log.csv", X.reshape(-1, CHANNELS), delimiter=",")
    how = f"--task regress --window {READINGS} --calibrate log.csv -o m.umlp"
    for command in (f"import {path.name} {how}", "info m.umlp"):
        result = CliRunner().invoke(main, command)
        assert result.exit_code == 0, result.output
    assert "GRU" in result.output
    expected = by_onnx_runtime(path).reshape(len(X), -1)
    assert load("m.umlp").predict(X) == pytest.approx(expected, abs=0.003)
