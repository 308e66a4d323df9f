"""Clips joined into one stream, and how well a spotter finds them in it."""

import numpy as np


def stream_of(clips, rate, random, noise_db=-30, gain_db=6):
    """The clips in a random order at random gains, with gaps of 0.5 to 1.5 s, in steady noise.

    Gives the samples, and for each clip its index and where it starts and ends.
    """
    pieces, spans, at = [], [], 0
    for index in random.permutation(len(clips)):
        gap = np.zeros(int(random.uniform(0.5, 1.5) * rate) + (rate if not at else 0))
        clip = clips[index] * 10 ** (random.uniform(-gain_db, gain_db) / 20)
        pieces += [gap, clip]
        at += len(gap) + len(clip)
        spans.append((index, at - len(clip), at))
    stream = np.concatenate([*pieces, np.zeros(2 * rate)])
    level = np.median([clip.std() for clip in clips]) * 10 ** (noise_db / 20)
    stream += random.normal(0, level, len(stream))
    return stream.round().clip(-32768, 32767).astype("<i2"), spans


def tally(events, spans, labels, rate):
    """The share of clips reported rightly within a second of their end, and all other events.

    `events` are (place in the stream, label).
    """
    left = list(events)
    for index, start, end in spans:
        right = [e for e in left if start <= e[0] <= end + rate and e[1] == labels[index]]
        if right:
            left.remove(right[0])
    return (len(events) - len(left)) / len(spans), left


def spotted(device, model, stream):
    """The events of a Spotter on `device`, which gets the stream in blocks."""
    device.install().put({"model.umlp": model.read_bytes(), "stream": stream.tobytes()})
    return device.values("""
        from array import array
        import umlp
        from umlp.spotter import Spotter
        from umlp.window import Window

        net = umlp.load("model.umlp")
        window, spotter, block = Window(net), Spotter(net), array("h", [0] * 256)
        with open("stream", "rb") as file:
            while file.readinto(block):
                if window.extend(block) and (word := spotter.add(window.sample)):
                    print((file.tell() // 2, word))
    """)
