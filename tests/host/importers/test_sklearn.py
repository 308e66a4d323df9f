"""Fitted estimators, against their own predictions."""

from itertools import product

import numpy as np
import pytest
from sklearn import (
    compose,
    datasets,
    decomposition,
    feature_selection,
    linear_model,
    preprocessing,
    svm,
)
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.random_projection import SparseRandomProjection
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from umlp_host import UmlpError, from_sklearn, quantize
from umlp_host.importers import sklearn as importer

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
BRIEFLY = {
    "hidden_layer_sizes": (16, 8),
    "learning_rate_init": 0.02,
    "max_iter": 25,
    "random_state": 0,
}


@pytest.mark.parametrize(
    ("load", "scaler", "activation"),
    [
        (datasets.load_wine, preprocessing.StandardScaler(), "relu"),
        (datasets.load_wine, preprocessing.MinMaxScaler((-1, 1), clip=True), "tanh"),
        (datasets.load_breast_cancer, preprocessing.RobustScaler(), "logistic"),
        (datasets.load_breast_cancer, preprocessing.StandardScaler(with_mean=False), "identity"),
        (datasets.load_digits, preprocessing.MaxAbsScaler(), "relu"),
    ],
)
def test_classifiers(load, scaler, activation):
    x, y = load(return_X_y=True)
    network = MLPClassifier(activation=activation, **BRIEFLY)
    network.fit(scaler.fit_transform(x[::2]), y[::2] * 3)
    original, scaled = from_sklearn(network, scaler), scaler.transform(x)
    np.testing.assert_allclose(original.predict(x), network.predict_proba(scaled), atol=1e-9)
    model = quantize(original, x[::2])
    named = np.array(model.description.labels, int)[model.classify(x)]
    assert np.mean(named == network.predict(scaled)) >= 0.99


def test_a_regression_pipeline_keeps_its_feature_names():
    x, y = datasets.load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    pipeline = make_pipeline(preprocessing.StandardScaler(), MLPRegressor(**BRIEFLY)).fit(x, y)
    model = quantize(from_sklearn(pipeline), x)
    assert model.description.features == tuple(x.columns)
    np.testing.assert_allclose(model.predict(x)[:, 0], pipeline.predict(x), atol=0.3)


def test_anything_else_is_refused_by_name():
    x, y = datasets.load_iris(return_X_y=True)
    network = MLPClassifier(**BRIEFLY).fit(x, y)
    for arguments, message in [
        ([SVC()], "SVC"),
        ([network, type("MinMaxScaler", (), {"n_features_in_": 4})()], r"\.MinMaxScaler"),
        ([MLPClassifier()], "not been fitted"),
        ([network, PCA(2).fit(x)], "PCA and the MLPClassifier differ"),
        ([network, preprocessing.StandardScaler().fit(x[:, :2])], "differ in their features"),
    ]:
        with pytest.raises(UmlpError, match=message):
            from_sklearn(*arguments)


WINE, KINDS = datasets.load_wine(return_X_y=True, as_frame=True)
NAMES = np.array(["red", "rosé", "white"])[KINDS]


@pytest.mark.parametrize(
    "step",
    [
        PCA(5),
        PCA(5, whiten=True, copy=False),
        PCA(5).set_output(transform="pandas"),
        decomposition.IncrementalPCA(5),
        decomposition.SparsePCA(5, max_iter=5, random_state=0),
        decomposition.TruncatedSVD(5),
        decomposition.FactorAnalysis(5),
        decomposition.FastICA(5, random_state=0),
        SparseRandomProjection(6, random_state=0),
        feature_selection.SelectKBest(k=5),
        feature_selection.RFE(linear_model.RidgeClassifier()),
        SimpleImputer(),
        "passthrough",
        make_union(PCA(2), feature_selection.SelectKBest(k=2)),
        make_pipeline(PCA(4), MinMaxScaler((-1, 1), clip=True)),
    ],
    ids=lambda step: type(step).__name__,
)
def test_affine_steps_are_folded_into_the_first_layer(step):
    pipeline = make_pipeline(StandardScaler(), step, MLPClassifier(**BRIEFLY)).fit(WINE, NAMES)
    original = from_sklearn(pipeline)
    assert len(original.layers) == (4 if hasattr(step, "steps") else 3)  # a clip keeps its layer
    np.testing.assert_allclose(original.predict(WINE), pipeline.predict_proba(WINE), atol=1e-8)
    model = quantize(original, WINE)
    named = np.array(model.description.labels)[model.classify(WINE)]
    assert np.mean(named == pipeline.predict(WINE)) >= 0.99


@pytest.mark.parametrize("step", [PCA(6), LinearDiscriminantAnalysis(n_components=6)], ids=str)
def test_a_narrow_projection_stays_a_layer(step):
    x, y = datasets.load_digits(return_X_y=True)
    network = MLPClassifier(**BRIEFLY | {"hidden_layer_sizes": 32, "max_iter": 5})
    pipeline = make_pipeline(step, network).fit(x, y)
    original = from_sklearn(pipeline)
    assert [len(layer.bias) for layer in original.layers] == [6, 32, 10]
    assert np.mean(quantize(original, x).classify(x) == pipeline.predict(x)) >= 0.99


