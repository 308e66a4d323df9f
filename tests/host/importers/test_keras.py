"""Files laid out as Keras 2 and 3 save them, and real ones, against the layers' definitions."""

import h5py
import numpy as np
import pytest

from keras_files import layer, model, save_archive, save_h5
from umlp_host import UmlpError, import_model

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(100, 6))
MEAN, VARIANCE = RANDOM.normal(size=3), RANDOM.uniform(0.5, 2, 3)
KERNELS = [RANDOM.normal(size=shape) for shape in ((6, 4), (4, 4), (4, 2))]
BIAS, GAMMA, MOVING_MEAN, MOVING_VARIANCE = RANDOM.uniform(0.5, 2, (4, 4))
TRAINING = {"training": True}
NORMALIZING = {"axis": [1], "epsilon": 0.001, "scale": True, "center": True}


def network(version):
    shape, slope = {2: ("batch_input_shape", "alpha"), 3: ("batch_shape", "negative_slope")}[
        version
    ]
    moments = GAMMA, MOVING_MEAN, MOVING_VARIANCE
    inner = model(
        "Sequential",
        "inner",
        layer("Dense", "z", KERNELS[0], BIAS, activation="relu"),
        layer("BatchNormalization", "bn", *moments, axis=-1, epsilon=0.1, scale=True, center=False),
    )
    return model(
        "Functional",
        "outer",
        layer("InputLayer", "input", **{shape: [None, 2, 3]}),
        layer("Rescaling", "rescaling", scale=2.0, offset=-1.0),
        layer("Normalization", "normalization", MEAN, VARIANCE, np.array(9), axis=[-1]),
        layer("Flatten", "flatten"),
        inner,
        layer("Dropout", "dropout"),
        layer("Dense", "y", KERNELS[1], use_bias=False, activation="linear"),
        layer("LeakyReLU", "leaky", **{slope: 0.3}),
        layer("Dense", "last", KERNELS[2], BIAS[:2], activation="softmax"),
        version=version,
    )


def expected():
    x = ((X.reshape(-1, 2, 3) * 2 - 1 - MEAN) / np.sqrt(VARIANCE)).reshape(-1, 6)
    x = ((x @ KERNELS[0] + BIAS).clip(0) - MOVING_MEAN) / np.sqrt(MOVING_VARIANCE + 0.1) * GAMMA
    x = x @ KERNELS[1]
    powers = np.exp(np.maximum(x, 0.3 * x) @ KERNELS[2] + BIAS[:2])
    return powers / powers.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("version", "name"), [(2, "m.h5"), (3, "m.h5"), (2, "old.keras")])
def test_h5(tmp_path, version, name):
    imported = import_model(save_h5(tmp_path / name, network(version)))
    np.testing.assert_allclose(imported.model.predict(X), expected(), atol=1e-9)


@pytest.mark.parametrize(
    ("version", "parent", "stride"),
    [(3, "layers/", 1), (2, "layers\\", 1), (2, "_layer_checkpoint_dependencies/", 2)],
)
def test_archive(tmp_path, version, parent, stride):
    imported = import_model(save_archive(tmp_path / "m.keras", network(version), parent, stride))
    np.testing.assert_allclose(imported.model.predict(X), expected(), atol=1e-9)


@pytest.mark.parametrize(
    ("layers", "outputs", "message"),
    [
        ([layer("SimpleRNN", "a"), layer("Lambda", "b")], 1, "(?s)SimpleRNN.*Lambda"),
        ([layer("Activation", "a", activation="sparsemax")], 1, "the activation sparsemax"),
        ([layer("ReLU", "a", threshold=0.5)], 1, "threshold"),
        ([layer("ReLU", "a", novelty=2)], 1, "ReLU 'a' with novelty"),
        ([layer("ReLU", "a", dtype="int32")], 1, "ReLU 'a' of type int32"),
        ([layer("ReLU", "a") | {"module": "mine"}], 1, "mine.ReLU"),
        ([layer("Softmax", "a", axis=[0, 1])], 1, "several axes"),
        ([layer("Dropout", "a") | {"inbound_nodes": [[["d", 0, 0, TRAINING]]]}], 1, "training"),
        (
            [layer("Dropout", "a") | {"inbound_nodes": [{"args": [], "kwargs": TRAINING}]}],
            1,
            "training",
        ),
        ([layer("BatchNormalization", "a", *[BIAS] * 5, **NORMALIZING)], 1, "5 weights"),
        ([layer("Softmax", "a") | {"inbound_nodes": [[], []]}], 1, "used twice"),
    ],
)
def test_anything_else_is_refused_by_name(tmp_path, layers, outputs, message):
    first = layer("InputLayer", "input", batch_input_shape=[None, 6])
    dense = layer("Dense", "d", KERNELS[0], BIAS, activation="linear")
    config = model("Functional", "m", first, dense, *layers, outputs=outputs)
    with pytest.raises(UmlpError, match=message):
        import_model(save_h5(tmp_path / "m.h5", config))


