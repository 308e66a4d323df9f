"""What the operators of ai.onnx.ml, which skl2onnx writes, do to the chain."""

import math

import numpy as np

from ...model.float_model import Floats
from ..chain import GraphBuilder
from .graph import Node
from .operators import Operator


def _scaler(chain: GraphBuilder, node: Node) -> None:
    chain.scale(offset=np.negative(node.attributes.get("offset", 0.0)))
    chain.scale(node.attributes.get("scale", 1.0))


def _imputer(chain: GraphBuilder, node: Node) -> None:
    """It changes no number, and a model takes nothing else."""
    if not math.isnan(replaced := node.attributes.get("replaced_value_float", 0.0)):
        raise node.refusal(f", which replaces {replaced:g}")


def _columns(chain: GraphBuilder, node: Node) -> None:
    values, indices = node.operands
    if values is not None or chain.activation != "linear":
        raise node.refusal()
    columns = np.arange(chain.shape[-1])
    chain.affine(np.equal.outer(columns[indices.ravel()], columns))


def _coefficients(chain: GraphBuilder, node: Node) -> tuple[Floats, Floats]:
    weights = np.reshape(node.attributes["coefficients"], (-1, chain.shape[-1]))
    return weights, np.zeros(len(weights)) + node.attributes.get("intercepts", 0.0)


def _transform(node: Node) -> str:
    return str(node.attributes.get("post_transform", b"NONE"), "ascii")


def _regressor(chain: GraphBuilder, node: Node) -> None:
    if _transform(node) != "NONE":
        raise node.refusal(f" with post_transform {_transform(node)}")
    chain.affine(*_coefficients(chain, node))
    chain.task = "regress"


def _classifier(chain: GraphBuilder, node: Node) -> None:
    (weights, bias), transform = _coefficients(chain, node), _transform(node)
    names = node.attributes.get("classlabels_strings") or node.attributes["classlabels_ints"]
    if len(weights) != len(names):
        raise node.refusal(" without a score for each class")
    chain.name_classes(names)
    chain.task = "classify"
    are_opposites = len(names) == 2 and not weights.sum(axis=0).any() and not bias.sum()
    if transform == "LOGISTIC" and are_opposites:
        weights, bias, transform = weights / 2, bias / 2, "SOFTMAX"  # the same two probabilities
    chain.affine(weights, bias)
    if transform == "SOFTMAX":
        chain.softmax()
    elif transform == "LOGISTIC":
        chain.activate("sigmoid")
    elif transform != "NONE":
        raise node.refusal(f" with post_transform {transform}")


_LINEAR = ("coefficients", "intercepts", "post_transform")
OPERATORS = {
    "Scaler": Operator(_scaler, ("offset", "scale")),
    "Imputer": Operator(_imputer, ("imputed_value_floats", "replaced_value_float")),
    "ArrayFeatureExtractor": Operator(_columns),
    "LinearRegressor": Operator(_regressor, (*_LINEAR, "targets")),
    "LinearClassifier": Operator(
        _classifier, (*_LINEAR, "classlabels_strings", "classlabels_ints", "multi_class")
    ),
}
