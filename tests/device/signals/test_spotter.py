"""The spotter's decisions, on given probabilities."""

import json

import numpy as np
import pytest

from boards import on

LOOKS = {
    ".": (0.25, 0.25, 0.25, 0.25),
    "Y": (0.97, 0.01, 0.01, 0.01),
    "y": (0.6, 0.3, 0.05, 0.05),
    "N": (0.01, 0.97, 0.01, 0.01),
    "O": (0.01, 0.01, 0.01, 0.97),
}
STORED = {"hop": 1, "threshold": 0.75, "looks": 2, "pause": 2}


def spotting(stored=None, looks=LOOKS, labels=("yes", "no", "go", "other")):
    """Code that defines `events`, for a network that answers each letter with its probabilities."""
    notes = json.dumps({"reading": {"spotting": stored}}).encode() if stored else b""
    return f"""
import micropython
from array import array
from umlp.spotter import Spotter

LOOKS = {{name: array("f", look) for name, look in {looks}.items()}}

class Net:
    task, outputs, labels = 0, {len(looks["."])}, {labels}

    class runner:
        class model:
            class sections:
                notes = {notes}

    def predict(self, look, out):
        return LOOKS[look]

def events(looks, **options):
    spotter, looks, words = Spotter(Net(), **options), list(looks), [None] * len(looks)
    micropython.heap_lock()
    for at in range(len(looks)):
        words[at] = spotter.add(looks[at])
    spotter.reset()
    micropython.heap_unlock()
    return [(at, word) for at, word in enumerate(words) if word]
"""


def check(device, setup, expected, options=""):
    code = f"{setup}for looks in {[*expected]}: print(events(looks, {options}))"
    assert device.install().values(code) == [*expected.values()]


@on("unix", "m0")
def test_with_no_stored_threshold_each_sound_is_reported_once_if_it_leads(device):
    expected = {
        "..YYY..YY.": [(5, "yes"), (9, "yes")],
        ".YYYYYYYYN.": [(4, "yes")],
        ".NYY.": [(4, "yes")],
        ".YN.y.": [],
        "OOOO.ONNO": [(8, "no")],
        "YNYNNN.": [(4, "no")],
    }
    check(device, spotting(), expected, "ignore=['other']")
    check(device, spotting(), {"OO.": [(2, "other")]})


@on("unix", "m0")
def test_a_stored_threshold_judges_the_mean_of_the_last_looks(device):
    expected = {
        ".Y.Y.N.": [],
        ".Yy.": [(2, "yes")],
        "yyyy": [],
        "OOOO.": [],
        "YYYYYYYY.YY.YY": [(1, "yes"), (13, "yes")],  # it waits for two looks below
        "YYNNNN": [(1, "yes"), (5, "no")],
    }
    check(device, spotting(STORED), expected)


@on("unix")
def test_options_take_the_place_of_the_stored_settings(device):
    check(device, spotting(STORED), {"yy": [(1, "yes")]}, "threshold=0.5")
    check(device, spotting(STORED), {"Yy": []}, "threshold=0.9")
    check(device, spotting(STORED), {"YYNN": [(3, "no")]}, "ignore=['yes']")
    check(device, spotting(STORED), {".Y.OO.": [(2, "yes")]}, "lead=0.7")


@on("unix")
def test_a_lone_output_speaks_for_the_second_class(device):
    stored = {"hop": 1, "threshold": 0.9, "looks": 5, "pause": 3}
    setup = spotting(stored, {".": (0,), "w": (0.6,), "W": (1,)}, ("other", "alexa"))
    check(device, setup, {".WWWW.": [], "..WWwWWWW...": [(6, "alexa")]})


@on("unix", "m0")
def test_floats_become_the_shares_that_the_host_makes(device):
    random = np.random.default_rng(0)
    floats = np.float32([0, 1, -1, 1e-30, 2**-15, 255.9, *random.normal(size=20) ** 3])
    halves = floats.view("<u2").reshape(-1, 2).tolist()
    code = f"from umlp.spotter import _share\nprint([_share(*each) for each in {halves}])"
    assert device.install("source").values(code) == [[int(each * 32768) for each in floats]]


@on("unix")
@pytest.mark.parametrize(
    ("stored", "options"),
    [
        (None, "ignore=['noise']"),
        (None, "lead=0"),
        (None, "lead=2, looks=2"),
        (None, "threshold=0.9"),
        (STORED, "threshold=1"),
        (STORED, "threshold=0.9, lead=0.7"),
    ],
)
def test_settings_that_could_never_work_are_refused(device, stored, options):
    code = f"{spotting(stored)}try: Spotter(Net(), {options})\nexcept ValueError: print('refused')"
    assert device.install().run(code).strip() == "refused"
