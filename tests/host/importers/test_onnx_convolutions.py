"""Convolutional ONNX files, float and quantized, against ONNX Runtime."""

import numpy as np
import pytest
from click.testing import CliRunner
from onnxruntime import quantization
from PIL import Image

from onnx_graphs import node, run, save
from umlp_host import UmlpError, export, import_model, load
from umlp_tools.cli import main

RANDOM = np.random.default_rng(0)
# Each channel has a level of its own, or a mean would be the same for all samples.
PLANES = np.float32(RANDOM.uniform(-1, 1, (60, 3, 9, 8)) + RANDOM.normal(size=(60, 3, 1, 1)))
SERIES = np.float32(RANDOM.uniform(-1, 1, (60, 2, 21)) + RANDOM.normal(size=(60, 2, 1)))


def single(values):
    return np.array(values, np.float32)


def conv(inputs, outputs, kernel=(3, 3), source=".", random=RANDOM, **how):
    weights = random.normal(size=(outputs, inputs // how.get("group", 1), *kernel))
    bias = random.normal(0, 0.3, outputs)
    return node("Conv", source, single(weights / np.sqrt(weights[0].size)), single(bias), **how)


def norm(channels, random=RANDOM, signs=(1,)):
    gamma = random.uniform(0.5, 1.5, channels) * random.choice(signs, channels)
    parts = gamma, *random.normal(0, 0.3, (2, channels)), random.uniform(0.5, 2, channels)
    return node("BatchNormalization", ".", *map(single, parts))


def head(inputs, random=RANDOM):
    weights = single(random.normal(size=(inputs, 4)) / np.sqrt(inputs))
    return [node("Flatten"), node("Gemm", ".", weights, single(random.normal(0, 0.1, 4)))]


def saved(folder, steps, x=PLANES, **how):
    return save(folder, steps, ("n", *x.shape[1:]), **how)


def rows(x):
    return np.moveaxis(x, 1, -1).reshape(len(x), -1)


def error(model, path, x=PLANES):
    expected = run(path, x)[0]
    return np.sqrt(np.mean((model.predict(rows(x)) - expected) ** 2)) / np.ptp(expected)


def more_steps(random, shape, latest):
    channels, *sides = shape
    kernel = random.integers(1, np.minimum(sides, 3) + 1)
    how = {"strides": random.choice([1, 1, 2], len(sides)).tolist()}
    how["pads"] = random.integers(np.tile(kernel, 2)).tolist()
    same = {"auto_pad": str(random.choice(["SAME_UPPER", "SAME_LOWER"])), "random": random}
    match random.integers(13):
        case 0:
            return [conv(channels, random.integers(1, 7), kernel, random=random, **how)]
        case 1:
            groups = int(random.choice([n for n in range(1, channels + 1) if not channels % n]))
            count = groups * random.integers(1, 3)
            return [conv(channels, count, kernel, group=groups, strides=how["strides"], **same)]
        case 2:
            wide = {"dilations": [2] * len(sides), "pads": [2] * (2 * len(sides))}
            return [conv(channels, 4, kernel, random=random, **wide)]
        case 3 | 4 as which:
            how |= {"kernel_shape": kernel.tolist(), "ceil_mode": int(random.integers(2))}
            if which == 3:
                return [node("MaxPool", **how)]
            return [node("AveragePool", count_include_pad=int(random.integers(2)), **how)]
        case 5:
            pads = np.pad(random.integers(3, size=(2, len(sides))), ((0, 0), (2, 0)))
            return [node("Pad", ".", pads.ravel(), single(random.choice([0, 0, -0.7, 3])))]
        case 6:
            before = [norm(channels, random), node("Relu")][: random.integers(3)]
            branch = conv(channels, channels, kernel, **same)
            return [*before, branch, node(str(random.choice(["Add", "Sub"])), latest, ".")]
        case 7:
            return [norm(channels, random, signs=(1, 1, -1)[: random.integers(2, 4)])]
        case 8:
            return [node("Clip", ".", single(random.choice([0, -0.5, 0.2])), single(1.5))]
        case 9:
            return [node(str(random.choice(["Mul", "Add"])), ".", single(random.normal()))]
        case 10 if latest != "x":
            return [node("LeakyRelu", alpha=0.2)]
    return [node("Relu")]


def generated(folder, seed):
    random, x = np.random.default_rng(seed), SERIES if seed % 3 == 0 else PLANES
    steps, shape = [], x.shape[1:]
    for count in range(random.integers(2, 8)):
        if count == 1:
            steps.append(conv(shape[0], 4, [1] * len(shape[1:]), random=random))
        else:
            steps += more_steps(random, shape, len(steps) - 1 if steps else "x")
        shape = run(saved(folder, steps, x, opset=22), x[:1])[0].shape[1:]
    if random.random() < 0.4:
        axes = np.arange(2, x.ndim)
        ends = node("GlobalAveragePool"), node("GlobalMaxPool"), node("ReduceMean", ".", axes)
        steps.append(ends[random.integers(3)])
        shape = shape[:1]
    return saved(folder, steps + head(np.prod(shape), random), x, opset=22), x


@pytest.mark.parametrize("seed", range(40))
def test_generated_graphs(tmp_path, seed):
    path, x = generated(tmp_path, seed)
    imported = import_model(path, task="regress")
    assert error(imported.model, path, x) < 1e-5
    if seed % 2:
        return
    model = imported.quantize(x).model
    assert error(model, path, x) < 0.02
    export(model, tmp_path / "back.onnx")
    again = import_model(tmp_path / "back.onnx").quantize().model
    assert [layer.kind for layer in again.layers] == [layer.kind for layer in model.layers]
    before, after = model.predict(rows(x)), again.predict(rows(x))
    assert np.sqrt(np.mean((before - after) ** 2)) < 0.01 * np.ptp(before)


def residual_network():
    return [
        *(conv(3, 6, pads=[1] * 4), node("Relu"), conv(6, 6, pads=[1] * 4, group=6)),
        *(node("Add", ".", 1), node("Relu"), node("MaxPool", kernel_shape=[2, 2])),
        *(node("Pad", ".", np.array([0, 0, 1, 0, 0, 0, 0, 1])), conv(6, 8)),
        *(node("AveragePool", kernel_shape=[2, 2]), node("GlobalAveragePool"), *head(8)),
    ]


class Samples(quantization.CalibrationDataReader):
    def __init__(self):
        self.feeds = iter([{"x": PLANES}])

    def get_next(self):
        return next(self.feeds, None)


@pytest.mark.parametrize(
    ("form", "values", "per_channel"),
    [("QDQ", "QInt8", True), ("QDQ", "QUInt8", False), ("QOperator", "QUInt8", True)],
)
def test_what_onnx_runtimes_own_quantizer_writes(tmp_path, form, values, per_channel):
    path = tmp_path / "q.onnx"
    quantization.quantize_static(
        saved(tmp_path, residual_network()),
        path,
        Samples(),
        quantization.QuantFormat[form],
        per_channel=per_channel,
        reduce_range=True,  # or its kernels overflow on some CPUs
        activation_type=quantization.QuantType[values],
    )
    result = import_model(path, task="regress").quantize()
    kinds = "convolution depthwise add pool convolution pool pool dense"
    assert [layer.kind for layer in result.model.layers] == kinds.split()
    assert np.abs(result.model.layers[0].weights).max() == 64  # the source's own
    assert result.compared_with == "ONNX Runtime's own outputs"
    assert error(result.model, path) < 0.015


def pooled(**how):
    return node("MaxPool", kernel_shape=[2, 2], **how)


BORDER = node("Pad", ".", np.array([0, 0, 1, 1, 0, 0, 1, 1]))
RELU, FIRST = node("Relu"), conv(3, 4)


@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        ([norm(3), conv(3, 4, pads=[1] * 4), norm(4), RELU], "convolution"),
        ([FIRST, pooled(), norm(4), RELU], "convolution pool"),
        ([FIRST, RELU, norm(4), pooled(), conv(4, 2)], "convolution pool convolution"),
        ([FIRST, RELU, norm(4), conv(4, 2, pads=[1] * 4)], "convolution rescale convolution"),
        ([BORDER, conv(3, 4, pads=[1] * 4), RELU, BORDER, pooled()], "convolution pool"),
        ([FIRST, BORDER, pooled()], "convolution depthwise pool"),
        ([conv(3, 8), node("Tanh")], "convolution lookup"),
        ([conv(3, 1), conv(1, 4)], "convolution convolution"),
        ([FIRST, conv(4, 5, (7, 6)), node("Tanh"), conv(5, 2, (1, 1))], "convolution dense dense"),
        ([FIRST, node("GlobalAveragePool"), node("Sigmoid")], "convolution pool dense"),
    ],
)
def test_a_step_gets_a_layer_only_if_it_cannot_be_folded(tmp_path, steps, kinds):
    path = saved(tmp_path, steps)
    imported = import_model(path, task="regress")
    assert [layer.kind for layer in imported.model.layers] == kinds.split()
    expected = rows(run(path, PLANES)[0])  # a result that is an image is interleaved too
    np.testing.assert_allclose(imported.model.predict(rows(PLANES)), expected, atol=1e-4)
    assert imported.quantize(PLANES).fidelity.deviation < 0.03


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([node("ConvTranspose", ".", single(np.ones((3, 1, 2, 2))))], "ConvTranspose"),
        ([node("RNN"), node("Loop")], "(?s)RNN.*Loop"),
        ([FIRST, pooled(dilations=[2, 2])], "dilated pooling"),
        ([FIRST, node("ReduceMean", axes=[1])], "along anything but height"),
        ([conv(3, 4, (10, 3))], "does not fit its 9x8 input"),
    ],
)
def test_anything_else_is_refused_by_name(tmp_path, steps, message):
    with pytest.raises(UmlpError, match=message):
        import_model(saved(tmp_path, steps), task="regress")


