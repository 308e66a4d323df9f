"""A log-mel spectrogram: what it needs, and the kernel steps that compute it."""

from collections import namedtuple

SETTINGS = "<3Hhiiff"
Settings = namedtuple("Settings", "frame hop bands floor offset rate low high")
