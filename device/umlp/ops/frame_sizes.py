"""The sizes behind a frame's bands, which the operations `mel` and `spectrum` share."""

SHORTEST_FRAME = 2
LONGEST_FRAME = 4096
MOST_BANDS = 256
LARGEST_OFFSET = 0x100000  # of a logarithm
UNPAUSED_POINTS = 2048  # a call with more, some 5 ms on a Pico, lets callbacks run


def fft_size(frame: int) -> int:
    """A frame is padded with zeros to this power of two."""
    size = 8
    while size < frame:
        size *= 2
    return size


def table_sizes(frame: int, bands: int) -> "tuple[int, ...]":
    """The bytes of the window, twiddles, splits, order, counts and weights, which lie in a row."""
    points = fft_size(frame) // 2
    return 2 * (frame // 2), 3 * points, 2 * points, points + 2, 2 * (bands + 2), points


def tables_size(frame: int, bands: int) -> int:
    return (sum(table_sizes(frame, bands)) + 3) & ~3


def can_analyse(frame: int, hop: int, bands: int, readings: int) -> bool:
    is_frame = SHORTEST_FRAME <= frame <= min(readings, LONGEST_FRAME)
    return is_frame and 0 < hop < 65536 and 0 < bands <= MOST_BANDS