def after_dense(path, *layers):
    first = layer("Dense", "d", KERNELS[0], BIAS, activation="linear", batch_input_shape=[None, 6])
    return import_model(save_h5(path, model("Sequential", "m", first, *layers)), task="regress")


def test_renormalization_uses_the_moving_moments(tmp_path):
    weights = GAMMA, BIAS, MOVING_MEAN, MOVING_VARIANCE, *RANDOM.uniform(3, 4, (3, 4))
    renorm = layer("BatchNormalization", "bn", *weights, renorm=True, **NORMALIZING)
    z = (X @ KERNELS[0] + BIAS - MOVING_MEAN) / np.sqrt(MOVING_VARIANCE + 0.001) * GAMMA + BIAS
    np.testing.assert_allclose(after_dense(tmp_path / "m.h5", renorm).model.predict(X), z)


def test_a_relu_keeps_its_top(tmp_path):
    result = after_dense(tmp_path / "m.h5", layer("ReLU", "r", max_value=1.5)).quantize(X)
    expected = (X @ KERNELS[0] + BIAS).clip(0, 1.5)
    np.testing.assert_allclose(result.model.predict(X), expected, atol=0.005)
    assert result.compared_with.startswith("umlp's own reading")


def test_weights_alone_are_refused(tmp_path):
    h5py.File(tmp_path / "m.weights.h5", "w").close()
    with pytest.raises(UmlpError, match="weights alone"):
        import_model(tmp_path / "m.weights.h5")


@pytest.mark.parametrize("calibrated", [True, False])
def test_mnist_fc(shared_data, fashion, calibrated):
    path, x = shared_data / "tinymaix" / "mnist_fc.h5", fashion.test_x[:3000]
    with h5py.File(path) as file:
        weights = file["model_weights/fc3/fc3"]
        classes = (x / 255 @ weights["kernel:0"][()] + weights["bias:0"][()]).argmax(axis=1)
    imported = import_model(path, input_std=255, input_range=None if calibrated else (0, 255))
    model = imported.quantize(fashion.x[:2000] if calibrated else None).model
    assert np.mean(model.classify(x) == classes) >= 0.99


def test_the_mlperf_autoencoder(shared_data):
    path = shared_data / "ad01" / "ad01.h5"
    values = x = np.random.default_rng(0).normal(-30, 5, (200, 640))
    with h5py.File(path) as file:
        for suffix in ["", *(f"_{number}" for number in range(1, 10))]:
            dense = file[f"model_weights/dense{suffix}/dense{suffix}"]
            values = values @ dense["kernel:0"][()] + dense["bias:0"][()]
            if suffix != "_9":
                name = f"batch_normalization{suffix}"
                part = {key: value[()] for key, value in file["model_weights"][name][name].items()}
                values = (values - part["moving_mean:0"]) / np.sqrt(
                    part["moving_variance:0"] + 1e-3
                )
                values = (values * part["gamma:0"] + part["beta:0"]).clip(0)
    model = import_model(path, task="anomaly").quantize(x[:100]).model
    assert np.sqrt(np.mean((model.predict(x) - values) ** 2)) < 0.01 * np.ptp(values)
    np.testing.assert_allclose(model.score(x), np.square(values - x).mean(axis=1), rtol=0.1)


@pytest.mark.parametrize("scope", ["{}", "base/{}", "{}_1"])
def test_nested_layers_may_have_slashes_in_their_names(tmp_path, scope):
    """As Keras's own DenseNet and MobileNetV3 have."""
    inner = model(
        "Sequential",
        "base",
        layer("Dense", "fc", KERNELS[0], BIAS, batch_input_shape=[None, 6]),
        layer("Dense", "block/fc", KERNELS[1], use_bias=False),
        layer("Dense", "fc/out", KERNELS[2], use_bias=False),
    )
    path = save_h5(tmp_path / "m.h5", model("Sequential", "m", inner), scope)
    expected = (X @ KERNELS[0] + BIAS) @ KERNELS[1] @ KERNELS[2]
    np.testing.assert_allclose(import_model(path, task="regress").model.predict(X), expected)


def test_a_nested_normalization_and_a_divided_list_of_names(tmp_path):
    first = layer("Normalization", "n", axis=[-1], batch_input_shape=[None, 3])
    inner = model("Sequential", "base", first, layer("Dense", "d", np.eye(3), use_bias=False))
    with h5py.File(
        path := save_h5(tmp_path / "m.h5", model("Sequential", "m", inner)), "a"
    ) as file:
        group = file["model_weights/base"]
        group.update({"mean:0": MEAN, "variance:0": VARIANCE})
        group.attrs["weight_names0"] = group.attrs.pop("weight_names")
        group.attrs["weight_names1"] = ["mean:0", "variance:0"]
    found = import_model(path, task="regress").model.predict(X[:, :3])
    np.testing.assert_allclose(found, (X[:, :3] - MEAN) / np.sqrt(VARIANCE))
