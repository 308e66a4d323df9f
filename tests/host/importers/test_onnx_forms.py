"""Shape arithmetic, local functions and linear models, against ONNX Runtime."""

import numpy as np
import onnx
import pytest
from skl2onnx import to_onnx
from sklearn import linear_model
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from onnx_graphs import node, run, save
from umlp_host import UmlpError, import_model

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 12)).astype(np.float32)
WEIGHTS = RANDOM.normal(size=(12, 3)).astype(np.float32)
WINE = load_wine().data.astype(np.float32)
NAMES = np.array(["red", "rosé", "white"])[load_wine().target]


def assert_agrees(path, x, task="regress"):
    imported, expected = import_model(path, task=task), run(path, x)[0].reshape(len(x), -1)
    np.testing.assert_allclose(imported.model.predict(x), expected, atol=np.ptp(expected) / 1e5)
    assert imported.quantize(x).compared_with == "ONNX Runtime's own outputs"
    return imported.model


SHAPES = {
    "tensordot": [
        *(node("Shape"), node("Cast", to=onnx.TensorProto.INT32)),
        node("Gather", ".", np.array([0, 1])),
        *(node("ReduceProd"), node("Cast", to=onnx.TensorProto.INT64)),
        node("Concat", ".", np.array([12]), axis=0),
        node("Reshape", "x", "."),
    ],
    "size": [
        *(node("Size"), node("Div", ".", np.array([12])), node("Mod", ".", np.array([1000]))),
        node("Concat", ".", np.array([-1]), axis=0),
        node("Reshape", "x", "."),
    ],
    "expand": [
        *(node("Shape"), node("Shape"), node("ConstantOfShape")),
        node("Cast", to=onnx.TensorProto.INT64),
        node("Equal", ".", 0),
        node("Where", ".", np.array([1]), 0),
        node("Expand", "x", "."),
    ],
    "index": [node("Gather", "x", np.array(0), axis=1)],
    "none": [],
}


@pytest.mark.parametrize("name", SHAPES)
def test_shape_arithmetic_on_an_input_of_one_row(tmp_path, name):
    steps = [*SHAPES[name], node("MatMul", ".", WEIGHTS), node("Softmax")]
    assert_agrees(save(tmp_path, steps, ("batch", 1, 12)), X)


def test_arithmetic_that_is_only_for_constants_is_named_on_values(tmp_path):
    with pytest.raises(UmlpError, match=r"(?s)Ceil.*Not"):
        import_model(save(tmp_path, [node("Ceil"), node("Not")]))


FUNCTIONS = """
<ir_version: 9, opset_import: ["" : 18, "local" : 1]>
main (float[N, 2] x) => (RESULT y)
<float[2, 2] w = {1, -2, 0.5, 3}, float[2] b = {0.1, -0.2}> {
    first = local.Block <slope = 0.3> (x, w, b)
    y = local.LAST (first, w, b)
}
<domain: "local", opset_import: ["" : 18, "local" : 1]>
Block <slope: float = 0.2> (x, w, b) => (y) {
    z = local.Linear (x, w, b)
    y = LeakyRelu <alpha: float = @slope> (z)
}
<domain: "local", opset_import: ["" : 18]>
Linear (x, w, b) => (y) { y = Gemm <transB = 1> (x, w, b) }
<domain: "local", opset_import: ["" : 18]>
Pick (x, w, b) => (y) {
    z = Gemm (x, w, b)
    y = ArgMax <axis = 1> (z)
}
"""


def functions(folder, last, result="float[N, 2]"):
    text = FUNCTIONS.replace("LAST", last).replace("RESULT", result)
    onnx.save(onnx.parser.parse_model(text), folder / "m.onnx")
    return folder / "m.onnx"


def test_nested_functions_with_given_and_default_attributes(tmp_path):
    model = assert_agrees(functions(tmp_path, "Block"), X[:, :2])
    assert [layer.slope for layer in model.layers] == pytest.approx([0.3, 0.2])


def test_a_function_that_picks_the_class(tmp_path):
    path, x = functions(tmp_path, "Pick", "int64[N, 1]"), X[:, :2]
    result = import_model(path).quantize(x)
    assert result.compared_with == "ONNX Runtime's own outputs"
    assert np.mean(result.model.classify(x) == run(path, x)[0].ravel()) >= 0.99


def test_a_function_that_the_file_lacks_is_named(tmp_path):
    with pytest.raises(UmlpError, match=r"cannot import local\.Absent"):
        import_model(functions(tmp_path, "Absent"))


