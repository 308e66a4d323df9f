"""Fitted scikit-learn networks, read through their attributes."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..description import Activation
from ..errors import UmlpError
from ..network import FloatModel
from .chain import Chain, unsupported

_ACTIVATIONS: dict[str, Activation] = {
    "identity": "linear",
    "logistic": "sigmoid",
    "tanh": "tanh",
    "relu": "relu",
    "softmax": "softmax",
}


def from_sklearn(estimator: Any, scaler: Any = None) -> FloatModel:
    """A fitted MLPClassifier or MLPRegressor with its scaler, or a Pipeline of them."""
    steps = [step for _, step in getattr(estimator, "steps", [(None, estimator)])]
    *scalers, network = (step for step in (scaler, *steps) if step not in (None, "passthrough"))
    if _kind(network) not in ("MLPClassifier", "MLPRegressor"):
        raise unsupported(_kind(network))
    for step in (*scalers, network):
        if not hasattr(step, "n_features_in_"):
            raise UmlpError(f"the {type(step).__name__} has not been fitted")
        if step.n_features_in_ != getattr(network, "n_features_in_", step.n_features_in_):
            raise UmlpError(f"the {type(step).__name__} and the network differ in their features")
    chain = Chain([1, network.n_features_in_])
    for step in scalers:
        _scale(chain, step)
    activations = [network.activation] * (len(network.coefs_) - 1) + [network.out_activation_]
    for weights, bias, name in zip(network.coefs_, network.intercepts_, activations, strict=True):
        if name not in _ACTIVATIONS:
            raise unsupported(f"the activation {name}")
        chain.dense(weights.T, bias)
        chain.activate(_ACTIVATIONS[name])
    labels = tuple(map(str, getattr(network, "classes_", ())))
    if labels and chain.width == 1:
        chain.split_sigmoid()
    features = tuple(map(str, getattr([*scalers, network][0], "feature_names_in_", ())))
    chain.about = replace(chain.about, labels=labels, features=features)
    return chain.finish("classify" if labels else "regress")


def _kind(step: Any) -> str:
    """Another library's class may have the same name, and another meaning."""
    kind = type(step)
    is_own = kind.__module__.startswith("sklearn.")
    return kind.__name__ if is_own else f"{kind.__module__}.{kind.__name__}"


def _scale(chain: Chain, scaler: Any) -> None:
    match _kind(scaler):
        case "StandardScaler":
            chain.scale(offset=-scaler.mean_ if scaler.with_mean else 0)
            chain.scale(1 / scaler.scale_ if scaler.with_std else 1)
        case "RobustScaler":
            chain.scale(offset=-scaler.center_ if scaler.with_centering else 0)
            chain.scale(1 / scaler.scale_ if scaler.with_scaling else 1)
        case "MaxAbsScaler":
            chain.scale(1 / scaler.scale_)
        case "MinMaxScaler":
            chain.scale(scaler.scale_, scaler.min_)
        case other:
            raise unsupported(other)
    if getattr(scaler, "clip", False):
        chain.clip(*np.array(getattr(scaler, "feature_range", (-1, 1))))
