"""The network for words: `python -m bench.listening FOLDER [PART...]`.

The parts are `words`, `no_background`, `voices`, `cost` and `pico`. They keep their models in
FOLDER, and train only those that it lacks. The data is that of `bench.wake`.
"""

import json
import os
import shutil
import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np

import umlp_host
from boards import MAX_HEAP, Pico, open_device
from boards.cost import costs
from sounds import umlp
from umlp_host.data.audio import mono_sounds
from umlp_tools import connect

from .signals import PICO_CYCLES
from .wake import DATA, LISTENER, SPEECH, host_reports

WAKE, DIGITS = DATA / "wake", DATA / "spoken_digits"
_TAUGHT = 5  # clips of each digit


def trained(model, *arguments):
    if not model.exists():
        start = time.process_time()
        print(umlp("train", *arguments, "-o", model).stdout, end="")
        print(f"Training took {time.process_time() - start:.0f} s of CPU")
    return model


def wake_model(folder):
    return trained(folder / "words.umlp", WAKE / "train")


def measured(*arguments):
    return json.loads(umlp("eval", *arguments, "--json").stdout)


def show_listening(model, *options):
    found = measured(model, WAKE / "test", "--listen", *options)
    print(f"  {found['found_share']:.1%} of {found['words']} words, {found['wrong_reports']} wrong")
    voices = [path for code in ("fr", "it", "ru") for path in SPEECH.glob(f"{code}_*")]
    for title, paths in ("speech", voices), ("sounds", [DATA / "esc10" / "test"]):
        found = measured(model, *paths, "--listen", *options)
        print(
            f"  {found['false_an_hour']:.1f} false reports an hour:"
            f" {found['false_reports']} in {found['background_minutes']:.1f} minutes of {title}"
        )


def words(folder):
    model = wake_model(folder)
    for options in (), ("--threshold", 0.8), ("--threshold", 0.97):
        print("With background", *options)
        show_listening(model, *options)


def no_background(folder):
    classes = [path for path in sorted(WAKE.glob("train/*")) if path.name != "other"]
    model = trained(folder / "no_background.umlp", *classes, "--sample-rate", 8000)
    print("With no background")
    show_listening(model)


def copied(paths, folder):
    for path in paths:
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / path.parent.name / path.name)
    return folder


def voices(folder):
    """Each speaker of the digits in turn is left out of training, and then taught."""
    clips = sorted(DIGITS.glob("train/*/*.wav"))
    for name in sorted({clip.name.split("_")[0] for clip in clips}):
        known = copied([c for c in clips if not c.name.startswith(name)], folder / name / "known")
        own = (islice(sorted(each.glob(f"{name}_*")), _TAUGHT) for each in DIGITS.glob("train/*"))
        lesson = copied([clip for digit in own for clip in digit], folder / name / "lesson")
        test = copied(DIGITS.glob(f"test/*/{name}_*"), folder / name / "test")
        before = trained(folder / name / "before.umlp", known, "--validation", 0)
        os.environ["UMLP_VIRTUAL_BOARD"] = str(folder / name / "board")
        if not (after := folder / name / "after.umlp").exists():
            umlp("flash", before, "--port", "virtual")
            umlp("learn", before, lesson, "--epochs", 10, "--port", "virtual", "-o", after)
        for model in before, after:
            right = measured(model, test)["accuracy"]
            found = measured(model, test, "--listen")["found_share"]
            print(f"{name}, {model.stem}: {right:.0%} as clips, {found:.0%} in a stream")


def spoken(model):
    """A clip of each word, with a second of other speech after the first."""
    paths = [min(each.iterdir()) for each in sorted(WAKE.glob("test/*"))]
    rate = model.description.audio_rate
    *clips, talk = mono_sounds([*paths, WAKE / "train" / "other" / "english.ogg"], rate)[0]
    clips.insert(1, talk[rate : 2 * rate])
    return np.concatenate([np.pad(clip, (0, rate // 2)) for clip in clips])


def cost(folder):
    """Of the two looks that follow a word's first window."""
    model = umlp_host.load(wake_model(folder))
    sound, hop = spoken(model), model.description.format.spotting.hop
    setup = f"""{LISTENER}
def blocks_of(file, samples):
    return [array("h", file.read(2 * 200)) for _ in range(samples // 200)]
with open("sound", "rb") as file:
    hear(blocks_of(file, {model.inputs}))
    blocks = blocks_of(file, {2 * hop})
"""
    for name in "m0", "m4", "rv32", "xtensawin":
        with open_device(name) as device:
            device.install().put({"m.umlp": model.to_bytes(), "sound": sound.tobytes()})
            [spent] = costs(device, setup, ["hear(blocks)"], heap=MAX_HEAP)
        second = (spent.cycles or spent.instructions) * model.description.audio_rate // (2 * hop)
        share = second / PICO_CYCLES
        print(f"{name}: {second:,} a second, {share:.1%} of 125 MHz; {spent.allocated} bytes")


def pico(folder):
    model = umlp_host.load(path := wake_model(folder))
    stream, expected = host_reports(model, spoken(model))
    with Pico({"sound": stream.tobytes()}) as board:
        with board.keeping_time(), connect(board.port) as link:
            link.flash(Path(shutil.copyfile(path, folder / "m.umlp")))
        found, busy, heap = eval(board.run(LISTENER + "print(reports('sound'))", seconds=60))
    share = busy / 1e6 / (len(stream) / model.description.audio_rate)
    print(f"The Pico reports at {found}, and the host at {expected}; {share:.1%}; {heap:,} bytes")


if __name__ == "__main__":
    kept, *asked = sys.argv[1:]
    Path(kept).mkdir(parents=True, exist_ok=True)
    for part in words, no_background, voices, cost, pico:
        if part.__name__ in asked or not asked:
            part(Path(kept))
