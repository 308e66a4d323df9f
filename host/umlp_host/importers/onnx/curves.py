"""ONNX's functions of one value. Each is made from its node's attributes."""

from collections.abc import Callable
from functools import partial

from ...ops.shared import curve
from ...ops.shared.curve import UNARY, Curve, X

CURVES: dict[str, Callable[..., Curve]] = {
    **{name: partial(Curve, name, X) for name in UNARY},
    "Celu": lambda alpha=1.0: curve.elu(alpha, 1 / alpha),
    "Elu": curve.elu,
    "Gelu": lambda approximate=b"none": curve.gelu(approximate == b"tanh"),
    "HardSwish": lambda: curve.HARD_SWISH,
    "Mish": lambda: curve.MISH,
    "Selu": curve.selu,
    "Swish": lambda alpha=1.0: curve.swish(alpha),
    "com.microsoft.Gelu": curve.gelu,
    "com.microsoft.QuickGelu": lambda alpha=1.702: curve.swish(alpha),
}
ATTRIBUTES = "alpha", "approximate", "gamma"