def test_a_source_that_transposes_its_images_first_takes_them_as_they_are(tmp_path):
    images = np.moveaxis(PLANES, 1, -1).copy()
    steps = [node("Transpose", perm=[0, 3, 1, 2]), FIRST, node("Transpose", perm=[0, 2, 3, 1])]
    imported = import_model(path := saved(tmp_path, steps + head(168), images), task="regress")
    assert imported.inputs.phrase.startswith("9x8x3 as in the source")
    np.testing.assert_allclose(
        imported.model.predict(rows(PLANES)), run(path, images)[0], atol=1e-4
    )


def test_a_dense_layer_may_give_an_image(tmp_path):
    x = PLANES[:, 0, 0]
    steps = [node("MatMul", ".", single(RANDOM.normal(size=(8, 60)))), RELU]
    steps += [node("Reshape", ".", np.array([-1, 3, 5, 4])), FIRST, *head(24)]
    path = saved(tmp_path, steps, x)
    assert error(import_model(path, task="regress").quantize(x).model, path, x) < 0.01


def test_a_float_channel_that_bytes_cannot_tell_from_a_constant_is_removed(tmp_path):
    first = conv(3, 4)
    _, (_, weights, bias), _ = first
    weights[2], bias[2] = weights[2] * 1e-7, -0.01
    path = saved(tmp_path, [first, RELU, conv(4, 2, pads=[1] * 4), *head(84)])
    result = import_model(path, task="regress").quantize(PLANES)
    assert result.removed == (1, 27 + 18)
    assert error(result.model, path) < 0.01


