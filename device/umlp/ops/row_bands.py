"""Cuts a result that lies on its source into bands of rows, which are written one after another.

A band touches no row that it or a later band reads. So a kernel may work in any order within it.
"""

if False:
    from typing import Any

MOST_BANDS = 6  # each is a step to hold, and prepares again the rows that it shares
_LEAST_ROWS = 2  # a band of one could pass for a series, whose weights lie otherwise


def bands(rows: "Any", inputs: int, outputs: int, offset: int) -> "list[range]":
    """The bands along the `Axis` `rows` of a result that starts `offset` bytes after its source.

    There are none if the result cannot lie there.
    """
    sizes, height = (inputs // rows.size, outputs // rows.places), rows.places
    after = (height - 1) * rows.stride + rows.window - rows.before - rows.size
    if sizes[0] % 4 or sizes[1] % 4 or max(rows.before, after) >= rows.window:
        return []  # a band would not be aligned, or might read nothing but padding
    return _from_one_end(rows, sizes, rows.before, -offset) or [
        range(height - band.stop, height - band.start)
        for band in _from_one_end(rows, sizes, after, offset + outputs - inputs)
    ]


def _from_one_end(rows: "Any", sizes: "tuple[int, int]", padding: int, lead: int) -> "list[range]":
    """Bands as tall as is safe, counted from the end where the result juts out by `lead` bytes."""
    source_row, result_row = sizes
    found: list[range] = []
    done = 0
    while len(found) < MOST_BANDS:
        spent = max(done * rows.stride - padding, 0) * source_row
        stop = (lead + spent) // result_row
        if stop >= rows.places:
            return found + [range(done, rows.places)]
        stop = min(stop, rows.places - _LEAST_ROWS)
        if stop - done < _LEAST_ROWS:
            break
        found.append(range(done, stop))
        done = stop
    return []
