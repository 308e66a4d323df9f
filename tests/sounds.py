"""Made-up words and machines, and the command that is given them."""

import wave

import numpy as np
from click.testing import CliRunner

from umlp_tools.cli import main

# A word is a voice whose resonance moves through these frequencies.
WORDS = {"up": (500, 2400), "down": (2400, 500), "stop": (1500, 600, 1500)}
MACHINES = {"good": 0.05, "loose": 0.13, "worn": 0.31}  # cycles a reading


def umlp(*arguments, fails=False):
    """What it printed. An exception that would reach the user as a traceback fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result


def word(name, rate, random):
    time = np.linspace(0, 1, int(random.uniform(0.3, 0.45) * rate))
    path = np.interp(time, np.linspace(0, 1, len(WORDS[name])), WORDS[name])
    harmonics = np.arange(1, 20)[:, None] * random.uniform(130, 180)
    strengths = np.exp(-np.square((harmonics - path * random.uniform(0.9, 1.1)) / 250))
    voice = (strengths * np.sin(2 * np.pi * harmonics * np.arange(len(time)) / rate)).sum(axis=0)
    return voice * np.sin(np.pi * time) ** 0.5 * random.uniform(1000, 4000)


def machine(hum, rows, random):
    """Noise in a band around `hum`, which raw readings hardly show."""
    band = np.exp(-np.square((np.fft.rfftfreq(rows) - hum) / 0.03)) + 0.15
    shaken = np.fft.irfft(np.fft.rfft(random.normal(size=rows)) * band, rows)
    return shaken * 1000 / shaken.std()


def save(path, sound, rate):
    """As 16-bit WAV, by Python's own writer."""
    path.parent.mkdir(parents=True, exist_ok=True)
    sound = np.rint(sound).astype("<i2")
    with wave.open(str(path), "wb") as file:
        file.setparams((1 if sound.ndim == 1 else sound.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(sound.tobytes())
    return path


def loaded(path):
    with wave.open(str(path)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2"), file.getframerate()


def save_words(folder, count, rate, seed):
    random = np.random.default_rng(seed)
    for name in WORDS:
        for take in range(count):
            save(folder / name / f"{take}.wav", word(name, rate, random), rate)
    return folder


def save_machines(folder, rows, seed, machines=MACHINES):
    random = np.random.default_rng(seed)
    for name, hum in machines.items():
        for take in range(3):
            save(folder / name / f"{take}.wav", machine(hum, rows, random), 4000)
    return folder
