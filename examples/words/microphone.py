"""An I2S microphone such as the INMP441, with its L/R pin to ground. Change the pins for yours."""

from machine import I2S, Pin

RATE_HZ = 16000  # a model takes the rate that `umlp info` shows
BUFFER_SAMPLES = RATE_HZ // 4  # holds the sound that comes while the program is busy

microphone = I2S(
    0,
    sck=Pin(4),
    ws=Pin(5),  # on a Pico, the pin after sck
    sd=Pin(18),
    mode=I2S.RX,
    bits=16,
    format=I2S.MONO,
    rate=RATE_HZ,
    ibuf=8 * BUFFER_SAMPLES,  # it keeps two 32-bit channels, whatever the format
)
