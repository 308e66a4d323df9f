"""Fitted scikit-learn estimators, checked against their own predictions."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...errors import UmlpError
from ...model.description import Activation
from ...model.float_model import FloatModel, Floats
from .. import probes
from ..chain import GraphBuilder
from ..comparing import Trial
from ..refusals import unsupported
from .steps import (
    SCALERS,
    apply_step,
    call,
    kind_of,
    linear_map,
    require_affine,
    require_fitted,
    steps_of,
)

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


def from_sklearn(estimator: Any, scaler: Any = None) -> FloatModel:
    """A fitted network or linear model with its scaler, a Pipeline of them, or a search for one.

    A result that disagrees with the estimator's own predictions is an error.
    """
    chain = _read([*steps_of(scaler), *steps_of(estimator)])
    model = chain.finish("classify" if chain.about.labels else "regress").model
    for x in probes.around_mean(model):
        given = x if not steps_of(scaler) else call(scaler, "transform", x)
        Trial("made-up samples", model, x, _predictions(estimator, given, model)).check_reading(
            f"the predictions of {kind_of(steps_of(estimator)[-1])}"
        )
    return model


def _read(steps: list[Any]) -> GraphBuilder:
    if not steps:
        raise UmlpError("there is no estimator to import")
    *transformers, last = steps
    if kind_of(last) == "TransformedTargetRegressor":
        require_fitted(last)
        chain = _read([*transformers, *steps_of(last.regressor_)])
        _restore_targets(chain, last.transformer_)
    else:
        chain = _read_plain(transformers, last)
    features = tuple(map(str, getattr(steps[0], "feature_names_in_", ())))
    chain.about = replace(chain.about, features=features)
    return chain


def _read_plain(transformers: list[Any], last: Any) -> GraphBuilder:
    is_network = kind_of(last) in ("MLPClassifier", "MLPRegressor")
    if not is_network:
        _require_linear(last)
    for step in transformers:
        require_affine(step)
    steps = [*transformers, last]
    for step in steps:
        require_fitted(step)
    chain = GraphBuilder([1, steps[0].n_features_in_])
    for step, following in pairwise(steps):
        apply_step(chain, step)
        if following.n_features_in_ != chain.width:
            raise UmlpError(
                f"the {kind_of(step)} and the {kind_of(following)} differ in their features"
            )
    if is_network:
        _network(chain, last)
    else:
        _linear(chain, last)
    chain.name_classes(getattr(last, "classes_", ()))
    if chain.about.labels and chain.width == 1:
        chain.split_sigmoid()
    return chain


def _network(chain: GraphBuilder, network: Any) -> None:
    activations = [network.activation] * (len(network.coefs_) - 1) + [network.out_activation_]
    for weights, bias, name in zip(network.coefs_, network.intercepts_, activations, strict=True):
        if name not in _ACTIVATIONS:
            raise unsupported(f"the activation {name}")
        chain.dense(weights.T, bias)
        chain.activate(_ACTIVATIONS[name])


def _require_linear(estimator: Any) -> None:
    kind, classes = kind_of(estimator), len(getattr(estimator, "classes_", ()))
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


def _linear(chain: GraphBuilder, estimator: Any) -> None:
    if not hasattr(estimator, "classes_"):
        chain.affine(*linear_map(estimator, "predict"))
    elif call(estimator, "predict", np.zeros((1, chain.width))).size > 1:
        raise unsupported(f"{kind_of(estimator)} with several labels for each sample")
    else:
        chain.affine(*linear_map(estimator, "decision_function"))
        chain.activate("softmax" if chain.width > 1 else "sigmoid")


def _restore_targets(chain: GraphBuilder, transformer: Any) -> None:
    if kind_of(transformer) not in SCALERS:
        raise unsupported(f"targets that went through {kind_of(transformer)}")
    weights, bias = linear_map(transformer, "inverse_transform")
    chain.scale(np.diag(weights), bias)


def _predictions(estimator: Any, x: Floats, model: FloatModel) -> Floats:
    """The estimator's own results, in the form that `model` gives them."""
    if model.description.task == "regress":
        return call(estimator, "predict", x)
    if hasattr(estimator, "predict_proba"):
        return call(estimator, "predict_proba", x)
    scores = call(estimator, "decision_function", x)
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    return model.layers[-1].activate(scores)
