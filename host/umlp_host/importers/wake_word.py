"""Imports a microWakeWord model from its manifest, behind the features that it was trained on."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umlp.ops.audio_input import PLAIN_MAP
from umlp.spotter_rules import BACKGROUND

from ..errors import UmlpError
from ..features import in_integers
from ..model.description import DataFormat, Spotting
from ..model.integer_model import Model
from ..ops import mel, pcan, standardize
from ..ops.shared import reference
from ..ops.shared.operation import FloatOperation
from .imported import Conversion, Imported, import_model
from .source import Source, read_source

RATE, FRAME, BANDS = 16000, 480, 40
_LOW, _HIGH = 125, 7500  # hertz
_SAMPLE_FRACTION = 15
_VERSION_1_STEP = 20  # milliseconds from one frame to the next
_EXPECTED = "a microWakeWord manifest, such as alexa.json"


def microfrontend(frames: int, hop: int) -> list[FloatOperation]:
    """Return TFLite Micro's microfrontend, set as microWakeWord sets it, for so many frames."""
    samples, gains = FRAME + (frames - 1) * hop, (1.0,) * BANDS
    powers = mel.Float(samples, RATE, FRAME, hop, BANDS, _LOW, _HIGH, 1e-9, gains)
    return [powers, pcan.Float(frames, BANDS)]


@dataclass
class WakeWord(Imported):
    """Its `model` takes features. The one that `quantize` gives takes raw audio."""

    front: list[FloatOperation]
    spotting: Spotting

    def quantize(
        self, x: ArrayLike | None = None, *, bits: int | Sequence[int] | None = None
    ) -> Conversion:
        conversion = super().quantize(x, bits=bits)
        model, samples = _behind(self.front, conversion.model), self.front[0].sizes.inputs
        how = DataFormat(
            hop=self.spotting.hop, sample_rate=RATE, any_bias=True, spotting=self.spotting
        )
        model.description = replace(model.description, window=samples, format=how)
        return replace(conversion, model=model)


def import_wake_word(path: str | os.PathLike[str]) -> WakeWord:
    """Read a manifest of version 1 or 2, and the .tflite file that it names."""
    path = Path(path)
    manifest = _read_manifest(path)

    def field(name: str, *kinds: type, within: Any = manifest) -> Any:
        if type(value := within.get(name)) not in kinds or not value:
            raise UmlpError(f'{path} has no usable "{name}", which {_EXPECTED}, has')
        return value

    if (version := field("version", int)) not in (1, 2):
        raise UmlpError(f"{path} is of version {version}, and umlp reads versions 1 and 2")
    micro, word = field("micro", dict), field("wake_word", str).lower()
    if word == BACKGROUND:
        raise UmlpError(f'{path} needs another "wake_word", since {word} is what is not reported')
    step = _VERSION_1_STEP if version == 1 else field("feature_step_size", int, within=micro)
    if not 0 < (hop := step * RATE // 1000) <= FRAME:
        raise UmlpError(f'{path} needs a "feature_step_size" from 1 to 30 ms, not {step}')
    size = "sliding_window_average_size" if version == 1 else "sliding_window_size"
    rule = field("probability_cutoff", float, within=micro), field(size, int, within=micro)

    # The name may be an address on the web, which umlp does not fetch.
    file = path.parent / field("model", str)
    file = file if os.path.isfile(file) else path.parent / file.name
    if not os.path.isfile(file):
        raise UmlpError(f"{path} needs its model beside it: download {file.name} too")
    source = read_source(file, "classify")
    frames = _frames_taken(source, file)
    imported = import_model(source, labels=(BACKGROUND, word))
    try:  # as in ESPHome, a second must pass between reports
        spotting = Spotting(frames * hop, *rule, pause=RATE // (frames * hop))
    except ValueError as error:
        raise UmlpError(f'{path} has a bad "probability_cutoff" or "{size}": {error}') from error
    return WakeWord(**vars(imported), front=microfrontend(frames, hop), spotting=spotting)


def manifest_of(model_file: Path) -> Path | None:
    """Return the manifest of the same name that lies beside a model's file, if there is one."""
    path = model_file.with_suffix(".json")
    try:
        _read_manifest(path)
    except (OSError, UmlpError):
        return None
    return path


def _read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UmlpError(f"{path} is not JSON ({error}): expected {_EXPECTED}") from error
    if not isinstance(manifest, dict) or manifest.get("type") != "micro":
        raise UmlpError(f'{path} has no "type": "micro", so it is not {_EXPECTED}')
    return manifest


def _frames_taken(source: Source, file: Path) -> int:
    sizes = source.graph.input_shape[-1], source.model.layers[-1].sizes.outputs
    if sizes != (BANDS, 1) or not source.graph.is_quantized:
        raise UmlpError(
            f"{file} is not a microWakeWord model, which is quantized, takes frames of {BANDS}"
            " bands, and gives one probability"
        )
    return len(source.model.low) // BANDS


def _behind(front: Sequence[FloatOperation], network: Model) -> Model:
    """Join them as integers, so that the network stays the one that was checked.

    A `standardize` does the work of the network's input maps.
    """
    ends = np.array(network.input_range)[:, : len(network.input_maps) // len(PLAIN_MAP)]
    low, high = np.ldexp(reference.scale_inputs(ends, network.input_maps), -network.input_fraction)
    std = (ends[1] - ends[0]) / (high - low)
    mapping = standardize.Float(network.inputs, len(std), tuple(ends[0] - low * std), tuple(std))
    layers, fraction = [], _SAMPLE_FRACTION
    for layer in (*front, mapping):
        layers.append(in_integers(layer, fraction, network.input_fraction))
        fraction = layers[-1].quantization.fraction
    added = len(layers)
    layers += [replace(a, sources=tuple(added + at for at in a.sources)) for a in network.layers]
    return replace(network, layers=layers, input_fraction=_SAMPLE_FRACTION, input_maps=PLAIN_MAP)