def test_columns_that_are_picked_by_name():
    columns = compose.make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["proline", "alcohol"]),
        ("drop", ["magnesium"]),
        remainder="passthrough",
    )
    pipeline = make_pipeline(columns, linear_model.LogisticRegression()).fit(WINE, NAMES)
    predicted = from_sklearn(pipeline).predict(WINE.iloc[:, ::-1])
    np.testing.assert_allclose(predicted, pipeline.predict_proba(WINE), atol=1e-8)


@pytest.mark.parametrize(
    ("estimator", "classes"),
    [
        *product(
            [
                linear_model.LogisticRegression(),
                linear_model.RidgeClassifier(),
                linear_model.Perceptron(),
                linear_model.SGDClassifier(random_state=0),
                LinearDiscriminantAnalysis(),
                svm.LinearSVC(),
            ],
            [2, 3],
        ),
        (linear_model.SGDClassifier(loss="log_loss", random_state=0), 2),
        (SVC(kernel="linear"), 2),
    ],
    ids=str,
)
def test_linear_classifiers(estimator, classes):
    y = NAMES if classes == 3 else NAMES == "red"
    pipeline = make_pipeline(StandardScaler(), PCA(4), estimator).fit(WINE, y)
    original = from_sklearn(pipeline)
    assert len(original.layers) == 1
    if hasattr(pipeline, "predict_proba"):
        np.testing.assert_allclose(original.predict(WINE), pipeline.predict_proba(WINE), atol=1e-8)
    model = quantize(original, WINE)
    named = np.array(model.description.labels)[model.classify(WINE)]
    assert np.mean(named == pipeline.predict(WINE).astype(str)) >= 0.99


@pytest.mark.parametrize(
    ("estimator", "targets"),
    [
        (linear_model.LinearRegression(fit_intercept=False), ["alcohol", "proline"]),
        (linear_model.Lasso(0.01), "alcohol"),
        (linear_model.SGDRegressor(random_state=0), "alcohol"),
        (PLSRegression(3), ["alcohol", "proline"]),
        (svm.SVR(kernel="linear"), "alcohol"),
        (
            compose.TransformedTargetRegressor(
                MLPRegressor(**BRIEFLY), transformer=StandardScaler()
            ),
            ["alcohol", "proline"],
        ),
    ],
    ids=lambda value: type(value).__name__,
)
def test_regressors(estimator, targets):
    x = WINE.drop(columns=targets)
    pipeline = make_pipeline(StandardScaler(), estimator).fit(x, WINE[targets])
    expected = pipeline.predict(x).reshape(len(x), -1)
    errors = quantize(from_sklearn(pipeline), x).predict(x) - expected
    assert (np.abs(errors) < np.ptp(expected, axis=0) / 500).all()


def test_a_search_gives_its_best_estimator():
    pipeline = make_pipeline(StandardScaler(), PCA(), linear_model.LogisticRegression())
    search = GridSearchCV(pipeline, {"pca__n_components": [1, 4]}, cv=2)
    with pytest.raises(UmlpError, match="GridSearchCV has not been fitted"):
        from_sklearn(search)
    original = from_sklearn(search.fit(WINE, NAMES))
    assert original.description.features == tuple(WINE.columns)
    np.testing.assert_allclose(original.predict(WINE), search.predict_proba(WINE), atol=1e-8)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([preprocessing.PolynomialFeatures()], "PolynomialFeatures"),
        ([preprocessing.Normalizer()], "Normalizer"),
        ([decomposition.KernelPCA(2)], "KernelPCA"),
        ([preprocessing.FunctionTransformer(np.log)], "FunctionTransformer"),
        ([SimpleImputer(missing_values=-200)], "SimpleImputer"),
        ([make_union(PCA(2), preprocessing.PowerTransformer())], "PowerTransformer"),
        ([make_union(MinMaxScaler(clip=True))], "MinMaxScaler with clip=True"),
        ([DecisionTreeClassifier()], "DecisionTreeClassifier"),
        ([linear_model.PoissonRegressor()], "PoissonRegressor"),
        ([linear_model.SGDClassifier(loss="log_loss")], "SGDClassifier, whose probabilities"),
        ([SVC(kernel="linear")], "SVC's votes"),
    ],
)
def test_any_other_step_is_refused_by_name(steps, message):
    last = [] if hasattr(steps[0], "predict") else [linear_model.RidgeClassifier()]
    pipeline = make_pipeline(*steps, *last).fit(*datasets.load_iris(return_X_y=True))
    with pytest.raises(UmlpError, match=message):
        from_sklearn(pipeline)


def test_a_misread_estimator_is_an_error(monkeypatch):
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(**BRIEFLY)).fit(WINE, NAMES)
    monkeypatch.setitem(importer._ACTIVATIONS, "relu", "leaky_relu")
    with pytest.raises(UmlpError, match="disagrees with the predictions of MLPClassifier"):
        from_sklearn(pipeline)