def converted(folder, y, *steps):
    pipeline = make_pipeline(*steps).fit(WINE, y)
    # skl2onnx cannot convert a pipeline that ends in LinearSVC.
    onnx.save(to_onnx(pipeline if len(steps) > 1 else steps[0], WINE[:1]), folder / "m.onnx")
    return folder / "m.onnx"


@pytest.mark.parametrize("y", [NAMES, (NAMES == "red") * 7], ids=["three", "two"])
@pytest.mark.parametrize(
    "estimator",
    [
        linear_model.LogisticRegression(),
        linear_model.RidgeClassifier(),
        linear_model.SGDClassifier(random_state=0),
        LinearDiscriminantAnalysis(),
        LinearSVC(),
    ],
    ids=str,
)
def test_linear_classifiers_bring_their_labels(tmp_path, estimator, y):
    before = [] if isinstance(estimator, LinearSVC) else [StandardScaler(), PCA(5)]
    path = converted(tmp_path, y, *before, estimator)
    imported, (labels, scores) = import_model(path), run(path, WINE)
    if hasattr(estimator, "predict_proba"):
        expected = [[row[name] for name in estimator.classes_] for row in scores]
        np.testing.assert_allclose(imported.model.predict(WINE), expected, atol=1e-5)
    result = imported.quantize(WINE)
    assert result.compared_with == "ONNX Runtime's own outputs"
    named = np.array(result.model.description.labels)[result.model.classify(WINE)]
    assert np.mean(named == labels.astype(str)) >= 0.99


@pytest.mark.parametrize("targets", [0, [0, 4]])
def test_a_linear_regressor_and_its_steps_become_one_layer(tmp_path, targets):
    pick = SelectKBest(lambda x, y: x.std(axis=0), k=9)
    steps = SimpleImputer(), pick, StandardScaler(), PCA(6, whiten=True), linear_model.Ridge()
    model = assert_agrees(converted(tmp_path, WINE[:, targets], *steps), WINE, task=None)
    assert len(model.layers) == 1


@pytest.mark.parametrize("transform", ["SOFTMAX", "LOGISTIC"])
def test_scores_that_are_not_opposites(tmp_path, transform):
    path = converted(tmp_path, NAMES == "red", StandardScaler(), linear_model.LogisticRegression())
    model = onnx.load(path)
    (classifier,) = (item for item in model.graph.node if item.op_type == "LinearClassifier")
    attributes = {item.name: item for item in classifier.attribute}
    attributes["intercepts"].floats[0] += 1
    attributes["post_transform"].s = transform.encode()
    onnx.save(model, path)
    expected = [list(row.values()) for row in run(path, WINE)[1]]
    np.testing.assert_allclose(import_model(path).model.predict(WINE), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([Normalizer("l1"), linear_model.RidgeClassifier()], "Normalizer"),
        ([SimpleImputer(missing_values=-200.0), linear_model.Perceptron()], "replaces -200"),
        ([DecisionTreeClassifier()], "TreeEnsembleClassifier"),
    ],
)
def test_other_steps_are_refused_by_name(tmp_path, steps, message):
    with pytest.raises(UmlpError, match=message):
        import_model(converted(tmp_path, NAMES, *steps))


def test_the_forms_of_opset_1(tmp_path):
    def imported(opset, *first):
        weights = np.arange(25 * 3, dtype=np.float32).reshape(25, 3)
        path = save(tmp_path, [*first, node("MatMul", ".", weights)], (1, 1, 3, 3), opset)
        return import_model(path, task="regress")

    pads, x = [0, 0, 1, 1] * 2, np.arange(9, dtype=np.float32)[None]
    steps = node("Cast", to="FLOAT"), node("Pad", paddings=pads), node("Reshape", shape=[0, -1])
    old = imported(1, *steps)
    imported(17, node("Pad", ".", np.array(pads)), node("Flatten"))
    np.testing.assert_allclose(old.model.predict(x), run(tmp_path / "m.onnx", x)[0])


def test_a_sound_file_is_never_called_damaged(tmp_path):
    dense = node("MatMul", ".", np.ones((12, 400), np.float32))
    path = save(tmp_path, [node("Reshape", ".", np.array([8, 12])), dense])  # for batches of 8
    with pytest.raises(UmlpError, match="cannot import Reshape 'node0'"):
        import_model(path)
    onnx.save(onnx.load(save(tmp_path, [dense])), path, save_as_external_data=True, location="w")
    assert import_model(path, task="regress").model.layers[0].weights.sum() == 12 * 400
    (tmp_path / "w").unlink()
    with pytest.raises(UmlpError, match="its weights are in a file that must be beside it"):
        import_model(path)
