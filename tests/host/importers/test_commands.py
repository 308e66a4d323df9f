"""umlp import and umlp export, with the .model format."""

import csv
import struct
import sys
from functools import cache

import numpy as np
import onnx
import onnxruntime
import pytest
from click.testing import CliRunner
from PIL import Image

from onnx_graphs import node, save
from umlp_host import import_model, load, quantize, train
from umlp_tools.cli import main

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-1, 1, (300, 4)).astype(np.float32)
PARTS = [RANDOM.normal(size=shape) for shape in ((5, 4), 5, (1, 5), 1)]
FUNCTIONS = [
    lambda z: 1 / (1 + np.exp(-z)),
    np.tanh,
    lambda z: z.clip(0),
    lambda z: np.maximum(z, z / 100),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("x.csv", X, delimiter=",")
    write_two_layer(2, 0)
    return tmp_path


def umlp(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def write_two_layer(hidden, output, dtype="<f4"):
    with open("m.model", "wb") as file:
        file.write(struct.pack("<5i", 5, 1, hidden, output, 4))
        file.writelines(part.astype(dtype).tobytes() for part in PARTS)


def two_layer(x, hidden, output, parts=PARTS):
    return FUNCTIONS[output](FUNCTIONS[hidden](x @ parts[0].T + parts[1]) @ parts[2].T + parts[3])


@pytest.mark.parametrize("dtype", ["<f4", "<f8"])
@pytest.mark.parametrize(("hidden", "output"), [(2, 0), (3, 1), (0, 2), (1, 3)])
def test_a_two_layer_file_keeps_its_values_and_answers(hidden, output, dtype):
    write_two_layer(hidden, output, dtype)
    umlp("import", "m.model", "--calibrate", "x.csv", "--bits", 16)
    model, expected = load("model.umlp"), two_layer(X, hidden, output)
    np.testing.assert_allclose(model.predict(X), expected, atol=0.005)
    assert np.mean(model.classify(X) == (expected[:, 0] > 0.5)) >= 0.99


@pytest.mark.parametrize("name", ["relu_float.model", "leaky_double.model"])
def test_the_original_programs_models(shared_data, name):
    digits = shared_data / "digits01"
    umlp("import", digits / name, "--calibrate", digits / "train")
    with open(digits / "expected.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["model"] == name]
    images = [Image.open(next((digits / "test").rglob(row["image"]))) for row in rows]
    predicted = load("model.umlp").predict([np.ravel(image.convert("L")) for image in images])
    assert len(rows) == 20
    np.testing.assert_allclose(predicted[:, 0], [float(r["probability"]) for r in rows], atol=0.02)


def test_scaling_labels_and_the_report():
    np.savetxt("raw.csv", raw := X * [2, 500, 2, 500] - 7, delimiter=",")
    np.savetxt("more.csv", raw[::-1], delimiter=",")
    options = "--input-mean", "-7", "--input-std", "2,500", "--labels", "non, sí", "-o", "a.umlp"
    report = umlp("import", "m.model", "--calibrate", "raw.csv", "more.csv", *options)
    model = load("a.umlp")
    assert model.description.labels == ("non", "sí")
    np.testing.assert_allclose(model.predict(raw), two_layer(X, 2, 0), atol=0.05)
    for words in ("4-5-1, classify", "600 calibration samples", "Same class", "RMS error"):
        assert words in report


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        (b"no\nyes, sir\n", ("no", "yes, sir")),
        ("\ufeffnon\r\nsí\r\n\r\n".encode(), ("non", "sí")),
        (b"crane\ncrane", ("crane (0)", "crane (1)")),
    ],
)
def test_labels_may_be_the_lines_of_a_file(folder, content, labels):
    (folder / "labels.txt").write_bytes(content)
    umlp("import", "m.model", "--input-range", "-1,1", "--labels", "labels.txt")
    assert load("model.umlp").description.labels == labels
    assert import_model("m.model", labels=folder / "labels.txt").model.description.labels == labels


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"\n<!DOCTYPE html>", "raw"),
    ],
)
def test_what_is_downloaded_in_place_of_a_model_is_named(folder, content, advice):
    (folder / "m.onnx").write_bytes(content)
    assert advice in umlp("import", "m.onnx", fails=True)


def test_a_range_serves_in_place_of_data():
    report = umlp("import", "m.model", "--input-range", "-1,1")
    assert "made-up samples" in report
    np.testing.assert_allclose(load("model.umlp").predict(X), two_layer(X, 2, 0), atol=0.002)


def test_a_log_is_cut_into_windows():
    np.savetxt("log.csv", X.reshape(-1, 2), delimiter=",")
    umlp("import", "m.model", "--calibrate", "log.csv", "--window", 2)
    assert load("model.umlp").description.window == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("m.model", "give --calibrate DATA with typical samples, or --input-range"),
        ("m.model x.csv", "give --calibrate x.csv"),
        ("m.model --input-range 1,0", "lower first"),
        ("m.model --input-range 0,1 --input-std 0", "above zero"),
        ("m.model --input-range 0,1 --input-mean 1,2,3", "3 means do not suit 4 inputs"),
        ("m.model --input-range 0,1 --input-mean a", "give numbers"),
        ("m.model --input-range 0,1 --labels a,b,c", "needs 2 labels"),
        ("m.model --input-range 0,1 --labels a,a", "labels must differ"),
        ("m.model --input-range 0,1 -o m.model", "is not a model"),
        ("m.model --input-range 0,1 -o nowhere/m.umlp", "no such folder"),
        ("m.model --input-range 0,1 --labels absent.txt", "No such file"),
        ("net.pt", "torch.onnx.export("),
        ("net.joblib", "from_sklearn"),
        ("net.bin", "expected a name ending in .onnx"),
        ("absent.onnx", "No such file"),
        (".", "folder"),
    ],
)
def test_mistakes_get_advice_and_write_nothing(folder, arguments, message):
    assert message in umlp("import", *arguments.split(), fails=True)
    assert not (folder / "model.umlp").exists()


