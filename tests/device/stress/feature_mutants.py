"""Signal features for the fuzzer's models: sound, but with settings at their limits."""

from dataclasses import replace

import numpy as np

from umlp.format.sections import input_map
from umlp.ops import spectrum as spectrum_on_board
from umlp.ops.frame_sizes import LARGEST_OFFSET
from umlp_host.ops import cepstrum, mel, relative, spectrum, standardize
from umlp_host.ops.shared.bands import Tables

_FRAMES = (2, 3, 7, 8, 9, 16, 17, 32, 50, 64)


def with_features(rng, model):
    """`model` behind operations that give as many values as it takes."""
    count = model.inputs
    period = rng.choice([n for n in range(1, count + 1) if count % n == 0])
    rows, front = count // period, []
    if count > 4 and rng.random() < 0.6:
        front.append(_spectrum(rng, *((rows, period - 4) if period > 4 else (1, count - 4))))
    elif rng.random() < 0.5:
        front.append(_mel(rng, rows, period))
    else:
        bands = period + rng.choice((0, 1, 5))
        cosines = _numbers(rng, period * bands).reshape(period, bands)
        front += [_mel(rng, rows, bands), cepstrum.Integer(rows, cosines, _shift(rng), 10)]
    if rng.random() < 0.5:
        front.append(relative.Integer(count, 10, rng.choice((0, 5000, 32767)), count % 2 == 0))
    if rng.random() < 0.5:
        pairs = _numbers(rng, period), _numbers(rng, period)
        front.append(standardize.Integer(count, *pairs, _shift(rng), 10))
    reach = rng.choice((255, 32767))
    return replace(
        model,
        layers=[*front, *model.layers],
        description=replace(model.description, window=0),
        input_maps=input_map(rng.choice((0, -reach)), reach, -32767, 32767),
        compared=len(front),
    )


def has_true_tables(layer):
    """With others a board is safe, but its numbers may overflow in a way of their own."""
    if layer.kind == "rocket":
        signs = {abs(each.sign) for each in layer.filters}
        return signs == {1} and np.abs(layer.thresholds.astype(int)).max() < 1 << 30
    if layer.kind not in ("mel", "summary", "spectrum"):
        return True
    true = _tables(layer.settings.frame, layer.settings.bands)
    return all(map(np.array_equal, layer.tables, true))


def _mel(rng, frames, bands):
    frame, hop, samples = _framing(rng, frames)
    settings = mel.MelSettings(frame, hop, bands, _floor(rng), _offset(rng), 8000, 0, 4000)
    log_gains = tuple(_numbers(rng, bands).tolist()) if rng.random() < 0.3 else ()
    return mel.Integer(samples, settings, _some_tables(rng, frame, bands), log_gains)


def _spectrum(rng, channels, bands):
    frame, hop, rows = _framing(rng, rng.choice((1, 1, 2, 5)))
    scaling = _floor(rng), rng.choice((-32, 0, 10, 12, 32)), *(_offset(rng) for _ in range(3))
    settings = spectrum_on_board.Settings(channels, frame, hop, bands, *scaling)
    return spectrum.Integer(rows, settings, _some_tables(rng, frame, bands))


def _framing(rng, frames):
    frame = rng.choice(_FRAMES)
    hop = rng.choice((1, 2, frame - 1, frame, frame + 3))
    return frame, hop, frame + hop * (frames - 1) + rng.randrange(hop)


def _tables(frame, bands):
    return Tables.of(frame, np.linspace(0, 0.5, bands + 2))


def _some_tables(rng, frame, bands):
    true = _tables(frame, bands)
    return true if rng.random() < 0.8 else Tables.unpack(rng.randbytes(9999), frame, bands)


def _numbers(rng, count):
    return np.array([rng.choice((-32768, 32767, rng.randint(-999, 999))) for _ in range(count)])


def _floor(rng):
    return rng.choice((-32767, -9000, -9000, 0))


def _offset(rng):
    return rng.choice((-LARGEST_OFFSET, LARGEST_OFFSET, *[-20_000] * 8))


def _shift(rng):
    return rng.choice((0, 10, 15, 30))
