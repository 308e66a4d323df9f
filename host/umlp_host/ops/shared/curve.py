"""A function of one value, as a formula of ONNX's operators."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from .operation import Floats, OnnxNode

_Value = TypeVar("_Value")
_ERF_AT = np.linspace(-4, 4, 8001)
_ERF = np.array(list(map(math.erf, _ERF_AT)))

UNARY: dict[str, Callable[..., Any]] = {
    "Abs": np.abs,
    "Cos": np.cos,
    "Erf": lambda x: np.interp(x, _ERF_AT, _ERF),
    "Exp": np.exp,
    "Floor": np.floor,
    "Log": np.log,
    "Reciprocal": np.reciprocal,
    "Sin": np.sin,
    "Softplus": lambda x: np.logaddexp(x, 0),
    "Softsign": lambda x: x / (1 + np.abs(x)),
    "Sqrt": np.sqrt,
}
_OPERATORS: dict[str, Callable[..., Any]] = UNARY | {
    "Relu": lambda x: np.maximum(x, 0),
    "Sigmoid": lambda x: 0.5 + 0.5 * np.tanh(0.5 * x),
    "Tanh": np.tanh,
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Max": np.maximum,
    "Min": np.minimum,
    "Pow": np.power,
    "Gather": lambda table, at: table.take(at.astype(np.intp), mode="clip"),
}


class Curve:
    """An operator, whose operands are curves or constants. `X` is the value itself."""

    def __init__(self, operator: str, *operands: "Curve | Floats | float") -> None:
        self.operator, self.operands = operator, operands

    def __add__(self, other: "Curve | float") -> "Curve":
        return Curve("Add", self, other)

    def __mul__(self, other: "Curve | float") -> "Curve":
        return Curve("Mul", self, other)

    def clip(self, low: float = -math.inf, high: float = math.inf) -> "Curve":
        raised = Curve("Max", self, low) if low > -math.inf else self
        return Curve("Min", raised, high) if high < math.inf else raised

    def of(self, inner: "Curve") -> "Curve":
        return self._run(inner, Curve)

    def __call__(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):  # a table may reach beyond where a function is defined
            return self._run(x, lambda operator, *operands: _OPERATORS[operator](*operands))

    def to_onnx(self, node: OnnxNode, source: str) -> str:
        def add(operator: str, *operands: Any) -> str:
            first, *rest = (a if isinstance(a, str) else np.atleast_1d(a) * 1.0 for a in operands)
            if operator == "Gather":
                rest = [node("Cast", *rest, to=_INT64)]
            return node(operator, first, *rest)

        return self._run(source, add)

    def _run(self, x: _Value, apply: Callable[..., _Value]) -> _Value:
        known = {X: x}  # so that a part that is used twice is worked out once

        def value(part: Any) -> Any:
            if not isinstance(part, Curve):
                return part
            if part not in known:
                known[part] = apply(part.operator, *map(value, part.operands))
            return known[part]

        value(self)
        return known[self]


X = Curve("")
_INT64 = 7  # as ONNX numbers its types


def hard_sigmoid(slope: float = 1 / 6, middle: float = 0.5) -> Curve:
    return (X * slope + middle).clip(0, 1)


def swish(steepness: float = 1.0) -> Curve:
    return X * Curve("Sigmoid", X * steepness)


def elu(alpha: float = 1.0, steepness: float = 1.0) -> Curve:
    return X.clip(low=0) + (Curve("Exp", X.clip(high=0) * steepness) + -1) * alpha


def selu(alpha: float = 1.6732632423543772, gamma: float = 1.0507009873554805) -> Curve:
    return elu(alpha) * gamma


def gelu(approximate: bool = False) -> Curve:
    by_tanh = Curve("Tanh", X * (X * X * 0.044715 + 1) * math.sqrt(2 / math.pi))
    return X * ((by_tanh if approximate else Curve("Erf", X * math.sqrt(0.5))) + 1) * 0.5


HARD_SWISH = X * hard_sigmoid()
MISH = X * Curve("Tanh", Curve("Softplus", X))
