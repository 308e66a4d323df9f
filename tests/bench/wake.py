"""microWakeWord's `alexa`, imported: `python -m bench.wake [PART...]`.

The parts are `features`, `words`, `speech`, `cost` and `pico`. They read ../shared/data. `words`
and `speech` need the package pymicro-wakeword. `speech` also reads Debian's
asterisk-core-sounds-{fr,it,ru}-wav, from where they install or from the folder in UMLP_SPEECH.
"""

import os
import sys
import tempfile
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import soundfile
from pymicro_features import MicroFrontend

from boards import CHECKOUT, MAX_HEAP, Pico, open_device
from boards.cost import costs
from umlp_host import import_wake_word
from umlp_host.data.audio import mono_sounds
from umlp_host.importers.wake_word import microfrontend
from umlp_host.listening import Listener, in_silence
from umlp_host.ops.shared.bands import frames_of
from umlp_tools import connect

from .signals import PICO_CYCLES, model_of

DATA = CHECKOUT.parent / "shared" / "data"
MANIFEST = DATA / "zoo" / "alexa.json"
SPEECH = Path(os.environ.get("UMLP_SPEECH", "/usr/share/asterisk/sounds"))
_BLOCK = 240

LISTENER = f"""
import gc, micropython, time, umlp
from array import array
from umlp.spotter import Spotter
from umlp.window import Window
net = umlp.load("m.umlp", stream=False)
window, spotter, block = Window(net), Spotter(net), array("h", bytes({2 * _BLOCK}))
def hear(blocks):
    for block in blocks:
        if window.extend(block):
            spotter.add(window.sample)
def reports(name):
    found, busy = [0] * 20, 0
    with open(name, "rb") as file:
        micropython.heap_lock()
        at = count = 0
        while file.readinto(block) == {2 * _BLOCK}:
            at += len(block)
            start = time.ticks_us()
            if window.extend(block) and spotter.add(window.sample):
                found[count] = at
                count += 1
            busy += time.ticks_diff(time.ticks_us(), start)
        micropython.heap_unlock()
    gc.collect()
    return found[:count], busy, gc.mem_alloc()
"""
"""`reports` gives where the blocks with a report end, its microseconds, and the heap in use."""


def host_reports(model, sound):
    """A stream with that sound, and where the blocks end in which a board must report."""
    seconds = np.array([report.seconds for report in Listener(model).reports(sound)])
    stream = in_silence(sound, model.description)
    ends = np.rint(seconds * model.description.audio_rate) + (len(stream) - len(sound)) // 2
    return stream, (np.ceil(ends / _BLOCK) * _BLOCK).astype(int).tolist()


@cache
def alexa():
    return import_wake_word(MANIFEST).quantize().model


def clips(word):
    for path in sorted(DATA.glob(f"wake/*/{word}/*")):
        yield np.rint(soundfile.read(path)[0] * 32768).clip(-32767, 32767).astype(np.int16)


def cost_of_a_second(device, model, sound):
    """Cycles or instructions, from three looks at the sound's loudest part, and bytes allocated."""
    start = max(np.abs(sound).argmax() - 3 * _BLOCK, 0)
    part = sound[start : start + 6 * _BLOCK]
    device.install().put({"m.umlp": model.to_bytes(), "part": part.tobytes()})
    setup = f"""{LISTENER}
with open("part", "rb") as file:
    blocks = [array("h", file.read({2 * _BLOCK})) for _ in range(6)]
hear(blocks)
"""
    [cost] = costs(device, setup, ["hear(blocks)"], heap=MAX_HEAP)
    return round((cost.cycles or cost.instructions) * 16000 / len(part)), cost.allocated


def their_features(sound):
    frontend, chunks = MicroFrontend(), sound[: len(sound) // 160 * 160].reshape(-1, 160)
    frames = (frontend.process_samples(chunk.tobytes()).features for chunk in chunks)
    return np.array(list(filter(None, frames)), np.float32)


def their_reports(sound):
    """How often pymicro-wakeword begins to report the word, after a second in which it did not."""
    from pymicro_wakeword import MicroWakeWord

    detector = MicroWakeWord.from_config(MANIFEST)
    frames = their_features(in_silence(sound, alexa().description))[:, None, None]
    heard = np.flatnonzero([detector.process_streaming(frame) for frame in frames])
    return np.count_nonzero(np.diff(heard, prepend=-np.inf) > 100)


def features():
    sound = np.concatenate([*clips("alexa")])
    theirs = their_features(sound)
    errors = model_of(microfrontend(1, 160)).predict(frames_of(sound, 480, 160)) - theirs
    print(
        f"{len(theirs):,} frames: {np.mean(np.abs(errors) < 0.25):.1%} of features are within 0.25,"
        f" and they differ by {errors.std():.2f} (RMS) in a range of {theirs.max():.0f}"
    )


def words():
    ours = Listener(alexa())
    for title, gain, noise in ("as they are", 1, 0), ("30 dB down", 0.03, 0), ("in noise", 1, 1000):
        found, random = [], np.random.default_rng(0)
        for clip in clips("alexa"):
            sound = np.pad(gain * clip, 16000) + random.normal(0, noise, len(clip) + 32000)
            sound = np.rint(sound).clip(-32767, 32767).astype(np.int16)
            found.append((their_reports(sound), len(ours.reports(sound))))
        counts = np.count_nonzero(found, axis=0)
        print(f"{len(found)} clips {title}: pymicro-wakeword {counts[0]}, umlp {counts[1]}")


def speech():
    """Each voice's recordings are joined, so that the state runs on as it does on a board."""
    voices = [folder for code in ("fr", "it", "ru") for folder in SPEECH.glob(f"{code}_*")]
    for folder in *voices, DATA / "esc10" / "test":
        files = [path for path in sorted(folder.rglob("*.*")) if soundfile.info(path).frames]
        sound = np.concatenate(mono_sounds(files, 16000)[0])
        print(
            f"False reports in {len(sound) / 16000 / 60:.1f} minutes of {folder}: pymicro-wakeword"
            f" {their_reports(sound)}, umlp {len(Listener(alexa()).reports(sound))}"
        )


def cost():
    for name in "m0", "m4", "rv32", "xtensawin":
        with open_device(name) as device:
            spent, allocated = cost_of_a_second(device, alexa(), next(clips("alexa")))
        print(
            f"{name}: {spent:,} a second, {spent / PICO_CYCLES:.1%} of 125 MHz; {allocated} bytes"
        )


def pico():
    spoken = [*islice(clips("alexa"), 3)]
    spoken.insert(1, next(clips("computer")))
    sound = np.concatenate([np.pad(clip, (0, 16000)) for clip in spoken])
    stream, expected = host_reports(alexa(), sound)
    with Pico({"sound": stream.tobytes()}) as board, tempfile.TemporaryDirectory() as folder:
        alexa().save(Path(folder, "m.umlp"))
        with board.keeping_time(), connect(board.port) as link:
            link.flash(Path(folder, "m.umlp"))
        found, busy, heap = eval(board.run(LISTENER + "print(reports('sound'))", seconds=60))
    share = busy / 1e6 / (len(stream) / 16000)
    print(f"The Pico reports at {found}, and the host at {expected}; {share:.1%}; {heap:,} bytes")


if __name__ == "__main__":
    for part in features, words, speech, cost, pico:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
