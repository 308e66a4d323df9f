"""Spells out each operator on integers as: dequantize, the operator on floats, quantize."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class Form(NamedTuple):
    """An operator's operands, by their places. A step and a zero point follow each term."""

    kind: str
    terms: tuple[int, ...]
    result: int
    """The place of the result's step, which its zero point follows."""
    bias: int | None = None
    """It is in units of the terms' steps, multiplied together."""


_ONE, _TWO = ((0,), 3), ((0, 3), 6)
_FORMS = {
    "QLinearConv": Form("Conv", *_TWO, bias=8),
    "QLinearMatMul": Form("MatMul", *_TWO),
    "com.microsoft.QLinearConv": Form("Conv", *_TWO, bias=8),
    "com.microsoft.QGemm": Form("Gemm", (0, 3), 7, bias=6),
    **{f"com.microsoft.QLinear{kind}": Form(kind, *_TWO) for kind in ("Add", "Mul")},
    **{
        f"com.microsoft.QLinear{kind}": Form(kind, *_ONE)
        for kind in ("AveragePool", "GlobalAveragePool", "LeakyRelu", "Sigmoid", "Softmax")
    },
}


def spelled_out(proto: Any, kind: str, helper: Any) -> Iterator[Any]:
    """The nodes that stand for one. `helper` is ONNX's own module of that name."""
    if kind not in _FORMS:
        yield proto
        return
    form, (result,) = _FORMS[kind], proto.output
    given = [*proto.input, "", "", ""]  # operands at the end may be left out
    attributes = {item.name: helper.get_attribute_value(item) for item in proto.attribute}
    attributes.pop("opset", None)

    def node(operator: str, inputs: list[str], suffix: str, **how: Any) -> Any:
        return helper.make_node(operator, inputs, [result + suffix], proto.name, **how)

    # Where weights have a step for each unit, this is the axis of their units.
    axis = 0 if form.kind == "Conv" or attributes.get("transB") else 1
    operands = [
        node("DequantizeLinear", given[at : at + 3], f"/term{at}", axis=axis) for at in form.terms
    ]
    if form.bias and given[form.bias]:
        yield (step := node("Mul", [given[at + 1] for at in form.terms], "/step"))
        operands.append(node("DequantizeLinear", [given[form.bias], *step.output], "/bias", axis=0))
        if form.kind == "Gemm":  # whose alpha scales the bias too
            attributes["beta"] = attributes.get("alpha", 1.0)
    yield from operands
    names, quantization = (
        [each.output[0] for each in operands],
        given[form.result : form.result + 2],
    )
    yield (real := node(form.kind, names, "/real" if quantization[0] else "", **attributes))
    if quantization[0]:
        yield node("QuantizeLinear", [*real.output, *quantization], "")
