"""Scales layers so that the format's own clamps fall on their `limits`.

Those clamps are ReLU's zero and the two ends of 16 bits.
"""

from dataclasses import replace

import numpy as np

from ..errors import UmlpError
from ..model import graph
from ..model.float_model import FloatModel, Limits, Scaling
from ..ops.shared.byte_operation import ByteFloat
from ..ops.shared.operation import Foldable
from .calibration import fraction_for

_FULL = 32766  # one short of the clamp, so that rounding cannot cost a fraction bit


def _needs_no_stretch(model: FloatModel, index: int) -> bool:
    """Bytes saturate at the ends of their range, which may be anywhere."""
    layer = model.layers[index]
    if isinstance(layer, ByteFloat):
        return True
    is_uniform = layer.limits is not None and not np.ptp(layer.limits, axis=1).any()
    return is_uniform and graph.is_read_as_bytes(model.layers, index + 1)


def can_stretch(model: FloatModel, index: int) -> bool:
    """Whether scaling alone makes layer `index` saturate at its limits."""
    layer, task = model.layers[index], model.description.task
    if layer.limits is None or _needs_no_stretch(model, index):
        return True
    if layer.activation not in ("linear", "relu") or index + 1 == model.compared:
        return False
    scaled = [index, *graph.readers(model.layers, index + 1)]
    if not all(isinstance(model.layers[at], Foldable) for at in scaled):
        return False
    if layer is not model.layers[-1] or task == "regress":
        return True
    # A board picks classes and scores anomalies before it scales the outputs.
    low, high = layer.limits
    return task == "classify" and len(low) > 1 and not np.ptp(low) and not np.ptp(high)


def stretched(model: FloatModel) -> FloatModel:
    """The same function, with the limits of each layer that has any at the format's clamps."""
    layers, outputs = list(model.layers), model.outputs
    for index, layer in enumerate(layers):
        if layer.limits is None or _needs_no_stretch(model, index):
            continue
        if not (isinstance(layer, Foldable) and can_stretch(model, index)):
            raise UmlpError(
                f"layer {index + 1} saturates in a way that takes another layer: "
                "use the imported model's own quantize method"
            )
        low, high = layer.limits
        is_relu = not low.any()  # and a ReLU's zeros are skipped
        centre = low if is_relu else (low + high) / 2
        reach = high - centre
        full = _FULL * 2.0 ** -fraction_for(reach.max())
        gain = np.divide(full, reach, out=np.zeros_like(reach), where=reach > 0)
        top = np.full_like(high, full)
        layers[index] = replace(
            layer.times_outputs(gain, -centre * gain),
            activation="relu" if is_relu else "linear",
            limits=Limits(low if is_relu else -top, top),
        )
        for at in graph.readers(layers, index + 1):
            if isinstance(reader := layers[at], Foldable):
                layers[at] = reader.times_inputs(reach / full, centre)
        if index == len(layers) - 1:
            step = np.where(reach > 0, reach / full, 1)
            outputs = Scaling(outputs.mean + centre * outputs.std, outputs.std * step)
    return replace(model, layers=layers, outputs=outputs)
