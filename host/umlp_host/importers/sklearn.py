"""Reads fitted scikit-learn estimators, and checks them against their own predictions."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from umlp.format import MAX_WIDTH

from ..batches import batches
from ..errors import UmlpError
from ..model.description import Activation
from ..model.float_model import FloatModel, Floats
from . import probes
from .builder import GraphBuilder
from .refusals import unsupported
from .source import lower
from .verify import Reference

_ACTIVATIONS: dict[str, Activation] = {
    "identity": "linear",
    "logistic": "sigmoid",
    "tanh": "tanh",
    "relu": "relu",
    "softmax": "softmax",
}
# Every estimator of scikit-learn's own that descends from one of these is linear.
_LINEAR_BASES = {"LinearModel", "LinearClassifierMixin", "BaseSGDRegressor", "_PLS"}
_SUPPORT_VECTORS = {"SVC", "NuSVC", "SVR", "NuSVR"}
_SCALERS = {"StandardScaler", "RobustScaler", "MaxAbsScaler", "MinMaxScaler"}
_AFFINE = {
    *_SCALERS,
    *("PCA", "IncrementalPCA", "SparsePCA", "TruncatedSVD", "FactorAnalysis", "FastICA"),
    *("LinearDiscriminantAnalysis", "NeighborhoodComponentsAnalysis", "PLSRegression", "PLSSVD"),
    *("GaussianRandomProjection", "SparseRandomProjection"),
    *("SelectKBest", "SelectPercentile", "SelectFpr", "SelectFdr", "SelectFwe", "SelectFromModel"),
    *("GenericUnivariateSelect", "VarianceThreshold", "RFE", "RFECV", "SequentialFeatureSelector"),
}
_SEARCHES = {"GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV"}


def from_sklearn(estimator: Any, scaler: Any = None) -> FloatModel:
    """Convert a fitted network or linear model and its scaler, a Pipeline, or a search for one.

    A result that disagrees with the estimator's own predictions is an error.
    """
    graph = _read([*_steps_of(scaler), *_steps_of(estimator)])
    model = lower(graph, "classify" if graph.about.labels else "regress").model
    for x in probes.around_mean(model):
        given = x if not _steps_of(scaler) else _call(scaler, "transform", x)
        Reference("made-up samples", model, x, _predictions(estimator, given, model)).check_reading(
            f"the predictions of {_kind_of(_steps_of(estimator)[-1])}"
        )
    return model


def _read(steps: list[Any]) -> GraphBuilder:
    if not steps:
        raise UmlpError("there is no estimator to import")
    *transformers, last = steps
    if _kind_of(last) == "TransformedTargetRegressor":
        _require_fitted(last)
        graph = _read([*transformers, *_steps_of(last.regressor_)])
        _restore_targets(graph, last.transformer_)
    else:
        graph = _read_plain(transformers, last)
    features = tuple(map(str, getattr(steps[0], "feature_names_in_", ())))
    graph.about = replace(graph.about, features=features)
    return graph


def _read_plain(transformers: list[Any], last: Any) -> GraphBuilder:
    is_network = _kind_of(last) in ("MLPClassifier", "MLPRegressor")
    if not is_network:
        _require_linear(last)
    for step in transformers:
        _require_affine(step)
    steps = [*transformers, last]
    for step in steps:
        _require_fitted(step)
    graph = GraphBuilder([1, steps[0].n_features_in_])
    for step, following in pairwise(steps):
        _apply_step(graph, step)
        if following.n_features_in_ != graph.width:
            raise UmlpError(
                f"the {_kind_of(step)} and the {_kind_of(following)} differ in their features"
            )
    if is_network:
        _network(graph, last)
    else:
        _linear(graph, last)
    graph.name_classes(getattr(last, "classes_", ()))
    if graph.about.labels and graph.width == 1:
        graph.split_sigmoid()
    return graph


def _network(graph: GraphBuilder, network: Any) -> None:
    activations = [network.activation] * (len(network.coefs_) - 1) + [network.out_activation_]
    for weights, bias, name in zip(network.coefs_, network.intercepts_, activations, strict=True):
        if name not in _ACTIVATIONS:
            raise unsupported(f"the activation {name}")
        graph.dense(weights.T, bias)
        graph.activate(_ACTIVATIONS[name])


def _require_linear(estimator: Any) -> None:
    kind, classes = _kind_of(estimator), len(getattr(estimator, "classes_", ()))
    if kind in _SUPPORT_VECTORS:
        if estimator.kernel != "linear":
            raise unsupported(f"{kind} with the kernel {estimator.kernel!r}")
        if classes > 2 or hasattr(estimator, "predict_proba"):
            raise UmlpError(f"cannot import {kind}'s votes or probabilities: fit a LinearSVC")
        return
    bases = {base.__name__ for base in type(estimator).__mro__}
    if kind != type(estimator).__name__ or bases.isdisjoint(_LINEAR_BASES):
        raise unsupported(kind)
    is_softmax = kind != "SGDClassifier" or (classes <= 2 and estimator.loss == "log_loss")
    if hasattr(estimator, "predict_proba") and not is_softmax:
        raise UmlpError(
            f"cannot import this {kind}, whose probabilities are no softmax or sigmoid: "
            "fit a LogisticRegression"
        )


def _linear(graph: GraphBuilder, estimator: Any) -> None:
    if not hasattr(estimator, "classes_"):
        graph.affine(*_linear_map(estimator, "predict"))
    elif _call(estimator, "predict", np.zeros((1, graph.width))).size > 1:
        raise unsupported(f"{_kind_of(estimator)} with several labels for each sample")
    else:
        graph.affine(*_linear_map(estimator, "decision_function"))
        graph.activate("softmax" if graph.width > 1 else "sigmoid")


def _restore_targets(graph: GraphBuilder, transformer: Any) -> None:
    if _kind_of(transformer) not in _SCALERS:
        raise unsupported(f"targets that went through {_kind_of(transformer)}")
    weights, bias = _linear_map(transformer, "inverse_transform")
    graph.scale(np.diag(weights), bias)


def _predictions(estimator: Any, x: Floats, model: FloatModel) -> Floats:
    """Return the estimator's own results, in the form that `model` gives them."""
    if model.description.task == "regress":
        return _call(estimator, "predict", x)
    if hasattr(estimator, "predict_proba"):
        return _call(estimator, "predict_proba", x)
    scores = _call(estimator, "decision_function", x)
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    return model.layers[-1].activate(scores)


