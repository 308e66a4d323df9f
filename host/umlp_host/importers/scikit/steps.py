"""The steps of a scikit-learn pipeline that come before its estimator."""

from typing import Any

import numpy as np

from umlp.format import MAX_WIDTH

from ...errors import UmlpError
from ...model.float_model import Floats
from ..chain import GraphBuilder
from ..refusals import unsupported

SCALERS = {"StandardScaler", "RobustScaler", "MaxAbsScaler", "MinMaxScaler"}
_AFFINE = {
    *SCALERS,
    *("PCA", "IncrementalPCA", "SparsePCA", "TruncatedSVD", "FactorAnalysis", "FastICA"),
    *("LinearDiscriminantAnalysis", "NeighborhoodComponentsAnalysis", "PLSRegression", "PLSSVD"),
    *("GaussianRandomProjection", "SparseRandomProjection"),
    *("SelectKBest", "SelectPercentile", "SelectFpr", "SelectFdr", "SelectFwe", "SelectFromModel"),
    *("GenericUnivariateSelect", "VarianceThreshold", "RFE", "RFECV", "SequentialFeatureSelector"),
}
_ROWS_AT_ONCE = 256
_SEARCHES = {"GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV"}


def kind_of(step: Any) -> str:
    """Another library's class may have the same name, and another meaning."""
    kind = type(step)
    is_own = kind.__module__.startswith("sklearn.")
    return kind.__name__ if is_own else f"{kind.__module__}.{kind.__name__}"


def steps_of(estimator: Any) -> list[Any]:
    """What runs, in order, with pipelines and searches opened."""
    if estimator is None or (isinstance(estimator, str) and estimator in ("passthrough", "drop")):
        return []
    if kind_of(estimator) in _SEARCHES:
        if not hasattr(estimator, "best_estimator_"):
            raise UmlpError(f"the {kind_of(estimator)} has not been fitted, with refit=True")
        return steps_of(estimator.best_estimator_)
    if hasattr(estimator, "steps"):
        return [part for _, step in estimator.steps for part in steps_of(step)]
    return [estimator]


def require_fitted(step: Any) -> None:
    if not hasattr(step, "n_features_in_"):
        raise UmlpError(f"the {kind_of(step)} has not been fitted")


def require_affine(step: Any) -> None:
    match kind_of(step):
        case "ColumnTransformer" | "FeatureUnion" as kind:
            require_fitted(step)
            branches = step.transformer_list if kind == "FeatureUnion" else step.transformers_
            for part in (part for _, branch, *_ in branches for part in steps_of(branch)):
                if getattr(part, "clip", False):
                    raise unsupported(f"{kind_of(part)} with clip=True inside a {kind}")
                require_affine(part)
        case "SimpleImputer":  # it changes no number, and a model takes nothing else
            if step.add_indicator or str(step.missing_values) not in ("nan", "<NA>"):
                raise unsupported("SimpleImputer with add_indicator or missing_values")
        case "FunctionTransformer" if step.func is None:  # what "passthrough" is fitted as
            pass
        case kind if kind not in _AFFINE:
            raise unsupported(kind)


def apply_step(chain: GraphBuilder, step: Any) -> None:
    match kind_of(step):
        case "StandardScaler":
            chain.scale(offset=-step.mean_ if step.with_mean else 0)
            chain.scale(1 / step.scale_ if step.with_std else 1)
        case "RobustScaler":
            chain.scale(offset=-step.center_ if step.with_centering else 0)
            chain.scale(1 / step.scale_ if step.with_scaling else 1)
        case "MaxAbsScaler":
            chain.scale(1 / step.scale_)
        case "MinMaxScaler":
            chain.scale(step.scale_, step.min_)
        case _:
            weights, bias = linear_map(step, "transform")
            if np.array_equal(weights, np.eye(chain.width)):  # a later scaler stays the model's own
                chain.scale(offset=bias)
            else:
                chain.affine(weights, bias)
    if getattr(step, "clip", False):
        chain.clip(*np.array(getattr(step, "feature_range", (-1, 1))))


def linear_map(step: Any, method: str) -> tuple[Floats, Floats]:
    """The weights and bias of an affine method, from what it makes of zero and of each input."""
    if (count := step.n_features_in_) > MAX_WIDTH:
        raise UmlpError(f"the {kind_of(step)} has {count} inputs; the limit is {MAX_WIDTH}")
    (bias,) = call(step, method, np.zeros((1, count)))
    units = (np.eye(_ROWS_AT_ONCE, count, first) for first in range(0, count, _ROWS_AT_ONCE))
    results = np.concatenate([call(step, method, rows) for rows in units])
    return (results[:count] - bias).T, bias


def call(estimator: Any, method: str, x: Floats) -> Floats:
    """Its result as an array with a row for each of `x`, which gets the names that it expects."""
    rows: Any = x.copy()  # a step with copy=False writes over what it is given
    if hasattr(first := steps_of(estimator)[0], "feature_names_in_"):
        import pandas as pd  # slow to load, and seldom needed

        rows = pd.DataFrame(rows, columns=first.feature_names_in_)
    return np.asarray(getattr(estimator, method)(rows)).reshape(len(x), -1)
