"""Finds how a model takes audio, and links the steps that remove an unsigned sample's bias."""

import json

from ..kernels import kernel
from ..kernels.layouts import (
    COARSEST_AUDIO,
    FINEST_AUDIO,
    HIGHEST_SIGNED,
    INPUT_MAP_BYTES,
    INPUT_MAP_GAIN_AND_EXPONENT,
    TAKE_MAPS,
    TAKE_STATE,
)
from ..records import UNHELD, count_of

if False:
    from ..kernels.layouts import Step
    from ..records import Model

# input_map(-32767, 32767, -32767, 32767), which leaves a 16-bit sample as it is.
PLAIN_MAP = b"\x01\x80\xff\xff\x80\x00\x80\x00\xfe\xff\x01\x80"


def audio_rule(model: "Model") -> "tuple[int, int] | None":
    """Give the silence and limit of kernels/source/audio.py, if the model takes 16-bit sound."""
    maps, is_mel = model.sections.input_maps, model.places[0].is_bytes == UNHELD
    is_mono = len(maps) == INPUT_MAP_BYTES and model.header.window == count_of(model.tensors[0])
    if not (maps == PLAIN_MAP if is_mel else is_mono):
        return None
    try:
        noted = json.loads(bytes(model.sections.notes) or b"{}").get("reading", {})
        silence = int(noted.get("silence", 0))
    except (AttributeError, TypeError, ValueError, OverflowError):  # no umlp wrote these notes
        noted, silence = {}, 0
    is_audio = noted.get("clips") or (noted.get("sample_rate") and not noted.get("columns"))
    if is_mel or (is_audio and COARSEST_AUDIO <= input_exponent(model) <= FINEST_AUDIO):
        return silence, 0 if noted.get("any_bias") else HIGHEST_SIGNED
    return None


def input_exponent(model: "Model") -> int:
    """Give the fraction bits with which the first input map reads."""
    return int(model.sections.input_maps[4 * INPUT_MAP_GAIN_AND_EXPONENT] - 128)


def with_centring(take: "Step", model: "Model") -> "list[Step]":
    """Surround the `take` step with those that centre a sample, if the model takes audio."""
    rule = audio_rule(model)
    if not rule:
        return [take]
    arguments = list(take[1:])
    maps = arguments[TAKE_MAPS]
    moved = arguments[TAKE_MAPS] = bytearray(maps)  # by each sample's bias
    centre = (
        kernel("audio").centre,
        arguments[TAKE_STATE],
        model.header.window,
        maps,
        moved,
    ) + rule
    return [centre + (0,), take[:1] + tuple(arguments), centre + (1,)]
