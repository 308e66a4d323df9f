"""The tables behind sigmoid, tanh and softmax: 193 points, 1/16 apart, from 0 to 12."""

from array import array

POSITION_FRACTION = 11  # the fraction bits of a position that is looked up
POINTS = 193

LOGISTIC = 0  # 65536 * sigmoid(-u)
EXPONENTIAL = 1  # 32768 * exp(-u)

_tables: "dict[int, array[int]]" = {}


def table(curve: int) -> "array[int]":
    if curve not in _tables:
        # Integers only, so that every board and the host get the same tables.
        points = array("H", range(POINTS))
        one = power = 1 << 30
        for index in range(POINTS):
            twice = (power << 17) // (one + power) if curve == LOGISTIC else power >> 14
            points[index] = (twice + 1) >> 1
            power = (power * 1008687096) >> 30  # exp(-1/16)
        _tables[curve] = points
    return _tables[curve]
