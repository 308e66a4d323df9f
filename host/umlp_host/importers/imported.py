"""Imports another tool's model file, given what the user knows about its inputs."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp.detector import is_grid

from ..errors import UmlpError
from ..model.description import Description, Task
from ..model.float_model import FloatModel, Floats, Scaling, checked_model, checked_rows
from ..model.graph import has_bytes, output_shapes
from ..model.integer_model import Model
from ..ops.shared.operation import FloatOperation, Weighted
from ..quantization import Choice, choose
from ..quantization.calibrate import rows_to_run
from ..quantization.widths import checked_bits
from . import layouts, probes
from .layouts import Layout
from .limits import plan_limits
from .passes.pruning import Removed, pruned
from .quantize import Quantizer, with_input_limits
from .source import Source, read_source
from .verify import Comparison, Original, Tail

_FEWEST_COMPARED, _MOST_COMPARED = 200, 10_000  # rows
_MOST_PRODUCTS = 1 << 31  # for all of them together

Labels = Sequence[str] | os.PathLike[str]
"""Labels are names, one text of names between commas, or a file with a name on each line."""


@dataclass(frozen=True)
class Conversion(Choice):
    compared_with: str
    """This names the source's own runtime, or what stood in for it and why."""
    comparisons: tuple[Comparison, ...]
    """There is one for any calibration samples, and one for made-up samples across the range."""
    added_layers: int
    """This many layers are there only to saturate as the source does."""
    removed: Removed
    """These channels were constant or unread."""


