"""Fitted estimators, against their own predictions."""

import numpy as np
import pytest
from sklearn import datasets, preprocessing
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from umlp_host import UmlpError, from_sklearn, quantize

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
        ([network, PCA(2).fit(x)], "PCA"),
        ([network, preprocessing.StandardScaler().fit(x[:, :2])], "differ in their features"),
    ]:
        with pytest.raises(UmlpError, match=message):
            from_sklearn(*arguments)