def _kind_of(step: Any) -> str:
    """Return a step's kind. Another library's class may have the same name."""
    kind = type(step)
    is_own = kind.__module__.startswith("sklearn.")
    return kind.__name__ if is_own else f"{kind.__module__}.{kind.__name__}"


def _steps_of(estimator: Any) -> list[Any]:
    """Return what runs, in order, with pipelines and searches opened."""
    if estimator is None or (isinstance(estimator, str) and estimator in ("passthrough", "drop")):
        return []
    if _kind_of(estimator) in _SEARCHES:
        if not hasattr(estimator, "best_estimator_"):
            raise UmlpError(f"the {_kind_of(estimator)} has not been fitted, with refit=True")
        return _steps_of(estimator.best_estimator_)
    if hasattr(estimator, "steps"):
        return [part for _, step in estimator.steps for part in _steps_of(step)]
    return [estimator]


def _require_fitted(step: Any) -> None:
    if not hasattr(step, "n_features_in_"):
        raise UmlpError(f"the {_kind_of(step)} has not been fitted")


def _require_affine(step: Any) -> None:
    match _kind_of(step):
        case "ColumnTransformer" | "FeatureUnion" as kind:
            _require_fitted(step)
            branches = step.transformer_list if kind == "FeatureUnion" else step.transformers_
            for part in (part for _, branch, *_ in branches for part in _steps_of(branch)):
                if getattr(part, "clip", False):
                    raise unsupported(f"{_kind_of(part)} with clip=True inside a {kind}")
                _require_affine(part)
        case "SimpleImputer":  # it changes no number, and a model takes nothing else
            if step.add_indicator or str(step.missing_values) not in ("nan", "<NA>"):
                raise unsupported("SimpleImputer with add_indicator or missing_values")
        case "FunctionTransformer" if step.func is None:  # what "passthrough" is fitted as
            pass
        case kind if kind not in _AFFINE:
            raise unsupported(kind)


def _apply_step(graph: GraphBuilder, step: Any) -> None:
    match _kind_of(step):
        case "StandardScaler":
            graph.scale(offset=-step.mean_ if step.with_mean else 0)
            graph.scale(1 / step.scale_ if step.with_std else 1)
        case "RobustScaler":
            graph.scale(offset=-step.center_ if step.with_centering else 0)
            graph.scale(1 / step.scale_ if step.with_scaling else 1)
        case "MaxAbsScaler":
            graph.scale(1 / step.scale_)
        case "MinMaxScaler":
            graph.scale(step.scale_, step.min_)
        case _:
            weights, bias = _linear_map(step, "transform")
            if np.array_equal(weights, np.eye(graph.width)):  # a later scaler stays the model's own
                graph.scale(offset=bias)
            else:
                graph.affine(weights, bias)
    if getattr(step, "clip", False):
        graph.clip(*np.array(getattr(step, "feature_range", (-1, 1))))


def _linear_map(step: Any, method: str) -> tuple[Floats, Floats]:
    """Return an affine method's weights and bias, from what it makes of zero and of each input."""
    if (count := step.n_features_in_) > MAX_WIDTH:
        raise UmlpError(f"the {_kind_of(step)} has {count} inputs; the limit is {MAX_WIDTH}")
    (bias,) = _call(step, method, np.zeros((1, count)))
    units = (np.eye(len(part), count, part[0]) for part in batches(np.arange(count), count))
    results = np.concatenate([_call(step, method, rows) for rows in units])
    return (results - bias).T, bias


def _call(estimator: Any, method: str, x: Floats) -> Floats:
    """Call a method on `x`, under the column names that it expects, and return rows."""
    rows: Any = x.copy()  # a step with copy=False writes over what it is given
    if hasattr(first := _steps_of(estimator)[0], "feature_names_in_"):
        import pandas as pd  # slow to load, and seldom needed

        rows = pd.DataFrame(rows, columns=first.feature_names_in_)
    return np.asarray(getattr(estimator, method)(rows)).reshape(len(x), -1)