@pytest.mark.parametrize("content", [b"", b"not a model", b"\x1c\0\0\0TFL3" + bytes(range(99))])
@pytest.mark.parametrize("suffix", [".onnx", ".tflite", ".h5", ".keras", ".model"])
def test_a_damaged_file_is_named(folder, suffix, content):
    (folder / f"bad{suffix}").write_bytes(content)
    assert umlp("import", f"bad{suffix}", fails=True).startswith(f"Error: bad{suffix}: ")


@pytest.mark.parametrize(("module", "name"), [("onnx", "onnx"), ("tflite",) * 2, ("h5py", "keras")])
def test_a_missing_library_gives_its_install_command(folder, monkeypatch, module, name):
    monkeypatch.setitem(sys.modules, module, None)
    (folder / f"m.{name}").touch()
    assert f'pip install ".[{name}]"' in umlp("import", f"m.{name}", fails=True)


def trained(*arguments, **options):
    model, raw = _trained(*arguments, **options)
    model.save("m.umlp")
    return model, raw


@cache
def _trained(task, hidden=(8,), bits=16):
    raw = X * [1, 10, 100, 1000] + 3
    y = {"classify": np.where(X[:, 0] > X[:, 1], "a", "b"), "regress": raw[:, 1:3] ** 2}.get(task)
    model = quantize(train(raw, y, task=task, hidden=hidden, epochs=20), raw, bits=bits)
    return model, raw.astype(np.float32)


@pytest.mark.parametrize("task", ["classify", "regress", "anomaly"])
def test_onnx_goes_out_and_comes_back(task):
    model, raw = trained(task, (3,) if task == "anomaly" else (8,))
    umlp("export", "m.umlp", "-o", "m.onnx")
    onnx.checker.check_model("m.onnx", full_check=True)
    beyond = np.concatenate([raw, raw[:5] * [1, 1, 1, 100]], dtype=np.float32)
    (outputs,) = onnxruntime.InferenceSession("m.onnx").run(None, {"input": beyond})
    tolerance = np.ptp(outputs) / 200
    np.testing.assert_allclose(outputs, model.predict(beyond), atol=tolerance)
    np.save("raw.npy", raw)
    umlp("import", "m.onnx", "--calibrate", "raw.npy", "--bits", 16)
    back = load("model.umlp")
    assert back.description == model.description
    np.testing.assert_allclose(back.predict(beyond), outputs, atol=tolerance)
    if task == "anomaly":
        np.testing.assert_allclose(back.score(raw), model.score(raw), rtol=0.02, atol=1e-4)


def test_an_export_replaces_only_an_unedited_onnx_export(folder):
    for hidden in (8, 9):
        trained("classify", (hidden,))
        umlp("export", "m.umlp", "-o", "out.onnx")
    assert "4-9-" in umlp("import", "out.onnx", "--input-range", "0,9")
    edited = onnx.load("out.onnx")  # as if tuned elsewhere
    edited.graph.initializer[0].raw_data = bytes(16)
    onnx.save(edited, "out.onnx")
    (folder / "notes.onnx").write_text("my notes")
    for name in ("out.onnx", "notes.onnx", "m.model"):
        content = (folder / name).read_bytes()
        assert "umlp's own export" in umlp("export", "m.umlp", "-o", name, fails=True)
        assert (folder / name).read_bytes() == content


def test_an_export_keeps_off_the_source_that_it_came_from(folder):
    weights = PARTS[0].T.astype(np.float32)
    source = save(folder, [node("MatMul", ".", weights), node("Softmax")], ("batch", 4))
    before = source.read_bytes()
    umlp("import", source, "--calibrate", "x.csv")
    umlp("export", "model.umlp", "-o", source, fails=True)
    assert source.read_bytes() == before


def test_bits_that_lose_too_much_fail_and_replace_nothing(folder):
    arguments = "import", "m.model", "--calibrate", "x.csv"
    assert "replaced nothing" in umlp(*arguments, "--bits", 4, fails=True)
    umlp(*arguments)
    good = (folder / "model.umlp").read_bytes()
    assert "not saved" in umlp(*arguments, "--bits", 4, fails=True)
    assert (folder / "model.umlp").read_bytes() == good


def test_two_classes_fit_a_two_layer_file(folder):
    model, raw = trained("classify", bits=8)
    umlp("export", "m.umlp", "-o", "out.model")
    stored = (folder / "out.model").read_bytes()
    assert struct.unpack_from("<5i", stored) == (8, 1, 2, 0, 4)
    first, bias, second, last = np.split(np.frombuffer(stored[20:], "<f4"), [32, 40, 48])
    exported = two_layer(raw, 2, 0, [first.reshape(8, 4), bias, second[None], last])
    np.testing.assert_allclose(exported[:, 0], model.predict(raw)[:, 1], atol=0.05)


@pytest.mark.parametrize(
    ("task", "hidden", "name", "message"),
    [
        ("classify", (4, 4), "a.model", "2 hidden layers"),
        ("regress", (4,), "a.model", "a linear layer"),
        ("regress", (4,), "a.tflite", "must end in .onnx or .model"),
    ],
)
def test_what_does_not_fit_is_not_exported(folder, task, hidden, name, message):
    trained(task, hidden)
    assert message in umlp("export", "m.umlp", "-o", name, fails=True)
    assert not (folder / name).exists()
