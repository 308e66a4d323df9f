"""umlp's defaults against a scaled scikit-learn MLP, on the tables that scikit-learn ships."""

import warnings

from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from umlp_host.data import from_arrays
from umlp_host.report import metrics
from umlp_host.training import Settings, fit

NAMES = ("digits", "wine", "breast_cancer", "diabetes")


def errors(name, seed):
    """(umlp's, quantized; scikit-learn's): the share wrong or the RMSE, on an unseen quarter."""
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    classes = None if name == "diabetes" else y
    x, test_x, y, test_y = train_test_split(x, y, random_state=seed, stratify=classes)
    model = fit(from_arrays(x, y), Settings(seed=seed)).on_all_rows().quantized().model
    same = {"hidden_layer_sizes": [64] if name == "digits" else [32, 32]}
    if classes is None:
        # Without early stopping it overfits badly, and would be too easy to beat.
        regressor = MLPRegressor(**same, early_stopping=True, random_state=seed)
        peer = TransformedTargetRegressor(regressor, transformer=StandardScaler())
    else:
        peer = MLPClassifier(**same, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        theirs = make_pipeline(StandardScaler(), peer).fit(x, y).predict(test_x)
    if classes is None:
        return metrics.rmse(test_y, model.predict(test_x)), metrics.rmse(test_y, theirs)
    return 1 - metrics.accuracy(test_y, model.classify(test_x)), 1 - metrics.accuracy(
        test_y, theirs
    )
