"""Each channel's statistics and log bands: what they need, and the steps that compute them."""

from collections import namedtuple

SETTINGS = "<4Hhh3i"
Settings = namedtuple(
    "Settings", "channels frame hop bands floor fraction band_offset peak_offset deviation_offset"
)
STATISTICS = 4
