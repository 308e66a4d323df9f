"""Listens to held-out clips, to choose a model's threshold and to tell how well it will listen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from umlp.spotter_rules import BACKGROUND

from ..data import Dataset
from ..features import Mel
from ..listening import Listener, figures, look_hop
from ..model.description import Spotting
from ..model.integer_model import Model
from ..report.evaluation import Figures
from .settings import Settings
from .words import are_words, may_be_words

_PAUSE = 2  # looks
_THRESHOLDS = (0.7, 0.75, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99)
_LOW_THRESHOLDS = (0.5, 0.6)  # for many words and no background
_ABOVE_GUESSING = 0.35  # with no background, silence gives each class an equal share
# By the looks that are averaged. A lower threshold can be silent on minutes of one background, and
# yet fail on other voices.
_USUAL_THRESHOLDS = {1: 0.97, 2: 0.97, 3: 0.93}
_ENOUGH_FOUND, _ENOUGH_OF_A_CLASS = 0.85, 0.5
_ENOUGH_WITH_LITTLE_BACKGROUND = 0.95  # no threshold then makes talk safe, so the words come first


class Hearing:
    """What models made of clips that they were not trained on, ready to judge by any threshold."""

    def __init__(self, tests: Sequence[tuple[Model, Dataset]]) -> None:
        self._model, rate = tests[0][0], tests[0][0].description.audio_rate
        self._classes: list[str] = []
        self._seconds: list[float] = []
        self._looks: list[list[list[int]]] = []
        for model, clips in tests:
            listener = Listener(model)
            names = np.array(model.labels)[np.asarray(clips.y)]
            is_word = are_words(clips)
            recordings = [*zip(names[is_word].tolist(), clips.x[is_word], strict=True)]
            if not is_word.all():  # the pieces of a long recording join up again
                recordings.append((BACKGROUND, clips.x[~is_word].ravel()))
            for name, sound in recordings:
                self._classes.append(name)
                self._seconds.append(len(sound) / rate)
                self._looks.append(listener.looks(sound.astype(np.int16)))

    def figures(self, threshold: float) -> Figures:
        """Return the figures of `eval --listen`."""
        listener = Listener(self._model, threshold)
        return figures(self._classes, self._seconds, [*map(listener.reports_of, self._looks)])

    def best_threshold(self, usual: float, lacks_background: bool, is_held_out: bool) -> float:
        """Start from the highest, up to the `usual` one, that finds enough of the words.

        Go higher where that saves more false reports an hour than it loses words in a hundred.
        """
        found = {each: self.figures(each) for each in self._thresholds()}
        share = _ENOUGH_WITH_LITTLE_BACKGROUND if lacks_background else _ENOUGH_FOUND
        enough = [each for each in found if each <= usual and _finds(share, found[each])]
        if lacks_background and not is_held_out:
            enough = []  # training clips pass a threshold that new ones would not

        def cost(threshold: float) -> float:
            each = found[threshold]
            return float(each.get("false_an_hour", 0) - 100 * each.get("found_share", 0))

        return min((each for each in found if each >= max(enough, default=0)), key=cost)

    def _thresholds(self) -> tuple[float, ...]:
        if BACKGROUND in (labels := self._model.labels):
            return _THRESHOLDS
        lowest = 1 / len(labels) + _ABOVE_GUESSING
        return *(each for each in _LOW_THRESHOLDS if each > lowest), *_THRESHOLDS


def _finds(share: float, found: Figures) -> bool:
    """Tell whether that share is found even if the next word is missed, as a few prove little."""
    each_class = (each["found"] >= _ENOUGH_OF_A_CLASS * each["words"] for each in found["classes"])
    return found["found"] >= share * (found["words"] + 1) and all(each_class)


def with_spotting(data: Dataset, settings: Settings) -> Dataset:
    """Return words with the usual listening settings, whose threshold a trial then replaces."""
    if not may_be_words(data):
        return data
    about, first = data.description, next(iter(settings.front), None)
    hop = look_hop(about.audio_rate, first.hop if isinstance(first, Mel) else 1)
    # The network for words knows one through a third of its window, which few other sounds last.
    looks = (3 if about.window >= about.audio_rate else 2) if settings.listens else 1
    spotting = Spotting(hop, _USUAL_THRESHOLDS[looks], looks, _PAUSE)
    return replace(data, description=about.with_format(spotting=spotting))
