"""The tables behind sigmoid, tanh and softmax: 193 points, 1/16 apart, from 0 to 12."""

from array import array


def table(logistic: bool) -> "array[int]":
    """65536 * sigmoid(-u) if `logistic`, or else 32768 * exp(-u)."""
    points = array("H", range(193))
    # Integers only, so that every board and the host get the same table.
    one = power = 1 << 30
    for index in range(193):
        doubled = (power << 17) // (one + power) if logistic else power >> 14
        points[index] = doubled + 1 >> 1
        power = power * 1008687096 >> 30  # exp(-1/16)
    return points
