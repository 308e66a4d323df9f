"""microWakeWord's `alexa`, imported: `python -m bench.wake [words] [cost] [pico]`.

It reads ../shared/data. `words` needs the package pymicro-wakeword.
"""

import sys
import tempfile
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import soundfile

from boards import CHECKOUT, MAX_HEAP, Pico, open_device
from boards.cost import costs
from umlp_host import import_wake_word
from umlp_host.listening import Listener, in_silence
from umlp_tools import connect

from .signals import PICO_CYCLES

DATA = CHECKOUT.parent / "shared" / "data"
MANIFEST = DATA / "zoo" / "alexa.json"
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
    ends = np.rint((seconds + 1) * model.description.audio_rate)  # it begins with silence
    stream = in_silence(sound, model.description)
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


def words():
    from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures

    theirs, ours = MicroWakeWord.from_config(MANIFEST), Listener(alexa())
    for title, gain, noise in ("as they are", 1, 0), ("30 dB down", 0.03, 0), ("in noise", 1, 1000):
        found, random = [], np.random.default_rng(0)
        for clip in clips("alexa"):
            sound = np.pad(gain * clip, 16000) + random.normal(0, noise, len(clip) + 32000)
            sound = np.rint(sound).clip(-32767, 32767).astype(np.int16)
            theirs.reset()
            stream = in_silence(sound, alexa().description).tobytes()
            frames = MicroWakeWordFeatures().process_streaming(stream)
            found.append((any(map(theirs.process_streaming, frames)), bool(ours.reports(sound))))
        counts = np.sum(found, axis=0)
        print(f"{len(found)} clips {title}: pymicro-wakeword {counts[0]}, umlp {counts[1]}")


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
    for part in words, cost, pico:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
