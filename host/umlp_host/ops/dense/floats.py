"""A dense layer in floating point."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from umlp.format import MAX_WIDTH

from ...model.description import ACTIVATIONS, Activation
from ..shared.operation import Floats, Foldable, Gradient, Limits, OnnxNode, Request, Sizes
from .integers import IntegerLayer
from .quantizing import integer_layer


class Dense(Foldable):
    """`weights` are shaped (outputs, inputs)."""

    kind = "dense"
    activations = ACTIVATIONS

    def __init__(
        self,
        weights: Floats,
        bias: Floats,
        activation: Activation,
        slope: float = 0.01,
        weight_scales: Floats | None = None,
        limits: Limits | None = None,
        *,
        sources: tuple[int, ...] = (),
    ) -> None:
        super().__init__(
            weights,
            bias,
            activation=activation,
            slope=slope,
            weight_scales=weight_scales,
            limits=limits,
            sources=sources,
        )

    @property
    def sizes(self) -> Sizes:
        outputs, inputs = self.weights.shape
        return Sizes(((inputs,),), (outputs,), self.weights.size, self.weights.size)

    def forward(self, *sources: Floats) -> Floats:
        sums: Floats = np.dot(sources[0], self.weights.T)  # quicker to call than @
        return sums + self.bias

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        return (error.dot(self.weights),)

    def gradient(self, error: Floats, *sources: Floats) -> Gradient:
        return Gradient(error.T.dot(sources[0]), np.add.reduce(error))

    def times_inputs(self, gain: Floats | float, offset: Floats | float = 0.0) -> Self:
        weights = self.weights.astype(float)
        weight_scales = (
            None if self.weight_scales is None else self.weight_scales * np.median(np.abs(gain))
        )
        bias = self.bias + weights @ np.broadcast_to(offset, weights.shape[1])
        weights *= gain
        return replace(self, weights=weights, bias=bias, weight_scales=weight_scales)

    def times_outputs(self, gain: Floats | float, offset: Floats | float = 0.0) -> Self:
        weight_scales = None if self.weight_scales is None else self.weight_scales * np.abs(gain)
        weights = self.weights * np.reshape(gain, (-1, 1))
        limits = self.limits
        if limits is not None:  # a negative gain swaps them
            limits = Limits(*np.sort(np.multiply(limits, gain) + offset, axis=0))
        bias = self.bias * gain + offset
        return replace(self, weights=weights, bias=bias, weight_scales=weight_scales, limits=limits)

    def sensitivity(self) -> Floats:
        lengths: Floats = np.linalg.norm(self.weights.astype(float), axis=0)
        return lengths

    def quantized(self, request: Request) -> IntegerLayer:
        return integer_layer(self.times_inputs(2.0 ** -request.sources[0].fraction), request)

    @classmethod
    def dequantized(cls, layer: IntegerLayer, fractions: Sequence[int]) -> Self:
        shape, (input_fraction,) = layer.shape, fractions
        unit = 2.0 ** -(shape.shift + shape.fraction)
        bias = (layer.biases - ((1 << shape.shift) >> 1)) * unit  # less the half that rounds z
        if shape.width.is_wide:
            weight_scales = (
                layer.multipliers * unit * 2.0 ** (input_fraction - shape.sum_shift - 16)
            )
        else:
            step = layer.multipliers * unit * 2.0 ** (shape.sum_shift - 16)
            bias += layer.weights.sum(axis=1) * step * (shape.offset >> 16)
            weight_scales = step * shape.multiplier * 2.0 ** (input_fraction - 16)
        weights = layer.weights.astype(np.float64) * weight_scales[:, None]
        return cls(weights, bias, ACTIVATIONS[shape.activation], shape.leak / 65536, weight_scales)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        outputs, inputs = random.integers(1, 20, 2)
        weights = random.normal(size=(outputs, inputs)) / np.sqrt(inputs)
        return cls(weights, random.normal(size=outputs) / 4, "linear", slope=0.1)

    def fault(self) -> str:
        outputs, inputs = self.weights.shape
        if self.bias.shape != (outputs,):
            return "does not match the size of its bias"
        if not 0 < min(inputs, outputs) <= max(inputs, outputs) <= MAX_WIDTH:
            return f"is {inputs} by {outputs}; the limit is 1 to {MAX_WIDTH} each way"
        return ""

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        return node("Gemm", sources[0], self.weights, self.bias, transB=1)
