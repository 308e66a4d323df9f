"""Plays recordings to a model, as a board's `Window` and `Spotter` would hear them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from umlp.spotter_rules import BACKGROUND, CERTAIN, rule_for

from .errors import UmlpError
from .model.description import Description
from .model.integer_model import Model
from .ops import mel
from .ops.shared.bands import frames_of
from .report import metrics
from .report.evaluation import Figures

LOOKS_A_SECOND = 5
"""How often a board classifies a live stream, unless its model says otherwise."""

Sound = NDArray[np.int16]


class Report(NamedTuple):
    seconds: float
    """From the recording's start to the moment of the report."""
    label: str


class Listener:
    """Listens with a model. `predict`, such as a board's, may compute its probabilities."""

    def __init__(
        self,
        model: Model,
        threshold: float | None = None,
        predict: Callable[[Sound], NDArray[np.float32]] | None = None,
    ) -> None:
        about = model.description
        if about.task != "classify" or not about.audio_rate or about.window != model.inputs:
            raise UmlpError("only a classifier of mono audio can listen")
        if model.layers[0].kind == "summary" and not about.format.spotting:
            # A Spotter would judge a sound's first moments, and then wait for it to end.
            raise UmlpError(
                "listening is for words, and this model judges sounds of several seconds:"
                f" to follow a recording, use predict --hop {about.audio_rate}"
            )
        self._model, self._predict, self._hop = model, predict, hop_of(model)
        stored = about.format.to_json().get("spotting")
        if threshold is not None and not stored:
            raise UmlpError("this model stores no threshold: leave yours out, or train it again")
        try:
            self._rule = rule_for(model.labels, model.outputs, stored, threshold=threshold)
        except ValueError as error:
            raise UmlpError(f"cannot listen: {error}") from error

    def reports(self, sound: Sound) -> list[Report]:
        """Return what is heard in one recording, from a fresh start."""
        return self.reports_of(self.looks(sound))

    def looks(self, sound: Sound) -> list[list[int]]:
        """Return each look's probabilities, in the integers that a Spotter judges."""
        model, stream = self._model, in_silence(sound, self._model.description)
        if self._predict:
            probabilities = self._predict(frames_of(stream, model.inputs, self._hop))
        else:
            probabilities = model.predictions_of(model.forward_along(stream, self._hop))
        return (probabilities * CERTAIN).astype(np.int64).tolist()  # type: ignore[no-any-return]

    def reports_of(self, looks: list[list[int]]) -> list[Report]:
        """Return what a Spotter makes of one recording's `looks`."""
        about = self._model.description
        first = about.window - _silence(about)
        self._rule.reset()
        return [
            Report(max(first + at * self._hop, 0) / about.audio_rate, str(label))
            for at, label in enumerate(map(self._rule.add, looks))
            if label is not None
        ]


def hop_of(model: Model) -> int:
    """Return the readings from one look to the next."""
    about, first = model.description, model.layers[0]
    if spotting := about.format.spotting:
        return spotting.hop
    return look_hop(about.audio_rate, first.settings.hop if isinstance(first, mel.Integer) else 1)


def look_hop(rate: int, frame_hop: int) -> int:
    """Return the usual readings between looks, in whole frames as a `Window` needs."""
    return frame_hop * max(round(rate / LOOKS_A_SECOND / frame_hop), 1)


def in_silence(sound: Sound, about: Description) -> Sound:
    """Return the sound between two silences, so that all of it passes through the window."""
    # Silence lies at the microphone's offset, if it has one. A step to zero would be a click.
    return np.pad(sound, _silence(about), constant_values=round(sound.mean()) if len(sound) else 0)


def _silence(about: Description) -> int:
    return max(about.window, about.audio_rate)


def figures(
    classes: Sequence[str], seconds: Sequence[float], reports: Sequence[Sequence[Report]]
) -> Figures:
    """Count the words found, and the false reports, in recordings of those classes and lengths.

    A word's recording holds it once. Any further report there is *wrong*, and one in the
    background is *false*.
    """
    rows: dict[str, dict[str, Any]] = {}
    minutes, false = 0.0, 0
    for name, length, heard in zip(classes, seconds, reports, strict=True):
        labels = [report.label for report in heard if report.label != BACKGROUND]
        if name == BACKGROUND:
            minutes, false = minutes + length / 60, false + len(labels)
            continue
        row = rows.setdefault(name, {"label": name, "words": 0, "found": 0, "wrong_reports": 0})
        row["words"] += 1
        row["found"] += name in labels
        row["wrong_reports"] += len(labels) - (name in labels)
    result: Figures = {"classes": [rows[name] for name in sorted(rows)]}
    for key in ("words", "found", "wrong_reports"):
        result[key] = sum(row[key] for row in rows.values())
    if words := result["words"]:
        share = result["found"] / words
        result |= {"found_share": share, "found_interval": metrics.share_interval(share, words)}
    result |= {"background_minutes": minutes, "false_reports": false}
    if hours := minutes / 60:
        interval = [end / hours for end in metrics.count_interval(false)]
        result |= {"false_an_hour": false / hours, "false_interval": interval}
    return result
