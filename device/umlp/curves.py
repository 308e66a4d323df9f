"""The tables behind sigmoid, tanh and softmax: 193 points, 1/16 apart, from 0 to 12."""

from array import array

LOGISTIC = array("H", range(193))  # 65536 * sigmoid(-u)
EXPONENTIAL = array("H", range(193))  # 32768 * exp(-u)


def _fill() -> None:
    # Integers only, so that every board and the host get the same tables.
    one = power = 1 << 30
    for index in range(193):
        LOGISTIC[index] = (power << 17) // (one + power) + 1 >> 1
        EXPONENTIAL[index] = (power >> 14) + 1 >> 1
        power = power * 1008687096 >> 30  # exp(-1/16)


_fill()