@dataclass
class Imported:
    model: FloatModel
    """The model takes raw readings."""
    original: Original
    inputs: layouts.Inputs
    removed: Removed
    """The model has lost these channels already. Calibration may show more."""

    def quantize(
        self, x: ArrayLike | None = None, *, bits: int | Sequence[int] | None = None
    ) -> Conversion:
        """Calibrate on the raw rows `x`, or else on the ranges that are known.

        A result that disagrees with the source is an error. What given `bits` lose is not:
        it is the result's `fidelity.fault`.
        """
        model = checked_model(self.model)
        rows = None if x is None else checked_rows(model, self.inputs.rows(x))
        samples = self._samples(model, rows)
        compared_with, references = self.original.references(model, samples)
        for reference in references:
            reference.check_reading(compared_with)
        tails = [reference.tail for reference in references]
        source = self.original.source.graph
        plan = plan_limits(model, tails, source.is_quantized)
        is_range_stated = bool(np.isfinite(self.original.stated_range).all())
        quantizer = Quantizer(plan, rows, references, is_range_stated)
        if bits is not None:
            weighted = sum(isinstance(layer, Weighted) for layer in model.layers)
            choice = quantizer.choose(plan.widths(checked_bits(bits, weighted)))
        elif rows is None and source.integer_bits == {8}:
            choice = quantizer.choose_for_8_bit_source()
        else:
            choice = quantizer.choose(None)
        if choice.fidelity.fault and bits is None:
            widest = "8-bit values" if has_bytes(model.layers) else "even 16 bits"
            raise UmlpError(
                f"{widest} would {choice.fidelity.fault}, so the model is not imported: check "
                "--input-mean and --input-std, and give typical data or a narrower --input-range"
            )
        comparisons = tuple(reference.compare(choice.model) for reference in references)
        first = comparisons[0]
        fidelity = replace(
            choice.fidelity, rows=first.rows, deviation=first.deviation, agreement=first.agreement
        )
        # The choice was made on the first samples, and the others may fare worse.
        reason = choice.reason.replace("lose little", f"lose little on the {first.samples}")
        removed = Removed(*map(sum, zip(self.removed, quantizer.removed, strict=True)))
        figures = fidelity, compared_with, comparisons, sum(plan.added), removed
        return Conversion(choice.model, choice.bits, reason, *figures)

    def with_front(
        self,
        front: Sequence[FloatOperation],
        x: ArrayLike,
        *,
        bits: int | None = None,
        peak: float | None = None,
        source_features: ArrayLike | None = None,
    ) -> Model:
        """Quantize the network behind the features that it was trained on, for raw rows like `x`.

        `peak` is what the source scaled each clip's peak to, where full scale is 1.
        `source_features` are what the source's own code makes of `x`. They show that the features
        are the same, which umlp otherwise has to judge from the network.
        """
        from . import front as fronts  # which loads training

        is_quantized, x = self.original.source.graph.is_quantized, fronts.raw_rows(front, x)
        front, offsets = fronts.fitted(front, self.model, x, peak, self.inputs.interleaves)
        features = fronts.features_of(front, self.model, x) + offsets
        if source_features is None:
            fronts.check_plausible(features, self.model, is_quantized)
        else:
            fronts.check_same(features, source_features, self.inputs.order)
        # Features come with their channels interleaved.
        stated = replace(self, inputs=replace(self.inputs, is_stated=True))
        checked = stated.quantize(features, bits=bits)  # against the source
        samples = self._samples(checked_model(self.model), features)
        tails = [Tail(self.model, rows) for rows in samples.values()]
        plan = plan_limits(self.model, tails, is_quantized)
        joined, ranges = fronts.with_front(plan.model, front, offsets), None
        if plan.ranges and has_bytes(joined.layers):  # a few clips would show them far worse
            ranges = fronts.front_ranges(joined, x, plan.model) + plan.ranges
        model = choose(joined, x, bits=checked.bits, ranges=ranges).model
        model.description = model.description.with_format(from_start=fronts.is_from_start(front, x))
        return model

    def _samples(self, model: FloatModel, rows: NDArray[Any] | None) -> dict[str, Floats]:
        """Return the sets of rows to compare on, by name."""
        samples: dict[str, Floats] = {}
        if rows is not None:
            most = _MOST_COMPARED
            if has_bytes(model.layers):
                products = sum(layer.sizes.multiply_adds for layer in model.layers)
                most = min(max(_MOST_PRODUCTS // max(products, 1), _FEWEST_COMPARED), most)
            samples["calibration samples"] = rows[rows_to_run(model, len(rows), most)]
            model = with_input_limits(model, rows)
        elif model.description.task == "anomaly":
            raise UmlpError(
                "an anomaly threshold comes from normal data: give --calibrate DATA, "
                "or --task regress for the reconstruction alone"
            )
        elif not np.isfinite([model.low, model.high]).all():
            raise UmlpError(
                "the model does not say how large its inputs are: "
                "give --calibrate DATA with typical samples, or --input-range LOW,HIGH"
            )
        samples["made-up samples across the input range"] = probes.scattered(model)
        return samples


def import_model(
    path: str | os.PathLike[str] | Source,
    *,
    task: Task | None = None,
    labels: Labels = (),
    window: int = 0,
    input_mean: ArrayLike = 0.0,
    input_std: ArrayLike = 1.0,
    input_range: ArrayLike | None = None,
    layout: Layout | None = None,
    data_shape: Sequence[int] = (),
) -> Imported:
    """Read an ONNX, TFLite, Keras or .model file that expects (raw - input_mean) / input_std.

    Those two, and the raw (low, high) of `input_range`, are given once, for each input, or for
    each channel. With the `layout` "channels-first" the result takes interleaved channels, as umlp
    reads images and windows; with "as-is" it takes the source's own order. `data_shape`, that of a
    sample of the calibration data, may show which is meant.
    """
    source = path if isinstance(path, Source) else read_source(path, task)
    model, about = source.model, source.model.description
    window = window or about.window
    inputs = layouts.arrange(source, layout, window, data_shape)
    mean, std = inputs.each(input_mean, "means"), inputs.each(input_std, "deviations")
    if not (np.isfinite([mean, std]).all() and (std > 0).all()):
        raise UmlpError("--input-mean must be finite, and --input-std finite and above zero")
    stated, order = _stated_range(inputs, input_range), inputs.order
    original = Original(source, order, Scaling(mean, std), stated)
    model = inputs.applied_to(model)
    mean, std, low, high = (each[order] for each in (mean, std, *stated))
    model.inputs = Scaling(mean + model.inputs.mean * std, model.inputs.std * std)
    model.low, model.high = mean + model.low * std, mean + model.high * std
    if about.task == "anomaly":
        model.outputs = model.inputs
    if (low >= model.high).any() or (high <= model.low).any():
        raise UmlpError("--input-range lies outside the model's own: check --input-mean and -std")
    model.low, model.high = np.maximum(low, model.low), np.minimum(high, model.high)
    model.description = replace(_named(model, _names(labels) or about.labels), window=window)
    model, removed = checked_model(model), Removed()
    if has_bytes(model.layers):
        model, removed = pruned(model, source.roundings)
    return Imported(model, original, inputs, removed)


def _named(model: FloatModel, names: tuple[str, ...]) -> Description:
    """Return the description with names for the outputs, or for the classes of a grid's cells."""
    about = model.description
    shapes = about.format.output_shapes or output_shapes(model.layers)
    if names and about.task == "regress" and is_grid(shapes):
        if len(names) == shapes[0][2]:
            return about.with_format(cell_labels=names)
        if len(names) != math.prod(shapes[0]):
            raise UmlpError(f"the model needs {shapes[0][2]} labels, not {len(names)}")
    return replace(about, labels=names)


def _names(labels: Labels) -> tuple[str, ...]:
    if isinstance(labels, str) and not (os.path.isfile(labels) or labels.endswith(".txt")):
        labels = [name.strip() for name in labels.split(",")] if labels else []
    if isinstance(labels, str | os.PathLike):
        try:
            lines = Path(labels).read_text("utf-8-sig").strip().split("\n")
        except (OSError, UnicodeError) as error:
            raise UmlpError(f"--labels takes a UTF-8 file with a name a line: {error}") from error
        counts = Counter(lines := [line.strip() for line in lines])
        # ImageNet has a bird and a machine that are both "crane".
        labels = [
            f"{name} ({index})" if name and counts[name] > 1 else name
            for index, name in enumerate(lines)
        ]
    if len(set(labels)) < len(labels) or not all(labels):
        raise UmlpError("--labels must differ from one another, and none may be empty")
    return tuple(labels)


def _stated_range(inputs: layouts.Inputs, pairs: ArrayLike | None) -> tuple[Floats, Floats]:
    if pairs is None:
        return inputs.each(-np.inf, "ranges"), inputs.each(np.inf, "ranges")
    ends = np.ravel(pairs).astype(float)
    if len(ends) % 2 or not np.isfinite(ends).all() or (ends[::2] >= ends[1::2]).any():
        raise UmlpError("--input-range takes LOW,HIGH with the lower first, or such a pair each")
    return inputs.each(ends[::2], "ranges"), inputs.each(ends[1::2], "ranges")