def test_a_batch_that_the_file_fixes(tmp_path):
    path = save(tmp_path, [norm(3), FIRST, norm(4), *head(168)], (2, 3, 9, 8))
    found = import_model(path, task="regress").quantize(PLANES).model.predict(rows(PLANES[:2]))
    expected = run(path, PLANES[:2])[0]
    np.testing.assert_allclose(found, expected, atol=np.ptp(expected) / 30)


class TestTheCommand:
    PIXELS = RANDOM.integers(256, size=PLANES.shape, dtype=np.uint8)

    @pytest.fixture(autouse=True)
    def files(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "images").mkdir()
        for index, planes in enumerate(self.PIXELS):
            Image.fromarray(np.moveaxis(planes, 0, -1)).save(f"images/{index}.png")
        np.save("planes.npy", self.PIXELS)
        np.save("rows.npy", rows(self.PIXELS))
        np.save("turned.npy", self.PIXELS.transpose(0, 3, 2, 1))
        saved(tmp_path, [FIRST, RELU, *head(168)])

    def umlp(self, options):
        line = f"import m.onnx --task regress --input-mean 10,90,200 --input-std 64 {options}"
        return CliRunner().invoke(main, line.split(), catch_exceptions=False)

    @pytest.mark.parametrize("data", ["images", "planes.npy", "rows.npy --layout channels-first"])
    def test_takes_samples_in_either_layout_and_says_which_the_model_has(self, data):
        report = self.umlp(f"--calibrate {data}").output
        assert "9x8x3, interleaved from the source's 3x9x8" in report
        assert ("were interleaved" in report) == (data == "planes.npy")
        expected = run("m.onnx", (self.PIXELS - single([10, 90, 200])[:, None, None]) / 64)[0]
        found = load("model.umlp").predict(rows(self.PIXELS))
        np.testing.assert_allclose(found, expected, atol=np.ptp(expected) / 50)

    @pytest.mark.parametrize(
        ("data", "message"),
        [
            ("rows.npy", "could be either"),
            ("turned.npy", "a sample has 8x9x3"),
            ("planes.npy --layout as-is", "leave out --layout"),
        ],
    )
    def test_never_guesses(self, tmp_path, data, message):
        assert message in self.umlp(f"--calibrate {data}").output
        assert not (tmp_path / "model.umlp").exists()


def test_a_series_from_a_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = saved(tmp_path, [conv(2, 4, [5]), RELU, *head(68)], SERIES)
    np.savetxt("log.csv", rows(SERIES).reshape(-1, 2), delimiter=",")
    line = "import m.onnx --task regress"
    assert "does not suit" in CliRunner().invoke(main, f"{line} --window 2").output
    report = CliRunner().invoke(main, f"{line} --window 21 --calibrate log.csv").output
    assert "21x2, interleaved from the source's 2x21" in report
    assert load("model.umlp").description.window == 21
    assert error(load("model.umlp"), path, SERIES) < 0.01


def test_many_classes_do_not_hide_a_model_that_bytes_cannot_hold(tmp_path):
    faint = conv(3, 4)
    _, (_, weights, _), _ = faint
    weights[0] *= 300  # one channel takes the whole range, and counts for little
    scores = single(RANDOM.normal(0, 3, (4, 2000)) * [[1e-6], [1], [1], [1]])
    steps = [faint, node("GlobalMaxPool"), node("Flatten"), node("MatMul", ".", scores)]
    with pytest.raises(UmlpError, match="8-bit values would move the outputs"):
        import_model(saved(tmp_path, [*steps, node("Softmax")])).quantize(PLANES)
