"""The metrics against scikit-learn's."""

import numpy as np
import pytest
from sklearn import metrics as oracle

from umlp_host.report import metrics


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("seed", range(5))
def test_classification(seed):
    random = np.random.default_rng(seed)
    truth, predicted = random.choice([0, 0, 0, 1, 3], 50), random.integers(0, 3, 50)
    counts = metrics.confusion(truth, predicted, 5)
    assert np.array_equal(counts, oracle.confusion_matrix(truth, predicted, labels=range(5)))
    assert metrics.accuracy(truth, predicted) == oracle.accuracy_score(truth, predicted)
    balanced = oracle.balanced_accuracy_score(truth, predicted)
    assert metrics.balanced_accuracy(truth, predicted) == pytest.approx(balanced)
    *expected, _ = oracle.precision_recall_fscore_support(
        truth, predicted, labels=range(5), zero_division=0
    )
    assert np.allclose(metrics.per_class(counts), expected)


def test_regression():
    truth, predicted = np.random.default_rng(0).normal(size=(2, 30, 3))
    truth[:, 2] = 4
    assert metrics.rmse(truth, predicted) ** 2 == pytest.approx(
        oracle.mean_squared_error(truth, predicted)
    )
    assert metrics.mae(truth, predicted) == pytest.approx(
        oracle.mean_absolute_error(truth, predicted)
    )
    assert metrics.r2(truth, predicted) == pytest.approx(oracle.r2_score(truth, predicted))
    assert metrics.rmse(truth[:, 0], truth[:, :1]) == 0
