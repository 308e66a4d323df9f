"""Turns a camera's frames into a model's inputs, scaled as the host scales its photos."""


def spans(side: int, count: int) -> "list[tuple[int, int]]":
    """The start and length of the pixels that each of `count` covers, along a side of a picture.

    It covers those whose centres lie in it, or if the picture is enlarged, the nearest one.
    """
    if side < count:
        return [((2 * at + 1) * side // (2 * count), 1) for at in range(count)]
    edges = [(2 * at * side + count) // (2 * count) for at in range(count + 1)]
    return [(edges[at], edges[at + 1] - edges[at]) for at in range(count)]
