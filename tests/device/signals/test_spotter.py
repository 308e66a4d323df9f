"""The spotter's decisions, on given probabilities."""

import pytest

from boards import on

LOOKS = {
    ".": (0.25, 0.25, 0.25, 0.25),
    "Y": (0.97, 0.01, 0.01, 0.01),
    "y": (0.6, 0.3, 0.05, 0.05),
    "N": (0.01, 0.97, 0.01, 0.01),
    "O": (0.01, 0.01, 0.01, 0.97),
}
SPOTTING = f"""
from umlp.spotter import Spotter

class Net:
    task, outputs, labels = 0, 4, ["yes", "no", "go", "other"]

    def predict(self, look, out):
        return {LOOKS}[look]

def events(looks):
    spotter = Spotter(Net(), ignore=["other"])
    return [(at, word) for at, word in enumerate(map(spotter.add, looks)) if word]
"""


@on("unix", "m0")
def test_each_sound_is_reported_once_and_only_if_it_is_clear(device):
    expected = {
        "..YYY..YY.": [(5, "yes"), (9, "yes")],
        ".YYYYYYYYN.": [(4, "yes")],
        ".NYY.": [(4, "yes")],
        ".YN.y.": [],
        "OOOO.ONNO": [(8, "no")],
        "YNYNNN.": [(4, "no")],
    }
    found = device.install().values(f"{SPOTTING}for looks in {[*expected]}: print(events(looks))")
    assert found == [*expected.values()]


@on("unix")
@pytest.mark.parametrize("options", ["ignore=['noise']", "lead=0", "lead=2, looks=2"])
def test_settings_that_could_never_work_are_refused(device, options):
    code = f"{SPOTTING}try: Spotter(Net(), {options})\nexcept ValueError: print('refused')"
    assert device.install().run(code).strip() == "refused"
